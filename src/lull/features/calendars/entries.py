"""A VEVENT, cut down to what Lull needs."""

import re
import sys
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from lull import limits
from lull.core.vocabulary import Attendance, EventKind
from lull.errors import BadInput
from lull.features.calendars.meaning import is_called_off, join_url, says_away
from lull.features.calendars.syntax import Component, Property
from lull.features.calendars.times import CalendarTime, Length, Period, first_period, moment, parse_length, periods_in

_CONFERENCE = (
    "CONFERENCE",
    "X-GOOGLE-CONFERENCE",
    "X-MICROSOFT-SKYPETEAMSMEETINGURL",
    "X-MICROSOFT-ONLINEMEETINGEXTERNALLINK",
)
_LINKING = (*_CONFERENCE, "LOCATION", "URL", "DESCRIPTION")
_OUTLOOK_SHOWS_AS = {"OOF": EventKind.AWAY, "FREE": EventKind.FREE, "WORKINGELSEWHERE": EventKind.FREE}
_MAY_STAY_AWAY = re.compile("DECLINED|OPT-PARTICIPANT|NON-PARTICIPANT", re.I)
_SHORTEST_DAY = timedelta(hours=23)

Version = tuple[int, str]


@dataclass(slots=True)
class EventEntry:
    uid: str
    version: Version
    title: str
    start: CalendarTime
    end: CalendarTime | Length | None
    shown_as: EventKind
    attendance: Attendance
    is_anothers: bool
    cancelled: bool
    join_url: str | None
    replaces: CalendarTime | None
    """The occurrence of its series that this one stands in for."""
    and_later: bool = False
    """Its changes hold for all that follow, too."""
    rules: tuple[str, ...] = ()
    excluding_rules: tuple[str, ...] = ()
    added: tuple[Period, ...] = ()
    removed: tuple[CalendarTime, ...] = ()
    doubts: tuple[str, ...] = ()


def version_of(event: Component) -> Version:
    sequence = event.value("SEQUENCE")
    changed = event.value("LAST-MODIFIED") or event.value("DTSTAMP")
    return int(sequence) if sequence.isdecimal() and len(sequence) < 19 else 0, sys.intern(changed)


def read_entry(event: Component, me: tuple[str, ...]) -> EventEntry:
    replaces = moment(event, "RECURRENCE-ID")
    start, end = _times(event, replaces)
    title = event.text("SUMMARY")[: limits.TITLE_CHARS]
    attendance = _attendance(event, me)
    entry = EventEntry(
        uid=event.text("UID"),
        version=version_of(event),
        title=title,
        start=start,
        end=end,
        shown_as=_shown_as(event),
        attendance=attendance,
        is_anothers=bool(me) and says_away(title) and _is_anothers(event, me, attendance),
        cancelled=event.value("STATUS").upper().startswith("CANCEL") or is_called_off(title),
        join_url=_link(event),
        replaces=replaces,
    )
    if is_of_a_series(event):
        doubts: list[str] = []
        entry.and_later = any("THISANDFUTURE" in line.upper() for line in event.lines.get("RECURRENCE-ID", ()))
        entry.rules = tuple(rule.value for rule in event.properties("RRULE") if rule.value)
        entry.excluding_rules = tuple(rule.value for rule in event.properties("EXRULE") if rule.value)
        entry.added = tuple(_readable_periods(event, "RDATE", doubts))
        entry.removed = tuple(period.start for period in _readable_periods(event, "EXDATE", doubts))
        entry.doubts = tuple(doubts)
    return entry


def is_of_a_series(event: Component) -> bool:
    return not event.lines.keys().isdisjoint(("RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"))


def _readable_periods(event: Component, name: str, doubts: list[str]) -> list[Period]:
    """One bad exception is no reason to lose a whole series."""
    found: list[Period] = []
    for line in event.lines.get(name, ()):
        try:
            found.extend(periods_in(line))
        except BadInput as error:
            doubts.append(f"one {name} is ignored: {error}")
    return found


def _times(event: Component, replaces: CalendarTime | None) -> tuple[CalendarTime, CalendarTime | Length | None]:
    start, end = first_period(event, "DTSTART") or (replaces, None)
    if start is None:
        raise BadInput("it has no start")
    duration = event.value("DURATION")
    end = moment(event, "DTEND") or (parse_length(duration) if duration else end)
    all_day = event.value("X-MICROSOFT-CDO-ALLDAYEVENT") or event.value("X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT")
    if all_day.upper() != "TRUE" or (
        isinstance(end, CalendarTime) and timedelta() < end.wall - start.wall < _SHORTEST_DAY
    ):
        return start, end
    return _as_date(start), _as_date(end) if isinstance(end, CalendarTime) and end.zone == "UTC" else end


def _link(event: Component) -> str | None:
    linking = [name for name in _LINKING if name in event.lines and "://" in "".join(event.lines[name])]
    if not linking:
        return None
    conference = [link.value for name in linking if name in _CONFERENCE for link in event.properties(name)]
    notes = " ".join(event.text(name) for name in linking if name in ("URL", "DESCRIPTION"))
    return join_url(conference, event.text("LOCATION"), notes)


def _as_date(when: CalendarTime) -> CalendarTime:
    return CalendarTime(datetime.combine(when.day_meant, time()), is_date=True)


def _shown_as(event: Component) -> EventKind:
    status = event.value("X-MICROSOFT-CDO-BUSYSTATUS") or event.value("X-MICROSOFT-MSNCALENDAR-BUSYSTATUS")
    transparent = event.value("TRANSP").upper() == "TRANSPARENT"
    return _OUTLOOK_SHOWS_AS.get(status.upper(), EventKind.FREE if transparent else EventKind.MEETING)


def _attendance(event: Component, me: tuple[str, ...]) -> Attendance:
    # Parsing every guest of every event would be slow in a large calendar.
    if not me or not any(map(_MAY_STAY_AWAY.search, event.lines.get("ATTENDEE", ()))):
        return "expected"
    mine = [guest.parameters for guest in event.properties("ATTENDEE") if _is_one_of(guest, me)]
    said = {parameters.get(name, "").upper() for parameters in mine for name in ("PARTSTAT", "ROLE")}
    if "ACCEPTED" in said:
        return "expected"
    if "DECLINED" in said and "TENTATIVE" not in said:
        return "declined"
    return "optional" if said & {"OPT-PARTICIPANT", "NON-PARTICIPANT"} else "expected"


def _is_anothers(event: Component, me: tuple[str, ...], attendance: Attendance) -> bool:
    """A leave system invites the user alone, and a colleague invites others too."""
    organiser = next(iter(event.properties("ORGANIZER")), None)
    if organiser is None or _is_one_of(organiser, me):
        return False
    guests = event.properties("ATTENDEE")
    return attendance == "declined" or not all(_is_one_of(guest, (*me, organiser.value)) for guest in guests)


def _is_one_of(person: Property, addresses: tuple[str, ...]) -> bool:
    named = {_address(person.value), _address(person.parameters.get("EMAIL", ""))}
    return not named.isdisjoint(map(_address, addresses))


def _address(text: str) -> str:
    return text.strip().casefold().removeprefix("mailto:")
