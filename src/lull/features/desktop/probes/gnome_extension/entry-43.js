// GNOME 44 and older. `lull gnome-extension` joins this with watcher.js.
const { Gio } = imports.gi;

function init() {
  return new Watcher();
}
