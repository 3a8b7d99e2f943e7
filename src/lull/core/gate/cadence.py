"""Keeps ordinary bundles apart. They cost nothing at a break, so without this every break would bring one."""

from collections import deque
from itertools import repeat

from lull.core.context.state import BREAK_STAYS_OPEN
from lull.core.vocabulary import LONG_AGO, NEVER, Mode, Situation, State
from lull.settings.fields import HOUR, MINUTE

BUNDLE_SPACING = 10 * MINUTE
BUSY_HOUR = 5
"""With this many messages waiting or shown in the last hour, more are likely to be on their way."""
ROUNDING = 0.001


class Cadence:
    """Its times are values of `SavedState.time_present`."""

    def __init__(self) -> None:
        self._bundle_at = LONG_AGO
        self._shown_at = deque([LONG_AGO], maxlen=BUSY_HOUR)
        """When each of the latest messages popped up."""
        self._hold_ended_at = LONG_AGO
        """The end of the latest meeting, block or absence, unless there has been a bundle since."""
        self._is_holding = False

    def follow(self, situation: Situation, mode: Mode, time_present: float) -> None:
        was_holding = self._is_holding
        self._is_holding = situation.state in (State.IN_MEETING, State.AWAY) or situation.in_block or mode == Mode.FOCUS
        if was_holding:
            self._hold_ended_at = time_present

    def count_popup(self, messages: int, has_ordinary: bool, time_present: float) -> None:
        self._shown_at.extend(repeat(time_present, messages))
        if has_ordinary:
            self._bundle_at, self._hold_ended_at = time_present, LONG_AGO

    def is_too_soon(self, waiting_since: float, time_present: float) -> bool:
        """The first bundle after a meeting, a block or an absence may come sooner."""
        if self.next_bundle(time_present) == NEVER:
            return False
        # What arrives once the user is at work again is better off in a busy day's next bundle, which is never far.
        came_later = waiting_since > self._hold_ended_at + BREAK_STAYS_OPEN
        return self._hold_ended_at == LONG_AGO or (came_later and self.is_busy(0, time_present))

    def next_bundle(self, time_present: float) -> float:
        """When the spacing ends: NEVER if it has."""
        ends = self._bundle_at + BUNDLE_SPACING
        return ends if time_present + ROUNDING < ends else NEVER

    def is_busy(self, waiting: int, time_present: float) -> bool:
        return waiting + sum(at > time_present - HOUR for at in self._shown_at) >= BUSY_HOUR

    def since_popup(self, time_present: float) -> float:
        return time_present - self._shown_at[-1]
