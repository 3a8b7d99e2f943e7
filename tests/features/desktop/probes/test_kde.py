import os
from contextlib import aclosing

import pytest

from lull.errors import LullError
from lull.features.desktop.probes import kde
from lull.features.desktop.probes.platforms import examine
from lull.features.desktop.switching import DesktopWindows
from lull.settings.desktop import DesktopSettings
from lull.system.dbus import connect
from tests.support.desktops import needs_bus, needs_x11, newer_system, reading_where
from tests.support.servers import eventually

pytestmark = [pytest.mark.heavy, pytest.mark.needs("kwin_x11"), needs_x11, needs_bus]


@pytest.fixture(params=["this system", "newer system"])
def kwin(request, session):
    inside = newer_system(session) if request.param == "newer system" else ()
    session.start_x11(window_manager=False)
    session.start_bus()
    process = session.start(*inside, "env", "KWIN_COMPOSE=N", "kwin_x11")
    ask = ("gdbus", "introspect", "--session", "-d", kde.SCRIPTING.name, "-o", kde.SCRIPTING.path)
    eventually(lambda: "loadScript" in session.run(*ask, check=False))
    return process


async def test_the_script_announces_windows_and_is_unloaded_afterwards(session, kwin):
    session.work_in("Konsole", "shell")
    async with aclosing(kde.watch_windows(3600)) as readings:
        assert (await anext(readings)).app.lower() == "konsole"
        editor = session.work_in("Code", "gate.py")
        reading = await reading_where(
            readings, lambda reading: (reading.app.lower(), reading.title) == ("code", "gate.py")
        )
        assert reading.box.width > 100
        session.run("wmctrl", "-i", "-r", editor, "-N", '"Grüße"')
        await reading_where(readings, lambda reading: reading.title == '"Grüße"')
        session.run("wmctrl", "-i", "-r", editor, "-b", "add,fullscreen")
        await reading_where(readings, lambda reading: reading.fullscreen)
        session.run("xdotool", "windowkill", editor)
        await reading_where(readings, lambda reading: reading.title == "shell")
    async with connect() as bus:
        assert not await bus.call(kde.SCRIPTING, "isScriptLoaded", "s", f"lull-{os.getpid()}")


async def test_the_end_of_kwin_is_noticed(session, kwin):
    problems = await examine(DesktopSettings(platform="kde"))
    assert problems["KWin windows"] is problems["X11"] is None
    async with aclosing(kde.watch_windows(3600)) as readings:
        await anext(readings)
        session.stop(kwin)
        with pytest.raises(LullError, match="KWin does not answer"):
            await reading_where(readings, lambda _: False)


async def test_a_window_is_found_by_its_process_and_brought_to_the_front(session, kwin):
    desktop = DesktopWindows(lambda: DesktopSettings(platform="kde"))
    shell = session.work_in("Konsole", "shell")
    session.work_in("Code", "gate.py")
    session.run("xdotool", "windowminimize", "--sync", shell)
    (window,) = [each for each in await desktop.all() if each.pid == int(session.run("xdotool", "getwindowpid", shell))]
    assert (window.title, window.is_in_front) == ("shell", False)

    await desktop.activate(window)
    eventually(lambda: session.run("xdotool", "getactivewindow", check=False) == shell)
    assert [each.title for each in await desktop.all() if each.is_in_front] == ["shell"]
