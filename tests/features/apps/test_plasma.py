import shutil
import signal
import time

import pytest

from lull.features.desktop.probes.plasma_settings import settings_file
from tests.support import apps
from tests.support.apps import await_gate, start_block, stored
from tests.support.desktops import PROMPT, needs_x11
from tests.support.servers import PLAIN_CONFIG, eventually, run_lull

pytestmark = [pytest.mark.heavy, needs_x11, pytest.mark.timeout(400)]
pytestmark.append(pytest.mark.needs("plasmashell", "notify-send", "chromium"))

USERS_SETTINGS = "[Notifications]\nPopupTimeout=600000\n"


class Plasma:
    def __init__(self, session):
        self.session = session
        (services := session.folder / "services").mkdir()
        for name in ("org.kde.ActivityManager", "org.kde.kglobalaccel"):
            shutil.copy(f"/usr/share/dbus-1/services/{name}.service", services)
        settings_file().parent.mkdir()
        settings_file().write_text(USERS_SETTINGS)
        session.start_x11()
        session.set("QT_QUICK_BACKEND", "software")
        session.start_bus(f"<servicedir>{services}</servicedir>")
        session.start("plasmashell", "--no-respawn")
        session.await_service("org.freedesktop.Notifications")
        session.run("notify-send", "Is the panel up?")
        eventually(self.banners)
        self.clear()
        eventually(lambda: not self.banners())

    def call(self, method, *arguments):
        where = ("--dest", "org.freedesktop.Notifications", "--object-path", "/org/freedesktop/Notifications")
        return self.session.run("gdbus", "call", "--session", *where, "-m", method, *arguments)

    def _popups(self):
        run = self.session.run
        windows = run("xdotool", "search", "--onlyvisible", "--class", "plasmashell", check=False).split()
        return [id for id in windows if "NOTIFICATION" in run("xprop", "-id", id, "_NET_WM_WINDOW_TYPE", check=False)]

    def banners(self):
        return len(self._popups())

    def press(self, action):
        """Plasma numbers its notifications in order, and few have come by now."""
        for id in range(1, 20):
            self.call("org.kde.NotificationManager.InvokeAction", id, action)

    def clear(self):
        """A new pop-up may still be moving, so a click can miss."""
        eventually(lambda: self._click_close_buttons() or not self.banners())

    def _click_close_buttons(self):
        for window in self._popups():
            if geometry := self.session.run("xdotool", "getwindowgeometry", window, check=False):
                corner = (int(geometry.split()[-1].split("x")[0]) - 14, 14)
                click = ("mousemove", "--window", window, *corner, "click", 1, "mousemove", 0, 0)
                self.session.run("xdotool", *click, check=False)

    @property
    def is_inhibited(self):
        return "true" in self.call("org.freedesktop.DBus.Properties.Get", "org.freedesktop.Notifications", "Inhibited")


def test_plasma_holds_banners_passes_clicks_and_fails_open(session, home, server):
    desktop = Plasma(session)
    home.config.write_text(PLAIN_CONFIG + PROMPT)
    server.start(desktop=True)
    turned_on = run_lull("apps", "on")
    assert "went through Lull" in turned_on.stdout, turned_on.stderr
    assert desktop.is_inhibited
    eventually(lambda: not desktop.banners())
    # This delivers a bundle, so Lull has not taken its own inhibition for the user's.
    apps.a_block_holds_all_and_clicks_get_through(session, desktop, server)

    start_block(server)
    session.run("notify-send", "-c", "call.incoming", "Kim")
    eventually(desktop.banners)
    desktop.clear()
    eventually(lambda: not desktop.banners())
    assert stored(server, "held") == []
    for how in (signal.SIGSTOP, signal.SIGKILL):
        apps.it_fails_open(session, desktop, server, how)

    server.stop()
    eventually(lambda: "Critical" not in settings_file().read_text())
    await_gate(server.start(desktop=True))
    server.api.delete("/api/focus")
    settings_file().write_text(f"{settings_file().read_text()}\n[DoNotDisturb]\nUntil=2999,1,1,0,0,0\n")
    eventually(lambda: server.api.get("/api/availability").json()["busy"])
    settings_file().write_text(settings_file().read_text().replace("2999", "1999"))

    assert run_lull("apps", "off").returncode == 0
    eventually(lambda: not desktop.is_inhibited)
    assert settings_file().read_text().startswith(USERS_SETTINGS)  # Plasma adds the apps that it has seen.
    assert "lull" not in settings_file().read_text().lower()
    assert list(session.folder.glob(".local/share/applications/*")) == []
    session.run("notify-send", "as before")
    eventually(desktop.banners)


def test_a_click_outlasts_the_time_after_which_plasma_drops_a_hidden_notification(session, home, server):
    desktop = Plasma(session)
    home.config.write_text(PLAIN_CONFIG + PROMPT)
    server.start(desktop=True)
    assert run_lull("apps", "on").returncode == 0
    start_block(server)
    session.start("gdbus", "monitor", "--session", "--dest", "org.freedesktop.Notifications")
    desktop.call(
        "org.freedesktop.Notifications.Notify", "Mail", 0, "''", "Sam", "the report", "['default', 'Open']", "{}", 1
    )
    (message,) = eventually(lambda: stored(server, "held"))
    time.sleep(70)  # Plasma waits a minute longer than the timeout.
    server.api.post(f"/api/messages/{message['id']}/open")
    eventually(lambda: "ActionInvoked" in session.log)
