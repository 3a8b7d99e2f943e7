import os
import resource
import sqlite3
import subprocess
from contextlib import closing

import pytest

from lull.store import database
from lull.store.database import StoreError
from tests.support.servers import LULL, eventually, run_lull, running_lull


async def post(live, content):
    return await live.api.post("/api/messages", json={"content": content})


async def problems(live):
    sources = (await live.get("/api/observer/state"))["sources"]
    return " ".join(source["detail"] for source in sources if source["name"] == "Storage")


async def test_a_full_disk_refuses_the_message_says_so_and_recovers(live):
    await live.send("before")
    live.hub.db.query("PRAGMA max_page_count=1")
    refused = await post(live, "x" * 60_000)
    assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (503, True)
    assert "disk is full" in await problems(live)
    live.hub.db.query("PRAGMA max_page_count=1000000")
    await live.send("after")
    screen = live.screen()
    await live.wait("1s")
    assert [item.content for item in screen.popups[0].items] == ["before", "after"]
    assert await problems(live) == ""


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux's prlimit")
def test_a_message_that_the_disk_refuses_is_kept_and_arrives_once_it_can(server):
    server.start()
    _, ceiling = usual = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, ceiling))
    sent = run_lull("notify", "while it was full")
    assert (sent.returncode, "cannot be written" in sent.stderr, "is kept" in sent.stderr) == (0, True, True)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, usual)
    (message,) = eventually(lambda: server.api.get("/api/messages").json()["messages"])
    assert message["content"] == "while it was full"


async def test_a_locked_database_sends_nothing_that_it_cannot_record_and_recovers(live, home):
    await live.send("before")
    with closing(sqlite3.connect(home.database)) as other_program:
        other_program.execute("BEGIN IMMEDIATE")
        refused = await live.api.put("/api/settings/interruption-mode", json={"mode": "focus"})
        assert (refused.status_code, "locked by another program" in await problems(live)) == (503, True)
        screen = live.screen()
        assert (await live.get("/api/settings/interruption-mode"))["mode"] == "balanced"
        assert screen.popups == []
    await live.wait("1s")
    assert [popup.body for popup in screen.popups] == ["before"]
    assert await problems(live) == ""


@pytest.mark.needs("setpriv")
def test_a_read_only_home_is_named_by_the_server_and_by_notify(home):
    without_roots_powers = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    home.data_dir.chmod(0o500)
    for command in (["serve", "--no-desktop"], ["notify", "hello"]):
        done = subprocess.run([*without_roots_powers, *LULL, *command], capture_output=True, text=True)
        assert (done.returncode, done.stderr.count("\n"), str(home.data_dir) in done.stderr) == (1, 1, True)


async def damaged_database(home):
    async with running_lull(home) as live:
        for number in range(40):
            await live.send(f"{number} " * 500, urgency=1)
        await live.lull.inbox.mark_read(*live.hub.engine.held)
    data = bytearray(home.database.read_bytes())
    page = data.index(b"7 7 7 7") // 4096 * 4096
    data[page : page + 4096] = b"\xff" * 4096
    home.database.write_bytes(data)


@pytest.mark.parametrize("damage", ["one page", "all of it", "cut short"])
async def test_a_damaged_database_stops_the_start_and_is_left_as_it_is(home, damage):
    await damaged_database(home)
    if damage != "one page":
        home.database.write_bytes(b"not a database" if damage == "all of it" else home.database.read_bytes()[:9000])
    before = home.database.read_bytes()
    done = run_lull("serve", "--port", "0", "--no-desktop")
    assert (done.returncode, "is damaged" in done.stderr, "lull restore" in done.stderr) == (1, True, True)
    assert home.database.read_bytes() == before


async def test_damage_that_is_found_later_stops_all_writing(home, monkeypatch):
    await damaged_database(home)
    monkeypatch.setattr(database, "CHECKED_ON_OPENING_BYTES", 0)
    async with running_lull(home) as live:
        with pytest.raises(StoreError, match="is damaged"):
            await live.lull.history.check_database()
        refused = await post(live, "hello")
        assert (refused.status_code, "is damaged" in await problems(live)) == (503, True)
