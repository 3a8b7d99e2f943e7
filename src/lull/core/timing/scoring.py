"""Judges moments by what came after them. No decision ever sees this."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean
from typing import NamedTuple

from lull.core.ticket import Ticket
from lull.core.timing.trail import SPAN, Mix, Stay

SETTLED = 0.4
"""Where the spans before and after a moment overlap this much, the work went on: a message there cut in."""


class DeliveryScore(NamedTuple):
    cut_in: bool
    cut_in_at_once: bool
    """Had it been shown on arrival, or on the user's return if they were gone."""
    wait: float
    """Seconds at the desk."""


class Figures(NamedTuple):
    messages: int
    cut_in: float
    cut_in_at_once: float
    wait: float


def summarise(outcomes: Sequence[DeliveryScore]) -> Figures | None:
    return Figures(len(outcomes), *map(fmean, zip(*outcomes, strict=True))) if outcomes else None


def is_timed(ticket: Ticket) -> bool:
    """Whether Lull chose its moment: the rest ride along, or go at a time that the user chose."""
    return ticket.urgency >= 3 and not (ticket.scheduled or ticket.reminder)


class DeliveryScorer:
    def __init__(self, oldest_first: Sequence[Stay]) -> None:
        self._stays = oldest_first
        self._starts = [start for start, _, _ in oldest_first]
        self._ends = [end for _, end, _ in oldest_first]
        self._desk_time = [0.0, *accumulate(end - start for start, end, _ in oldest_first)]

    @property
    def time_at_desk(self) -> float:
        return self._desk_time[-1]

    def moment_after(self, time_at_desk: float) -> float:
        """When the user had been at the desk for so long in all."""
        index = bisect_right(self._desk_time, time_at_desk, hi=len(self._starts)) - 1
        return self._starts[index] + time_at_desk - self._desk_time[index]

    def next_at_desk(self, moment: float) -> float:
        index = bisect_right(self._ends, moment)
        return max(moment, self._starts[index]) if index < len(self._starts) else moment

    def overlap(self, moment: float) -> float:
        return self._mix(moment - SPAN, moment).overlap(self._mix(moment, moment + SPAN))

    def was_at_desk(self, moment: float) -> bool:
        return self.next_at_desk(moment) == moment < self._ends[-1]

    def cuts_in(self, moment: float) -> bool:
        """Whether a pop-up came in settled work. If the user was gone, they saw it on their return."""
        return self.overlap(self.next_at_desk(moment)) >= SETTLED

    def wait(self, arrived_at: float, delivered_at: float) -> float:
        return self._at_desk_until(delivered_at) - self._at_desk_until(arrived_at)

    def judge(self, arrived_at: float, delivered_at: float) -> DeliveryScore:
        return DeliveryScore(self.cuts_in(delivered_at), self.cuts_in(arrived_at), self.wait(arrived_at, delivered_at))

    def _mix(self, start: float, end: float) -> Mix:
        stays = self._stays[bisect_right(self._ends, start) : bisect_left(self._starts, end)]
        return Mix.of(reversed(stays), start, end)

    def _at_desk_until(self, moment: float) -> float:
        index = bisect_right(self._ends, moment)
        return self._desk_time[index] + (max(0.0, moment - self._starts[index]) if index < len(self._starts) else 0.0)
