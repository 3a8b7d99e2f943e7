import pytest

from lull.settings.fields import DAY
from tests.support.assistant import post
from tests.support.servers import TUESDAY_AT_TEN, running_lull, soon

MODE = "/api/settings/interruption-mode"


def jump(live, seconds):
    live.clock.longest_gap = 90
    live.clock.time += seconds


async def test_a_jump_forward_is_a_suspend(live):
    await live.api.post("/api/observer/context", json={"app": "Code", "idle_seconds": 0})
    screen = live.screen()
    stale, lasting = await live.send("stale", expires_in=600), await live.send("lasting", urgency=4)
    jump(live, 7200)
    assert (await live.get(MODE))["user_state"] == "away"
    assert (await live.get(f"/api/messages/{stale['id']}"))["status"] == "expired"
    assert screen.popups == []
    await live.api.post("/api/observer/context", json={"idle_seconds": 0})
    await soon(lambda: screen.popups)
    assert [item.id for item in screen.popups[0].items] == [lasting["id"]]


async def test_a_jump_back_holds_nothing_up_and_refills_no_budget(live):
    screen = live.screen()
    await live.send("before")
    await live.wait("1s")
    jump(live, -5 * 3600)
    await live.send("after")
    await live.wait("1s")
    assert [popup.body for popup in screen.popups] == ["before", "after"]
    assert (await live.get(MODE))["attention_budget_remaining"] == 3
    assert "set back by 5 hours" in live.conditions["Clock"].detail


async def test_a_clock_that_was_a_year_ahead_does_not_starve_the_budget(live):
    live.screen()
    jump(live, 365 * 86400)
    await live.send()
    await live.wait("1s")
    jump(live, -365 * 86400)
    assert (await live.get(MODE))["attention_budget_remaining"] == 5


async def test_the_systems_time_zone_is_followed_without_a_restart(live, home, monkeypatch):
    home.config.write_text("")
    monkeypatch.setenv("TZ", "Pacific/Auckland")
    live.lull.files.reload_settings()
    assert (await live.get(MODE))["user_state"] == "winding_down"
    assert (await live.send())["created_at"] == "2026-03-10T23:00:00.000+13:00"
    assert "Pacific/Auckland" in live.conditions["Clock"].detail


async def test_a_broken_edit_of_the_settings_is_a_notice_and_a_good_one_takes_effect(live, home):
    home.config.write_text('timezone = "UTC"\nquiet_hours = "late"')
    await soon(lambda: "Settings" in live.conditions)
    assert "quiet_hours" in live.conditions["Settings"].detail
    home.config.write_text('timezone = "UTC"\nquiet_hours = "09:00-11:00"')
    await soon(lambda: "Settings" not in live.conditions)
    assert (await live.get(MODE))["user_state"] == "winding_down"


async def test_a_message_that_expires_while_lull_is_stopped_is_recorded_as_expired(home):
    async with running_lull(home) as live:
        message = await live.send("stale", expires_in=60)
    async with running_lull(home, live.clock.time + 3600) as live:
        assert (await live.get(f"/api/messages/{message['id']}"))["status"] == "expired"


@pytest.mark.parametrize("starts", [1, 2])
@pytest.mark.parametrize("wrong_by", [730 * DAY, -2500 * DAY], ids=["ahead", "behind"])
async def test_starts_with_a_wrong_clock_move_nothing_that_was_held_before(home, wrong_by, starts):
    def instants(live):
        return {t.id: (t.created_at, t.not_before, t.expires_at) for t in live.engine.held.values()}

    async with running_lull(home) as live:
        await live.send("urgent", urgency=4)
        await post(live, "/api/reminders", content="timer", when="in 2h")
        await post(live, "/api/reminders", content="named", when="2026-03-14 10:00")
        before = instants(live)
    for start in range(starts):
        async with running_lull(home, TUESDAY_AT_TEN + wrong_by + 60 * (start + 1)) as live:
            await live.wait("10s")
    async with running_lull(home, TUESDAY_AT_TEN + 600) as live:
        screen = live.screen()
        assert instants(live) == before
        await live.wait("30m")
        assert [popup.body for popup in screen.popups] == ["urgent"]


async def test_a_clock_that_lost_its_time_and_is_set_again_expires_nothing(home):
    async with running_lull(home) as live:
        message = await live.send()
    async with running_lull(home, 946_684_800) as live:
        await live.wait("10s")
        jump(live, TUESDAY_AT_TEN + 300 - live.clock.time)
        await live.wait("10s")
        after = await live.get(f"/api/messages/{message['id']}")
        assert (after["status"], after["created_at"]) == ("held", message["created_at"])


async def test_a_reminder_that_is_far_off_is_promised_with_its_year(live):
    reminder = await post(live, "/api/reminders", content="renew", when="2028-03-05 16:00")
    assert reminder["promise"] == "Lull will remind you at Sun 5 Mar 2028 16:00."


async def test_snoozing_does_not_turn_a_delivered_message_that_is_out_of_date_into_an_expired_one(live):
    code, lasting = await live.send("code", expires_in=120), await live.send("lasting")
    live.screen()
    await live.wait("10m")
    refused = await live.api.post(f"/api/messages/{code['id']}/snooze", json={})
    assert (refused.status_code, refused.json()["detail"]) == (422, "That cannot be snoozed, as it is out of date")
    bundle = (await live.get(f"/api/messages/{code['id']}"))["delivery_id"]
    assert (await live.api.post(f"/api/deliveries/{bundle}/snooze", json={})).is_success
    statuses = [(await live.get(f"/api/messages/{message['id']}"))["status"] for message in (code, lasting)]
    assert statuses == ["delivered", "held"]
