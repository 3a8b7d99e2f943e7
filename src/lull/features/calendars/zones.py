"""The time zones of one calendar. Calendars do not share them, as two files may define one name differently."""

import re
from datetime import datetime, timedelta, tzinfo
from itertools import islice
from typing import NamedTuple

from lull import limits
from lull.errors import BadInput
from lull.features.calendars.rules import Rule, parse_rule
from lull.features.calendars.syntax import OBSERVANCES, Component
from lull.features.calendars.times import DAY, EPOCH, CalendarTime, moment, periods
from lull.features.calendars.zone_names import certain_zone, is_only_guessed, likely_zone
from lull.text import shorten


class Observance(NamedTuple):
    """A STANDARD or DAYLIGHT block: the UTC offsets before and after, and when the change happens."""

    before: timedelta
    after: timedelta
    onsets: list[datetime]
    rules: list[Rule]

    def onsets_up_to(self, year: int) -> list[datetime]:
        """Its onsets, including at least those of `year` and the last one before it."""
        onsets = list(self.onsets)
        for rule in self.rules:
            last = self.onsets[0].replace(year=year, month=12, day=31)
            if rule.until and rule.until.wall < last:
                last = rule.until.wall + DAY
            onsets += islice(rule.expand(self.onsets[0], last - 800 * DAY, last), 1000)
        return onsets


class DefinedZone(tzinfo):
    """A VTIMEZONE. Only `utcoffset` is implemented, as reading a calendar needs no more."""

    def __init__(self, definition: Component) -> None:
        self._observances = [_observance(each) for each in definition.children if each.name in OBSERVANCES]
        if not self._observances:
            raise BadInput("it is empty")
        self._first_offset = min(self._observances, key=lambda each: each.onsets[0]).before
        self._changes: dict[int, list[tuple[datetime, timedelta]]] = {}

    def utcoffset(self, wall: datetime | None) -> timedelta:
        assert wall is not None
        if wall.year not in self._changes:
            # A time that a change skips or repeats is read with the offset from before the change.
            self._changes[wall.year] = sorted(
                (onset + max(each.after - each.before, timedelta()), each.after)
                for each in self._observances
                for onset in each.onsets_up_to(wall.year)
            )
        passed = (offset for onset, offset in reversed(self._changes[wall.year]) if onset <= wall)
        return next(passed, self._first_offset)

    def dst(self, when: datetime | None) -> None:
        return None

    def tzname(self, when: datetime | None) -> None:
        return None


class Zones:
    def __init__(self, definitions: list[Component], calendar_zone: str, users_zone: tzinfo) -> None:
        self.warnings: list[str] = []
        self._definitions = {each.text("TZID").strip('"').casefold(): each for each in definitions}
        self._found = {"": users_zone}
        self._found[""] = self.named(calendar_zone)

    def named(self, name: str) -> tzinfo:
        """With no name, the calendar's own zone or else the user's."""
        if name not in self._found:
            zone = certain_zone(name) or self._defined(name) or likely_zone(name[: limits.NAME_CHARS])
            unknown = f"the time zone {shorten(name, 60)!r} is unknown, so it is read as"
            if zone is None:
                self.warnings.append(f"{unknown} local time")
            elif is_only_guessed(zone, name):
                self.warnings.append(f"{unknown} {zone} all year")
            self._found[name] = zone or self._found[""]
        return self._found[name]

    def instant(self, when: CalendarTime, default_zone: str = "") -> float:
        offset = self.named(when.zone or default_zone).utcoffset(when.wall)
        return (when.wall - EPOCH - (offset or timedelta())).total_seconds()

    def _defined(self, name: str) -> tzinfo | None:
        if definition := self._definitions.get(name.casefold()):
            try:
                return DefinedZone(definition)
            except BadInput as error:
                self.warnings.append(f"the definition of the time zone {shorten(name, 60)!r} is not used: {error}")
        return None


def _observance(component: Component) -> Observance:
    after = _offset(component.value("TZOFFSETTO"))
    before = _offset(component.value("TZOFFSETFROM")) if "TZOFFSETFROM" in component.lines else after
    start = moment(component, "DTSTART")
    if start is None:
        raise BadInput("it has no DTSTART")
    onsets = [start.wall, *(period.start.wall for period in periods(component, "RDATE"))]
    return Observance(before, after, onsets, [parse_rule(rule.value) for rule in component.properties("RRULE")])


def _offset(text: str) -> timedelta:
    written = re.fullmatch(r"([+-]?)([01]?\d):?(\d\d)(\d\d)?", text)
    if not written:
        raise BadInput(f"{shorten(text, 20)!r} is not an offset")
    size = timedelta(hours=int(written[2]), minutes=int(written[3]), seconds=int(written[4] or 0))
    return -size if written[1] == "-" else size
