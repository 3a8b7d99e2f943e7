import os
from contextlib import aclosing

import pytest

from lull.errors import LullError
from lull.features.desktop.probes import kde
from lull.features.desktop.probes.platforms import examine
from lull.settings.desktop import DesktopSettings
from lull.system.dbus import connect
from tests.support.desktops import needs_bus, needs_x11, newer_system, sight_where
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
    async with aclosing(kde.watch_windows(3600)) as sights:
        assert (await anext(sights)).app.lower() == "konsole"
        editor = session.work_in("Code", "gate.py")
        sight = await sight_where(sights, lambda sight: (sight.app.lower(), sight.title) == ("code", "gate.py"))
        assert sight.box.width > 100
        session.run("wmctrl", "-i", "-r", editor, "-N", '"Grüße"')
        await sight_where(sights, lambda sight: sight.title == '"Grüße"')
        session.run("wmctrl", "-i", "-r", editor, "-b", "add,fullscreen")
        await sight_where(sights, lambda sight: sight.fullscreen)
        session.run("xdotool", "windowkill", editor)
        await sight_where(sights, lambda sight: sight.title == "shell")
    async with connect() as bus:
        assert not await bus.call(kde.SCRIPTING, "isScriptLoaded", "s", f"lull-{os.getpid()}")


async def test_the_end_of_kwin_is_noticed(session, kwin):
    problems = await examine(DesktopSettings(platform="kde"))
    assert problems["KWin windows"] is problems["X11"] is None
    async with aclosing(kde.watch_windows(3600)) as sights:
        await anext(sights)
        session.stop(kwin)
        with pytest.raises(LullError, match="KWin does not answer"):
            await sight_where(sights, lambda _: False)
