from dataclasses import replace

from lull.core.vocabulary import EventKind, State
from lull.features.planner.advice.goals import goal_advice
from tests.support.planning import assessment, at, event, facts

STEPS = [("2026-03-14 10:00", 8), ("2026-03-21 10:00", 6)]
BOOK = assessment("Book", added="2026-03-10 10:00", due="Fri", target=100, unit="pages", steps=STEPS)
LATE = assessment("Taxes", id=2, added="2026-03-10 10:00", due="2026-03-20")


def advice(*goals, now="10:00", **given):
    return list(goal_advice(facts(now, goals=goals, **given)))


def test_each_goal_in_trouble_gets_its_own_free_slot():
    events = [event("Sync", "10:00", "45m"), event("Deep work", "12:00", "2h", EventKind.FOCUS)]
    late, behind = advice(BOOK, LATE, assessment("Fine", id=3), events=events)
    assert late.content == "Taxes is overdue by 4 days. You are free today 11:00–12:00."
    assert behind.content == (
        "Book is behind pace, no progress in 3 days: 14 of 100 pages, 14%. It is due Friday. "
        "You are free today 14:00–15:00."
    )
    assert behind.reasoning == "An even pace would be at 79.6 pages by now. Its velocity has dropped 25% this week."


def test_a_slot_skips_evenings_weekends_and_absences():
    away = [event("Leave", "2026-03-30 00:00", "24h", EventKind.AWAY)]
    assert advice(LATE, now="Fri 16:45", events=away)[0].content.endswith("You are free Tuesday 09:00–10:00.")


def test_a_failing_calendar_never_reads_as_free():
    assert advice(LATE, calendar_problems=["Calendar work: no answer"])[0].content == "Taxes is overdue by 4 days."


def test_a_blocked_goal_names_what_it_waits_for():
    blocked = replace(LATE, blocked_by=[3])
    assert advice(blocked, assessment("Find receipts", id=3))[0].content.endswith("It waits for Find receipts.")


def test_a_deadline_today_is_urgent_and_ends_with_the_day():
    (alert,) = advice(assessment("Deck", due="Tue", steps=[("Mon 12:00", 20)]))
    assert alert.content == "Deck is due today, and stands at 20%. You are free today 10:00–11:00."
    assert (alert.urgency, alert.until, alert.timely) == (5, at("Wed 00:00"), True)


def test_a_deadline_wakes_nobody():
    deck = assessment("Deck", due="Tue")
    assert not advice(deck, now="00:30", seen={"quiet": True})[0].timely
    assert not advice(deck, now="07:30", seen={"state": State.AWAY})[0].timely
    assert advice(deck, now="09:00", seen={"state": State.AWAY})[0].timely


def test_no_slot_is_offered_after_the_deadline():
    assert advice(assessment("Deck", due="Tue"), now="18:00")[0].content == "Deck is due today."


def test_a_plain_task_is_left_alone_for_the_first_half_of_its_time():
    assert advice(assessment("Call the bank", due="Fri")) == []
    assert len(advice(assessment("Call the bank", "Thu 10:00", due="Fri"), now="Thu 10:00")) == 1


def test_paused_and_finished_goals_and_the_parent_of_a_late_one_are_left_alone():
    paused, done = (assessment("Taxes", due="Mon", status=status) for status in ("paused", "done"))
    chapter = replace(BOOK, goal=replace(BOOK.goal, id=5, title="Chapter", parent_id=1))
    assert [given.topic for given in advice(paused, done, BOOK, chapter)] == ["goal-5"]
