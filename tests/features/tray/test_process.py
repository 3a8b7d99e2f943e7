"""The process that shows the icon on macOS and Windows: here with pystray's X11 backend, and under Wine."""

import subprocess
import sys
from contextlib import closing

import pytest
from Xlib.display import Display
from Xlib.protocol.event import ButtonPress

from lull.features.tray import platforms, process
from tests.support.desktops import running
from tests.support.panel import ICON_CENTRE, needs_panel
from tests.support.servers import eventually, soon

# Stands in for Lull. It prints what it hears, and goes into a meeting after the first choice.
PARENT = """
import asyncio, sys
from lull.features.tray.process import WORKER, show_icon
from lull.features.tray.tray import Tray
from lull.features.tray.view import view_of

state = {"user_state": "available", "interruption_mode": "balanced", "focus_until": None, "held": 0, "sources": []}

async def read():
    return view_of(state)

def choose(action):
    print(*action, flush=True)
    state.update(user_state="in_meeting", unread=7, held=7)
    tray.refresh()

tray = Tray(read, choose, lambda condition: print(condition.level, flush=True))
asyncio.run(show_icon(tray, sys.argv[1:] or WORKER))
"""
# pystray's X11 backend shares one connection between two threads, and python-xlib can then wait for ever.
WORKER_ON_X11 = """
import threading, pystray
from Xlib.display import Display
from lull.features.tray.worker import main

class OnePerThread(threading.local):
    def __init__(self):
        self.display = Display()

own = OnePerThread()
pystray.Icon._display = property(lambda _: own.display, lambda *_: None)
main()
"""


def start_parent(session, *python, worker=()):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)  # Wine's Python takes no file.
    parent = session.start(*python, "-B", "-c", PARENT, *worker, text=True, **pipes)
    return parent, lambda: parent.stdout.readline().strip() or pytest.fail(parent.stderr.read())


def forward_a_click(session):
    """pystray's X11 window asks for no clicks: it counts on the panel to pass them on, which Xfce's does not."""
    session.run("xdotool", "mousemove", *ICON_CENTRE)
    with closing(Display()) as display:
        window = root = display.screen().root
        while child := window.query_pointer().child:
            window = child
        unused = dict.fromkeys(("time", "child", "root_x", "root_y", "event_x", "event_y", "state"), 0)
        window.send_event(ButtonPress(detail=1, root=root, window=window, same_screen=1, **unused))
        display.sync()


@needs_panel
def test_it_shows_each_view_passes_on_a_click_and_ends_when_lull_is_killed(panel, session):
    session.set("PYSTRAY_BACKEND", "xorg")
    panel.start()
    parent, hear = start_parent(session, sys.executable, worker=(sys.executable, "-c", WORKER_ON_X11))
    assert hear() == "ok"
    panel.wait_for("available")
    forward_a_click(session)
    assert hear() == "cockpit"
    panel.wait_for("in_meeting")
    parent.kill()
    eventually(panel.is_empty)


async def test_its_failure_is_a_notice_and_lull_runs_on(live, monkeypatch):
    monkeypatch.setenv("PYSTRAY_BACKEND", "xorg")  # With no display.
    monkeypatch.setattr(platforms, "show_icon", process.show_icon)
    async with running(live.lull.tray.run()) as service:
        notice = await soon(lambda: live.conditions.get("Tray icon"))
        assert notice.level == "problem"
        assert "display" in notice.detail.lower()
        assert "tray = false" in notice.detail
        assert not service.done()
        assert (await live.send())["status"] == "held"


@needs_panel
@pytest.mark.heavy
@pytest.mark.needs("wine", "wineserver")
@pytest.mark.timeout(600)
def test_under_wine_the_menu_works_and_the_icon_goes_when_lull_is_killed(panel, session, wine):
    panel.start()
    wine.boot()
    parent, hear = start_parent(session, *wine.python)
    assert hear() == "ok"
    panel.wait_for("available")
    panel.click_icon()
    assert hear() == "cockpit"
    panel.wait_for("in_meeting")
    panel.click_icon(button=3)
    for place in ((100, 119), (260, 121)):  # Mode, and then Focus.
        session.run("xdotool", "sleep", 2, "mousemove", *place, "sleep", 0.5, "click", 1)
    assert hear() == "mode focus"
    parent.kill()
    eventually(panel.is_empty)
