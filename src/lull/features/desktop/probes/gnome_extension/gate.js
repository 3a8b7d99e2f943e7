// Keeps each banner from showing while Lull is asked about it. features/apps/backends/protocol.py describes the calls.
// While Lull does not own its name, this does nothing.

const GATE = ["org.lull_guardian.Gate", "/org/lull_guardian/Gate", "org.lull_guardian.Gate"];
const BACKEND = `<node>
  <interface name="org.lull_guardian.Backend">
    <method name="Click"><arg type="s" direction="in"/><arg type="b" direction="out"/></method>
    <method name="Settle"><arg type="s" direction="in"/></method>
    <method name="Close"><arg type="s" direction="in"/></method>
  </interface>
</node>`;
const ANSWER_WITHIN_MS = 2000;
const PING_EVERY_MS = 1000;
const [CLOSED_BY_USER, CLOSED_BY_APP] = [2, 3];
const [GTK_CRITICAL, CRITICAL] = [3, 2];

class Gate {
  constructor() {
    // These outlast disable(), which GNOME calls at every screen lock.
    this.originals = new Map();
    this.run = GLib.uuid_string_random().slice(0, 8);
    this.count = 0;
  }

  enable() {
    this.isEnabled = true;
    this.queue = [...Main.messageTray._notificationQueue];
    this.service = Gio.DBusExportedObject.wrapJSObject(BACKEND, this);
    this.service.export(Gio.DBus.session, "/org/lull_guardian/Backend");
    this.name = Gio.DBus.session.own_name("org.lull_guardian.Backend", Gio.BusNameOwnerFlags.NONE, null, null);
    const follow = (owner) => {
      [this.lull, this.isHung] = [owner, false];
      if (owner) this.keepPinging();
      else this.release();
    };
    this.watch = Gio.DBus.session.watch_name(GATE[0], 0, (_bus, _name, owner) => follow(owner), () => follow(null));
    Main.messageTray.connectObject("queue-changed", () => this.lookAtQueue(), this);

    // A notification keeps few of its hints, so they are read from the call that is being handled.
    const daemon = Main.notificationDaemon._fdoNotificationDaemon;
    daemon.NotifyAsync = (call, invocation) => {
      this.call = [...call.slice(0, 6), { ...call[6] }];
      try {
        return Object.getPrototypeOf(daemon).NotifyAsync.call(daemon, call, invocation);
      } finally {
        this.call = null;
      }
    };
  }

  disable() {
    delete Main.notificationDaemon._fdoNotificationDaemon.NotifyAsync;
    Main.messageTray.disconnectObject(this);
    Gio.DBus.session.unwatch_name(this.watch);
    Gio.DBus.session.unown_name(this.name);
    this.service.unexport();
    if (this.timer) GLib.source_remove(this.timer);
    this.isEnabled = false;
    this.service = this.lull = this.timer = null;
  }

  Click(ref) {
    const notification = this.find(ref);
    if (!notification) return false;
    this.originals.get(notification).isTaken = false;
    notification.activate();
    return true;
  }

  Settle(ref) {
    const notification = this.find(ref);
    if (notification) this.originals.get(notification).isWaiting = false;
  }

  Close(ref) {
    this.find(ref)?.destroy(CLOSED_BY_USER);
  }

  find(ref) {
    return [...this.originals].find(([, original]) => original.ref === ref)?.[0];
  }

  lookAtQueue() {
    const before = this.queue;
    this.queue = [...Main.messageTray._notificationQueue];
    if (!this.lull || this.isHung || this.isShowing) return;
    const notification = this.queue.find((each) => !before.includes(each));
    const fields = notification && this.describe(notification);
    if (!fields) return;
    notification.acknowledged = true;
    this.queue = this.queue.filter((each) => each !== notification);
    this.offer(notification, fields);
  }

  // Null for the Shell's own, and for any that this cannot read.
  describe(notification) {
    const { source } = notification;
    if (this.call) {
      const [app, , icon, title, body, actions, variants] = this.call;
      const hints = Object.entries(variants)
        .filter(([, hint]) => !hint.is_container())
        .map(([name, hint]) => [name, hint.unpack()]);
      return { app, icon, title, body, actions, hints: Object.fromEntries(hints) };
    }
    if (!source._appId) return null;
    const hints = { "desktop-entry": source._appId, urgency: notification.urgency === GTK_CRITICAL ? CRITICAL : 1 };
    const body = notification.body ?? notification.bannerBodyText ?? "";
    return { app: source.title, title: notification.title, body, hints, has_markup: false };
  }

  async offer(notification, fields) {
    const original = this.originals.get(notification) ?? this.follow(notification);
    original.isWaiting = true;
    const answer = await this.ask("Offer", JSON.stringify({ ref: original.ref, ...fields }));
    original.isTaken ||= answer !== false; // A hung Lull may still take it later.
    if (answer) return this.keepPinging();
    this.takeBack(original);
    return this.show(notification, original);
  }

  follow(notification) {
    const original = { ref: `${this.run}-${++this.count}` };
    this.originals.set(notification, original);
    notification.connect("destroy", (_, reason) => {
      this.originals.delete(notification);
      original.isWaiting = false;
      // The Shell also closes an app's oldest ones by itself, and those must stay in Lull.
      if (reason === CLOSED_BY_APP && this.lull) this.ask("Closed", original.ref);
    });
    return original;
  }

  takeBack(original) {
    if (original.isTaken && this.lull) this.ask("Closed", original.ref);
    original.isTaken = false;
  }

  show(notification, original) {
    if (!original.isWaiting) return;
    original.isWaiting = false;
    this.isShowing = true;
    if (notification.source.showNotification) notification.source.showNotification(notification);
    else notification.acknowledged = false;
    this.isShowing = false;
  }

  release() {
    for (const [notification, original] of this.originals) this.show(notification, original);
  }

  keepPinging() {
    if (this.timer || !this.isEnabled) return;
    this.timer = GLib.timeout_add(GLib.PRIORITY_DEFAULT, PING_EVERY_MS, () => {
      if (![...this.originals.values()].some((original) => original.isWaiting)) {
        this.timer = null;
        return GLib.SOURCE_REMOVE;
      }
      this.ask("Ping").then((canDeliver) => canDeliver || this.release());
      return GLib.SOURCE_CONTINUE;
    });
  }

  // Resolves to null if Lull has not answered in time.
  async ask(method, text) {
    const answer = await this.callLull(method, text, ANSWER_WITHIN_MS);
    if (answer === null && !this.isHung) {
      this.isHung = true;
      this.callLull("Ping", undefined, GLib.MAXINT32).then(() => (this.isHung = false));
    }
    return answer;
  }

  callLull(method, text, timeout) {
    const given = text === undefined ? null : new GLib.Variant("(s)", [text]);
    return new Promise((resolve) => {
      Gio.DBus.session.call(...GATE, method, given, null, Gio.DBusCallFlags.NO_AUTO_START, timeout, null, (bus, result) => {
        try {
          resolve(bus.call_finish(result).deep_unpack()[0] === true);
        } catch (error) {
          resolve(error.matches(Gio.IOErrorEnum, Gio.IOErrorEnum.TIMED_OUT) ? null : false);
        }
      });
    });
  }
}
