"""Tells which timers were started on a clock that was ahead, once that clock has been set back.

A timer such as "snooze for 20 minutes" is stored as the instant at which it ends. If the clock was ahead when it began,
that instant must move back with the clock. If the clock went wrong only later, the instant is right and must stay.
"""

from typing import NamedTuple

from lull.core.ticket import Ticket
from lull.core.vocabulary import LONG_AGO

CLOCK_JITTER = 5.0
"""A smaller change of the clock is ignored."""


class SetBack(NamedTuple):
    by: float
    wrong_after: float
    """Up to this reading the clock is taken to have been right."""

    def affects(self, began: float) -> bool:
        return began > self.wrong_after

    def correct(self, ticket: Ticket) -> bool:
        """Move the ticket's instants that were counted from a wrong reading. True if there were any."""
        arrived_ahead = self.affects(ticket.created_at)
        timer_ahead = False
        if ticket.not_before is not None and ticket.timer_began is not None and self.affects(ticket.timer_began):
            timer_ahead = True
            ticket.not_before -= self.by
            ticket.timer_began -= self.by
        if arrived_ahead:
            ticket.created_at -= self.by
        expires_from_arrival = ticket.own_expiry or ticket.not_before is None
        if ticket.expires_at is not None and (arrived_ahead if expires_from_arrival else timer_ahead):
            ticket.expires_at -= self.by
        return arrived_ahead or timer_ahead


class ClockGaps:
    """The forward jumps since Lull started. Each was a sleep, a stop of Lull, or the clock going wrong."""

    def __init__(self) -> None:
        self._gaps: list[tuple[float, float]] = []
        """The start and length of each gap that no later one exceeds."""

    def add(self, start: float, end: float) -> None:
        self._gaps = [*(gap for gap in self._gaps if gap[1] > end - start), (start, end - start)]

    def set_back(self, before: float, now: float) -> SetBack:
        """The clock is taken to have gone wrong in the latest gap that is long enough, or else before them all."""
        by = before - now
        starts = [start for start, length in self._gaps if length >= by - CLOCK_JITTER]
        return SetBack(by, min(starts[-1], now) if starts else LONG_AGO)
