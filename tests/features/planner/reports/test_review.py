from collections import Counter
from dataclasses import replace

from lull.features.git.reflog import Commit
from lull.features.planner.reports.focus import Focus
from lull.features.planner.reports.review import write_review
from lull.features.planner.reports.store import AgentWork, HeldBack, Saved
from lull.features.planner.reports.summary import DaySummary, recap
from tests.support.planning import assessment, at, day, event, facts, note

EMPTY_DAY = DaySummary(day("Tue"), [], 0, [], {}, Focus(0, 0, Counter()), HeldBack(0, 0, [], 0))
FULL_DAY = replace(
    EMPTY_DAY,
    commits=[
        Commit(at("09:30"), "app", "a1", "Add the form", "login"),
        Commit(at("11:00"), "site", "b2", "Fix a link", "main"),
        Commit(at("16:00"), "app", "c3", "Release", "main"),
    ],
    conversations=2,
    finished=[assessment("Invoice").goal],
    focus=Focus(3 * 3600, 2 * 3600, Counter({"Slack": 2})),
    held_back=HeldBack(0, 0, [], 4),
    agents=[AgentWork("Codex in app finished", "The tests pass.", 3)],
    saved=Saved(9, 4),
)


def test_the_review_has_every_section():
    evening = facts(
        "21:00",
        events=[event("Investor call", "14:00"), event("Standup", "Wed 09:00"), event("Retro", "Wed 15:00", "90m")],
        notes=[note("They want to see churn.", "14:35", about="Investor call")],
        goals=[assessment("Run", "21:00", target=4, unit="runs", repeat="weekly", added="2026-03-20 09:00")],
    )
    assert write_review(evening, FULL_DAY, "Ada").text.splitlines() == [
        "Day's end, Ada.",
        "",
        "What you accomplished:",
        "- 2 commits in app on login, main: Add the form; Release",
        "- 1 commit in site on main: Fix a link",
        "- 1 meeting: Investor call (captured in notes)",
        "- 2 conversations with Lull",
        "- Finished Invoice",
        "- Missed planned Run (0 of 4 runs this week); suggest tomorrow 09:30–10:30",
        "",
        "What agents did:",
        "- Codex in app finished: The tests pass. (the last of 3 turns)",
        "",
        "Reflection:",
        "- 3 hours of deep work, at most 2 hours at a stretch",
        "- Your deep work was interrupted by Slack (2 times) — consider do-not-disturb tomorrow",
        "- 9 messages came in 4 pop-ups, which saved you 5 interruptions",
        "- From the 14:00 meeting: They want to see churn — follow up?",
        "",
        "Tomorrow preview:",
        "- 2 meetings, 6 hours of open time (09:00 Standup; 15:00 Retro)",
    ]


def test_a_recap_keeps_what_was_done_and_says_nothing_of_an_empty_day():
    assert recap(replace(FULL_DAY, commits=[], held_back=HeldBack(12, 2, [], 0))) == [
        "Finished Invoice",
        "3 hours of deep work, at most 2 hours at a stretch",
        "2 messages expired unseen",
    ]
    assert recap(EMPTY_DAY) == []


def test_a_follow_up_names_a_meeting_that_the_review_has_not_listed():
    evening = facts("21:00", notes=[note("Send the deck", "14:35", about="Board")])
    assert "- Board: Send the deck — follow up?" in write_review(evening, EMPTY_DAY, None).text


def test_do_not_disturb_is_not_suggested_for_a_day_off():
    text = write_review(facts("Fri 21:00"), replace(FULL_DAY, date=day("Fri")), None).text
    assert "- Your deep work was interrupted by Slack (2 times)\n" in text
