"""Reports say only what is so, once, and their pop-ups are three lines."""

from dataclasses import replace

import pytest

from lull.features.planner.advice.day_plan import is_personal_title
from lull.features.planner.reports.briefing import write_briefing
from lull.features.planner.reports.review import write_review
from lull.runtime.report_text import three_lines, without_narrative
from tests.features.planner.reports.test_briefing import FULL_DAY
from tests.features.planner.reports.test_review import EMPTY_DAY
from tests.support.assistant import post
from tests.support.forgetting import on_disk
from tests.support.planning import add_goal, assessment, at, event, facts, jump, note, run_job, said, set_up, spend
from tests.support.servers import running_lull


def test_personal_events_take_time_but_are_no_meetings():
    titles = ["Lunch", "🏋️ Gym", "Dentist appointment", "Lunch with the investors"]
    events = [event(title, f"{day} {10 + n}:00", "1h") for day in ("Tue", "Wed") for n, title in enumerate(titles)]
    text = write_review(facts("21:00", events=events), EMPTY_DAY, None).text
    assert "- 1 meeting: Lunch with the investors\n" in text
    assert "- 1 meeting, 4 hours of open time (13:00 Lunch with the investors)" in text


def test_only_a_note_about_a_meeting_invites_a_follow_up():
    notes = [note("Wifi password is hunter2", "14:40"), note("Retro: shorter sprints", "14:41")]
    text = write_review(facts("21:00", events=[event("Retro", "14:00")], notes=notes), EMPTY_DAY, None).text
    assert ("hunter2" in text, "shorter sprints — follow up?" in text) == (False, True)


def test_an_untouched_goal_is_named_once_and_is_not_on_track():
    goals = [assessment("Deck", id=1, added="09:50", due="Wed"), assessment("Book", id=2, target=9, added="09:50")]
    text = write_briefing(facts(goals=goals), None).text
    assert (text.count("Deck"), text.count("Book"), "on track" in text) == (1, 1, False)
    assert write_review(facts("21:00", goals=goals), EMPTY_DAY, None).text.count("Deck") == 1


def test_a_pop_up_is_three_lines_and_keeps_the_question_that_its_buttons_answer():
    report = write_briefing(FULL_DAY, "Ada")
    report.narrative = "Since you asked: a fine day.\n\nHeads up: no."
    assert three_lines(report.text, asks=False).splitlines() == [
        "First: Finish the API (blocks 2 other goals)",
        "Today: Until 01:00 — Release night · All day — Kim's birthday · 10:00 — Standup (+3 more)",
        "Heads up: Pitch deck due Friday (3 days) · "
        "Marathon due 31 March (7 days): 9%, behind pace, no progress in 3 days",
    ]
    assert "fine day" not in without_narrative(report.text)
    redacted = without_narrative(report.text).replace("Goal Progress", "[forgotten]")
    assert without_narrative(redacted) == redacted
    asking = write_briefing(replace(FULL_DAY, mode="active"), "Ada").text
    assert three_lines(asking, asks=True).splitlines()[2:] == [
        "Heavy meeting day (4 hours) — switch to Balanced for today?"
    ]


def test_a_pop_up_counts_all_that_it_leaves_out_and_nothing_else():
    entries = ["x" * 100, "y" * 100, "and 1,200 more in the inbox", "Besides, 3 messages waited and reached you"]
    text = "\n- ".join(["Day's end.\n\nQueued insights I held back today: 1,202", *entries])
    assert three_lines(text, asks=False) == f"Not yet seen: {entries[0]} (+1,201 more)"


@pytest.mark.parametrize(
    ("arrives", "app", "meeting", "written"),
    [
        ("15:30", "Slack", "09:00", "16:45"),
        ("15:30", "Slack", "16:30", "17:00"),
        ("15:30", "Code", "09:00", None),
        ("16:40", "Slack", "09:00", None),
    ],
    ids=["wrapping up", "after the last meeting", "still at work", "only just sat down"],
)
async def test_the_review_comes_early_and_once_to_a_user_who_is_wrapping_up(home, arrives, app, meeting, written):
    set_up(home, ("Sync", meeting, 30), config="jobs.daily_briefing.enabled = false\njobs.calendar_scan.every = '1d'")
    async with running_lull(home, at(arrives)) as live:
        await live.lull.calendars.scan()
        await spend(live, "16:42" if meeting == "09:00" else "16:58", app="Code")
        await spend(live, "17:05", app=app)
        await jump(live, "21:00")
        assert [review.created_at for review in said(live, "Evening review")] == [at(written or "21:00")]


async def test_what_reports_quote_of_agents_and_questions_goes_with_the_messages(home):
    set_up(home, config="jobs.daily_briefing.enabled = false\njobs.evening_review.enabled = false")
    async with running_lull(home, at("10:30")) as live:
        live.screen()
        await live.send("Deploy secretquestion now?", choices=["Yes", "No"], urgency=5)
        for run, happening in (("a", "finished"), ("b", "blocked")):
            report = {"agent": "codex", "run": run, "event": happening, "text": f"**secret{happening}**"}
            (await live.api.post("/api/agents", json=report)).raise_for_status()
        await spend(live, "10:50", "10m", app="Firefox")
        await live.send("**secretbold** in [a link](https://example.com)", urgency=1)
        await jump(live, "11:10")
        (briefing,), (review,) = await run_job(live, "daily_briefing"), await run_job(live, "evening_review")
        assert "secretblocked" in briefing["content"].split("Waiting on you:")[1].splitlines()[1]
        assert "secretbold in a link (still held)" in review["content"]
        assert "secretquestion" in briefing["content"]
        assert "secretfinished" in review["content"].split("What agents did:")[1]
        await post(live, "/api/forget", since="2026-03-24 10:00", before="2026-03-24 11:00")
        assert [
            word
            for word in (b"secretquestion", b"secretbold", b"secretblocked", b"secretfinished")
            if word in on_disk(home)
        ] == []


async def test_an_offer_to_take_a_note_is_not_worth_a_line(home):
    set_up(home, ("Retro", "10:00", 30), config="jobs.daily_briefing.enabled = false")
    async with running_lull(home, at("10:28")) as live:
        await live.lull.calendars.scan()
        for until, status in (("10:31", "held"), ("11:05", "withdrawn")):
            await spend(live, until, "5m", app="Zoom")
            assert said(live, "Anything to note?")[0].status in (status, "expired")
            assert "What came of" not in (await post(live, "/api/reports/review"))["content"]


async def test_the_week_and_the_stand_up(home):
    set_up(home)
    async with running_lull(home, at("Fri 10:00")) as live:
        await add_goal(live, "Fix <b> and *stars*", status="done")
        live.lull.assistant.remember("Private", about="Retro")
        await jump(live, "2026-03-30 09:00")
        deck = await add_goal(live, "Deck")
        await add_goal(live, "API", due_date="2026-03-31", blocks=[deck["id"]])
        assert (await post(live, "/api/reports/review", markdown=True))["content"].split("\n\n") == [
            "**Since Friday**\n- Finished Fix \\<b\\> and \\*stars\\*",
            "**Next**\n- API (due tomorrow)",
            "**Blocked**\n- Deck waits for API",
        ]
        assert (await post(live, "/api/reports/review", week=True))["content"].split("\n\n") == [
            "Your week since Tuesday 24 March.",
            "What you accomplished:\n- Finished Fix <b> and *stars*",
            "Still open:\n- API (blocks 1 other goal; due tomorrow)",
        ]


def test_a_personal_title_may_say_who_with_or_where():
    personal = ["Lunch with Priya", "Dentist visit", "Tennis w/ Sam", "Doctor's appointment (Dr Lee)", "Yoga class"]
    work = ["Run the migration", "Walk through the design", "Coffee with a candidate", "Lunch and learn"]
    assert list(filter(is_personal_title, personal + work)) == personal


@pytest.mark.parametrize("secret", ["Wifi password is x9", "PIN x9", "GH_TOKEN=x9", "API key: x9", "door code x9"])
def test_a_secret_is_not_quoted_even_from_a_meeting(secret):
    notes = [note(text, "14:40", about="Retro") for text in (secret, "Keep spinning up code reviews")]
    review = write_review(facts("21:00", notes=notes), EMPTY_DAY, None)
    assert ("x9" in f"{review.text}{review.for_model}", "code reviews" in review.text) == (False, True)


async def test_the_review_names_five_unseen_messages_and_counts_the_rest(home):
    set_up(home, config="jobs.daily_briefing.enabled = false\njobs.evening_review.enabled = false")
    async with running_lull(home, at("Mon 12:00")) as live:
        for n in range(6):
            await live.send(f"build {n}", sender="ci", urgency=3)
            await live.send(f"item {n}", urgency=2)
        await live.send("hello", sender="kim", urgency=2)
        await live.send("Can you sign?", sender="kim", urgency=1)
        await live.wait("2m")
        text = (await run_job(live, "evening_review"))[-1]["content"]
        assert text.splitlines()[-6:] == [
            "- kim: Can you sign? (still held)",
            *(f"- item {n} (still held)" for n in range(4)),
            "- and 9 more in the inbox (6 sent by ci)",
        ]
        assert "(+10 more)" in three_lines(text, asks=False)
        await post(live, "/api/forget", since="2026-03-23 11:00", before="2026-03-23 12:01")
        assert b"sent by ci" not in on_disk(home)
