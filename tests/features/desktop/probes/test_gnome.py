import asyncio
import os
import time
from contextlib import aclosing

import pytest
from dbus_fast import Variant

from lull.errors import LullError
from lull.features.apps.desktops import find_server
from lull.features.desktop.probes import gnome
from lull.features.desktop.probes.do_not_disturb import watch_do_not_disturb
from lull.features.desktop.probes.platforms import examine
from lull.features.desktop.probes.reading import PAUSE
from lull.features.desktop.switching import DesktopWindows
from lull.settings.desktop import DesktopSettings
from lull.system.dbus import PROPERTIES, BusService, connect
from tests.support.desktops import newer_system, reading_where
from tests.support.servers import eventually

pytestmark = [pytest.mark.heavy, pytest.mark.needs("gnome-shell", "gjs", "gsettings", "foot"), pytest.mark.timeout(400)]

REMOTE_DESKTOP = BusService.named("org.gnome.Mutter.RemoteDesktop")
SHIFT = 0xFFE1


@pytest.fixture(params=["this system", "newer system"])
def start_shell(request, session):
    inside = newer_system(session) if request.param == "newer system" else ()
    session.start_bus()
    session.set("DBUS_SYSTEM_BUS_ADDRESS", os.environ["DBUS_SESSION_BUS_ADDRESS"])
    session.set("WAYLAND_DISPLAY", "wayland-0")
    session.start("/usr/libexec/dconf-service")
    session.await_service("ca.desrt.dconf")

    def start():
        headless = ("--headless", "--wayland", "--no-x11", "--virtual-monitor", "1280x720")
        starts = session.log.count("GNOME Shell started")
        shell = session.start("unshare", "--net", *inside, "gnome-shell", *headless)
        eventually(lambda: session.log.count("GNOME Shell started") > starts)
        return shell

    return start


async def test_the_extension_installs_and_names_windows_from_the_next_login(session, start_shell):
    shell = start_shell()
    problems = await examine(DesktopSettings())
    assert "lull gnome-extension" in problems["GNOME windows"]
    assert problems["GNOME idle time"] is None

    await gnome.install_extension()
    session.stop(shell)
    start_shell()
    async with connect() as bus, aclosing(gnome.watch_windows(3600)) as readings:
        properties = gnome.SHELL._replace(interface=PROPERTIES)
        await bus.call(properties, "Set", "ssv", gnome.SHELL.interface, "OverviewActive", Variant("b", False))
        assert (await anext(readings)).app == ""
        retitle = r"sleep 2; printf '\033]2;gate.py — Grüße\007'; sleep 600"
        editor = session.start("foot", "-a", "code", "sh", "-c", retitle)
        reading = await reading_where(
            readings, lambda reading: (reading.app, reading.title) == ("code", "gate.py — Grüße")
        )
        assert reading.box.width > 100

        remote = await start_remote_session(bus)
        await reading_where(readings, lambda reading: reading.presenting)
        await bus.call(remote, "Stop")
        await reading_where(readings, lambda reading: not reading.presenting)
        session.stop(editor)
        await reading_where(readings, lambda reading: reading.app == "")


async def test_input_after_a_pause_and_do_not_disturb_are_announced(session, start_shell):
    start_shell()
    async with connect() as bus, aclosing(gnome.watch_idle(3600)) as readings:
        remote = await start_remote_session(bus)
        await asyncio.sleep(PAUSE + 0.5)
        assert time.monotonic() - (await anext(readings)).last_input >= PAUSE
        pressed = time.monotonic()
        for down in (True, False):
            await bus.call(remote, "NotifyKeyboardKeysym", "ub", SHIFT, down)
        await reading_where(readings, lambda reading: reading.last_input > pressed - 0.1)

    session.start("gjs", "/usr/share/gnome-shell/org.gnome.Shell.Notifications")
    session.await_service("org.freedesktop.Notifications")
    async with connect() as bus, asyncio.timeout(30):
        while not (await find_server(bus)).name:  # It takes its name before it can answer.
            await asyncio.sleep(0.1)
    async with aclosing(watch_do_not_disturb(3600)) as readings:
        assert not (await anext(readings)).do_not_disturb
        session.run("gsettings", "set", "org.gnome.desktop.notifications", "show-banners", "false")
        await reading_where(readings, lambda reading: reading.do_not_disturb)


async def start_remote_session(bus):
    path = await bus.call(REMOTE_DESKTOP, "CreateSession")
    remote = BusService(REMOTE_DESKTOP.name, path, f"{REMOTE_DESKTOP.interface}.Session")
    await bus.call(remote, "Start")
    return remote


async def test_a_window_is_found_by_its_process_and_brought_to_the_front(session, start_shell):
    desktop, shell = DesktopWindows(DesktopSettings), start_shell()
    with pytest.raises(LullError, match="lull gnome-extension"):
        await desktop.all()
    await gnome.install_extension()
    session.stop(shell)
    start_shell()
    async with connect() as bus, aclosing(gnome.watch_windows(3600)) as readings:
        properties = gnome.SHELL._replace(interface=PROPERTIES)
        await bus.call(properties, "Set", "ssv", gnome.SHELL.interface, "OverviewActive", Variant("b", False))
        pids = {}
        for title in ("agent", "editor"):
            pids[title] = session.start("foot", "-T", title, "sleep", "600").pid
            await reading_where(readings, lambda reading, title=title: reading.title == title)
        (window,) = [each for each in await desktop.all() if each.pid == pids["agent"]]
        assert not window.is_in_front

        await desktop.activate(window)
        await reading_where(readings, lambda reading: reading.title == "agent")
        assert [each.title for each in await desktop.all() if each.is_in_front] == ["agent"]
