"""kill -9 under load, while messages are being committed and sent."""

import json
import random
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from lull.client.reports import kept_reports
from tests.support import load
from tests.support.everything import everything_on, needs_everything
from tests.support.servers import eventually

MODE = "/api/settings/interruption-mode"


def acknowledge_everything(server):
    headers = {"Authorization": f"Bearer {server.token}"}
    with (
        suppress(ConnectionClosed, OSError),
        connect(server.url.replace("http", "ws") + "/ws", additional_headers=headers, proxy=None) as socket,
    ):
        socket.send(json.dumps({"type": "hello", "device": "laptop", "can_show": True}))
        for message in map(json.loads, socket):
            if "delivery_id" in message:
                socket.send(json.dumps({"type": "ack", "delivery_id": message["delivery_id"]}))


@needs_everything
@pytest.mark.parametrize("kills", [2, pytest.param(200, marks=[pytest.mark.heavy, pytest.mark.timeout(3600)])])
def test_with_everything_on_nothing_accepted_is_lost_or_stands_twice(home, kills):
    with everything_on(home) as everything:
        server, luck = everything.server, random.Random(kills)
        senders = [load.Sender(everything, name) for name in ("build", "deploy", "backup")]
        kinds = (load.Reviews, load.Approvals, load.ChatApp, load.Agents, load.Rules, load.Tasks)
        loads = [*(kind(everything) for kind in kinds), load.Tab(everything, senders), *senders]
        for round in range(kills):
            # Each load has its turn to time the kill, so that the slow ones are caught at work too.
            kill_under(loads, everything, after=[loads[(round - 1) % len(loads)]] if round else loads, luck=luck)

        everything.start()
        eventually(lambda: not kept_reports(home))
        server.api.put("/api/focus", json={"duration": "1h"}).raise_for_status()  # So that nothing moves meanwhile.
        with closing(sqlite3.connect(home.database)) as db:
            assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
            db.row_factory = sqlite3.Row
            for each in loads:
                print(type(each).__name__, each.progress)
                each.check(db)
        assert "Traceback" not in server.log + everything.session.log
        assert everything.wrapper.poll() is None


def kill_under(loads, everything, after, luck):
    """Start Lull, and kill it a moment after those loads have got a step further."""
    for each in loads:
        each.prepare()
    everything.session.press_a_key()
    before = {each: each.progress for each in after}
    server = everything.server.start(desktop=True)
    with ThreadPoolExecutor(len(loads)) as threads:
        running = [threads.submit(each.run) for each in loads]
        try:
            eventually(lambda: all(each.progress > before[each] for each in after))
            time.sleep(luck.uniform(0, 0.2))
        finally:
            server.process.kill()
            for each in running:
                each.result()
    server.stop(kill=True)


def test_the_mode_the_budget_a_block_and_histories_survive(server):
    server.start()
    server.api.put(MODE, json={"mode": "active"})
    screen = threading.Thread(target=acknowledge_everything, args=[server])
    screen.start()
    server.api.post("/api/messages", json={"content": "costs one"})
    eventually(lambda: server.api.get(MODE).json()["attention_budget_remaining"] == 14)
    server.api.put("/api/focus", json={"duration": 3600})
    server.api.post("/api/messages", json={"content": "held", "urgency": 5})
    before = server.api.get(MODE).json(), server.api.get("/api/messages").json()
    server.stop(kill=True)
    screen.join()
    server.start()
    assert (server.api.get(MODE).json(), server.api.get("/api/messages").json()) == before
