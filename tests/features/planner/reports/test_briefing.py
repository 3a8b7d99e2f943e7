from dataclasses import replace

from lull.core.vocabulary import EventKind
from lull.features.assistant.llm.disclosure import Disclosure
from lull.features.planner.reports.briefing import write_briefing
from tests.support.planning import assessment, event, facts, note

FULL_DAY = facts(
    "08:00",
    events=[
        event("Release night", "Mon 23:00", "2h"),
        event("Kim's birthday", "00:00", "24h", EventKind.FREE, all_day=True),
        event("Standup", "10:00"),
        event("Declined sync", "11:00", kind=EventKind.FREE),
        event("Investor call", "13:00", "2h"),
        event("Interview", "14:30", "1h"),
        event("Deep work", "16:00", "1h", EventKind.FOCUS),
        event("Retro", "Wed 10:00"),
    ],
    preparation={"Investor call": [note("They asked about revenue last time.")]},
    goals=[
        assessment("Launch", id=1, due="2026-04-30", steps=[("Mon 10:00", 75)]),
        assessment(
            "Marathon", id=2, added="2026-03-01 09:00", due="2026-03-31", target=100, steps=[("2026-03-21 07:00", 9)]
        ),
        replace(assessment("Finish the API", id=3), blocks=[4, 5]),
        replace(assessment("Pitch deck", id=4, added="07:00", due="Fri"), blocked_by=[3]),
        replace(assessment("Docs", id=5), blocked_by=[3]),
    ],
)


def test_the_briefing_has_every_section():
    assert write_briefing(FULL_DAY, "Ada").text.splitlines() == [
        "Good morning, Ada.",
        "",
        "Today's Schedule:",
        "- Until 01:00 — Release night",
        "- All day — Kim's birthday",
        "- 10:00 — Standup",
        "- 13:00 — Investor call (prep: They asked about revenue last time)",
        "- 14:30 — Interview (overlaps the 13:00 meeting)",
        "- 16:00 — Deep work",
        "",
        "Goal Progress:",
        "- Launch: 75% (on track)",
        "",
        "Today's Priority:",
        "→ Finish the API (blocks 2 other goals)",
        "",
        "Heads up:",
        "- Pitch deck due Friday (3 days)",
        "- Marathon due 31 March (7 days): 9%, behind pace, no progress in 3 days",
        "",
        "Mode suggestion: Heavy meeting day (4 hours) — staying in Balanced mode.",
    ]


def test_what_is_due_today_comes_before_everything():
    goals = [*FULL_DAY.goals, assessment("Invoice", id=6, added="09:50", due="Tue")]
    assert "→ Invoice (due today)" in write_briefing(replace(FULL_DAY, now=FULL_DAY.now + 7200, goals=goals), None).text


def test_an_empty_day_is_called_empty_only_if_the_calendar_could_be_read():
    assert "Nothing on the calendar" in write_briefing(facts(), None).text
    failing = write_briefing(facts(calendar_problems=["Calendar work: no answer."]), None).text
    assert "Calendar work: no answer." in failing
    assert "Nothing on the calendar" not in failing


def test_a_title_cannot_forge_a_line_or_steer_a_terminal():
    text = write_briefing(facts(events=[event("Sync\n- 09:00 — Fake\x1b[2J\ud835", "11:00")]), None).text
    assert "- 11:00 — Sync - 09:00 — Fake[2J\ufffd" in text.splitlines()


def test_a_model_off_this_machine_is_told_no_event():
    gist = write_briefing(FULL_DAY, "Ada").for_model
    assert "Investor" in Disclosure(frozenset({"events"})).quote(gist)
    assert "Investor" not in Disclosure(frozenset()).quote(gist)


def test_every_meeting_within_a_long_one_overlaps_it():
    events = [event("Workshop", "09:00", "3h"), event("Review", "09:30"), event("Interview", "11:00")]
    assert write_briefing(facts("08:00", events=events), None).text.count("overlaps the 09:00 meeting") == 2
