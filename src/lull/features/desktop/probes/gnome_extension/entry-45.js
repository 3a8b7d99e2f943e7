// GNOME 45 and newer, whose extensions are modules. `lull gnome-extension` joins this with gate.js and watcher.js.
import Gio from "gi://Gio";
import GLib from "gi://GLib";
import * as Main from "resource:///org/gnome/shell/ui/main.js";

export { Watcher as default };
