"""A VEVENT, cut down to what Lull needs."""

import re
import sys
from dataclasses import dataclass
from datetime import datetime, time

from lull import limits
from lull.core.vocabulary import Attendance, EventKind
from lull.errors import BadInput
from lull.features.calendars.meaning import join_url, says_away, says_cancelled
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
_DECLINED_OR_OPTIONAL = re.compile("DECLINED|OPT-PARTICIPANT|NON-PARTICIPANT", re.I)
_SHORTEST_DAY_SECONDS = 23 * 3600

Version = tuple[int, str]
"""SEQUENCE, and the time of the last change."""


@dataclass(slots=True)
class EventEntry:
    uid: str
    version: Version
    title: str
    start: CalendarTime
    end: CalendarTime | Length | None
    shown_as: EventKind
    attendance: Attendance
    about_someone_else: bool
    cancelled: bool
    join_url: str | None
    replaces: CalendarTime | None
    """RECURRENCE-ID: the occurrence of a series that this entry overrides."""
    also_later: bool = False
    """RANGE=THISANDFUTURE: the override applies to all later occurrences too."""
    rules: tuple[str, ...] = ()
    excluding_rules: tuple[str, ...] = ()
    added: tuple[Period, ...] = ()
    removed: tuple[CalendarTime, ...] = ()
    warnings: tuple[str, ...] = ()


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
        about_someone_else=bool(me) and says_away(title) and _is_about_someone_else(event, me, attendance),
        cancelled=event.value("STATUS").upper().startswith("CANCEL") or says_cancelled(title),
        join_url=_link(event),
        replaces=replaces,
    )
    if is_in_series(event):
        warnings: list[str] = []
        entry.also_later = any("THISANDFUTURE" in line.upper() for line in event.lines.get("RECURRENCE-ID", ()))
        entry.rules = tuple(rule.value for rule in event.properties("RRULE") if rule.value)
        entry.excluding_rules = tuple(rule.value for rule in event.properties("EXRULE") if rule.value)
        entry.added = tuple(_readable_periods(event, "RDATE", warnings))
        entry.removed = tuple(period.start for period in _readable_periods(event, "EXDATE", warnings))
        entry.warnings = tuple(warnings)
    return entry


def is_in_series(event: Component) -> bool:
    return not event.lines.keys().isdisjoint(("RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"))


def _readable_periods(event: Component, name: str, warnings: list[str]) -> list[Period]:
    """Skip an unreadable line with a warning, rather than lose the whole series."""
    found: list[Period] = []
    for line in event.lines.get(name, ()):
        try:
            found.extend(periods_in(line))
        except BadInput as error:
            warnings.append(f"one {name} is ignored: {error}")
    return found


def _times(event: Component, replaces: CalendarTime | None) -> tuple[CalendarTime, CalendarTime | Length | None]:
    start, end = first_period(event, "DTSTART") or (replaces, None)
    if start is None:
        raise BadInput("it has no start")
    duration = event.value("DURATION")
    end = moment(event, "DTEND") or (parse_length(duration) if duration else end)
    if start.is_date and "DTSTART" in event.lines and _is_hours_after(start, end):
        start = next(periods_in(event.lines["DTSTART"][0], keep_midnight=True), Period(start)).start
    all_day = event.value("X-MICROSOFT-CDO-ALLDAYEVENT") or event.value("X-MICROSOFT-MSNCALENDAR-ALLDAYEVENT")
    if all_day.upper() != "TRUE" or _is_hours_after(start, end):
        return start, end
    return _as_date(start), _as_date(end) if isinstance(end, CalendarTime) and end.zone == "UTC" else end


def _is_hours_after(start: CalendarTime, end: CalendarTime | Length | None) -> bool:
    """An event that short is not an all-day one, however it is marked."""
    if isinstance(end, CalendarTime):
        end = Length(seconds=(end.wall - start.wall).total_seconds())
    return end is not None and end.days == 0 and 0 < end.seconds < _SHORTEST_DAY_SECONDS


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
    if not me or not any(map(_DECLINED_OR_OPTIONAL.search, event.lines.get("ATTENDEE", ()))):
        return "expected"
    mine = [guest.parameters for guest in event.properties("ATTENDEE") if _is_one_of(guest, me)]
    said = {parameters.get(name, "").upper() for parameters in mine for name in ("PARTSTAT", "ROLE")}
    if "ACCEPTED" in said:
        return "expected"
    if "DECLINED" in said and "TENTATIVE" not in said:
        return "declined"
    return "optional" if said & {"OPT-PARTICIPANT", "NON-PARTICIPANT"} else "expected"


def _is_about_someone_else(event: Component, me: tuple[str, ...], attendance: Attendance) -> bool:
    """Tells a colleague's "OOO", sent to a team, from the user's own, which an HR system sends to them alone."""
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
