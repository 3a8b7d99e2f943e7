"""The query put to a calendar, its result, and merging the results of several calendars."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from operator import attrgetter
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from lull import limits
from lull.core.days import ONE_DAY, instant_on, local_date
from lull.core.vocabulary import CalendarEvent, EventKind
from lull.errors import TooLarge

DAYS_AHEAD = 14

_values_of = attrgetter(*CalendarEvent.__dataclass_fields__)


class Query(NamedTuple):
    start: float
    end: float
    zone: ZoneInfo
    """The user's zone, for all-day events and for times that name none."""
    me: tuple[str, ...] = ()
    """The user's email addresses."""

    @classmethod
    def of_days(cls, first: date, until: date, zone: ZoneInfo, me: tuple[str, ...] = ()) -> "Query":
        return cls(instant_on(first, zone), instant_on(until, zone), zone, me)

    def overlaps(self, start: float, end: float) -> bool:
        return start < self.end and (end > self.start or start == self.start)


class Occurrence(NamedTuple):
    uid: str
    event: CalendarEvent


@dataclass(slots=True)
class CalendarReading:
    occurrences: list[Occurrence] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """Each names an event that was left out, or a guess that was made."""
    past_limit: bool = False
    """Something was left out for being past a limit, and the first warning names it."""
    cut_off: bool = False
    """The file has no END:VCALENDAR, so events may be missing."""

    def to_json(self) -> dict[str, Any]:
        occurrences = [(uid, *_values_of(event)) for uid, event in self.occurrences]
        flags = {"past_limit": self.past_limit, "cut_off": self.cut_off}
        return {"occurrences": occurrences, "warnings": self.warnings, **flags}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "CalendarReading":
        occurrences = [
            Occurrence(uid, CalendarEvent(title, start, end, EventKind(kind), *rest))
            for uid, title, start, end, kind, *rest in fields["occurrences"]
        ]
        return cls(occurrences, fields["warnings"], fields["past_limit"], fields.get("cut_off", False))


def known_days(today: date) -> tuple[date, date]:
    """The first and the last day that a running Lull reads: yesterday, and two weeks ahead."""
    return today - ONE_DAY, today + DAYS_AHEAD * ONE_DAY


def near(now: float, zone: ZoneInfo, me: tuple[str, ...]) -> Query:
    """The query for the `known_days` around `now`."""
    first, last = known_days(local_date(now, zone))
    return Query.of_days(first, last + ONE_DAY, zone, me)


def too_large() -> TooLarge:
    return TooLarge(f"it is past the size limit of {limits.FEED_BYTES // limits.MB} MB for a calendar")


def merge(readings: Sequence[CalendarReading]) -> list[CalendarEvent]:
    """Every calendar's events in order of time. An event that is in several calendars counts once."""
    kept = list(readings[0].occurrences) if readings else []
    for reading in readings[1:]:
        earlier = {key: index for index, known in enumerate(kept) for key in _identities(known)}
        for found in reading.occurrences:
            if indexes := [earlier[key] for key in _identities(found) if key in earlier]:
                uid, first = kept[indexes[0]]
                kept[indexes[0]] = Occurrence(uid, _combine(first, found.event))
            else:
                kept.append(found)
    return sorted((event for _, event in kept), key=lambda event: event.start)


def _identities(occurrence: Occurrence) -> list[tuple[str, float, float]]:
    # A copy may have a new UID, and a shared calendar may show the same UID as "Busy".
    uid, event = occurrence
    names = [event.title.casefold(), uid] if uid else [event.title.casefold()]
    return [(name, event.start, event.end) for name in names]


def _combine(first: CalendarEvent, copy: CalendarEvent) -> CalendarEvent:
    if "declined" in (first.attendance, copy.attendance):  # Only the user's own calendar knows their answer.
        return first if first.attendance == "declined" else copy
    says_more = first.kind is EventKind.FREE or copy.kind in (EventKind.FOCUS, EventKind.AWAY)
    return replace(first, kind=copy.kind if says_more else first.kind, join_url=first.join_url or copy.join_url)
