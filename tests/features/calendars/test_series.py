from datetime import datetime, timedelta

import icalendar
import pytest
import recurring_ical_events
from hypothesis import given
from hypothesis import strategies as st

from lull.errors import TooLarge
from lull.features.calendars.ics import read_ics
from tests.support.calendars import BERLIN, calendar, days, event, events_in, meeting, spans, starts

MONDAY = "DTSTART;TZID=Europe/Berlin:20260302T090000", "DTEND;TZID=Europe/Berlin:20260302T093000"
THREE_MONDAYS = *MONDAY, "RRULE:FREQ=WEEKLY;COUNT=3"


def on(*days_of_march):
    return [f"03-{day:02} 08:00" for day in days_of_march]


def test_a_series_keeps_its_wall_clock_across_a_clock_change():
    assert starts(event(*MONDAY, "RRULE:FREQ=WEEKLY;INTERVAL=4")) == ["03-02 08:00", "03-30 07:00"]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("FREQ=DAILY;UNTIL=20260304T080000Z", on(2, 3, 4)),
        ("FREQ=DAILY;UNTIL=20260304T075959Z", on(2, 3)),
        ("FREQ=DAILY;UNTIL=20260304T090000", on(2, 3, 4)),
        ("FREQ=DAILY;UNTIL=20260304", on(2, 3, 4)),
        ("FREQ=DAILY;UNTIL=20260301", []),
        ("FREQ=DAILY;UNTIL=20260303;COUNT=-1", on(2, 3)),
        ("FREQ=DAILY;UNTIL=99991231T235959Z;COUNT=2", on(2, 3)),
        ("freq=daily;interval=0;count=2;byday=;x-name=1;", on(2, 3)),
        ("FREQ=DAILY;COUNT=3;BYDAY=MO, WE\\,FR", on(2, 4, 6)),
        ("FREQ=WEEKLY;COUNT=2;BYDAY=FR", on(2, 6)),
        ("FREQ=MONTHLY;COUNT=4;BYDAY=MO,1FR", on(2, 6, 9, 16)),
        ("FREQ=YEARLY;COUNT=4;BYDAY=MO,10FR", on(2, 6, 9, 16)),
        ("FREQ=WEEKLY;COUNT=3;WKST=SA;BYDAY=SU,MO,TU;BYSETPOS=2", on(2, 9, 16)),
        ("FREQ=YEARLY;BYWEEKNO=10,12", on(2, 16)),
        ("FREQ=YEARLY;BYMONTHDAY=2", on(2)),
        ("FREQ=MONTHLY;INTERVAL=2;BYMONTHDAY=0", on(2)),
        ("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", on(2)),
    ],
)
def test_rules_as_programs_write_them(rule, expected):
    assert starts(event(*MONDAY, f"RRULE:{rule}")) == expected


@pytest.mark.parametrize("until", ["20260304", "20260303T230000Z", "20260304T235959Z", "20260305T045959Z"])
def test_an_all_day_series_ends_on_the_day_that_its_writer_meant(until):
    assert starts(event("DTSTART:20260303", f"RRULE:FREQ=DAILY;UNTIL={until}")) == ["03-03", "03-04"]


def test_a_birthday_from_1604_and_the_31st_of_each_month_keep_their_days():
    assert starts(event("DTSTART:16040315", "RRULE:FREQ=YEARLY")) == ["03-15"]
    spring = days("2026-02-01", "2026-06-01")
    assert starts(event("DTSTART:20010131", "RRULE:FREQ=MONTHLY"), window=spring) == ["03-31", "05-31"]


def test_a_long_occurrence_that_began_before_the_window_is_in_it():
    assert spans(event("DTSTART:20200201", "DURATION:P40D", "RRULE:FREQ=YEARLY")) == [("02-01", "03-13")]


NAMES_FOR_THE_SECOND_MONDAY = [
    ";TZID=Europe/Berlin:20260309T090000",
    ";TZID=America/New_York:20260309T040000",
    ":20260309T080000Z",
    ":20260309T090000",
    ":20260309T090000Z",
    ";VALUE=DATE:20260309",
    ";TZID=Europe/Berlin:20260309T000000",
]


@pytest.mark.parametrize("name", NAMES_FOR_THE_SECOND_MONDAY)
def test_an_occurrence_is_excluded_or_moved_however_it_is_named(name):
    assert starts(event(*THREE_MONDAYS, f"EXDATE{name}")) == on(2, 16)
    moved = event(f"RECURRENCE-ID{name}", "DTSTART:20260320T080000Z")
    assert starts(moved, event(*THREE_MONDAYS)) == on(2, 16, 20)


@pytest.mark.parametrize("name", [":20260303", ";TZID=Asia/Tokyo:20260303T000000", ":20260302T230000Z"])
def test_a_day_of_an_all_day_series_may_be_named_by_its_midnight(name):
    assert starts(event("DTSTART:20260302", "RRULE:FREQ=DAILY;COUNT=3", f"EXDATE{name}")) == [
        "03-02",
        "03-04",
    ]


def test_excluding_one_hour_of_an_hourly_series_leaves_the_others():
    hourly = event(*MONDAY, "RRULE:FREQ=HOURLY;COUNT=3", "EXDATE:20260302T090000Z")
    assert starts(hourly) == ["03-02 08:00", "03-02 10:00"]


def test_added_dates_periods_and_further_rules_join_and_an_excluding_rule_thins():
    added = "RDATE:20260309T080000Z,20260311", "RDATE;VALUE=PERIOD:20260312T080000Z/PT3H"
    assert spans(event(*THREE_MONDAYS, *added))[1:4] == [
        ("03-09 08:00", "03-09 08:30"),
        ("03-11 08:00", "03-11 08:30"),
        ("03-12 08:00", "03-12 11:00"),
    ]
    rules = "RRULE:FREQ=DAILY;COUNT=3", "EXRULE:FREQ=WEEKLY;BYDAY=TU"
    assert starts(event(*THREE_MONDAYS, *rules)) == on(2, 4, 9, 16)


def test_an_excluded_occurrence_still_counts_and_an_excluding_rule_takes_added_dates_too():
    assert starts(event(*THREE_MONDAYS, "EXDATE:20260302T080000Z")) == on(9, 16)
    added = "RDATE:20260303T080000Z,20260304T080000Z"
    assert starts(event(*MONDAY, added, "EXRULE:FREQ=WEEKLY;BYDAY=MO,TU")) == on(4)


def test_a_time_that_the_clock_skips_or_repeats_has_the_offset_from_before():
    nightly = event("DTSTART;TZID=Europe/Berlin:20260328T023000", "RRULE:FREQ=DAILY")
    assert starts(nightly, window=days("2026-03-28", "2026-03-31")) == ["03-28 01:30", "03-29 01:30", "03-30 00:30"]
    assert starts(nightly, window=days("2026-10-25", "2026-10-27")) == ["10-25 00:30", "10-26 01:30"]


def change(start, *lines, of="20260309T080000Z"):
    return event(f"RECURRENCE-ID:{of}", f"DTSTART:{start}", *lines)


def test_an_occurrence_can_be_cancelled_or_moved_into_and_out_of_the_window():
    series = event(*THREE_MONDAYS)
    assert starts(series, change("20260309T080000Z", "STATUS:CANCELLED")) == on(2, 16)
    assert starts(series, change("20270101T080000Z")) == on(2, 16)
    assert starts(series, change("20270101T080000Z"), window=days("2027-01-01", "2027-01-02")) == ["01-01 08:00"]


def test_of_two_changes_to_one_occurrence_the_newer_holds():
    newer = change("20260311T080000Z", "SEQUENCE:2")
    older = change("20260310T080000Z", "SEQUENCE:1", of="20260309T090000")
    assert starts(event(*THREE_MONDAYS), newer, older) == on(2, 11, 16)


def test_a_moved_occurrence_that_is_also_excluded_stays_only_if_the_move_is_newer():
    moved = change("20260310T080000Z", "SEQUENCE:1")
    assert starts(event(*THREE_MONDAYS, "EXDATE:20260309T080000Z"), moved) == on(2, 10, 16)
    assert starts(event(*THREE_MONDAYS, "EXDATE:20260309T080000Z", "SEQUENCE:2"), moved) == on(2, 16)


def test_a_change_goes_when_its_series_is_later_ended_before_it():
    ended = event(*MONDAY, "RRULE:FREQ=WEEKLY;UNTIL=20260305", "SEQUENCE:2")
    assert starts(ended, change("20260310T080000Z", "SEQUENCE:1")) == on(2)


def test_a_change_goes_when_its_series_is_later_cancelled():
    cancelled = event(*THREE_MONDAYS, "STATUS:CANCELLED", "SEQUENCE:2")
    assert starts(cancelled, change("20260310T080000Z", "SEQUENCE:1")) == []


def test_a_rule_that_seeks_a_day_second_by_second_is_named_and_not_followed():
    reading = read_ics(calendar(event(*MONDAY, "RRULE:FREQ=SECONDLY;BYMONTH=2;BYMONTHDAY=30;BYHOUR=3")), days())
    assert "'Sync' is read without its repeats" in reading.warnings[0]


def test_an_invitation_to_single_occurrences_needs_no_series():
    assert starts(change("20260310T080000Z"), change("20260317T080000Z", of="20260316T080000Z")) == on(10, 17)


COPIED = "RECURRENCE-ID:20260302T073000Z", "DTSTART:20260302T080000Z", "RRULE:FREQ=WEEKLY;COUNT=3"


def test_a_series_that_was_copied_from_one_occurrence_keeps_its_repeats_and_overrides():
    assert starts(event(*COPIED)) == on(2, 9, 16)
    assert starts(event(*COPIED, "EXDATE:20260309T080000Z")) == on(2, 16)
    for points_at in ("073000", "080000"):
        moved = f"RECURRENCE-ID:20260309T{points_at}Z", "DTSTART:20260310T080000Z"
        assert starts(event(*COPIED), event(*moved)) == on(2, 10, 16)
        assert starts(event(*COPIED), event(*moved, COPIED[2])) == on(2, 10, 16)


def test_an_override_that_repeats_the_rule_of_its_series_moves_one_occurrence():
    moved = event("RECURRENCE-ID:20260309T080000Z", "DTSTART:20260310T080000Z", "RRULE:FREQ=WEEKLY")
    assert starts(event(*THREE_MONDAYS), moved) == on(2, 10, 16)


def test_a_change_to_this_and_all_later_moves_and_renames_them():
    later = "RECURRENCE-ID;RANGE=THISANDFUTURE:20260309T080000Z", "DTSTART;TZID=Europe/Berlin:20260310T090000"
    parts = event(*THREE_MONDAYS), event(*later, title="Retro", uid="Sync")
    assert starts(*parts) == on(2, 10, 17)
    assert [found.title for found in events_in(*parts)] == ["Sync", "Retro", "Retro"]


def test_a_change_to_all_later_that_is_written_in_utc_keeps_the_clock_of_its_series():
    series = event(*MONDAY, "RRULE:FREQ=WEEKLY;INTERVAL=2", "RDATE:20260318T120000Z")
    later = event("RECURRENCE-ID;RANGE=THISANDFUTURE:20260316T080000Z", "DTSTART:20260316T090000Z")
    assert starts(series, later) == ["03-02 08:00", "03-16 09:00", "03-18 13:00", "03-30 08:00"]


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=SECONDLY",
        "FREQ=MINUTELY;COUNT=999999999",
        "FREQ=DAILY;BYHOUR=" + ",".join(map(str, range(24))) + ";BYMINUTE=" + ",".join(map(str, range(60))),
    ],
    ids=["secondly", "counted", "spelled out"],
)
def test_a_rule_past_the_limit_is_refused_by_name_and_the_other_events_are_read(rule):
    flood = event("DTSTART:19700101T000000Z", f"RRULE:{rule}", title="Tick")
    reading = read_ics(calendar(flood, meeting()), days())
    assert reading.past_limit
    assert "'Tick' is left out" in reading.warnings[0]
    assert "limit of 288 times a day" in reading.warnings[0]
    assert [found.title for _, found in reading.occurrences] == ["Sync"]


def test_a_few_repeats_a_second_apart_are_within_the_limit():
    assert len(starts(event(*MONDAY, "RRULE:FREQ=SECONDLY;COUNT=5"))) == 5


def test_a_calendar_whose_rules_take_too_long_to_follow_is_refused(monkeypatch):
    monkeypatch.setattr("lull.limits.CALENDAR_REPEATS", 1000)
    with pytest.raises(TooLarge, match="limit of 1,000 times"):
        starts(event("DTSTART:19700101T000000Z", "RRULE:FREQ=HOURLY;BYMINUTE=0;COUNT=999999"))


SHAPES = [
    "DAILY",
    "DAILY;BYDAY=MO,FR",
    "WEEKLY",
    "WEEKLY;BYDAY=SU,TU;WKST=SU",
    "WEEKLY;BYDAY=SU,TU;WKST=MO",
    "MONTHLY",
    "MONTHLY;BYDAY=2TU",
    "MONTHLY;BYMONTHDAY=-1",
    "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
    "YEARLY",
    "YEARLY;BYMONTH=3,4;BYDAY=-1SU",
    "YEARLY;BYWEEKNO=1,13;BYDAY=MO",
    "YEARLY;BYYEARDAY=60,-1",
]


@given(
    st.sampled_from(SHAPES),
    st.integers(1, 5),
    st.integers(0, 3000),
    st.sampled_from(["", ";UNTIL=20260901T120000Z"]),
)
def test_skipping_ahead_finds_what_a_library_that_walks_from_the_start_finds(shape, interval, age, until):
    start = datetime(2026, 3, 1, 9, tzinfo=BERLIN) - timedelta(days=age)
    rule = f"RRULE:FREQ={shape};INTERVAL={interval}{until}"
    series = event(f"DTSTART;TZID=Europe/Berlin:{start:%Y%m%dT%H%M%S}", "DURATION:PT1H", rule)
    library = recurring_ical_events.of(icalendar.Calendar.from_ical(calendar(series)))
    expected = library.between(datetime(2026, 1, 1, tzinfo=BERLIN), datetime(2027, 1, 1, tzinfo=BERLIN))
    found = events_in(series, window=days("2026-01-01", "2027-01-01"))
    assert [each.start for each in found] == sorted(each.start.timestamp() for each in expected)
