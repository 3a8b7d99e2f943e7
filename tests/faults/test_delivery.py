"""A message must not come twice, never, or at the wrong moment, and no client or sender may make Lull grow."""

import asyncio
import json

import pytest

from lull.core.availability import availability
from lull.core.events import CalendarRead
from lull.core.requests import ChannelKind, DeclareBlock
from lull.core.vocabulary import CalendarEvent
from lull.features.assistant.llm.backoff import after_failure
from lull.features.assistant.llm.failures import ModelError
from lull.features.clients import service as clients
from lull.runtime import hub
from lull.runtime.popup import Item, Popup
from tests.support.servers import TUESDAY_AT_TEN, Screen, receive, running_lull, soon
from tests.support.timeline import Timeline

HELLO = json.dumps({"type": "hello", "can_show": True})
EIGHT_HOURS = 8 * 3600


def stored(live, message):
    return live.lull.inbox.get(message["id"])


async def send_kept(live, content, age):
    return (await live.api.post(f"/api/messages?age={age}", json={"content": content, "key": "raid"})).json()


@pytest.mark.parametrize("status", ["held", "delivered"])
async def test_a_kept_message_does_not_replace_one_that_was_sent_later(live, status):
    if status == "delivered":
        live.screen()
    newer = await live.send("degraded", key="raid")
    await live.wait("1s")
    older = await send_kept(live, "healthy", 600)
    assert (stored(live, newer).status, older["status"]) == (status, "dropped")
    assert newer["id"] in older["reason"]


async def test_kept_messages_sent_together_keep_their_order(live):
    messages = [await send_kept(live, "healthy", 600), await send_kept(live, "degraded", 600.02)]
    assert [stored(live, message).status for message in messages] == ["dropped", "held"]


async def start_timers(live):
    await live.wait("1s")
    await live.lull.inbox.snooze([(await live.send())["id"]], 3600)
    for when in ("in 1h", "2026-03-12T09:00"):
        assert (await live.api.post("/api/reminders", json={"content": when, "when": when})).status_code == 200
    live.hub.tell(DeclareBlock(3600))
    live.lull.desktop.pause(3600)
    await live.hub.settled()


async def check_timers(live):
    await live.wait("1s")
    snooze, timer, named = (
        ticket.not_before for ticket in sorted(live.engine.held.values(), key=lambda t: t.not_before)
    )
    ends = [snooze, timer, live.hub.engine.block_until, live.lull.desktop.paused_until]
    assert [end - live.clock.time for end in ends] == pytest.approx([3600] * 4, abs=5)
    assert named == TUESDAY_AT_TEN + 47 * 3600


@pytest.mark.parametrize("begun", ["while it was ahead", "before it went wrong"])
async def test_timers_keep_their_length_when_the_clock_is_corrected(live, begun):
    live.clock.longest_gap = 90
    live.clock.time += 0.25 + (EIGHT_HOURS if begun == "while it was ahead" else 0)
    await start_timers(live)
    if begun == "before it went wrong":
        live.clock.time += EIGHT_HOURS
        await live.send("expires", expires_in=1)
        await live.wait("2s")
    live.clock.time -= EIGHT_HOURS
    await check_timers(live)


async def test_timers_keep_their_length_when_the_clock_is_corrected_while_lull_is_stopped(home):
    async with running_lull(home, TUESDAY_AT_TEN + EIGHT_HOURS + 0.25) as live:
        await start_timers(live)
    async with running_lull(home) as live:
        await check_timers(live)


async def test_a_client_that_keeps_dropping_is_backed_off_and_named_with_one_line_of_history(live):
    message = await live.send()
    for _ in range(2):
        async with live.socket() as socket:
            await socket.send(HELLO)
            await receive(socket, "proactive")
        await soon(lambda: not live.lull.delivery.channels)
    async with live.socket() as socket:
        await socket.send(HELLO)
        await soon(lambda: live.lull.delivery.channels)
        await live.wait("4s")
        assert live.lull.inbox.reason(stored(live, message)) != "It is on its way."
        assert len(stored(live, message).history) == 2
        assert "keeps disconnecting" in live.conditions["Clients"].detail
        await live.wait("1s")
        shown = await receive(socket, "proactive")
        await socket.send(json.dumps({"type": "ack", "delivery_id": shown["delivery_id"]}))
        await soon(lambda: "Clients" not in live.conditions)


@pytest.mark.parametrize("letter", ["x", "😀", "\x01"])
def test_a_bundle_fits_a_frame(letter):
    text = letter * 65536
    items = [Item(str(n), text, 3, "advisory", url=text[:4096], reasoning=text) for n in range(50)]
    wire = Popup("d", "50 things", "", 3, 50, items).to_wire()
    assert len(json.dumps(wire, ensure_ascii=False).encode()) < 2**20
    assert (wire["total"], wire["items"][0]["id"]) == (50, "0")


@pytest.mark.parametrize("key", [None, "log"])
async def test_a_repeated_text_is_stored_once(live, key):
    text = "x" * 65000
    for _ in range(10):
        await live.send(text, key=key, reasoning=text)
    (ticket,) = live.engine.held.values()
    assert (live.lull.inbox.get(ticket.id).content, ticket.count) == (text, 10)
    assert live.hub.db.value("SELECT sum(length(content) + length(reasoning)) FROM messages") < 140_000


def test_the_next_good_time_is_found_past_thousands_of_back_to_back_meetings():
    day = Timeline(quiet_hours="")
    day.tell(CalendarRead(tuple(CalendarEvent("", day.now + 60 * n, day.now + 60 * n + 60) for n in range(5000))))
    assert availability(day.engine).next_good_time == day.now + 60 * 5000


async def test_a_failed_write_reads_back_only_what_it_changed(live, monkeypatch):
    replaced, other = await live.send("old", key="k"), await live.send("other")
    monkeypatch.setattr(hub, "open_tickets", lambda _: pytest.fail("everything was read again"))
    live.hub.db.query("PRAGMA max_page_count=1")
    assert (await live.api.post("/api/messages", json={"content": "x" * 60_000, "key": "k"})).status_code == 503
    live.hub.db.query("PRAGMA max_page_count=1000000")
    assert set(live.engine.held) == {replaced["id"], other["id"]}


async def test_a_socket_gets_no_copy_of_what_was_delivered_just_before_its_hello(live, monkeypatch):
    monkeypatch.setattr(clients, "HELLO_WITHIN", 3600)
    live.screen()
    async with live.socket() as socket:
        await receive(socket, "ambient")
        await live.send()
        await live.wait("1s")
        await socket.send(HELLO)
        await socket.send("{")
        assert (await receive(socket, "proactive", "error"))["type"] == "error"


async def test_a_change_of_the_clock_does_not_repeat_a_pop_up_that_awaits_confirmation(live):
    confirm = asyncio.Event()

    class SlowScreen(Screen):
        async def show(self, popup):
            await super().show(popup)
            await confirm.wait()

    live.lull.delivery.attach("slow", "local", ChannelKind.DESKTOP, screen := SlowScreen())
    message = await live.send()
    await soon(lambda: screen.popups)
    live.clock.time -= 3600
    confirm.set()
    await soon(lambda: stored(live, message).status == "delivered")
    assert (len(screen.popups), live.engine.held) == (1, {})


async def test_revoking_the_only_sensors_token_leaves_lull_blind_and_not_away(live):
    token = (await live.api.post("/api/tokens", json={"name": "laptop", "scope": "device"})).json()["token"]
    await live.api.post("/api/observer/context", json={"idle_seconds": 0}, headers={"Authorization": f"Bearer {token}"})
    await live.api.delete("/api/tokens/laptop")
    await live.wait("10m")
    assert (live.engine.situation.state, live.engine.situation.blind) == ("available", True)
    assert "revoked" in live.conditions["Sensors"].detail


@pytest.mark.parametrize("muted_until", ["09:00", "10:10"])
def test_after_this_meeting_outlasts_a_mute(muted_until):
    day = Timeline(senders={"ci": {"muted_until": f"2026-03-10T{muted_until}:00+01:00"}})
    day.book("10:00", "10:30")
    id = day.send(sender="ci", urgency=5, after_meeting=True)
    day.until("11:00")
    assert day.delivered_at(id) == "10:30"


async def test_a_cap_reaches_a_held_message_and_lifting_it_restores_the_urgency(live):
    message = await live.send(sender="ci", urgency=5)
    for rules, urgency in (({"ci": {"max_urgency": 2}}, 2), ({}, 5)):
        live.hub.edit_settings(lambda settings, rules=rules: settings.update(senders=rules))
        await live.hub.settled()
        assert (stored(live, message).urgency, stored(live, message).expires_at is None) == (urgency, urgency == 5)
        assert stored(live, message).history[-1].reason.endswith(f"to {urgency}.")


def test_a_wait_for_the_model_ends_when_the_clock_is_set_back():
    backoff = after_failure(ModelError("It is down"), "setup", None, TUESDAY_AT_TEN + EIGHT_HOURS)
    assert backoff.holds(TUESDAY_AT_TEN + EIGHT_HOURS + 1, background=True)
    assert not backoff.holds(TUESDAY_AT_TEN, background=True)
