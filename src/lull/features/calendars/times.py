"""Dates, times and durations as calendars write them."""

import re
import sys
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple

from lull.errors import BadInput
from lull.features.calendars.syntax import Component, parameters_in, unescape
from lull.text import shorten

DAY = timedelta(days=1)
EPOCH = datetime.combine(date(1970, 1, 1), time())

_MOMENT = re.compile(
    r"(\d{4})-?(\d\d)-?(\d\d)(?:[T ]?(\d\d):?(\d\d)(?::?(\d\d)(?:\.\d+)?)?|T)?(Z*|[+-]\d\d:?\d\d)", re.I
)
_USUAL_LINE = re.compile(r"([^:]*):(\d{8}T(?:[01]\d|2[0-3])[0-5]\d[0-5]\d)(Z?)", re.A)
_VALUE_STARTS = re.compile(r":\s*(?=\d{4}-?\d\d-?\d\d)")
_DURATION = re.compile(r"([+-]?)P((?:T|\d{1,9}[WDHMS])*)")


class CalendarTime(NamedTuple):
    """A wall-clock time or a date. The zone is kept as a name, because the file may define it further down."""

    wall: datetime
    zone: str = ""
    is_date: bool = False

    @property
    def day_meant(self) -> date:
        """The day that this time means in an all-day event.

        Some programs write a local midnight in UTC, or the second before it, without naming the zone.
        """
        if self.zone == "UTC":
            minutes = f"{self.wall:%M%S}"
            if self.wall.hour >= 13 and minutes in ("0000", "3000"):
                return self.wall.date() + DAY
            if self.wall.hour < 10 and minutes == "5959":
                return self.wall.date() - DAY
        return self.wall.date()


class Length(NamedTuple):
    """A duration. Its days are calendar days, so one may last 23 or 25 hours. Seconds are exact."""

    days: int = 0
    seconds: float = 0


class Period(NamedTuple):
    start: CalendarTime
    end: CalendarTime | Length | None = None


def wall_in_utc(instant: float) -> datetime:
    return EPOCH + timedelta(seconds=instant)


def parse_moment(text: str, zone: str = "") -> CalendarTime:
    written = _MOMENT.fullmatch(text.strip())
    try:
        if not written:
            raise ValueError
        year, month, day, hour, minute, second = map(int, written.groups("0")[:6])
        start_of_day = datetime.combine(date(year, month, day), time())
        if written[4] is None:
            return CalendarTime(start_of_day, is_date=True)
        if (hour, minute, second) > (24, 0, 0) or minute > 59 or second > 60:
            raise ValueError
        wall = start_of_day + timedelta(0, 3600 * hour + 60 * minute + second)
    except (ValueError, OverflowError):
        raise BadInput(f"{shorten(unescape(text), 40)!r} is not a date or time") from None
    return CalendarTime(wall, sys.intern(f"UTC{written[7].strip('Zz')}" if written[7] else zone))


def parse_length(text: str) -> Length:
    written = _DURATION.fullmatch(text.upper().replace(" ", ""))
    if not written or "M" in written[2].partition("T")[0]:  # That M may mean months or minutes.
        raise BadInput(f"{shorten(unescape(text), 40)!r} is not a duration")
    sign = -1 if written[1] == "-" else 1
    amounts = {unit: sign * int(number) for number, unit in re.findall(r"(\d+)(\w)", written[2])}
    weeks, days, hours, minutes, seconds = (amounts.get(unit, 0) for unit in "WDHMS")
    return Length(7 * weeks + days, 3600 * hours + 60 * minutes + seconds)


def periods(component: Component, name: str) -> list[Period]:
    return [period for line in component.lines.get(name, ()) for period in periods_in(line)]


def periods_in(line: str, *, keep_midnight: bool = False) -> Iterator[Period]:
    """Every date, time or period in a line. Empty values are skipped.

    Under VALUE=DATE a time of midnight is read as a date, unless `keep_midnight` is set.
    """
    # Outlook leaves zones like "(UTC+01:00) Berlin" unquoted, so the first colon may not be the one.
    head, *values = _VALUE_STARTS.split(line, maxsplit=1)
    if not values:
        head, _, value = line.rpartition(":")
        values = [value]
    zone, marked_as_dates = _zone_and_date_flag(head)
    for value in filter(str.strip, values[0].split(",")):
        first, _, last = value.partition("/")
        start = parse_moment(first, zone)
        if marked_as_dates and not keep_midnight and start.wall.time() == time():
            start = CalendarTime(start.wall, is_date=True)
        end = (parse_length(last) if "P" in last else parse_moment(last, zone)) if last else None
        yield Period(start, end)


@lru_cache(maxsize=256)
def _zone_and_date_flag(head: str) -> tuple[str, bool]:
    parameters = parameters_in(head)
    return unescape(parameters.get("TZID", "")), parameters.get("VALUE", "").upper() == "DATE"


def first_period(component: Component, name: str) -> Period | None:
    lines = component.lines.get(name)
    if lines and (usual := _USUAL_LINE.fullmatch(lines[0])):  # Fast path: three times as quick as `periods`.
        zone, marked_as_date = _zone_and_date_flag(usual[1])
        if not marked_as_date:
            try:
                return Period(CalendarTime(datetime.fromisoformat(usual[2]), "UTC" if usual[3] else zone))
            except ValueError:
                pass  # `periods` raises a clearer error.
    return next(iter(periods(component, name)), None) if lines else None


def moment(component: Component, name: str) -> CalendarTime | None:
    period = first_period(component, name)
    return period.start if period else None
