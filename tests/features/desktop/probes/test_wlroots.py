import time
from contextlib import aclosing

import pytest

from lull.errors import LullError
from lull.features.desktop.probes import wayland, wlroots
from lull.features.desktop.probes.platforms import examine
from lull.features.desktop.probes.reading import PAUSE
from lull.settings.desktop import DesktopSettings
from tests.support.desktops import newer_system, reading_where

pytestmark = pytest.mark.needs("sway", "foot", "wtype", "setpriv")


@pytest.fixture(params=["this system", pytest.param("newer system", marks=pytest.mark.heavy)])
def sway(request, session):
    return session.start_sway(newer_system(session) if request.param == "newer system" else ())


async def test_windows_are_announced_as_they_open_change_and_close(session, sway):
    async with aclosing(wlroots.watch_windows(3600)) as readings:
        assert (await anext(readings)).app == ""
        session.start("foot", "-a", "code", "-T", "gate.py — Grüße", "sleep", "600")
        await reading_where(readings, lambda reading: (reading.app, reading.title) == ("code", "gate.py — Grüße"))

        retitle = r"sleep 0.3; printf '\033]2;Inbox\007'; sleep 600"
        browser = session.start("foot", "-a", "firefox", "sh", "-c", retitle)
        await reading_where(readings, lambda reading: (reading.app, reading.title) == ("firefox", "Inbox"))
        session.run("swaymsg", "fullscreen")
        await reading_where(readings, lambda reading: reading.fullscreen)
        session.stop(browser)
        await reading_where(readings, lambda reading: reading.app == "code" and not reading.fullscreen)

        session.stop(sway)
        with pytest.raises(LullError, match="no compositor answers"):
            await reading_where(readings, lambda _: False)


async def test_idleness_and_its_end_are_announced(session, sway):
    async with aclosing(wlroots.watch_idle(3600)) as readings:
        await reading_where(readings, lambda reading: time.monotonic() - reading.last_input >= PAUSE)
        pressed = time.monotonic()
        session.run("wtype", "a")
        await reading_where(readings, lambda reading: reading.last_input >= pressed)


async def test_wayland_is_chosen_over_the_x11_that_runs_inside_it(session, sway):
    session.set("DISPLAY", "unused")
    problems = await examine(DesktopSettings())
    assert "X11" not in problems
    assert problems["Wayland windows"] is problems["Wayland idle time"] is None


@pytest.mark.heavy
@pytest.mark.parametrize("sway", ["newer system"], indirect=True)
async def test_the_newer_sway_speaks_only_the_newer_idle_protocol(sway):
    async with wayland.connect() as compositor:
        assert compositor.version("ext_idle_notifier_v1")
        assert not compositor.version("org_kde_kwin_idle")
