from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lull.features.planner.store import JobRun
from lull.features.planner.timetable import Due, JobHistory, next_due
from lull.settings.schema import Settings
from tests.support.planning import at, day

LONG_INSTALLED = at("2026-01-01 00:00")


def due(name, now, last=None, failed=False, done=(), installed=None, zone="Europe/Berlin", **job):
    settings = Settings(timezone=zone, jobs={name: job})
    run = last and JobRun(at(last), failed, "")
    record = JobHistory(at(installed) if installed else LONG_INSTALLED, run, set(map(day, done)))
    return next_due(settings.jobs.of(name), record, at(now), settings)


@pytest.mark.parametrize(
    ("name", "now", "then", "for_day"),
    [
        ("daily_briefing", "Tue 07:00", "Tue 08:00", "Tue"),
        ("daily_briefing", "Tue 08:20", "Tue 08:00", "Tue"),
        ("daily_briefing", "Tue 16:00", "Wed 08:00", "Wed"),
        ("daily_briefing", "Sat 08:00", "2026-03-30 08:00", "2026-03-30"),
        ("evening_review", "Sat 00:30", "Fri 21:00", "Fri"),
        ("evening_review", "Wed 08:20", "Wed 21:00", "Wed"),
    ],
)
def test_a_missed_daily_job_is_still_due_only_while_it_makes_sense(name, now, then, for_day):
    assert due(name, now) == Due(at(then), day(for_day))


def test_a_day_that_is_done_stays_done_when_the_clock_the_zone_or_the_setting_moves():
    assert due("daily_briefing", "Tue 07:30", last="Tue 08:00", done=["Tue"]).day == day("Wed")
    assert due("daily_briefing", "Tue 14:00", done=["Tue"], zone="America/New_York").day == day("Wed")
    assert due("daily_briefing", "Tue 09:00", done=["Tue"], at="09:00").day == day("Wed")


def test_a_review_after_midnight_is_of_the_day_before():
    assert due("evening_review", "Fri 23:00", done=["Thu"], at="00:30") == Due(at("Sat 00:30"), day("Fri"))


def test_a_new_lull_catches_up_only_on_what_it_has_just_missed():
    assert due("daily_briefing", "08:20", installed="08:20").day == day("Tue")
    assert due("daily_briefing", "11:00", installed="11:00").day == day("Wed")


def test_a_failed_daily_job_is_tried_again_after_a_pause():
    assert due("daily_briefing", "08:01", last="08:00", failed=True) == Due(at("08:05"), day("Tue"))


def test_an_interval_counts_from_the_last_run_unless_that_lies_in_the_future():
    assert due("strategist_tick", "10:05", last="10:00") == Due(at("10:15"))
    assert due("memory_consolidation", "10:05", installed="10:00") == Due(at("10:30"))
    assert due("strategist_tick", "10:05", last="Fri 10:00") == Due(at("10:05"))
    assert due("strategist_tick", "10:05", enabled=False) is None


def test_goals_are_also_checked_in_the_morning():
    assert due("goal_check", "07:00", last="06:50") == Due(at("09:00"))
    assert due("goal_check", "09:00", last="09:00") == Due(at("13:00"))


@given(
    st.sampled_from(["2026-03-27", "2026-10-23"]),
    st.sampled_from(["00:00", "02:30", "08:00", "21:00"]),
    st.lists(st.integers(-120, 170), max_size=60),
)
def test_each_day_runs_once_through_clock_changes_naps_and_a_clock_set_back(first, time, jumps):
    settings = Settings(timezone="Europe/Berlin", jobs={"daily_briefing": {"at": time, "days_off": True}})
    now, end, ran = at(f"{first} 00:00"), at(f"{day(first) + timedelta(days=3)} 23:59"), []
    for minutes in [*jumps, *[170] * 100]:
        while (coming := next_due(settings.jobs.daily_briefing, JobHistory(0, None, ran), now, settings)).at <= now:
            ran.append(coming.day)
        now = max(at(f"{first} 00:00"), min(end, now + 60 * minutes))
    assert ran == [day(first) + timedelta(days=n) for n in range(4)]
