import asyncio

import pytest

from tests.support.cockpit_scenes import with_meeting
from tests.support.servers import run_lull


async def test_lull_remind_pops_up_at_its_time_and_costs_nothing(live):
    screen = live.screen()
    said = await asyncio.to_thread(run_lull, "remind", "call the bank", "--at", "15:00")
    assert said.stdout.startswith("Lull will remind you at 15:00.")
    await live.wait("299m")
    assert not screen.popups
    await live.wait("1m")
    assert [popup.body for popup in screen.popups] == ["call the bank"]
    assert live.engine.budget.left == 5


async def test_after_this_meeting_comes_when_the_meeting_ends_even_early(live):
    screen = live.screen()
    await with_meeting(live)
    await asyncio.to_thread(run_lull, "remind", "me", "after", "this", "meeting", "to", "send", "notes")
    await live.wait("20m")
    assert not screen.popups
    await live.api.delete("/api/meeting")
    await live.wait("1s")
    assert [popup.body for popup in screen.popups] == ["send notes"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"content": "x", "when": "after this meeting"}, 422, "no meeting"),
        ({"content": "no time here"}, 422, "say when"),
        ({"content": "x", "when": "today 9:00"}, 422, "09:00 has passed"),
        ({"content": "x", "when": "9999-01-01"}, 422, "ten years"),
        ({"content": "call Sam tomorrow at 2:30"}, 422, "2:30am or 2:30pm"),
        ({"content": " ", "when": "15:00"}, 422, "say what"),
        ({"message_id": "missing", "when": "15:00"}, 404, "no message"),
    ],
)
async def test_a_reminder_that_cannot_be_kept_is_refused(live, body, status, cause):
    answer = await live.api.post("/api/reminders", json=body)
    assert answer.status_code == status
    assert cause in answer.json()["detail"]
    assert not live.hub.engine.held


async def test_no_promise_is_made_for_a_time_after_the_message_has_expired(live):
    message = await live.send(expires_in="1h")
    late, early = [
        await live.api.post("/api/reminders", json={"message_id": message["id"], "when": when})
        for when in ("11:00", "10:59")
    ]
    assert (late.status_code, "only until 11:00" in late.text, early.status_code) == (422, True, 200)


async def test_the_snooze_buttons_and_a_plain_delay_start_no_process(live, monkeypatch):
    monkeypatch.delattr("lull.times.worker.run_module")
    await with_meeting(live)
    message = await live.send()
    for label in ("After this meeting", "In 1 hour 30 minutes", "In 2 hours", "Tomorrow morning"):
        answer = await live.api.post("/api/reminders", json={"message_id": message["id"], "when": label})
        assert answer.status_code == 200, answer.text
    assert (await live.api.post("/cron?in=30m")).status_code == 200
