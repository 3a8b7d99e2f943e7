"""Expands a series into its occurrences, applying its rules, excluded dates and overrides."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime, time, timedelta
from math import ceil
from typing import NamedTuple

from lull import limits
from lull.core.days import instant_on
from lull.core.vocabulary import CalendarEvent
from lull.errors import BadInput, TooLarge
from lull.features.calendars.entries import EventEntry
from lull.features.calendars.meaning import fills_a_day, kind_of
from lull.features.calendars.reading import Query
from lull.features.calendars.rules import Rule, parse_rule
from lull.features.calendars.times import DAY, CalendarTime, Length, Period, wall_in_utc
from lull.features.calendars.zones import Zones

# "For ever" is written as the year 1 or 9999, where a change of zone would overflow.
_EARLIEST, _LATEST = (datetime(year, 1, 2, tzinfo=UTC).timestamp() for year in (2, 9999))
_MAX_RECURRING_LENGTH = 3660 * DAY

Key = float | date | datetime
"""Identifies an occurrence within its series: by instant, by day, or by wall-clock time."""


class _Shift(NamedTuple):
    """A THISANDFUTURE override: the original start of its first occurrence, and the new one."""

    began: datetime
    to: CalendarTime
    override: EventEntry


class TooFrequent(TooLarge):
    """One event is past a limit. The rest of its calendar can still be read."""


class Expander:
    """Turns the entries of one calendar into events within the query's window."""

    def __init__(self, zones: Zones, query: Query) -> None:
        self._zones = zones
        self._query = query
        self._repeats_left = limits.CALENDAR_REPEATS

    def single(self, entry: EventEntry) -> list[CalendarEvent]:
        return self._placed(entry, entry.start, self._length(entry.start, entry.end))

    def series(self, master: EventEntry, overrides: list[EventEntry]) -> list[CalendarEvent]:
        if not (master.rules or master.added or master.removed or overrides):
            return self.single(master)
        rules = [parse_rule(text, whole_days=master.start.is_date) for text in master.rules]
        daily = all(rule.at_most_daily for rule in rules)
        removed = {key for when in master.removed for key in self._keys_for(when, master, daily)}
        targets = [(self._keys_for(each.replaces, master, daily), each) for each in overrides if each.replaces]
        newest = {min(keys, key=str): (keys, each) for keys, each in sorted(targets, key=lambda c: c[1].version)}

        events = []
        for keys, override in newest.values():
            # Some programs exclude the date of each occurrence that they move; a deletion is newer.
            deleted = keys & removed and override.version[0] <= master.version[0]
            if not deleted and not self._is_obsolete(override, master, rules):
                events += self.single(override)
        taken = removed.union(*(keys for keys, _ in targets))
        shifts = self._shifts(master, [override for _, override in newest.values()])
        length = self._length(master.start, master.end)
        for start, end in self._starts(master, rules, shifts):
            exact, *loose = self._keys(start)
            if exact in taken or not taken.isdisjoint(loose):
                continue
            taken.add(exact)
            wall = self._in_zone_of(master, start) if shifts else start.wall
            if since := [shift for shift in shifts if shift.began <= wall]:
                began, to, entry = since[-1]
                moved = to._replace(wall=to.wall + (wall - began))
                events += self._placed(entry, moved, self._length(entry.start, entry.end))
            else:
                events += self._placed(master, start, self._length(start, end) if end else length)
        return events

    def _is_obsolete(self, override: EventEntry, master: EventEntry, rules: list[Rule]) -> bool:
        """The series was later cancelled, or made to end before the occurrence that this overrides."""
        if not (rules and override.replaces and override.version[0] < master.version[0]):
            return False
        if master.cancelled:
            return True
        wall = self._in_zone_of(master, override.replaces)
        return all(rule.until and self._is_past(rule.until, master.start, wall) for rule in rules)

    def _shifts(self, master: EventEntry, overrides: list[EventEntry]) -> list[_Shift]:
        shifts = []
        for override in overrides:
            if override.replaces and override.also_later:
                to = override.start
                if to.zone == "UTC":  # Even so, the series keeps following its own zone's daylight saving.
                    to = CalendarTime(self._in_zone_of(master, to), master.start.zone)
                shifts.append(_Shift(self._in_zone_of(master, override.replaces), to, override))
        return sorted(shifts, key=lambda shift: shift.began)

    def _in_zone_of(self, master: EventEntry, when: CalendarTime) -> datetime:
        zone, wall = master.start.zone, when.wall
        for _ in range(2):  # The first guess may lie across a clock change.
            wall += timedelta(seconds=self._zones.instant(when, zone) - self._zones.instant(CalendarTime(wall, zone)))
        return wall

    def _starts(self, master: EventEntry, rules: list[Rule], shifts: list[_Shift]) -> Iterator[Period]:
        first = master.start
        # Wall clocks are within a day of UTC, and what starts before the window may reach into it.
        slack = DAY + max((abs(to.wall - began) for began, to, _ in shifts), default=timedelta())
        lengths = (self._length(each.start, each.end) for each in (master, *(entry for *_, entry in shifts)))
        reach = slack + max(timedelta(days, seconds) for days, seconds in lengths)
        if rules and reach > _MAX_RECURRING_LENGTH:
            raise BadInput("it would last for over ten years each time")
        opens, last = wall_in_utc(self._query.start), wall_in_utc(self._query.end) + slack
        near = opens - min(reach, opens - first.wall)

        excluded: set[datetime] = set()
        for rule in map(parse_rule, master.excluding_rules):
            excluded.update(self._bounded(rule, first, near, rule.expand(first.wall, near, last)))
        for start, end in master.added:
            if start.is_date or first.is_date:
                start = first._replace(wall=datetime.combine(start.day_meant, first.wall.time()))
            if not excluded or self._in_zone_of(master, start) not in excluded:
                yield Period(start._replace(zone=start.zone or first.zone), end)
        if not rules and first.wall not in excluded:
            yield Period(first)
        for rule in rules:
            if rule.until is None or near - rule.until.wall < 2 * DAY:
                walls = self._bounded(rule, first, near, rule.expand_with_start(first.wall, near, last))
                yield from (Period(first._replace(wall=wall)) for wall in walls if wall not in excluded)

    def _bounded(
        self, rule: Rule, first: CalendarTime, near: datetime, walls: Iterable[datetime]
    ) -> Iterator[datetime]:
        """The times from `near` to the rule's end, as long as they keep within the limits."""
        per_day: Counter[date] = Counter()
        for wall in walls:
            if rule.until and wall - rule.until.wall > -2 * DAY and self._is_past(rule.until, first, wall):
                return
            self._repeats_left -= 1
            if self._repeats_left < 0:
                raise TooLarge(f"its events repeat past the limit of {limits.CALENDAR_REPEATS:,} times in all")
            per_day[wall.date()] += 1
            if per_day[wall.date()] > limits.EVENT_REPEATS_PER_DAY:
                self._repeats_left -= limits.CALENDAR_REPEATS // 20  # So that 20 such events refuse the whole calendar.
                raise TooFrequent(
                    f"its rule (FREQ={rule.frequency}) repeats past the limit of "
                    f"{limits.EVENT_REPEATS_PER_DAY} times a day"
                )
            if wall >= near:
                yield wall

    def _is_past(self, until: CalendarTime, first: CalendarTime, wall: datetime) -> bool:
        if first.is_date or until.is_date:
            return wall.date() > until.day_meant
        return self._zones.instant(first._replace(wall=wall)) > self._zones.instant(until, first.zone)

    def _keys(self, start: CalendarTime) -> tuple[Key, ...]:
        return (start.wall.date(),) if start.is_date else (self._zones.instant(start), start.wall.date(), start.wall)

    def _keys_for(self, when: CalendarTime, master: EventEntry, at_most_daily: bool) -> set[Key]:
        """The keys of the occurrence that an EXDATE or a RECURRENCE-ID points at."""
        if when.is_date or master.start.is_date:
            return {when.day_meant}
        instant = self._zones.instant(when, master.start.zone)
        if not at_most_daily:
            return {instant}
        # Exchange may give only the day, as its midnight; others put a Z after a local time.
        only_the_day = when.wall.time() == time() and when.zone == master.start.zone != "UTC"
        return {instant, when.wall.date() if only_the_day else when.wall}

    def _length(self, start: CalendarTime, end: CalendarTime | Length | None) -> Length:
        if isinstance(end, CalendarTime):
            apart = end.wall - start.wall
            if start.is_date or (end.zone in ("", start.zone) and not apart % DAY):
                end = Length(ceil(apart / DAY))
            else:
                if end.is_date and apart < timedelta():
                    end = end._replace(wall=end.wall + DAY)
                end = Length(seconds=self._zones.instant(end, start.zone) - self._zones.instant(start))
        days, seconds = end or Length()
        return Length(max(1, days + ceil(seconds / 86400))) if start.is_date else Length(days, seconds)

    def _placed(self, entry: EventEntry, start: CalendarTime, length: Length) -> list[CalendarEvent]:
        """The occurrence, or nothing if it is cancelled or outside the window."""
        if entry.cancelled:
            return []
        last = start._replace(wall=start.wall + length.days * DAY)
        if start.is_date:
            begins, ends = (instant_on(each.wall.date(), self._query.zone) for each in (start, last))
        else:
            begins, ends = sorted((self._zones.instant(start), self._zones.instant(last) + length.seconds))
        if not self._query.overlaps(begins, ends):
            return []
        begins, ends = max(begins, _EARLIEST), min(ends, _LATEST)
        whole_day = length.days > 0 or fills_a_day(begins, ends, self._query.zone)
        declined = entry.attendance == "declined"
        kind = kind_of(
            entry.title,
            shown_as=entry.shown_as,
            declined=declined,
            whole_day=whole_day,
            about_someone_else=entry.about_someone_else,
        )
        return [CalendarEvent(entry.title, begins, ends, kind, start.is_date, entry.join_url, entry.attendance)]
