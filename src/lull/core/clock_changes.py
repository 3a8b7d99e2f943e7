"""Tells which timers were started on a clock that was ahead, once that clock has been set back.

A timer such as "snooze for 20 minutes" is stored as the instant at which it ends. If the clock was ahead when it began,
that instant must move back with the clock. If the clock went wrong only later, the instant is right and must stay.
"""

from typing import NamedTuple

from lull.core.saved_state import SavedState
from lull.core.ticket import Ticket
from lull.core.vocabulary import LONG_AGO

CLOCK_JITTER = 5.0
"""A smaller change of the clock is ignored."""
LONG_FALL = 14 * 86400.0
"""A clock that falls back by more, and then jumps ahead by as much, had lost its time and has been set again."""


class SetBack(NamedTuple):
    by: float
    """Negative when an earlier set-back is undone."""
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


def note_gap(saved: SavedState, start: float, end: float) -> None:
    """The clock jumped forward: a sleep, a stop of Lull, or the clock going wrong."""
    saved.clock_gaps = [*(gap for gap in saved.clock_gaps if gap[1] > end - start), (start, end - start)]


def follow_jump(saved: SavedState, before: float, now: float) -> SetBack | None:
    """A jump forward moves nothing, unless it ends a time in which the clock was far behind."""
    if saved.clock_fell_by and now - before >= saved.clock_fell_by - CLOCK_JITTER:
        by, saved.clock_fell_by, saved.clock_gaps = saved.clock_fell_by, 0.0, []
        return SetBack(-by, LONG_AGO)
    note_gap(saved, before, now)
    return None


def follow_set_back(saved: SavedState, before: float, now: float) -> SetBack:
    """The clock is taken to have gone wrong in the latest gap that is long enough, or else before them all."""
    by, gaps = before - now, saved.clock_gaps
    wrong_in = max((gap for gap in gaps if gap[1] >= by - CLOCK_JITTER), default=None)
    set_back = SetBack(by, min(wrong_in[0], now) if wrong_in else LONG_AGO)
    if not wrong_in and by > LONG_FALL:
        saved.clock_fell_by += by
    saved.clock_gaps = []
    for start, length in gaps:
        if (start, length) == wrong_in:
            note_gap(saved, start, start + max(0.0, length - by))
        else:
            moved = start - by if set_back.affects(start) else start
            note_gap(saved, moved, moved + length)
    return set_back
