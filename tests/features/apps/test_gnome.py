import json
import os
import signal

import pytest

from lull.features.desktop.probes import gnome
from tests.support import apps
from tests.support.apps import BACKEND, await_gate, start_block, stored
from tests.support.desktops import PROMPT, needs_x11, newer_system
from tests.support.servers import PLAIN_CONFIG, eventually, run_lull

pytestmark = [pytest.mark.heavy, needs_x11, pytest.mark.timeout(400)]
pytestmark.append(pytest.mark.needs("gnome-shell", "gjs", "gsettings", "notify-send", "chromium"))

# It lets the test look into the Shell, through Eval.
SPY = {
    "this system": "const Main = imports.ui.main; function init() { return new Spy(); }",
    "newer system": 'import * as Main from "resource:///org/gnome/shell/ui/main.js"; export { Spy as default };',
}
SPY_CLASS = "class Spy { enable() { global.context.unsafe_mode = true; global.tray = Main.messageTray; } disable() {} }"
GIO_APP = """const { Gio, GLib } = imports.gi;
const app = new Gio.Application({ application_id: "org.example.Post" }), read = new Gio.SimpleAction({ name: "read" });
read.connect("activate", () => { print("the letter was read"); app.quit(); });
app.add_action(read);
app.connect("activate", () => {
  const letter = Gio.Notification.new("A letter");
  letter.set_default_action("app.read");
  app.send_notification("letter", letter);
  app.hold();
});
app.run([]);"""


class Gnome:
    def __init__(self, session, system):
        self.session = session
        self.inside = newer_system(session) if system == "newer system" else ()
        self.data = session.folder / ".local/share"
        (spy := self.data / "gnome-shell/extensions/spy@test").mkdir(parents=True)
        (spy / "extension.js").write_text(f"{SPY[system]}\n{SPY_CLASS}")
        metadata = {"uuid": "spy@test", "name": "Spy", "description": "-", "shell-version": ["43", "48"]}
        (spy / "metadata.json").write_text(json.dumps(metadata))
        (self.data / "applications").mkdir()
        entry = "[Desktop Entry]\nType=Application\nName=Post\nExec=true\nDBusActivatable=true\n"
        (self.data / "applications/org.example.Post.desktop").write_text(entry)
        session.start_x11()  # For Chromium.
        session.start_bus()
        session.set("DBUS_SYSTEM_BUS_ADDRESS", os.environ["DBUS_SESSION_BUS_ADDRESS"])
        session.start("/usr/libexec/dconf-service")
        session.await_service("ca.desrt.dconf")
        session.run("gsettings", "set", "org.gnome.shell", "enabled-extensions", "['spy@test']")
        self.running = []

    def log_in(self):
        session = self.session
        for process in self.running:
            session.stop(process)
        headless = ("--headless", "--wayland", "--no-x11", "--virtual-monitor", "1280x720")
        starts = session.log.count("GNOME Shell started")
        shell = session.start("unshare", "--net", *self.inside, "gnome-shell", *headless)
        eventually(lambda: session.log.count("GNOME Shell started") > starts)
        service = ("gjs", *["-m"] * bool(self.inside), "/usr/share/gnome-shell/org.gnome.Shell.Notifications")
        self.running = [shell, session.start(*self.inside, *service)]
        session.await_service("org.freedesktop.Notifications")
        eventually(lambda: "true" in self.run("true"))
        self.run("global.tray.getSources().forEach((source) => source.destroy())")  # The Shell's own, about root.
        eventually(lambda: not self.banners())

    def run(self, script):
        where = ("--dest", "org.gnome.Shell", "--object-path", "/org/gnome/Shell", "-m", "org.gnome.Shell.Eval")
        return self.session.run("gdbus", "call", "--session", *where, json.dumps(script))

    def banners(self):
        return int(self.run("global.tray.queueCount + (global.tray._notification ? 1 : 0)").split("'")[1])

    def press(self, action):
        daemon = "Main.notificationDaemon._fdoNotificationDaemon"
        id = f"Math.max(...({daemon}._notifications.keys?.() ?? Object.keys({daemon}._notifications)))"
        assert "true" in self.run(f"{daemon}._emitActionInvoked({id}, '{action}')")

    def clear(self):
        self.run("global.tray._notification?.destroy()")


@pytest.mark.parametrize("system", SPY)
def test_the_extension_holds_banners_passes_clicks_and_fails_open(session, home, server, system):
    desktop = Gnome(session, system)
    home.config.write_text(f'{PLAIN_CONFIG}{PROMPT}[desktop]\nplatform = "gnome"\n')
    desktop.log_in()
    assert "Log out and in again" in run_lull("apps", "on").stdout
    desktop.log_in()
    session.await_service(BACKEND)
    await_gate(server.start(desktop=True))
    apps.a_block_holds_all_and_clicks_get_through(session, desktop, server)

    start_block(server)
    session.run("notify-send", "-c", "call.incoming", "Kim")
    eventually(desktop.banners)
    desktop.clear()
    session.start("gjs", "-c", GIO_APP)
    (letter,) = eventually(lambda: stored(server, "held"))
    assert (letter["sender"], letter["content"]) == ("app:post", "A letter")
    server.api.post(f"/api/messages/{letter['id']}/open")
    eventually(lambda: "the letter was read" in session.log)
    eventually(lambda: not desktop.banners())

    for how in (signal.SIGSTOP, signal.SIGKILL):
        apps.it_fails_open(session, desktop, server, how)

    assert run_lull("apps", "off").returncode == 0
    assert not gnome.extension_folder().exists()
    assert session.run("gsettings", "get", "org.gnome.shell", "enabled-extensions") == "['spy@test']"
    eventually(lambda: not server.api.get("/api/apps").json()["working"])
    session.run("notify-send", "as before")
    eventually(desktop.banners)
    assert "lull@lull-guardian/extension.js" not in session.log
