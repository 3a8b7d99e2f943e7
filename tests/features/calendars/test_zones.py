import io
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from lull.features.calendars.ics import read_ics
from lull.features.calendars.syntax import components
from lull.features.calendars.zones import DefinedZone
from tests.support.calendars import calendar, days, event, starts, when

SUMMER = days("2026-07-01", "2026-07-03")


def observance(kind, start, before, after, *lines):
    offsets = f"TZOFFSETFROM:{before}", f"TZOFFSETTO:{after}"
    return [f"BEGIN:{kind}", f"DTSTART:{start}", *offsets, *lines, f"END:{kind}"]


def zone(name, *observances):
    return [
        "BEGIN:VTIMEZONE",
        f"TZID:{name}",
        *(line for each in observances for line in each),
        "END:VTIMEZONE",
    ]


def fixed(name, offset):
    return zone(name, observance("STANDARD", "00010101T000000", offset, offset))


def noon(tzid):
    return event(f"DTSTART;TZID={tzid}:20260701T120000")


@pytest.mark.parametrize(
    ("tzid", "utc"),
    [
        ("America/New_York", "16:00"),
        ("america/new york", "16:00"),
        ("US-Eastern", "16:00"),
        ("/mozilla.org/20050126_1/America/New_York", "16:00"),
        ("/softwarestudio.org/Tzfile/America/Argentina/Buenos_Aires", "15:00"),
        ('"Pacific Standard Time"', "19:00"),
        ("Pacific Daylight Time", "19:00"),
        ("PST", "19:00"),
        ("Pacific Standard Time 1", "19:00"),
        ("GMT Standard Time", "11:00"),
        ('"(UTC-06:00) Central Time (US & Canada)"', "17:00"),
        ('"(UTC-06:00) Central America"', "18:00"),
        ('"(UTC-07:00) Arizona"', "19:00"),
        ('"(GMT-05.00) Eastern Time (USA und Kanada)"', "16:00"),
        ('"(UTC) Dublin, Edinburgh, Lisbon, London"', "11:00"),
        ('"(GMT) Greenwich Mean Time : Dublin, Edinburgh, Lisbon, London"', "11:00"),
        ("(UTC+02:00) Helsinki\\, Kyiv\\, Riga", "09:00"),
        ("GMT+3", "09:00"),
        ("GMT-0700", "19:00"),
        ("Etc/GMT+3", "15:00"),
        ('"tzone://Microsoft/Utc"', "12:00"),
        ("", "10:00"),
    ],
)
def test_a_zone_that_the_file_does_not_define_is_known_by_its_name(tzid, utc):
    assert starts(noon(tzid), window=SUMMER) == [f"07-01 {utc}"]


def test_a_definition_holds_even_after_its_events_but_not_in_the_next_file():
    assert starts(noon("Custom"), fixed("Custom", "+0530"), window=SUMMER) == ["07-01 06:30"]
    reading = read_ics(calendar(noon("Custom")), SUMMER)
    assert reading.warnings == ["the time zone 'Custom' is unknown, so it is read as local time"]
    assert reading.occurrences == read_ics(calendar(noon("Europe/Berlin")), SUMMER).occurrences


def test_a_stale_definition_loses_to_the_database_but_an_abbreviation_does_not_beat_one():
    assert starts(fixed("Asia/Tehran", "+0430"), noon("Asia/Tehran"), window=SUMMER) == ["07-01 08:30"]
    assert starts(fixed("EST", "+1000"), noon("EST"), window=SUMMER) == ["07-01 02:00"]


def test_times_with_no_zone_are_in_the_calendars_own_but_its_days_are_the_users():
    parts = (
        "X-WR-TIMEZONE:Asia/Tokyo",
        event("DTSTART:20260701T120000"),
        event("DTSTART:20260702", title="Day"),
    )
    assert starts(*parts, window=SUMMER) == ["07-01 03:00", "07-02"]


def test_a_definition_with_a_history_agrees_with_the_database_at_every_change():
    yearly = "RRULE:FREQ=YEARLY;BYMONTH={};BYDAY={}".format
    lines = zone(
        "Own",
        observance("DAYLIGHT", "19870405T020000", "-0500", "-0400", yearly(4, "1SU;UNTIL=20060402T070000Z")),
        observance("STANDARD", "16011028T020000", "-0400", "-0500", yearly(10, "-1SU;UNTIL=20061029T060000Z")),
        observance("DAYLIGHT", "20070311T020000", "-0500", "-0400", "RDATE:20080309T020000"),
        observance("STANDARD", "20071104T020000", "-0400", "-0500", yearly(11, "1SU")),
    )
    defined, real = DefinedZone(next(components(io.BytesIO(calendar(lines))))), ZoneInfo("America/New_York")
    first_sunday = datetime(2005, 1, 2, 0, 30, tzinfo=real)
    moments = [first_sunday + timedelta(weeks=week, hours=hour) for week in range(208) for hour in range(4)]
    assert [defined.utcoffset(each.replace(tzinfo=None)) for each in moments] == [each.utcoffset() for each in moments]


@pytest.mark.parametrize("left_out", ["", "END:STANDARD", "END:DAYLIGHT", "END:VTIMEZONE"])
def test_a_zone_as_lotus_notes_defines_it_is_read_even_with_an_end_missing(left_out):
    yearly = "RRULE:FREQ=YEARLY;BYMINUTE=0;BYHOUR=2;BYDAY={};BYMONTH={}".format
    lines = zone(
        "Own",
        observance("STANDARD", "19501105T020000", "-0400", "-0500", yearly("1SU", 11)),
        observance("DAYLIGHT", "19500312T020000", "-0500", "-0400", yearly("2SU", 3)),
    )
    dates = 'RDATE;TZID="Own";VALUE=PERIOD:20260306T090000/20260306T100000,20260309T090000/20260309T100000'
    series = event('DTSTART;TZID="Own":20260306T090000', dates)
    assert starts([line for line in lines if line != left_out], series) == ["03-06 14:00", "03-09 13:00"]


def test_a_zone_after_a_colon_in_place_of_a_semicolon_is_not_lost():
    assert starts(event("DTSTART:TZID=Asia/Tokyo:20260310T090000")) == ["03-10 00:00"]


@pytest.mark.parametrize(
    ("name", "start", "doubt"),
    [
        ("(GMT+01.00) Amsterdam / Berlin / Bern", "04-01 10:00", None),
        ("(GMT+02.00) Athens/Beirut/Istanbul/Minsk", "04-01 09:00", None),
        ("(UTC+04:00) Moscow", "04-01 08:00", "read as UTC+04:00 all year"),
        ("GMT -0500 (Standard) / GMT -0400 (Daylight)", "04-01 17:00", "read as UTC-05:00 all year"),
    ],
)
def test_an_undefined_zone_is_found_among_its_cities_or_else_the_guess_is_named(name, start, doubt):
    reading = read_ics(calendar(event(f'DTSTART;TZID="{name}":20260401T120000')), days())
    assert [when(found, found.start) for _, found in reading.occurrences] == [start]
    assert [warning.partition("so it is ")[2] for warning in reading.warnings] == ([doubt] if doubt else [])
