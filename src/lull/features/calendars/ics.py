"""Reading iCalendar data: one bad event is named and left out, and the rest are read."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from lull import limits
from lull.errors import BadInput, TooLarge
from lull.features.calendars.entries import EventEntry, Version, is_in_series, read_entry, version_of
from lull.features.calendars.reading import CalendarReading, Occurrence, Query, too_large
from lull.features.calendars.series import Expander, TooFrequent
from lull.features.calendars.syntax import Component, components
from lull.features.calendars.times import DAY, wall_in_utc
from lull.features.calendars.zones import Zones
from lull.text import shorten

_PLAIN_DAY = re.compile(r":(\d{4}(?:0[1-9]|1[0-2])[0-3]\d)(?:T\d{6}Z?)?$")


def read_file(path: Path, query: Query) -> CalendarReading:
    """Errors and warnings call the calendar "it". The caller puts its name in front."""
    try:
        with path.open("rb") as file:
            # A pipe or a device has no size to check, so read it up to the limit.
            return read_stream(file if path.is_file() else io.BytesIO(file.read(limits.FEED_BYTES + 1)), query)
    except OSError as error:
        raise BadInput(f"it cannot be read: {error.strerror}. Check its path") from error


def read_ics(data: bytes, query: Query) -> CalendarReading:
    return read_stream(io.BytesIO(data), query)


def read_stream(file: BinaryIO, query: Query) -> CalendarReading:
    if file.seek(0, io.SEEK_END) > limits.FEED_BYTES:
        raise too_large()
    file.seek(0)
    head, contents = file.read(1000), _Contents(query)
    file.seek(0)
    with file:
        for component in components(file):
            contents.take(component)
    if not contents.is_calendar:
        raise BadInput(_what_it_is_instead(head))
    if contents.warnings and contents.events_read == 0:
        raise BadInput(contents.warnings[0])

    reading = CalendarReading(warnings=contents.warnings, cut_off=contents.cut_off)
    zones = Zones(contents.zone_definitions, contents.zone_name, query.zone)
    expander = Expander(zones, query)
    for master, overrides in contents.series():
        if not (master and _add_series(reading, expander, master, overrides)):
            for entry in overrides:
                _add_single(reading, expander, entry)
    reading.warnings += zones.warnings
    return reading


def _add_series(reading: CalendarReading, expander: Expander, master: EventEntry, overrides: list[EventEntry]) -> bool:
    name = master.title or master.uid
    for warning in master.warnings:
        reading.warnings.append(f"in the event {shorten(name, 60)!r}, {warning}")
    try:
        reading.occurrences += (Occurrence(master.uid, event) for event in expander.series(master, overrides))
        return True
    except TooFrequent as error:
        reading.past_limit = True
        reading.warnings.insert(0, _left_out(name, error))
    except TooLarge:
        raise
    except (ValueError, OverflowError, IndexError) as error:
        # dateutil raises all three for numbers that are out of range.
        if _add_single(reading, expander, master):
            cause = error if isinstance(error, BadInput) else f"its rule makes no sense ({error})"
            reading.warnings.append(f"the event {shorten(name, 60)!r} is read without its repeats: {cause}")
    return False


def _add_single(reading: CalendarReading, expander: Expander, entry: EventEntry) -> bool:
    try:
        reading.occurrences += (Occurrence(entry.uid, event) for event in expander.single(entry))
        return True
    except (ValueError, OverflowError, IndexError) as error:
        reading.warnings.append(_left_out(entry.title or entry.uid, f"it cannot be placed in time ({error})"))
        return False


class _Contents:
    """Collects a file's components. One-off events outside the window, most of a big file, are not parsed."""

    def __init__(self, query: Query) -> None:
        self.is_calendar = self.cut_off = False
        self.events_read = 0
        self.warnings: list[str] = []
        self.zone_name = ""
        self.zone_definitions: list[Component] = []
        self._me = query.me
        self._first_day = _yyyymmdd(wall_in_utc(query.start) - 2 * DAY)
        self._last_day = _yyyymmdd(wall_in_utc(query.end) + 2 * DAY)
        self._entries: list[EventEntry] = []
        self._calendar_starts_at = 0
        self._sequences: dict[str, int] = {}
        """The highest SEQUENCE of each UID."""
        self._newest: dict[tuple[str, str], Version] = {}
        """By UID and title."""

    def take(self, component: Component) -> None:
        if component.name == "VEVENT":
            self._take_event(component)
        elif component.name == "VTIMEZONE":
            self.zone_definitions.append(component)
        elif component.name == "VCALENDAR":
            self._take_calendar(component)

    def series(self) -> Iterator[tuple[EventEntry | None, list[EventEntry]]]:
        """Each event in its newest version, with the overrides of its single occurrences."""
        by_uid: dict[str, list[EventEntry]] = defaultdict(list)
        for entry in self._entries:
            by_uid[entry.uid].append(entry)
        self._entries.clear()
        for uid in list(by_uid):
            entries = by_uid.pop(uid)  # Popped to free memory as we go.
            if not uid:
                yield from ((entry, []) for entry in entries)
                continue
            entries.sort(key=lambda entry: entry.version)
            masters = self._current([entry for entry in entries if not entry.replaces])
            overrides = list({entry.replaces: entry for entry in entries if entry.replaces}.values())
            if any(override.rules for override in overrides):
                masters, overrides = self._with_copied_series(masters, overrides)
            yield (masters[0] if masters else None), overrides
            yield from ((master, []) for master in masters[1:])

    def _current(self, entries: list[EventEntry]) -> list[EventEntry]:
        """Of the entries with one UID, those that no newer version replaces.

        Some feeds give all their events one UID. So only a higher SEQUENCE replaces an event of another title,
        and equal versions that start at different times are all kept.
        """
        latest = [each for each in entries if each.version[0] == self._sequences[each.uid]]
        current = {each.start: each for each in latest if each.version == self._newest[each.uid, each.title]}
        for each in latest:
            if each.start not in current:
                day = each.start.wall.date()
                self.warnings.append(
                    f"the event {shorten(each.title, 60)!r} on {day} is left out: a newer one has the same UID"
                )
        return list(current.values())

    def _with_copied_series(
        self, masters: list[EventEntry], overrides: list[EventEntry]
    ) -> tuple[list[EventEntry], list[EventEntry]]:
        """Sort out entries that have both RECURRENCE-ID and RRULE.

        Beside its series, such an entry is an override that repeats the series' rule. With no series in the file,
        it is a series itself, which was copied from one occurrence of another.
        """
        patterns = {_pattern(master) for master in masters if master.rules}
        has_series, copies, rest = bool(patterns), [], []
        for entry in sorted(overrides, key=lambda entry: (entry.replaces or entry.start).wall):
            if not entry.rules or _pattern(entry) in patterns:
                rest.append(entry)
            elif has_series:
                self.warnings.append(f"the event {shorten(entry.title, 60)!r} has two rules, and the series' is used")
                rest.append(entry)
            else:
                patterns.add(_pattern(entry))
                copies.append(entry)
        if not copies:
            return masters, overrides
        first = copies[0]
        for entry in rest:
            # They point at the original series' time of day, which the copy may have changed.
            if entry.replaces and first.replaces and entry.replaces.wall.time() == first.replaces.wall.time():
                entry.replaces = first.start._replace(
                    wall=first.start.wall + (entry.replaces.wall - first.replaces.wall)
                )
        overridden = {copy.replaces for copy in copies}
        return copies + [master for master in masters if master.start not in overridden], rest

    def _take_event(self, event: Component) -> None:
        try:
            entry = None if self._is_outside_window(event) else read_entry(event, self._me)
        except (BadInput, OverflowError) as error:
            self.warnings.append(_left_out(event.text("SUMMARY") or event.text("UID"), error))
            return
        self.events_read += 1
        if entry:
            self._entries.append(entry)
        if not (entry and entry.replaces):
            uid, version = (entry.uid, entry.version) if entry else (event.text("UID"), version_of(event))
            key = uid, entry.title if entry else event.text("SUMMARY")[: limits.TITLE_CHARS]
            self._sequences[uid] = max(version[0], self._sequences.get(uid, 0))
            self._newest[key] = max(version, self._newest.get(key, version))

    def _is_outside_window(self, event: Component) -> bool:
        if is_in_series(event):
            return False
        start = _PLAIN_DAY.search(event.lines.get("DTSTART", [""])[0])
        if not start or self._first_day <= start[1] <= self._last_day:
            return False
        end = _PLAIN_DAY.search(event.lines.get("DTEND", [""])[0])
        return end is not None and (max(start[1], end[1]) < self._first_day or min(start[1], end[1]) > self._last_day)

    def _take_calendar(self, calendar: Component) -> None:
        self.is_calendar = True
        self.zone_name = self.zone_name or calendar.text("X-WR-TIMEZONE")
        if not calendar.closed:
            self.cut_off = True
            self.warnings.append("it has no END:VCALENDAR, so it may be cut off")
        if calendar.value("METHOD").upper() == "CANCEL":
            for entry in self._entries[self._calendar_starts_at :]:
                entry.cancelled = True
        self._calendar_starts_at = len(self._entries)


def _pattern(entry: EventEntry) -> frozenset[str]:
    """How an entry repeats, without when it stops."""
    parts = ";".join(entry.rules).upper().split(";")
    return frozenset(part for part in parts if not part.startswith(("UNTIL", "COUNT", "WKST"))) - {"", "INTERVAL=1"}


def _yyyymmdd(wall: datetime) -> str:
    return wall.date().isoformat().replace("-", "")


def _left_out(name: str, cause: object) -> str:
    return f"the event {shorten(name, 60)!r} is left out: {cause}"


def _what_it_is_instead(data: bytes) -> str:
    head = data.strip().lower()
    if not head:
        return "it is empty"
    if b"<html" in head or b"<!doctype" in head:
        return "it is a web page, not a calendar. Use the address that ends in .ics, and needs no sign-in"
    if data.startswith((b"PK\3\4", b"\x1f\x8b")):
        return "it is an archive. Unpack it, and use the .ics file inside"
    return "it is not an iCalendar (.ics) file: it has no BEGIN:VCALENDAR"
