import gzip
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from lull.settings.file import load_settings
from lull.store.backup import restore
from tests.support.cockpit_scenes import choose_mode, status_of
from tests.support.servers import PLAIN_CONFIG, running_lull

RELEASE = Path(__file__).with_name("released") / "0.1.0"


async def unread(live):
    """Their texts, oldest first, once the list, the field and the count are seen to agree."""
    await live.hub.settled()
    listed = (await live.get("/api/messages", unread="true", limit=1000))["messages"]
    everything = (await live.get("/api/messages", limit=1000))["messages"]
    assert listed == [message for message in everything if message["unread"] is True]
    assert (await live.get("/api/observer/state"))["unread"] == len(listed)
    return [message["content"] for message in reversed(listed)]


async def test_a_message_is_unread_until_it_pops_up(live):
    assert (await live.send("hello"))["unread"] is True
    assert await unread(live) == ["hello"]
    assert (await live.get("/api/messages", unread="false"))["messages"] == []
    live.screen()
    await live.wait("1s")
    assert await unread(live) == []
    assert len((await live.get("/api/messages", unread="false"))["messages"]) == 1


@pytest.mark.parametrize("counted", [False, True], ids=["held", "counted in a bundle"])
@pytest.mark.parametrize(
    ("method", "action", "stays"),
    [
        ("POST", "/read", False),
        ("POST", "/dismiss", False),
        ("DELETE", "", False),
        ("POST", "/snooze", True),
        ("GET", "", True),
    ],
)
async def test_what_ends_unread(live, counted, method, action, stays):
    first = await live.send("first", sender="noisy")
    for number in range(20):
        await live.send(f"later {number}", sender="noisy")
    if counted:
        live.screen()
        await live.wait("1s")
    assert "first" in await unread(live)
    await live.api.request(method, f"/api/messages/{first['id']}{action}")
    assert ("first" in await unread(live)) == stays


async def test_an_answered_question_is_not_unread(live):
    question = await live.send("Deploy?", choices=["Yes", "No"])
    await live.api.post(f"/api/messages/{question['id']}/answer", json={"choice": "No"})
    assert await unread(live) == []


async def test_what_was_replaced_or_folded_is_not_unread_and_what_expired_is(live):
    await live.send("50%", key="build")
    await live.send("100%", key="build")
    await live.send("again")
    await live.send("again")
    await live.send("too late", expires_in=5)
    await live.wait("10s")
    assert await unread(live) == ["100%", "again", "too late"]


async def test_snoozing_what_was_seen_leaves_it_seen(live):
    live.screen()
    message = await live.send()
    await live.wait("1s")
    assert (await live.api.post(f"/api/messages/{message['id']}/snooze")).json()["status"] == "held"
    assert await unread(live) == []


@pytest.mark.parametrize("from_backup", [False, True])
async def test_of_an_earlier_release_only_what_is_held_is_unread(home, tmp_path, from_backup):
    shutil.copytree(RELEASE, home.data_dir, dirs_exist_ok=True)
    database = gzip.decompress((RELEASE / "lull.db.gz").read_bytes())
    if from_backup:
        with zipfile.ZipFile(tmp_path / "backup.zip", "w") as backup:
            backup.writestr(home.database.name, database)
        restore(home, tmp_path / "backup.zip", "today")
    else:
        home.database.write_bytes(database)
    recorded = json.loads((RELEASE / "answers.json").read_text())
    async with running_lull(home, recorded["at"]) as live:
        everything = (await live.get("/api/messages"))["messages"]
        held = [message["content"] for message in reversed(everything) if message["status"] == "held"]
        assert 0 < len(held) < len(everything)
        assert await unread(live) == held


async def test_marking_all_read_ends_what_is_held_but_keeps_a_reminder_and_can_be_undone(live):
    screen = live.screen()
    await choose_mode(live, "focus")
    reminder = (await live.api.post("/api/reminders", json={"content": "call", "when": "15:00"})).json()
    held, _ = await live.send("held"), await live.send("expired", expires_in=1)
    await live.wait("5s")

    assert (await live.api.post("/api/inbox/read")).json()["read"] == 3
    assert (await unread(live), status_of(live, held), status_of(live, reminder)) == ([], "delivered", "held")
    assert (await live.api.post("/api/inbox/read")).json()["read"] == 0

    assert (await live.api.post("/api/inbox/undo")).json()["unread"] == 3
    assert await unread(live) == ["call", "held", "expired"]
    assert (await live.api.post("/api/inbox/undo")).status_code == 422
    await choose_mode(live, "balanced")
    await live.wait("1m")
    assert [popup.body for popup in screen.popups] == ["held"]


async def test_marking_read_can_be_narrowed(live):
    first, second, _, _ = [await live.send(text, sender=text[0]) for text in ("a1", "b1", "b2", "c1")]
    await live.api.post("/api/inbox/read", json={"ids": []})
    await live.api.post("/api/inbox/read", json={"held": False})
    await live.api.post("/api/inbox/read", json={"sender": "b", "through": second["id"]})
    assert await unread(live) == ["a1", "b2", "c1"]
    await live.api.post("/api/inbox/read", json={"ids": [first["id"]]})
    assert await unread(live) == ["b2", "c1"]
    await live.api.post("/api/inbox/undo")
    assert await unread(live) == ["a1", "b2", "c1"]


async def test_an_undo_leaves_what_has_happened_since_and_comes_too_late_after_ten_minutes(live):
    withdrawn, read, _ = [await live.send(text) for text in ("withdrawn", "read", "plain")]
    replaced = await live.send("50%", key="build")
    await live.api.post("/api/inbox/read")
    await live.api.delete(f"/api/messages/{withdrawn['id']}")
    await live.api.post(f"/api/messages/{read['id']}/read")
    await live.send("100%", key="build")
    await live.api.post("/api/inbox/undo")
    assert await unread(live) == ["plain", "50%", "100%"]
    assert {status_of(live, message) for message in (withdrawn, read, replaced)} == {"delivered"}

    await live.api.post("/api/inbox/read")
    await live.wait("11m")
    assert "nothing to undo" in (await live.api.post("/api/inbox/undo")).json()["detail"]


async def test_a_newer_message_with_its_key_replaces_one_that_ended_unseen(live, home):
    home.config.write_text(f'{PLAIN_CONFIG}[[rules]]\ncontains = ["noise"]\ndrop = true\n')
    live.hub.reconfigure(load_settings(home))
    await live.send("expired", sender="cron", key="load", expires_in="1m")
    await live.wait("2m")
    for key in "abcde":
        await live.send(key, sender="cron", key=key)
    live.screen()
    await live.wait("1s")
    await choose_mode(live, "focus")
    assert await unread(live) == ["expired", "a", "b", "c", "d"]

    await live.send("new load", sender="cron", key="load")
    await live.send("new a", sender="cron", key="a")
    await live.send("another's b", sender="ci", key="b")
    await live.send("noise", sender="cron", key="c")
    await live.api.post("/api/messages?age=600", json={"content": "came too late", "key": "k", "expires_in": 60})
    assert await unread(live) == ["b", "c", "d", "new load", "new a", "another's b", "came too late"]
