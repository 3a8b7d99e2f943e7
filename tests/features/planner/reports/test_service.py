import pytest

from lull.features.planner.reports import service as reports
from tests.support.busy_day import send_busy_hour
from tests.support.model_server import HANG, Failure, ModelServer
from tests.support.planning import add_goal, at, jump, run_job, said, set_up, spend, write_calendar
from tests.support.servers import running_lull, soon


@pytest.fixture
def model(home):
    with ModelServer() as model:
        llm = f'llm = {{base_url = "{model.url}", main_model = "big", cheap_model = "small"}}'
        quiet = "jobs.strategist_tick.enabled = false"
        set_up(home, ("Standup", "10:00", 15), config=f"{llm}\n{quiet}")
        yield model


async def test_the_model_adds_a_narrative_and_cannot_move_a_meeting(home, model, monkeypatch):
    monkeypatch.setattr(reports, "NARRATIVE_WAITED_FOR_IF_ASKED", 60)
    model.script("A calm day for real work. Your standup has moved to 11:00.")
    async with running_lull(home, at("07:30")) as live:
        (briefing,) = await run_job(live, "daily_briefing")
        assert "- 10:00 — Standup" in briefing["content"]
        assert briefing["content"].endswith("Standup\n\nA calm day for real work.")
        assert model.requests[0]["model"] == "big"


@pytest.mark.parametrize("fault", [HANG, Failure(500)], ids=["hangs", "fails"])
async def test_the_facts_arrive_whatever_the_model_does(home, model, monkeypatch, fault):
    monkeypatch.setattr(reports, "NARRATIVE_HOLDS_UP", 0.05)
    model.default = fault
    async with running_lull(home, at("08:00")) as live:
        screen = live.screen()
        await spend(live, "08:00", app="Code")
        assert "Today: 10:00 — Standup" in screen.popups[0].body
        await soon(lambda: model.requests)


async def test_a_briefing_for_an_empty_chair_gets_its_narrative_when_the_user_comes(home, model):
    model.default = "Make the morning count."
    async with running_lull(home, at("07:59")) as live:
        await spend(live, "08:05", locked=True)
        assert (len(said(live)), model.requests) == (1, [])
        await spend(live, "08:06", app="Code")
        await soon(lambda: said(live)[0].content.endswith("Make the morning count."))


async def test_the_cheap_model_adds_a_next_step_that_outlasts_a_new_slot(home, model):
    model.default = "Find one receipt."
    async with running_lull(home, at("11:00")) as live:
        await add_goal(live, "Taxes", due_date="2026-03-20")
        await run_job(live, "goal_check")
        await soon(lambda: "receipt" in said(live)[0].content)
        await jump(live, "12:00")
        assert said(live)[0].content.endswith("12:00–13:00.\n\nFind one receipt.")
        assert model.requests[0]["model"] == "small"


async def test_the_review_lists_what_is_held_and_what_expired_unseen_that_day(home):
    set_up(home, config="jobs.daily_briefing.enabled = false\njobs.evening_review.enabled = false")
    async with running_lull(home, at("Mon 12:00")) as live:
        await live.send("gone yesterday", expires_in=60)
        await live.send("nightly failed", sender="ci")
        await live.wait("25h")
        await live.send("new release", sender="feeds", urgency=1)
        (review,) = await run_job(live, "evening_review")
        assert review["content"].splitlines()[-3:] == [
            "Queued insights I held back today: 2",
            "- ci: nightly failed (expired unseen)",
            "- feeds: new release (still held)",
        ]


async def test_the_review_names_what_a_bundle_only_counted_of_every_sender(home):
    set_up(home, config="jobs.daily_briefing.enabled = false\njobs.evening_review.enabled = false")
    async with running_lull(home, at("Mon 12:00")) as live:
        await send_busy_hour(live)
        live.screen()
        await live.wait("5m")
        section = (await run_job(live, "evening_review"))[-1]["content"].split("Queued insights I held back today: ")[1]
        assert section.startswith("50\n")
        assert "- backup: The nightly backup finished (only counted, unread)" in section
        assert ("Your boss" in section, section.count("#random")) == (False, 0)
        named, rest = section.split("\n- and ")
        assert named.count("\n- ") <= 5
        assert rest.startswith(f"{50 - named.count('(only counted')} more in the inbox (")


async def test_what_expired_over_the_weekend_is_in_mondays_briefing(home):
    set_up(home, config="advice.modes = false")
    async with running_lull(home, at("Fri 21:00")) as live:
        live.screen()
        await spend(live, "Fri 21:01", locked=False)
        await jump(live, "Sat 03:00")
        await live.send("backup failed", sender="cron")
        await jump(live, "Sun 12:00")
        await jump(live, "2026-03-30 08:21")
        assert said(live)[-1].content.endswith("Since Friday:\n- cron: backup failed (expired unseen)")


@pytest.mark.parametrize("evening", ["shut down", "locked", "at the desk"])
async def test_a_review_that_was_never_seen_is_summed_up_in_the_next_briefing(home, evening):
    set_up(home, config="advice.modes = false")
    async with running_lull(home, at("Fri 17:00")) as live:
        await add_goal(live, "Taxes", status="done")
        await live.send("nightly failed", sender="ci", urgency=1, expires_in=60)
        await live.wait("2m")
        if evening != "shut down":
            live.screen()
            live.clock.time = at("Fri 21:00")
            await spend(live, "Fri 21:01", locked=evening == "locked")
            await jump(live, "Sat 08:00")
    async with running_lull(home, at("2026-03-30 08:20")) as live:
        await jump(live, "2026-03-30 08:21")
        (briefing,) = said(live, "Morning briefing")
        assert len(said(live, "Evening review")) == (evening != "shut down")
    recap = "\n\nSince Friday:\n- Finished Taxes\n- ci: nightly failed (expired unseen)"
    assert briefing.content.endswith("Nothing to report." if evening == "at the desk" else recap)


async def test_a_briefing_that_waits_for_the_user_follows_the_calendar(home):
    set_up(home, ("Board", "10:00", 60))
    async with running_lull(home, at("07:59")) as live:
        screen = live.screen()
        await spend(live, "08:05", locked=True)
        write_calendar(home, ("Incident review", "09:45", 30))
        await live.lull.calendars.scan()
        await spend(live, "08:10", locked=True)
        await spend(live, "08:11", app="Code")
        assert ("Incident review" in screen.popups[0].body, "Board" in screen.popups[0].body) == (True, False)


@pytest.mark.parametrize("back", ["Tue 08:30", "2026-04-02 08:30"])
async def test_what_expires_while_the_laptop_sleeps_is_in_the_next_briefing_only(home, back):
    set_up(home, config='quiet_hours = ""')
    async with running_lull(home, at("Mon 20:55")) as live:
        live.screen()
        await spend(live, "Mon 21:10", app="Code")
        assert said(live, "Evening review")[0].status == "delivered"
        await live.send("the parcel is at the desk", urgency=1, expires_in=3600)
        await jump(live, back)
        await spend(live, back.replace(":30", ":45"), app="Code")
        assert "the parcel is at the desk (expired unseen)" in said(live, "Morning briefing")[-1].content
        await jump(live, "2026-04-03 08:30")
        assert "parcel" not in said(live, "Morning briefing")[-1].content


@pytest.mark.parametrize(("back", "report"), [("Wed 08:30", "Morning briefing"), ("Tue 20:55", "Evening review")])
async def test_what_a_start_with_the_clock_years_ahead_expires_stays_unread_and_is_reported_once(home, back, report):
    set_up(home, config='quiet_hours = ""')
    async with running_lull(home, at("Tue 10:00")) as live:
        message = await live.send("the parcel is at the desk", urgency=1)
    async with running_lull(home, at("2028-03-24 10:00")) as live:
        await live.wait("10s")

    def latest(title):
        return [each for each in said(live, title) if each.created_at <= live.clock.time][-1].content

    async with running_lull(home, at(back)) as live:
        live.screen()
        await spend(live, "Tue 21:10" if "Tue" in back else "Wed 08:45", app="Code")
        assert "the parcel is at the desk (expired unseen)" in latest(report)
        assert (await live.get(f"/api/messages/{message['id']}"))["unread"]
        for later in ("Thu", "Fri"):
            await jump(live, f"{later} 08:30")
            await spend(live, f"{later} 08:35", app="Code")
        assert "parcel" not in latest("Morning briefing")
