from tests.support.assistant import post
from tests.support.planning import add_goal, at, jump, set_up, write_calendar
from tests.support.servers import running_lull

QUIET = "jobs.daily_briefing.enabled = false\njobs.evening_review.enabled = false\njobs.calendar_scan.every = '7d'"


async def pick(live, goal, **body):
    return await live.api.put(f"/api/plan/picks/goal-{goal['id']}", json=body)


def plan(live):
    day = live.lull.scheduler.day
    return day.plan(day.facts())


async def test_three_may_be_picked_and_what_is_left_is_offered_on_the_next_working_day(home):
    set_up(home, config=QUIET)
    async with running_lull(home, at("Fri 13:00")) as live:
        a, b, c, d = [await add_goal(live, title) for title in ("A", "B", "C", "D")]
        await live.api.patch(f"/api/goals/{d['id']}", json={"due_date": "2026-03-30"})
        assert [(await pick(live, goal, duration="90m")).json()["fits"] for goal in (c, b, a)] == [True, True, False]
        assert "3 things already" in (await pick(live, d)).json()["detail"]
        assert "→ C" in (await post(live, "/api/reports/briefing"))["content"]
        await live.api.patch(f"/api/goals/{c['id']}", json={"status": "done"})
    async with running_lull(home, at("2026-03-30 09:00")) as live:
        monday = plan(live)
        assert (monday.picked, monday.lead.todo.title, [e.todo.title for e in monday.left_over]) == (
            [],
            "D",
            ["B", "A"],
        )
        await live.api.delete(f"/api/plan/picks/goal-{a['id']}")
        await pick(live, b)
        assert ([(e.todo.title, e.length) for e in plan(live).picked], plan(live).left_over) == ([("B", 5400)], [])
        assert (await pick(live, c)).status_code == 404


async def test_a_focus_block_starts_by_itself_in_the_next_gap_and_ends_before_the_next_meeting(home):
    set_up(home, ("Sync", "10:00", 30), ("Retro", "10:40", 20), ("Call", "11:45", 30), config=QUIET)
    async with running_lull(home, at("10:05")) as live:
        await live.lull.calendars.scan()
        goal = await add_goal(live, "Deck")
        booked = await live.api.put(f"/api/plan/block/goal-{goal['id']}")
        assert (booked.json()["result"], live.hub.engine.block_until > at("10:05")) == (
            "Focus block from 11:00 to 11:45.",
            False,
        )
        await jump(live, "11:00")
        assert live.hub.engine.block_until == at("11:45")
        await live.api.delete("/api/focus")
        await jump(live, "11:01")
        assert live.hub.engine.block_until <= at("11:01")


async def test_the_schedule_says_what_changed_since_yesterday(home):
    set_up(home, ("Sync", "10:00", 30), ("Retro", "14:00", 60), ("Call", "16:00", 30), config=QUIET)
    async with running_lull(home, at("Mon 16:00")) as live:
        await live.lull.calendars.scan()
        await jump(live, "Mon 16:01")
        await jump(live, "09:00")
        write_calendar(home, ("Sync", "10:00", 30), ("Incident", "10:30", 30), ("Retro", "15:00", 120))
        await live.lull.calendars.scan()
        await jump(live, "09:00")
        day = live.lull.scheduler.day
        assert [(row.start, row.event and row.event.title, row.remark) for row in day.schedule(day.facts())] == [
            (at("09:00"), None, ""),
            (at("10:00"), "Sync", ""),
            (at("10:30"), "Incident", "New"),
            (at("11:00"), None, ""),
            (at("15:00"), "Retro", "Moved from 14:00"),
        ]
        assert [change.text for change in day.what_changed(day.facts())] == ["The 16:00 meeting is off"]


async def test_a_finished_pick_is_not_named_again_among_the_changes(home):
    set_up(home, config=QUIET)
    async with running_lull(home, at("10:00")) as live:
        deck, invoice = [await add_goal(live, title) for title in ("Deck", "Invoice")]
        await pick(live, deck)
        for goal in (deck, invoice):
            await live.api.patch(f"/api/goals/{goal['id']}", json={"status": "done"})
        day = live.lull.scheduler.day
        assert (plan(live).done, [line.text for line in day.what_changed(day.facts())]) == (
            ["Deck"],
            ["Finished: Invoice"],
        )


async def test_what_is_left_outlasts_a_day_on_which_nothing_was_picked(home):
    set_up(home, config=QUIET)
    async with running_lull(home, at("Mon 10:00")) as live:
        a, b, c = [await add_goal(live, title) for title in "ABC"]
        for goal in (a, b):
            await pick(live, goal)
        await live.api.patch(f"/api/goals/{c['id']}", json={"due_date": "2026-03-25"})
        await jump(live, "Tue 10:00")
        await live.api.delete(f"/api/plan/picks/goal-{a['id']}")
        await jump(live, "Wed 10:00")
        assert [entry.todo.title for entry in plan(live).left_over] == ["B"]
