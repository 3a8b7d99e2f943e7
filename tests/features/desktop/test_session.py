import asyncio
import time
from unittest.mock import AsyncMock, Mock

import pytest

from lull.features.desktop import session as desktop
from lull.features.desktop.ocr import reader
from lull.features.desktop.probes.reading import Probe, ProbeReading
from lull.settings.schema import Settings
from tests.support.desktops import running
from tests.support.servers import soon


@pytest.mark.parametrize(
    ("seen", "idle", "paused", "read"),
    [
        ({}, 0, False, True),
        ({}, 301, False, False),
        ({}, 0, True, False),
        ({"locked": True}, 0, False, False),
        ({"app": "KeePassXC"}, 0, False, False),
        ({"app": "Thunderbird"}, 0, False, False),
        ({"title": ""}, 0, False, False),
    ],
)
async def test_the_screen_is_read_only_at_a_window_that_may_be_known(monkeypatch, home, seen, idle, paused, read):
    async def watch(every):
        while True:
            yield ProbeReading(**{"app": "Notes", "title": "Plans", **seen}, last_input=time.monotonic() - idle)

    async def find_probes(settings):
        return [Probe("screen", watch)]

    async def read_screen(settings, home, target, on_text, on_problem, allowance):
        offered.set_result(target())

    offered = asyncio.Future()
    monkeypatch.setattr(desktop, "find_probes", find_probes)
    monkeypatch.setattr(reader, "read_screen", read_screen)
    settings = Settings(ocr={"enabled": True}, desktop={"popups": False}, privacy={"hide_titles_of": "Thunderbird"})
    async with running(desktop.DesktopSession(Mock(settings=settings, paused=paused), home).run()):
        assert (await offered is not None) == read


async def test_a_screen_reader_that_raises_is_a_notice_and_the_sensor_goes_on(monkeypatch, home, user_at_the_desk):
    monkeypatch.setattr(reader, "read_screen", failing := AsyncMock(side_effect=ImportError("no Vision")))
    listener = Mock(settings=Settings(ocr={"enabled": True}, desktop={"popups": False}), paused=False)
    async with running(desktop.DesktopSession(listener, home).run()) as session:
        await soon(lambda: failing.call_count == 2)
        assert not session.done()
    assert "no Vision" in listener.notice.call_args.args[1]
