"""Whether now is a good time to interrupt, in words that name no app, window or meeting."""

from typing import NamedTuple

from lull.core.engine import Engine
from lull.core.vocabulary import Mode, State

LOOKS_AHEAD = 15 * 86400.0


class Availability(NamedTuple):
    good_time: bool
    at_break: bool
    busy: bool
    """The user would turn a visitor away: a meeting, a declared block or Focus mode."""
    reason: str
    next_good_time: float | None
    """None when no clock or calendar says when."""


def availability(engine: Engine) -> Availability:
    situation, mode, at_break = engine.situation, engine.saved.mode, engine.is_break
    obstacles = [
        (situation.state == State.IN_MEETING, "The user is in a meeting."),
        (situation.in_block, "The user is in a focus block."),
        (mode == Mode.FOCUS, "The user is in Focus mode."),
        (situation.state == State.AWAY, "The user is away."),
        (situation.quiet, "The user is off work."),
        (situation.state == State.DEEP_WORK and not at_break, "The user is in deep work."),
        (not (situation.desk or situation.blind), "The user has stepped away from the desk."),
    ]
    reason = next((reason for holds, reason in obstacles if holds), None)
    if reason is None:
        return Availability(
            True, at_break, False, f"The user is {'at a break' if at_break else 'available'}.", engine.now
        )
    busy = situation.state == State.IN_MEETING or situation.in_block or mode == Mode.FOCUS
    return Availability(False, False, busy, reason, None if mode == Mode.FOCUS else _next_opening(engine))


def _next_opening(engine: Engine) -> float | None:
    """When the block, meetings and quiet hours that are on have ended, with all that follow them at once."""
    limit = engine.now + LOOKS_AHEAD
    free_at = engine.context.schedule.next_free(max(engine.now, engine.saved.block_until), limit)
    return free_at if engine.now < free_at < limit else None
