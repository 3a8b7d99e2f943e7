import pytest

from lull.core.events import Observed
from lull.runtime.forgotten import ForgottenPeriod
from tests.support.forgetting import carry_out
from tests.support.planning import add_goal, at, jump, run_job, said, set_up, spend, write_calendar
from tests.support.servers import running_lull

NO_REPORTS = "jobs.daily_briefing.enabled = false\njobs.evening_review.enabled = false\njobs.calendar_scan.every = '1d'"
CALL = ("Investor call", "14:00", 60)
IN_A_ROW = [(title, f"Wed {hour}:00", 60) for title, hour in zip("ABC", (10, 11, 12), strict=True)]


async def choose(live, mode):
    await live.api.put("/api/settings/interruption-mode", json={"mode": mode})


async def answer(live, message, which=0):
    return await live.api.post(f"/api/messages/{message['id']}/answer", json={"choice": message["choices"][which]})


async def test_a_reminder_is_withdrawn_with_its_meeting_and_comes_again_when_that_is_moved(home):
    set_up(home, CALL, config=NO_REPORTS)
    async with running_lull(home, at("13:45")) as live:
        live.lull.assistant.remember("They asked about revenue", about="Investor call")
        await choose(live, "active")
        await live.lull.calendars.scan()
        await spend(live, "13:52")
        write_calendar(home, ("Investor call", "14:30", 60))
        await live.lull.calendars.scan()
        await spend(live, "14:31")
        first, second = said(live)
        assert (first.created_at, first.status) == (at("13:50"), "withdrawn")
        assert (second.created_at, second.status) == (at("14:20"), "expired")
        assert second.content == "Investor call starts at 14:30. Prep: They asked about revenue."


async def test_the_alert_for_a_missed_meeting_pops_up_once_and_leaves_the_screen_on_joining(home):
    set_up(home, CALL, config=NO_REPORTS)
    async with running_lull(home, at("13:58")) as live:
        await live.lull.calendars.scan()
        screen = live.screen()
        await spend(live, "14:06", app="Code")
        (alert,) = said(live)
        assert (alert.urgency, alert.delivered_at, screen.retracted) == (5, at("14:02"), [])
        await spend(live, "14:07", app="zoom.us", in_call=True)
        assert screen.retracted == [alert.id]


async def test_taking_notes_in_a_meeting_is_not_missing_it_even_after_a_restart(home):
    set_up(home, CALL, config=NO_REPORTS)
    async with running_lull(home, at("14:00")) as live:
        await live.lull.calendars.scan()
        await spend(live, "14:03", app="zoom.us")
    async with running_lull(home, at("14:04")) as live:
        screen = live.screen()
        await live.send("build finished")
        await spend(live, "15:03", app="Obsidian")
        assert [message.title for message in said(live)] == ["Anything to note?"]
        assert [popup.title for popup in screen.popups] == ["2 things while you were in a meeting"]


async def test_advice_about_a_goal_is_given_once_kept_fresh_and_withdrawn_when_it_is_done(home):
    set_up(home, config=NO_REPORTS)
    async with running_lull(home, at("10:00")) as live:
        late = await add_goal(live, "Taxes", due_date="2026-03-20")
        await add_goal(live, "Deck", due_date="2026-03-24")
        assert [message["urgency"] for message in await run_job(live, "goal_check")] == [5, 3]
    async with running_lull(home, at("13:10")) as live:
        assert await run_job(live, "goal_check") == []
        assert said(live)[1].content == "Taxes is overdue by 4 days. You are free today 14:30–15:30."
        await live.api.patch(f"/api/goals/{late['id']}", json={"status": "done"})
        await jump(live, "13:11")
        assert [message.status for message in said(live)] == ["held", "withdrawn"]


async def test_a_goal_that_moves_but_stays_behind_is_left_alone_for_a_week(home):
    set_up(home, config=NO_REPORTS)
    async with running_lull(home, at("10:00")) as live:
        book = await add_goal(live, "Book", start_date="2026-01-01", due_date="2026-06-30", target=300)
        for date in range(24, 32):
            live.clock.time = at(f"2026-03-{date} 15:00")
            live.lull.goals.log(book["id"], 1)
            await live.lull.scheduler.settle()
        await jump(live, "2026-04-01 15:00")
        given = [message.created_at for message in said(live, "A goal is behind")]
        assert given == [at("Tue 15:00"), at("2026-04-01 15:00")]


@pytest.mark.parametrize(("hangs_up", "alerts"), [("14:00", 1), ("14:03", 1), ("14:15", 0)])
async def test_a_call_that_runs_over_is_not_taken_for_joining_the_next_meeting(home, hangs_up, alerts):
    set_up(home, ("Standup", "13:45", 15), CALL, config=NO_REPORTS)
    async with running_lull(home, at("13:45")) as live:
        await live.lull.calendars.scan()
        await spend(live, hangs_up, app="zoom.us", in_call=True)
        await spend(live, "14:20", app="Code")
        assert len(said(live, "Missing a meeting?")) == alerts


async def test_on_waking_late_the_days_mode_is_suggested_only_by_the_briefing(home):
    set_up(home, *IN_A_ROW)
    async with running_lull(home, at("22:45")) as live:
        live.clock.time = at("Wed 08:20")
        live.lull.desktop.observe(Observed(app="Code", idle_seconds=0))
        await live.lull.calendars.scan()
        assert await live.lull.scheduler.jobs.adviser.advise("mode") == []
        await spend(live, "Wed 08:50", app="Code")
        assert [message.title for message in said(live) if message.choices] == ["Morning briefing"]


async def test_a_mode_for_tomorrow_begins_tomorrow_survives_a_restart_and_lasts_that_day(home):
    set_up(home, *IN_A_ROW)
    async with running_lull(home, at("20:00")) as live:
        (review,) = await run_job(live, "evening_review")
        assert review["choices"] == ["Switch to Focus for tomorrow", "Stay in Balanced"]
        assert (await answer(live, review)).status_code == 200
    async with running_lull(home, at("20:05")) as live:
        for now, mode in [("Wed 06:59", "balanced"), ("Wed 07:00", "focus"), ("Thu 07:00", "balanced")]:
            await jump(live, now)
            assert live.hub.engine.mode == mode


@pytest.mark.parametrize(("which", "mode"), [(0, "focus"), (1, "balanced"), (None, "balanced")])
async def test_a_mode_changes_only_when_the_suggestion_is_accepted(home, which, mode):
    set_up(home, config=NO_REPORTS)
    async with running_lull(home, at("10:00")) as live:
        await add_goal(live, "Pitch deck", due_date="2026-03-25", start_date="2026-03-20", progress=90)
        today, _ = await run_job(live, "calendar_scan")
        if which is not None:
            await answer(live, today, which)
        assert await run_job(live, "calendar_scan") == []
        assert live.hub.engine.mode == mode
        assert bool((await run_job(live, "daily_briefing"))[0]["choices"]) == (which is None)


async def test_a_mode_that_the_user_chose_meanwhile_stays_and_a_stale_suggestion_does_nothing(home):
    set_up(home, *IN_A_ROW, config=NO_REPORTS)
    async with running_lull(home, at("20:00")) as live:
        live.screen()
        (stale,) = await run_job(live, "evening_review")
        await jump(live, "Wed 08:00")
        await answer(live, (await run_job(live, "daily_briefing"))[0])
        await choose(live, "active")
        await jump(live, "Thu 09:00")
        assert (await answer(live, stale)).status_code == 422
        assert live.hub.engine.mode == "active"


async def test_forgetting_a_day_removes_when_things_happened_and_brings_back_no_advice(home):
    set_up(home)
    async with running_lull(home, at("08:00")) as live:
        late = await add_goal(live, "Taxes", due_date="2026-03-20")
        live.lull.goals.log(late["id"], 30)
        await spend(live, "09:00", "1h")
        before = len(said(live))
        for service in (live.lull.goals, live.lull.scheduler):
            carry_out(service.forget(ForgottenPeriod(at("00:00"), at("Wed 00:00"))))
        goal = await live.get(f"/api/goals/{late['id']}")
        assert (goal["progress"], goal["velocity"], goal["history"]) == (30, 0, [])
    async with running_lull(home, at("09:01")) as live:
        assert live.lull.scheduler.view("goal_check")["last_result"] == "Forgotten"
        await spend(live, "14:00", "1h")
        assert len(said(live)) == before == 2


async def test_not_useful_quiets_one_kind_of_advice_and_not_all_that_lull_says(home):
    set_up(home, CALL, config=NO_REPORTS)
    async with running_lull(home, at("14:59")) as live:
        await live.lull.calendars.scan()
        await spend(live, "15:00")
        (offer,) = said(live, "Anything to note?")
        await live.api.post(f"/api/messages/{offer.id}/feedback", json={"verdict": "not_useful"})
        await add_goal(live, "Taxes", start_date="2026-03-01", due_date="2026-03-23")
        assert [message["urgency"] for message in await run_job(live, "goal_check")] == [3]
        assert list(live.engine.feedback.quieted) == [("lull", "note")]


@pytest.mark.parametrize(("others", "slot"), [([], "10:30–11:30"), ([("Workshop", "10:00", 240)], "14:00–15:00")])
async def test_a_meeting_that_has_ended_leaves_its_time_free(home, others, slot):
    set_up(home, ("Offsite", "10:00", 240), *others, config=NO_REPORTS)
    async with running_lull(home, at("10:10")) as live:
        await live.lull.calendars.scan()
        assert (await live.api.delete("/api/meeting")).status_code == 200
        await add_goal(live, "Taxes", due_date="2026-03-20")
        await run_job(live, "goal_check")
        assert said(live, "A goal is overdue")[0].content.endswith(f"You are free today {slot}.")
