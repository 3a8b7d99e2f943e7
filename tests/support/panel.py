"""A real xfce4-panel with nothing but a tray, seen through screenshots and used with the mouse."""

import re
import time
from contextlib import suppress

import mss
import pytest
from PIL import Image

from lull.features.tray.dbusmenu import MENU_PATH
from lull.features.tray.icon import COLOURS
from lull.features.tray.linux import WATCHER
from tests.support.servers import eventually

needs_panel = pytest.mark.needs("Xvfb", "openbox", "xdotool", "dbus-daemon", "gdbus", "xfce4-panel")

SETTINGS_SERVICE = "/usr/share/dbus-1/services/org.xfce.Xfconf.service"
CONFIG = """<channel name="xfce4-panel" version="1.0">
<property name="configver" type="int" value="2"/>
<property name="panels" type="array"><value type="int" value="1"/>
  <property name="dark-mode" type="bool" value="{dark}"/>
  <property name="panel-1" type="empty">
    <property name="position" type="string" value="p=6;x=0;y=0"/>
    <property name="position-locked" type="bool" value="true"/>
    <property name="length" type="uint" value="100"/>
    <property name="size" type="uint" value="30"/>
    <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
  </property>
</property>
<property name="plugins" type="empty"><property name="plugin-1" type="string" value="systray"/></property>
</channel>"""
MENU_OPENS_WITHIN = 3
ROW_HEIGHT = 25
DELIVER, FOCUS, MODE, COCKPIT = -4, -3, -2, -1
ICON_CENTRE = (12, 14)
ICON_AREA = {"left": 0, "top": 0, "width": 60, "height": 30}


class Panel:
    """Starts the display and the bus. The panel itself waits for `start`."""

    def __init__(self, session, bus_settings=""):
        self.session = session
        (services := session.folder / "services").mkdir()
        (services / "org.xfce.Xfconf.service").symlink_to(SETTINGS_SERVICE)
        session.set("NO_AT_BRIDGE", "1")
        session.start_x11()
        session.start_bus(f"{bus_settings}<servicedir>{services}</servicedir>")

    def start(self, dark=False):
        config = self.session.folder / ".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml"
        config.parent.mkdir(parents=True, exist_ok=True)
        config.write_text(CONFIG.format(dark=str(dark).lower()))
        self.process = self.session.start("xfce4-panel", "--disable-wm-check", "--sm-client-disable")
        self.session.await_service(WATCHER.name)

    def stop(self):
        self.session.stop(self.process)

    def screenshot(self, area=ICON_AREA):
        with mss.MSS() as screen:
            shot = screen.grab(area)
        return Image.frombytes("RGB", shot.size, shot.rgb)

    def shows(self, state):
        """Whether a tile in that state's colour is on the panel."""
        return any(colour == COLOURS[state] and pixels > 60 for pixels, colour in self.screenshot().getcolors(10_000))

    def wait_for(self, state):
        eventually(lambda: self.shows(state))

    def is_empty(self):
        return not any(map(self.shows, COLOURS))

    def ask_icon(self, path, method, *arguments):
        """What the one registered icon answers, as gdbus prints it."""
        call = ("gdbus", "call", "--session", "--dest")
        get = ("--method", "org.freedesktop.DBus.Properties.Get", WATCHER.interface, "RegisteredStatusNotifierItems")
        (name,) = re.findall(r":[\d.]+", self.session.run(*call, WATCHER.name, "--object-path", WATCHER.path, *get))
        return self.session.run(*call, name, "--object-path", path, "--method", method, "--", *arguments)

    def labels(self):
        layout = self.ask_icon(MENU_PATH, "com.canonical.dbusmenu.GetLayout", 0, -1, "[]")
        return re.findall(r"'label': <'(.*?)'>", layout)

    def click_icon(self, button=1):
        self.session.run("xdotool", "mousemove", *ICON_CENTRE, "click", button)

    def choose(self, *rows):
        """Click the icon, and then a row of each menu in turn. Rows count from the end, as the head varies."""
        eventually(lambda: self._point_at(rows))
        self.session.run("xdotool", "click", 1)
        eventually(lambda: not self.menus())

    def _point_at(self, rows):
        """False if a menu did not open or changed meanwhile: a panel builds it some time after it shows the icon."""
        self.session.run("xdotool", "key", "Escape", "Escape")
        self.click_icon()
        for depth, row in enumerate(rows):
            give_up = time.monotonic() + MENU_OPENS_WITHIN
            while len(menus := self.menus()) <= depth:
                if time.monotonic() > give_up:
                    return False
            left, top, width, height = menus[depth]
            x, y = left + width // 2, top + height + round((row + 0.5) * ROW_HEIGHT) - 4
            # GTK ignores a click that comes just after a menu has opened.
            self.session.run("xdotool", "mousemove", x, y - 1, "mousemove", x, y, "sleep", 0.5)
        return self.menus() == menus

    def menus(self):
        """The left, top, width and height of each open menu, from left to right."""
        found = self.session.run("xdotool", "search", "--onlyvisible", "--class", "wrapper", check=False)
        boxes = []
        for window in found.split():
            with suppress(KeyError):  # It has just closed.
                told = self.session.run("xdotool", "getwindowgeometry", "--shell", window, check=False)
                fields = dict(line.split("=") for line in told.splitlines())
                boxes.append(tuple(int(fields[name]) for name in ("X", "Y", "WIDTH", "HEIGHT")))
        return sorted(box for box in boxes if box[3] > 2 * ROW_HEIGHT and box[1] > 0)
