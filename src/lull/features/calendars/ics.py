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
from lull.features.calendars.entries import EventEntry, Version, is_of_a_series, read_entry, version_of
from lull.features.calendars.reading import CalendarReading, Occurrence, Query, too_large
from lull.features.calendars.series import Expander, TooFrequent
from lull.features.calendars.syntax import Component, components
from lull.features.calendars.times import DAY, wall_in_utc
from lull.features.calendars.zones import Zones
from lull.text import shorten

_PLAIN_DAY = re.compile(r":(\d{4}(?:0[1-9]|1[0-2])[0-3]\d)(?:T\d{6}Z?)?$")


def read_file(path: Path, query: Query) -> CalendarReading:
    """Errors and warnings speak of "it": the caller knows the name that the user gave the calendar."""
    try:
        with path.open("rb") as file:
            # A pipe or a device tells no size.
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
    for master, changes in contents.series():
        if not (master and _add_series(reading, expander, master, changes)):
            for entry in changes:
                _add_alone(reading, expander, entry)
    reading.warnings += zones.doubts
    return reading


def _add_series(reading: CalendarReading, expander: Expander, master: EventEntry, changes: list[EventEntry]) -> bool:
    name = master.title or master.uid
    for doubt in master.doubts:
        reading.warnings.append(f"in the event {shorten(name, 60)!r}, {doubt}")
    try:
        reading.occurrences += (Occurrence(master.uid, event) for event in expander.series(master, changes))
        return True
    except TooFrequent as error:
        reading.past_limit = True
        reading.warnings.insert(0, _left_out(name, error))
    except TooLarge:
        raise
    except (ValueError, OverflowError, IndexError) as error:
        # dateutil raises all three for numbers that are out of range.
        if _add_alone(reading, expander, master):
            cause = error if isinstance(error, BadInput) else f"its rule makes no sense ({error})"
            reading.warnings.append(f"the event {shorten(name, 60)!r} is read without its repeats: {cause}")
    return False


def _add_alone(reading: CalendarReading, expander: Expander, entry: EventEntry) -> bool:
    try:
        reading.occurrences += (Occurrence(entry.uid, event) for event in expander.alone(entry))
        return True
    except (ValueError, OverflowError, IndexError) as error:
        reading.warnings.append(_left_out(entry.title or entry.uid, f"it cannot be placed in time ({error})"))
        return False


class _Contents:
    """What a file holds, less the one-off events far from the window: those are most of a big one."""

    def __init__(self, query: Query) -> None:
        self.is_calendar = self.cut_off = False
        self.events_read = 0
        self.warnings: list[str] = []
        self.zone_name = ""
        self.zone_definitions: list[Component] = []
        self._me = query.me
        self._first_day = _digits(wall_in_utc(query.start) - 2 * DAY)
        self._last_day = _digits(wall_in_utc(query.end) + 2 * DAY)
        self._entries: list[EventEntry] = []
        self._in_earlier_calendars = 0
        self._newest: dict[str, Version] = {}

    def take(self, component: Component) -> None:
        if component.name == "VEVENT":
            self._take_event(component)
        elif component.name == "VTIMEZONE":
            self.zone_definitions.append(component)
        elif component.name == "VCALENDAR":
            self._take_calendar(component)

    def series(self) -> Iterator[tuple[EventEntry | None, list[EventEntry]]]:
        """Each event in its newest version, with the changes to single occurrences of it."""
        by_uid: dict[str, list[EventEntry]] = defaultdict(list)
        for entry in self._entries:
            by_uid[entry.uid].append(entry)
        self._entries.clear()
        for uid in list(by_uid):
            entries = by_uid.pop(uid)  # Their memory is free for their occurrences.
            if not uid:
                yield from ((entry, []) for entry in entries)
                continue
            entries.sort(key=lambda entry: entry.version)
            changes = list({entry.replaces: entry for entry in entries if entry.replaces}.values())
            # Some feeds give all their events one UID, so equals that start apart are all kept.
            masters = {e.start: e for e in entries if not e.replaces and e.version == self._newest[uid]}
            for master in masters.values() or [None]:
                yield master, changes
                changes = []

    def _take_event(self, event: Component) -> None:
        try:
            entry = None if self._is_far(event) else read_entry(event, self._me)
        except (BadInput, OverflowError) as error:
            self.warnings.append(_left_out(event.text("SUMMARY") or event.text("UID"), error))
            return
        self.events_read += 1
        if entry:
            self._entries.append(entry)
        if not (entry and entry.replaces):
            uid, version = (entry.uid, entry.version) if entry else (event.text("UID"), version_of(event))
            self._newest[uid] = max(version, self._newest.get(uid, version))

    def _is_far(self, event: Component) -> bool:
        if is_of_a_series(event):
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
            for entry in self._entries[self._in_earlier_calendars :]:
                entry.cancelled = True
        self._in_earlier_calendars = len(self._entries)


def _digits(wall: datetime) -> str:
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
