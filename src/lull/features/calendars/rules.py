"""Recurrence rules, in wall-clock time. dateutil expands them, and this module limits how long that takes."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import MAXYEAR, datetime, timedelta
from functools import cache, lru_cache
from itertools import chain, islice, takewhile

from dateutil.rrule import rrulestr

from lull.errors import BadInput
from lull.features.calendars.syntax import unescape
from lull.features.calendars.times import CalendarTime, parse_moment
from lull.text import shorten

_WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
_SECONDS_IN = {"SECONDLY": 1, "MINUTELY": 60, "HOURLY": 3600, "DAILY": 86400, "WEEKLY": 7 * 86400}
_MONTHS_IN = {"MONTHLY": 1, "YEARLY": 12}
_TIME_PARTS = {"BYHOUR", "BYMINUTE", "BYSECOND"}
_PARTS = {"WKST", "BYMONTH", "BYWEEKNO", "BYSETPOS", "BYDAY", "BYMONTHDAY", "BYYEARDAY", *_TIME_PARTS}
_ALL_PARTS = {"FREQ", "INTERVAL", "COUNT", "UNTIL", "RSCALE", "SKIP", *_PARTS}


@dataclass(frozen=True, slots=True)
class Rule:
    frequency: str
    interval: int
    count: int | None
    until: CalendarTime | None
    """Applied by the caller, which knows the time zones."""
    parts: dict[str, str]

    @property
    def at_most_daily(self) -> bool:
        several_times = any("," in self.parts.get(name, "") for name in _TIME_PARTS)
        return _SECONDS_IN.get(self.frequency, 86400) >= 86400 and not several_times

    def expand(self, start: datetime, near: datetime, last: datetime) -> Iterator[datetime]:
        """The times from `start` to `last`. Those before `near` may be left out."""
        if self.frequency in _SECONDS_IN and self.parts.keys() <= {"WKST"}:
            step = timedelta(seconds=_SECONDS_IN[self.frequency] * self.interval)
            steps = range((last - start) // step + 1)[max(0, (near - start) // step) : self.count]
            return (start + step * number for number in steps)
        begin = start if self.count else self._skip_ahead(start, near)
        if begin > last or self._has_run_out(start, near):
            return iter(())
        if self.frequency == "WEEKLY" and "BYSETPOS" in self.parts:
            # dateutil would count the first week's positions from the start's day.
            begin -= timedelta(days=(begin.weekday() - _WEEKDAYS.index(self.parts.get("WKST", "MO"))) % 7)
        # dateutil searches up to the year 9999, which takes seconds for a rule that never matches (30 February).
        # So expand the rule in years just before 9999 that have the same calendar, and shift the results back.
        years = _shift_towards_9999(begin.year, last.year)
        parts = {"FREQ": self.frequency, "INTERVAL": self.interval, "WKST": "MO"} | self._parts_from(start)
        text = ";".join(f"{name}={value}" for name, value in parts.items())
        late_last = last.replace(year=last.year + years)
        late_times = rrulestr(text, dtstart=begin.replace(year=begin.year + years))
        times = (t.replace(year=t.year - years) for t in takewhile(lambda t: t <= late_last, late_times))
        return islice((time for time in times if time >= start), self.count)

    def expand_with_start(self, start: datetime, near: datetime, last: datetime) -> Iterator[datetime]:
        """An event's start is its first occurrence, and counts, even where the rule would not give it."""
        later = (time for time in self.expand(start, near, last) if time != start)
        return islice(chain([start], later), self.count)

    def _has_run_out(self, start: datetime, near: datetime) -> bool:
        """A shortcut for plain weekly rules: each week has an occurrence, so COUNT limits the number of weeks."""
        every_week = self.frequency == "WEEKLY" and self.parts.keys() <= {"WKST", "BYDAY"}
        return every_week and self.count is not None and (near - start).days > 7 * self.interval * (self.count + 1)

    def _skip_ahead(self, start: datetime, near: datetime) -> datetime:
        """Advance `start` by whole intervals to shortly before `near`, so that the past is not expanded."""
        if self.frequency in _SECONDS_IN:
            step = timedelta(seconds=_SECONDS_IN[self.frequency] * self.interval)
            return start + step * max(0, (near - start) // step - 1)
        months = _MONTHS_IN[self.frequency] * self.interval
        steps = (12 * (near.year - start.year) + near.month - start.month) // months - 1
        if steps <= 0:
            return start
        year, month = divmod(12 * start.year + start.month - 1 + steps * months, 12)
        return start.replace(year=year, month=month + 1, day=1)

    def _parts_from(self, start: datetime) -> dict[str, str]:
        """The parts, plus those that `start` implies (its weekday, day or month), as `_skip_ahead` may change it."""
        if self.parts.keys() & {"BYDAY", "BYYEARDAY"}:
            return self.parts
        if "BYWEEKNO" in self.parts or (self.frequency == "WEEKLY" and "BYMONTHDAY" not in self.parts):
            return {"BYDAY": _WEEKDAYS[start.weekday()]} | self.parts
        if self.frequency not in _MONTHS_IN:
            return self.parts
        # Birthdays are written as YEARLY;BYMONTHDAY=7, which dateutil alone would give every month.
        month = {"BYMONTH": str(start.month)} if self.frequency == "YEARLY" else {}
        return month | {"BYMONTHDAY": str(start.day)} | self.parts


@lru_cache(maxsize=256)
def parse_rule(text: str, *, whole_days: bool = False) -> Rule:
    parts = dict(re.findall(r"([A-Z-]{1,40})=([^;]+)", re.sub(r"[\s\\]", "", text.upper())))
    frequency = parts.get("FREQ", "")
    try:
        known = frequency in _SECONDS_IN or frequency in _MONTHS_IN
        picks_within_a_day = "BYSETPOS" in parts and _SECONDS_IN.get(frequency, 86400) < 86400
        # Seeking a day that never comes, minute by minute, would take dateutil seconds.
        seeks_a_day = frequency in ("SECONDLY", "MINUTELY") and parts.keys() & {"BYMONTHDAY", "BYYEARDAY"}
        misspelt = any(name not in _ALL_PARTS and not name.startswith("X-") for name in parts)
        other_calendar = parts.get("RSCALE", "GREGORIAN") != "GREGORIAN"
        if not known or picks_within_a_day or seeks_a_day or misspelt or other_calendar:
            raise ValueError
        interval, count = int(parts.get("INTERVAL", 1)), int(parts.get("COUNT", 0))
        until = parse_moment(parts["UNTIL"]) if "UNTIL" in parts else None
    except ValueError:
        raise BadInput(f"{shorten(unescape(text), 80)!r} is not a rule that Lull can follow") from None
    wanted = _PARTS - _TIME_PARTS if whole_days else _PARTS
    kept = {
        name: value.strip(",")
        for name, value in parts.items()
        if name in wanted and (value != "0" or name in _TIME_PARTS)
    }
    if re.search(r"\d", kept.get("BYDAY", "")) and frequency in _MONTHS_IN:
        # dateutil finds nothing for "MO,1FR", but does once each Monday is numbered too.
        weeks = [*range(1, 53), -1] if frequency == "YEARLY" and "BYMONTH" not in kept else [1, 2, 3, 4, -1]
        kept["BYDAY"] = re.sub(r"\b([A-Z]{2})\b", ",".join(rf"{week}\1" for week in weeks), kept["BYDAY"])
    return Rule(frequency, max(interval, 1), count if count > 0 else None, until, kept)


@cache
def _shift_towards_9999(first: int, last: int) -> int:
    """The largest shift in years that keeps the weekdays and leap days of the years `first` to `last`."""

    def shape(year: int) -> tuple[int, bool]:
        return calendar.weekday(year, 1, 1), calendar.isleap(year)

    years = range(max(first - 1, 1), last + 1)
    shifts = range(MAXYEAR - 2 - last, 0, -1)
    return next((shift for shift in shifts if all(shape(y) == shape(y + shift) for y in years)), 0)
