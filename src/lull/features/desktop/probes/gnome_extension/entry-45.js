// GNOME 45 and newer, whose extensions are modules. `lull gnome-extension` joins this with watcher.js.
import Gio from "gi://Gio";

export { Watcher as default };
