import asyncio
import signal
import time
from contextlib import aclosing

import pytest

from lull.core.events import Observed, SensorFailed
from lull.errors import LullError
from lull.features.desktop.probes.platforms import HUNG
from lull.features.desktop.probes.reading import PAUSE, Probe
from lull.features.desktop.probes.sensor import DesktopSensor
from lull.features.desktop.probes.threads import in_thread
from lull.features.desktop.probes.x11 import watch_x11
from lull.features.desktop.probes.x11_text import decode_compound_text
from lull.settings.desktop import DesktopSettings
from tests.support.desktops import needs_x11, reading_where, running
from tests.support.servers import soon

pytestmark = needs_x11


@pytest.fixture
async def readings(session):
    session.start_x11()
    async with aclosing(in_thread(watch_x11)(3600)) as readings:
        assert (await anext(readings)).app == ""
        yield readings


async def test_a_switch_a_new_title_and_a_closed_window_are_announced(session, readings):
    editor = session.work_in("Code", "gate.py")
    reading = await reading_where(readings, lambda reading: reading.app == "Code")
    assert reading.title == "gate.py"
    assert f"Geometry: {reading.box.width}x{reading.box.height}" in session.run("xdotool", "getwindowgeometry", editor)

    session.run("wmctrl", "-i", "-r", editor, "-N", "Grüße — 日本語 🎉")
    await reading_where(readings, lambda reading: reading.title == "Grüße — 日本語 🎉")
    session.run("wmctrl", "-i", "-r", editor, "-b", "add,fullscreen")
    await reading_where(readings, lambda reading: reading.fullscreen)
    session.run("xdotool", "windowkill", editor)
    await reading_where(readings, lambda reading: reading.app == reading.title == "")


@pytest.mark.parametrize("title", ["Grüße, café", "Привет, κόσμε — Łódź", "日本語 と 한국어 🎉"])
async def test_a_title_in_compound_text_is_read(session, readings, title):
    window = session.work_in("Emacs", "scratch")
    session.run("xprop", "-id", window, "-remove", "_NET_WM_NAME")
    session.run("xprop", "-id", window, "-f", "WM_NAME", "8t", "-set", "WM_NAME", title)
    await reading_where(readings, lambda reading: reading.title == title)


def test_compound_text_that_breaks_off_keeps_what_came_before():
    assert decode_compound_text(b"ok \x1b%G\xe2\x80") == "ok \ufffd"
    assert decode_compound_text(b"ok \x1b-?\xff") == "ok \ufffd"


async def test_input_after_a_pause_is_announced(session, readings):
    await asyncio.sleep(PAUSE + 0.2)
    pressed = time.monotonic()
    session.press_a_key()
    await reading_where(readings, lambda reading: reading.last_input > pressed - 0.1)


async def test_the_screen_saver_counts_as_a_lock(session, readings):
    session.run("xset", "s", "activate")
    await reading_where(readings, lambda reading: reading.locked)
    session.run("xset", "s", "reset")
    await reading_where(readings, lambda reading: not reading.locked)


async def test_a_sharing_bar_means_presenting_but_a_page_with_its_title_does_not(session, readings):
    session.work_in("Chromium", "meet.example is sharing your screen. - Chromium")
    assert not (await reading_where(readings, lambda reading: reading.app == "Chromium")).presenting
    bar = session.open_window("Chromium", "meet.example is sharing your screen.")
    await reading_where(readings, lambda reading: reading.presenting)
    session.run("xdotool", "windowkill", bar)
    await reading_where(readings, lambda reading: not reading.presenting)


async def test_a_window_that_has_vanished_is_no_window(session):
    session.start_x11(window_manager=False)
    session.run("xprop", "-root", "-f", "_NET_ACTIVE_WINDOW", "32x", "-set", "_NET_ACTIVE_WINDOW", "0x1234567")
    assert next(watch_x11(1)).app == ""


async def test_without_a_window_manager_the_focus_decides(session):
    session.start_x11(window_manager=False)
    session.run("xdotool", "windowfocus", "--sync", session.open_window("Code", "gate.py"))
    reading = next(watch_x11(1))
    assert (reading.app, reading.title) == ("Code", "gate.py")


def test_a_display_that_does_not_open_is_named(session):
    session.set("DISPLAY", "nonsense")
    with pytest.raises(LullError, match="'nonsense' does not open"):
        next(watch_x11(1))


async def test_a_server_that_freezes_or_dies_gives_a_notice_and_is_seen_again(session):
    session.start_x11()
    reports, problems = [], {}
    sensor = DesktopSensor(DesktopSettings(interval=0.1), reports.append, problems.__setitem__)

    def latest():
        return next((type(r) for r in reversed(reports) if isinstance(r, Observed | SensorFailed)), None)

    async with running(sensor.run([Probe("X11", in_thread(watch_x11))], timeout=1)):
        await soon(lambda: latest() is Observed)
        session.x_server.send_signal(signal.SIGSTOP)
        await soon(lambda: latest() is SensorFailed and problems["X11"] == HUNG)
        session.x_server.send_signal(signal.SIGCONT)
        await soon(lambda: latest() is Observed and problems["X11"] is None)

        session.stop(session.x_server)
        await soon(lambda: latest() is SensorFailed and "display" in problems["X11"])
        session.start_x11()
        await soon(lambda: latest() is Observed and problems["X11"] is None)
