"""Lays one day out for drawing. Across, everything is in per cent."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, time, tzinfo
from typing import NamedTuple

from lull.core.days import ONE_DAY, instant_on
from lull.core.vocabulary import Span, State
from lull.store.traffic import Passage
from lull.times.instants import moment_at

APP_SLICES = 240
APPS_NAMED = 5
MESSAGE_ROWS = 12
MESSAGE_GAP = 1.5

_USUAL_DAY = (time(9), time(17))
_AT_REST = (State.AWAY, State.WINDING_DOWN)


class SpanBox(NamedTuple):
    x: float
    width: float
    span: Span


class Line(NamedTuple):
    x1: float
    x2: float
    row: int
    passage: Passage


@dataclass(frozen=True)
class Day:
    date: date
    zone: tzinfo
    states: Sequence[Span]
    meetings: Sequence[Span]
    apps: Sequence[Span]
    passages: Sequence[Passage]
    now: float


def bounds(day: date, zone: tzinfo) -> tuple[float, float]:
    return instant_on(day, zone), instant_on(day + ONE_DAY, zone)


def within(spans: Iterable[Span], start: float, end: float) -> list[Span]:
    return [Span(max(s.start, start), min(s.end, end), s.name) for s in spans if s.start < end and s.end > start]


def time_by_name(spans: Iterable[Span]) -> dict[str, float]:
    """Longest first."""
    totals: dict[str, float] = {}
    for span in spans:
        totals[span.name] = totals.get(span.name, 0) + span.end - span.start
    return dict(sorted(totals.items(), key=lambda total: -total[1]))


class Timeline:
    def __init__(self, day: Day) -> None:
        self.day = day
        self.is_empty = not (day.states or day.meetings or day.passages)
        hours = self._hours()
        self.start, self.end = hours[0], hours[-1]
        self.ticks = [(self._x(hour), f"{moment_at(hour, day.zone):%H}") for hour in hours]
        self.now = self._x(day.now) if self.start < day.now < self.end else None
        self.time_in_state = time_by_name(day.states)
        self.time_in_app = time_by_name(day.apps)
        self.named_apps = list(self.time_in_app)[:APPS_NAMED]
        self.states = self._blocks(day.states)
        self.meetings = self._blocks(day.meetings)
        self.apps = self._blocks(self._leading_apps())
        self.lines = self._lines()
        self.rows = max((line.row + 1 for line in self.lines), default=1)

    def _hours(self) -> list[float]:
        """The full hours that frame all that happened. A day on which the clocks change has one more or less."""
        day = self.day
        first, last = bounds(day.date, day.zone)
        busy = [*day.meetings, *day.apps, *(span for span in day.states if span.name not in _AT_REST)]
        moments = [instant_on(day.date, day.zone, at) for at in _USUAL_DAY]
        moments += [edge for span in busy for edge in (span.start, span.end)]
        moments += [at for p in day.passages for at in (p.arrived_at, p.ended_at) if at and first <= at < last]
        moments += [day.now] if first <= day.now < last else []
        earliest, latest = min(moments), max(moments)
        hours = [*range(int(first), int(last), 3600), last]
        return [hour for hour in hours if earliest - 3600 < hour < latest + 3600]

    def _x(self, instant: float) -> float:
        return round(100 * min(1.0, max(0.0, (instant - self.start) / (self.end - self.start))), 2)

    def _blocks(self, spans: Iterable[Span]) -> list[SpanBox]:
        edges = ((self._x(span.start), self._x(span.end), span) for span in spans)
        return [SpanBox(left, round(right - left, 2), span) for left, right, span in edges if right > left]

    def _leading_apps(self) -> list[Span]:
        """A day has thousands of switches and a chart has no room for them, so each slice shows its leading app."""
        length = (self.end - self.start) / APP_SLICES
        slices: list[Counter[str]] = [Counter() for _ in range(APP_SLICES)]
        for span in within(self.day.apps, self.start, self.end):
            first, last = (int((edge - self.start) / length) for edge in (span.start, span.end))
            for index in range(first, min(last + 1, APP_SLICES)):
                left = self.start + index * length
                slices[index][span.name] += round(min(span.end, left + length) - max(span.start, left))
        merged: list[Span] = []
        for index, seconds in enumerate(slices):
            if seconds.total() >= length / 4:
                left, right = self.start + index * length, self.start + (index + 1) * length
                name = seconds.most_common(1)[0][0]
                goes_on = merged and merged[-1].name == name and merged[-1].end == left
                merged.append(Span(merged.pop().start if goes_on else left, right, name))
        return merged

    def _lines(self) -> list[Line]:
        """Each on the first row that is free, or else on the one that has been taken for longest."""
        free_from = [-1.0] * MESSAGE_ROWS
        lines = []
        for passage in self.day.passages:
            x1, x2 = self._x(passage.arrived_at), self._x(passage.ended_at or self.day.now)
            row = next((row for row, x in enumerate(free_from) if x <= x1), free_from.index(min(free_from)))
            free_from[row] = x2 + MESSAGE_GAP
            lines.append(Line(x1, x2, row, passage))
        return lines
