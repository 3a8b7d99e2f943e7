const INTERFACE = `<node>
  <interface name="org.gnome.Shell.Extensions.Lull">
    <method name="Look"><arg type="s" direction="out"/></method>
    <method name="ListWindows"><arg type="s" direction="out"/></method>
    <method name="Activate"><arg type="s" direction="in"/></method>
    <signal name="Changed"/>
  </interface>
</node>`;

class Watcher {
  enable() {
    this.window = null;
    this.shares = new Set();
    this.service = Gio.DBusExportedObject.wrapJSObject(INTERFACE, this);
    this.service.export(Gio.DBus.session, "/org/gnome/Shell/Extensions/Lull");
    this.remoteAccess = global.backend.get_remote_access_controller();
    this.remoteAccess?.connectObject("new-handle", (_, handle) => this.followShare(handle), this);
    global.display.connectObject("notify::focus-window", () => this.followFocus(), this);
    this.followFocus();
    (this.gate ??= new Gate()).enable();
  }

  disable() {
    this.gate.disable();
    for (const source of [global.display, this.remoteAccess, this.window, ...this.shares]) {
      source?.disconnectObject(this);
    }
    this.service.unexport();
    this.service = this.window = null;
  }

  Look() {
    const sharing = this.shares.size > 0;
    if (!this.window) return JSON.stringify({ sharing });
    const { x, y, width, height } = this.window.get_frame_rect();
    return JSON.stringify({
      id: String(this.window.get_id()),
      app: this.window.get_wm_class(),
      title: this.window.get_title(),
      box: [x, y, width, height],
      fullscreen: this.window.is_fullscreen(),
      sharing,
    });
  }

  ListWindows() {
    const describe = (w) => [String(w.get_id()), w.get_pid(), w.get_title() ?? "", w === this.window];
    return JSON.stringify(this.allWindows().map(describe));
  }

  Activate(id) {
    const window = this.allWindows().find((each) => String(each.get_id()) === id);
    window?.get_workspace().activate_with_focus(window, global.display.get_current_time_roundtrip());
  }

  allWindows() {
    return global.get_window_actors().map((actor) => actor.meta_window).filter((window) => !window.is_skip_taskbar());
  }

  followFocus() {
    this.window?.disconnectObject(this);
    this.window = global.display.focus_window;
    for (const property of ["title", "wm-class", "fullscreen"]) {
      this.window?.connectObject(`notify::${property}`, () => this.announce(), this);
    }
    this.announce();
  }

  followShare(handle) {
    const stopped = () => {
      handle.disconnectObject(this);
      this.shares.delete(handle);
      this.announce();
    };
    this.shares.add(handle);
    handle.connectObject("stopped", stopped, this);
    this.announce();
  }

  // The signal is a broadcast, so it carries no title.
  announce() {
    this.service.emit_signal("Changed", null);
  }
}
