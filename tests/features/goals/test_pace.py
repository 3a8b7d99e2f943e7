import pytest

from lull.features.goals.wording import say_summary, summarise
from tests.support.planning import BERLIN, assessment, at, day

TEN_DAYS = {"added": "2026-03-01 00:00", "due": "2026-03-10", "target": 100}
RUNS = {"added": "2026-03-16 00:00", "target": 4, "unit": "runs", "repeat": "weekly"}


@pytest.mark.parametrize(
    ("now", "progress", "pace"),
    [
        ("2026-03-06 00:00", 40, "on_track"),
        ("2026-03-06 00:00", 39.9, "behind"),
        ("2026-03-10 23:59", 95, "on_track"),
        ("2026-03-11 00:00", 95, "overdue"),
        ("2026-03-11 00:00", 100, "done"),
    ],
)
def test_pace_compares_progress_with_the_time_until_the_end_of_the_due_date(now, progress, pace):
    assert assessment("Write", now, steps=[("2026-03-05 12:00", progress)], **TEN_DAYS).pace == pace


def test_a_goal_stalls_a_week_after_it_was_added_or_last_advanced():
    assert assessment("Read", "2026-03-08 08:59", added="2026-03-01 09:00").pace == "on_track"
    assert assessment("Read", "2026-03-08 09:00", added="2026-03-01 09:00").pace == "stalled"
    advanced = assessment("Read", "2026-03-08 09:00", added="2026-03-01 09:00", steps=[("2026-03-02 09:00", 1)])
    assert advanced.pace == "on_track"


def test_an_early_start_date_makes_a_new_goal_behind_but_not_stalled():
    assert assessment("Write", start_date=day("2026-01-01"), due="2026-04-30", target=10).pace == "behind"


@pytest.mark.parametrize(
    ("now", "due", "in_trouble", "words"),
    [
        ("Tue 10:00", None, False, "starts Friday"),
        ("Sat 10:00", None, False, "started yesterday"),
        ("Sat 10:00", "Sun", True, "stalled, no progress in 27 days"),
        ("2026-04-04 10:00", None, True, "stalled, no progress in 34 days"),
    ],
)
def test_a_goal_added_long_before_its_start_is_stalled_but_no_trouble_until_it_had_time(now, due, in_trouble, words):
    later = assessment("Later", now, added="2026-03-01 09:00", start_date=day("Fri"), due=due)
    assert (later.pace, later.in_trouble) == ("stalled", in_trouble)
    assert say_summary(later, at(now), BERLIN) == f"Later ({words})"


def test_velocity_gives_a_forecast_and_what_would_be_needed():
    steps = [("2026-03-12 10:00", 20), ("2026-03-20 10:00", 10), ("Mon 10:00", 10)]
    book = assessment("Book", "Tue 00:00", added="2026-03-10 00:00", due="2026-03-26", target=100, steps=steps)
    assert (book.velocity, book.previous_velocity) == (20, 20)
    assert book.needed_velocity(at("Tue 00:00")) == 140
    assert book.forecast(at("Tue 00:00")) == at("Tue 00:00") + 21 * 86400


def test_a_repeating_goal_starts_afresh_on_monday_and_falls_behind_by_whole_steps():
    last_week = [(f"2026-03-{date} 07:00", 1) for date in (17, 18, 20, 22)]
    assert assessment("Run", "2026-03-22 20:00", steps=last_week, **RUNS).pace == "done"
    monday = assessment("Run", "Mon 20:00", steps=last_week, **RUNS)
    assert (monday.progress, monday.pace, monday.status) == (0, "on_track", "active")
    wednesday = assessment("Run", "Wed 08:00", steps=last_week, **RUNS)
    assert say_summary(wednesday, at("Wed 08:00"), BERLIN) == (
        "Run: 0 of 4 runs this week (behind pace, no progress in 3 days)"
    )


def test_a_repeating_goal_added_late_in_the_week_owes_only_its_share():
    assert assessment("Run", "Sun 09:00", **RUNS | {"added": "Sat 09:00"}).pace == "on_track"


def test_a_monthly_habit_stalls_only_after_a_whole_month_without_it():
    habit = {"added": "2026-01-01 09:00", "repeat": "monthly"}
    assert assessment("Call", steps=[("2026-02-02 09:00", 1)], **habit).pace == "on_track"
    assert assessment("Call", steps=[("2026-01-31 09:00", 1)], **habit).pace == "stalled"


def test_a_repeating_goal_ends_with_its_due_date():
    assert assessment("Run", due="Mon", **RUNS).status == "done"


def test_the_summary_has_todays_tasks_and_the_weeks_progress():
    goals = [
        assessment("Invoice", added="09:30", due="Tue"),
        assessment("Run", steps=[("Mon 07:00", 1)], **RUNS),
        assessment("Learn Greek", level="annual"),
        assessment("Shelved", status="paused"),
    ]
    assert summarise(goals, at("10:00"), BERLIN) == (
        "Today: Invoice (on track). This week: Run: 1 of 4 runs this week (on track). "
        "Longer term: Learn Greek (on track)."
    )
