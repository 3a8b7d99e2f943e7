// GNOME 44 and older. `lull gnome-extension` joins this with gate.js and watcher.js.
const { Gio, GLib } = imports.gi;
const Main = imports.ui.main;

function init() {
  return new Watcher();
}
