"""What the core must remember across a restart, besides the messages."""

from dataclasses import dataclass, field

from lull.core.vocabulary import Mode


@dataclass(slots=True)
class SavedState:
    mode: Mode = Mode.BALANCED
    block_until: float = 0.0
    ended_meetings: list[tuple[float, float]] = field(default_factory=list)
    """The start and end of each calendar meeting that finished early."""
    meetings_still_on: list[str] = field(default_factory=list)
    """The ids of meetings that go on although they have the same times as one of those."""
    budget_day: int = 0
    spent: int = 0
    deliveries: int = 0
    budget_exhausted: bool = False
    """The budget ran out, and there has been no break since it refilled."""
    time_present: float = 0.0
    """Seconds that the user has not been away. Waiting is measured on this clock."""
    block_began: float = 0.0
    last_step_at: float = 0.0
    """Shows on starting whether the clock was set back while Lull was stopped."""
    clock_gaps: list[tuple[float, float]] = field(default_factory=list)
    """The start and length of each forward jump of the clock that no later one exceeds."""
    clock_fell_by: float = 0.0
    """A long set-back that no such jump explains, so that it may be the mistake and not the correction."""
