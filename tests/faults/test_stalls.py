import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from lull import app
from lull.core.draft import Draft
from lull.core.requests import ChannelKind
from lull.errors import LullError
from lull.runtime.health import Part
from tests.support.assistant import write_config
from tests.support.model_server import HANG
from tests.support.servers import PLAIN_CONFIG, Screen, eventually, running_lull, soon


class HangingScreen(Screen):
    async def show(self, popup):
        await asyncio.Event().wait()


async def test_a_channel_that_hangs_is_passed_over_with_a_notice(live):
    live.lull.delivery.attach("hung", "local", ChannelKind.CLIENT_IN_FRONT, HangingScreen())
    working = live.screen()
    message = await live.send(urgency=5)
    await live.wait("31s")
    assert [popup.body for popup in working.popups] == [message["content"]]
    history = (await live.get(f"/api/messages/{message['id']}"))["history"]
    assert "did not confirm it in time" in history[1]["reason"]


async def test_a_client_that_stops_reading_is_cut_off_and_holds_nobody_up(home):
    home.config.write_text(f"{PLAIN_CONFIG}gate.spacing = 0\n")
    async with running_lull(home) as live, live.socket(max_queue=1, close_timeout=0) as stalled:
        await stalled.send(json.dumps({"type": "ack", "delivery_id": "none"}))
        screen, sent = live.screen(), 0
        while "Clients" not in live.conditions:
            await live.send(f"{sent} " + "x" * 60_000, urgency=5)
            sent += 1
            assert sent < 2000
        assert "stopped reading" in live.conditions["Clients"].detail
        await soon(lambda: len(screen.popups) == sent)


async def test_a_service_that_fails_is_a_notice_and_is_started_again(live, monkeypatch):
    monkeypatch.setattr(app, "RESTART_AFTER", 0)
    notices = []

    async def flaky():
        notices.append(live.hub.health.get(Part.DEMO))
        if len(notices) == 1:
            raise LullError("The bus is gone")

    shown = []
    live.hub.on_announce.append(lambda _: shown.append(live.hub.health.get(Part.DEMO)))
    await live.lull._supervise(SimpleNamespace(part=Part.DEMO, run=flaky))
    assert (notices, shown[0].detail) == ([None, None], "The bus is gone. Lull will try again.")


async def test_a_step_that_fails_halfway_leaves_no_message_that_the_disk_lacks(live, monkeypatch):
    kept = await live.send("kept")
    with monkeypatch.context() as broken:
        broken.setattr(live.engine, "why_held", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            await live.lull.inbox.submit(Draft(content="half accepted"))
    assert list(live.hub.engine.held) == [kept["id"]]
    assert "ZeroDivisionError" in live.conditions["Gate"].detail


def test_stopping_answers_a_request_that_waits_on_a_hanging_model(server, home, model):
    write_config(home, model)
    model.script(HANG)
    server.start()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.api.post, "/api/jobs/strategist_tick/run")
        eventually(lambda: model.requests)
        server.process.terminate()
        assert (waiting.result().status_code, waiting.result().json()) == (503, {"detail": "Lull is stopping"})
    assert server.process.wait() == 0
