import json

from lull.core.events import Observed
from tests.support.busy_day import BOSS, send_busy_hour
from tests.support.cockpit_scenes import work_in
from tests.support.servers import receive, soon


async def bundle(live):
    screen = live.screen()
    await live.wait("1s")
    return screen, screen.popups[0].body.split("\n")


async def seen(live):
    await live.hub.settled()
    return {message["id"] for message in (await live.get("/api/messages", unread="false"))["messages"]}


async def test_each_sender_gets_one_line_and_only_those_messages_are_seen(live):
    boss = await send_busy_hour(live)
    screen, lines = await bundle(live)
    assert lines == [
        f"• mail · Your boss: {BOSS}",
        "• agent · Refactor done: Summary: Moved parse() and fixed 3 tests.",
        "• github (3) · Pull request 43: A review was requested",
        "• ci (6): main passed: run 816",
        "• chat (40) · #random: +1 [39]",
        "and 4 more, from backup, rss",
    ]
    assert boss["id"] in await seen(live) == set(screen.popups[0].quoted)
    assert (await live.get("/api/observer/state"))["unread"] == 50


async def test_a_noisy_channel_does_not_hide_a_person_in_the_same_app(live):
    await live.send("Call me when you can.", sender="chat", title="Your boss")
    for number in range(30):
        await live.send(f"see https://x.example/?id={number}", sender="chat", title="#random")
    assert (await bundle(live))[1] == ["• chat (31) · Your boss: Call me when you can."]


async def test_it_leads_with_what_made_it_go(live):
    screen = live.screen()
    await work_in(live, "main.py", 1)
    await live.send("Is the report ready?", sender="boss")
    await live.send("The tea is ready", sender="timer", urgency=2, max_wait=0)
    await live.wait("1s")
    assert screen.popups[0].body == "• timer: The tea is ready\n• boss: Is the report ready?"


async def test_messages_that_no_other_can_speak_for_get_the_spare_lines(live):
    for number in range(3):
        await live.send(f"run {number}", sender="ci")
    for text in ("Merge?", "Deploy?"):
        await live.send(text, sender="agent", choices=["Yes"])
    for text in ("one", "two", "three"):
        await live.send(text)
    assert (await bundle(live))[1] == [
        "• agent: Deploy?",
        "• agent: Merge?",
        "• three",
        "• two",
        "• ci (3): run 2",
        "and 1 more",
    ]


async def test_a_withdrawal_rewrites_the_bundle_and_keeps_it_open(live):
    sent = [await live.send(f"retry {number}", sender="flaky") for number in range(20)]
    screen, _ = await bundle(live)
    await live.lull.inbox.withdraw(sent[19]["id"], sent[3]["id"])
    await soon(lambda: len(screen.retracted) == 2)
    assert [(popup.title, popup.body) for popup in screen.updates] == [("18 things for you", "• flaky (18): retry 18")]
    assert await seen(live) == {sent[number]["id"] for number in (3, 18, 19)}


async def test_hidden_text_is_not_seen_and_an_update_does_not_reveal_it(live):
    sent = [await live.send(f"secret {number}", urgency=5) for number in range(3)]
    live.hub.tell(Observed(app="slides", presenting=True))
    screen, lines = await bundle(live)
    assert (lines, await seen(live)) == (["Hidden while you are presenting."], set())
    await live.lull.inbox.withdraw(sent[0]["id"])
    await soon(lambda: screen.updates)
    assert "secret" not in json.dumps(screen.updates[0].to_wire())
    assert await seen(live) == {sent[0]["id"]}


async def test_a_client_sees_what_the_summary_quotes_unless_it_says_otherwise(live):
    boss = await send_busy_hour(live, 30)
    async with live.socket() as socket:
        await socket.send(json.dumps({"type": "hello", "can_show": True}))
        frame = await receive(socket, "proactive_bundle")
        assert await seen(live) == set()
        await socket.send(json.dumps({"type": "ack", "delivery_id": frame["delivery_id"]}))
        await soon(lambda: not live.hub.engine.held)
        assert await seen(live) == set(frame["quoted"])
        assert "**main**" in json.dumps(frame["items"])

        await live.api.delete(f"/api/messages/{boss['id']}")
        update = await receive(socket, "update")
        assert "delivery_id" not in update
        assert (update["popup"]["total"], BOSS in update["popup"]["summary"]) == (29, False)
        assert await receive(socket, "retract") == {"type": "retract", "id": boss["id"]}

        last, never_sent = update["popup"]["items"][-1]["id"], (await live.send("new", urgency=1))["id"]
        said = {"type": "updated", "delivery_id": frame["delivery_id"], "seen": [last, never_sent]}
        await socket.send(json.dumps(said))
        await soon(lambda: not live.lull.inbox.get(last).unread)
        assert await seen(live) == {*frame["quoted"], last}


async def test_the_line_of_an_agents_run_says_whether_it_is_blocked_or_finished(live):
    for agent, event in (("codex", "blocked"), ("claude-code", "finished")):
        run = {"agent": agent, "run": "r", "project": "api", "task": "Paginate the orders endpoint", "text": "Hm."}
        await live.api.post("/api/agents", json={**run, "event": event})
    assert (await bundle(live))[1] == [
        "• codex · “Paginate the orders end…” is blocked on you: Hm.",
        "• claude-code · “Paginate the orders end…” finished: Hm.",
    ]
