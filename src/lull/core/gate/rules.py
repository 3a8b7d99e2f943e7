"""Whether a lane of messages may go now, and why. docs/rules.md says the same in prose.

No reason names an app or a meeting, because a sender may read the reasons for its own messages.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from lull.core.context.state import Break
from lull.core.gate.cadence import BUNDLE_SPACING, ROUNDING, Cadence
from lull.core.gate.lanes import Lane, LaneKey
from lull.core.ticket import Ticket
from lull.core.timing.detector import Seam
from lull.core.timing.pace import Notch, caution, pile_pressure
from lull.core.vocabulary import NEVER, Mode, Situation, State
from lull.settings.gate import GateSettings
from lull.text import say_duration

RODE_ALONG = "It rode along with another message that was due."
ORDINARY = LaneKey(urgency=3)


class Action(Enum):
    GO = auto()
    RIDE_ALONG = auto()
    JOIN_REPORT = auto()
    """Goes only with the briefing or the review."""
    HOLD = auto()


class Ruling(NamedTuple):
    action: Action
    reason: str
    due: float = NEVER
    """The `time_present` at which it stops waiting for a break."""
    cuts_in: bool = False
    """It goes without a break that Lull saw."""


@dataclass(slots=True)
class GateInput:
    """All that the rules know of the present."""

    now: float
    time_present: float
    situation: Situation
    mode: Mode
    budget_left: int
    latest_break: Break
    seam: Seam | None
    settings: GateSettings
    notch: Notch
    cadence: Cadence
    has_phone: bool
    for_phone: bool = False


def judge(lane: Lane, inputs: GateInput) -> Ruling:
    key = lane.key
    if key.breaks_through:
        return Ruling(Action.GO, "Its sender breaks through everything.")
    if key.is_advice and not inputs.budget_left and inputs.mode != Mode.FOCUS:
        return Ruling(Action.HOLD, "Today's budget is spent, and Lull's own advice waits for the refill.")
    if hold := state_hold(key, inputs):
        return hold
    if key.scheduled:
        return Ruling(Action.GO, "It was scheduled.")
    if key.reminder:
        return Ruling(Action.GO, "You asked for it at this time.")
    if key.digest_only:
        return Ruling(Action.JOIN_REPORT, "One of your rules keeps it for the briefing or the review.")
    if key.urgency == 5:
        return Ruling(Action.GO, "Urgency 5 waits for no break.")
    if key.urgency == 1:
        return Ruling(Action.RIDE_ALONG, "Urgency 1 never interrupts. It rides along with the next bundle.")
    return _timing(lane, inputs)


def state_hold(key: LaneKey, inputs: GateInput) -> Ruling | None:
    """The ruling, if the user's state or mode holds this lane whatever its wait."""
    situation = inputs.situation
    if situation.in_block and not key.during_focus:
        return Ruling(Action.HOLD, "You are in a focus block, which holds everything.")
    if inputs.mode == Mode.FOCUS and not key.scheduled:
        return Ruling(Action.HOLD, "Focus mode delivers only the briefing and the review.")
    if key.urgency == 5 and not key.scheduled:
        return None
    if situation.state == State.IN_MEETING and not (key.urgency == 4 and situation.between_meetings):
        return Ruling(Action.HOLD, "You are in a meeting.")
    if situation.state == State.AWAY and not inputs.for_phone:
        return Ruling(Action.HOLD, "You are away.")
    if not situation.quiet or key.scheduled:
        return None
    if situation.desk and (key.urgency == 4 or key.requested or key.reminder):
        return None
    action = Action.JOIN_REPORT if key.urgency == 2 or key.digest_only else Action.HOLD
    return Ruling(action, "You are winding down: these are quiet hours, or you are out of office.")


def open_break(inputs: GateInput, waiting_since: float) -> str | None:
    """The reason of the break, other than a seam, that a message waiting since then can use now."""
    if inputs.situation.state == State.TRANSITIONING:
        return inputs.situation.cause
    latest = inputs.latest_break
    return latest.reason if inputs.now < latest.until and waiting_since <= latest.time_present else None


def costs_touchpoint(rulings: Sequence[tuple[Lane, Ruling]]) -> bool:
    """Whether a bundle of these lanes spends one of the day's budget."""
    if any(lane.key.is_advice for lane, _ in rulings):
        return True
    is_at_break = any(ruling.action == Action.GO and not ruling.cuts_in for _, ruling in rulings)
    return not (is_at_break or any(lane.key.needs_no_budget for lane, _ in rulings))


def usual_wait(urgency: int, requested: bool, ordinary: float, settings: GateSettings) -> float:
    """The longest wait of a message without `max_wait`. `ordinary` is the limit for urgency 3."""
    usual = {3: ordinary, 4: settings.urgent_wait}.get(urgency, NEVER)
    return min(usual, settings.requested_wait) if requested else usual


def why_waiting(ruling: Ruling, ticket: Ticket, key: LaneKey, inputs: GateInput) -> str:
    """The lane's reason, with this message's own longest wait."""
    if ruling.due == NEVER:
        return ruling.reason
    limit = say_duration(_longest_wait(ticket, key, inputs))
    because = ", as you are expecting it" if key.requested else ""
    return f"{ruling.reason.removesuffix('.')}, for {limit} at most{because}."


def why_sent(ruling: Ruling, ticket: Ticket, key: LaneKey, inputs: GateInput) -> str:
    if ruling.action == Action.GO:
        if ruling.due == NEVER:
            return ruling.reason
        wait = _longest_wait(ticket, key, inputs)
        if inputs.time_present + ROUNDING >= ticket.waiting_since + wait:
            return f"Its longest wait, {say_duration(wait)}, was over." if wait else "Its sender allowed no wait."
    return RODE_ALONG


def _timing(lane: Lane, inputs: GateInput) -> Ruling:
    key, since = lane.key, lane.arrivals.first()
    due = lane.max_waits.first() if key.has_max_wait else since + _usual_limit(key, inputs)
    at_break = _break_for(lane, since, due, inputs)
    if at_break and (key.needs_no_budget or key.tried or not inputs.cadence.is_too_soon(since, inputs.time_present)):
        return Ruling(Action.GO, at_break)
    if not (key.needs_no_budget or inputs.budget_left):
        return Ruling(Action.RIDE_ALONG, f"Today's budget is spent, so it waits for {_next_free_chance(key, inputs)}.")

    if reason := at_once(key, inputs):
        return Ruling(Action.GO, reason, cuts_in=True)
    if at_break and key.urgency > 2 and _is_prompt(key, inputs):
        # Held back, it would only cut into the work a few minutes later.
        return Ruling(Action.GO, "Active mode delivers at once.", cuts_in=True)
    if inputs.time_present + ROUNDING >= due:
        return Ruling(Action.GO, "The longest wait was over.", due, cuts_in=True)
    if at_break:
        spacing = say_duration(BUNDLE_SPACING)
        return Ruling(Action.RIDE_ALONG, f"Bundles come at least {spacing} apart. It waits for the next one.", due)
    if key.urgency == 2:
        return Ruling(Action.RIDE_ALONG, "Urgency 2 waits for the next bundle, or the end of a meeting.", due)
    if inputs.situation.state == State.DEEP_WORK:
        return Ruling(Action.RIDE_ALONG, "You are in deep work. It waits for the next break.", due)
    return Ruling(Action.RIDE_ALONG, "It waits for the next break in your work.", due)


def _break_for(lane: Lane, since: float, due: float, inputs: GateInput) -> str | None:
    """The reason of the break or seam that this lane can use now."""
    key, seam = lane.key, inputs.seam
    if key.urgency == 2 and inputs.situation.state != State.TRANSITIONING:
        return None
    if (reason := open_break(inputs, since)) or seam is None:
        return reason
    waited, allowance = inputs.time_present - since, 0.0
    cadence, waiting = inputs.cadence, len(lane.tickets)
    if not (key.needs_no_budget or _is_prompt(key, inputs)):
        allowance = pile_pressure(inputs.notch, waiting, waited)
        if cadence.is_busy(waiting, inputs.time_present):
            allowance -= caution(inputs.notch, cadence.since_popup(inputs.time_present))
        else:
            allowance /= 2  # With no caution to make up for, the full pressure would only trade cut-ins for wait.
    return seam.reason if seam.opens(waited, due - since, key.urgency, allowance) else None


def _next_free_chance(key: LaneKey, inputs: GateInput) -> str:
    if key.urgency == 2:
        return "the next bundle, or the end of a meeting"
    if inputs.situation.blind:
        return "the end of a meeting, or the refill: Lull cannot see your other breaks"
    return "the next break in your work, however long that takes"


def at_once(key: LaneKey, inputs: GateInput) -> str | None:
    """Why this lane need not wait for a break, if it need not."""
    situation = inputs.situation
    if situation.state == State.IN_MEETING:
        return "You were between two meetings."
    if key.urgency == 4 and inputs.has_phone and situation.desk is None:
        return "You were at no desk."  # Pop up now too, or the phone would confirm it first and no screen show it.
    if key.urgency == 4 and situation.quiet and not situation.absorbed:
        return "You were at the desk while winding down, and not deep in anything."
    eager = key.urgency == 4 or (key.urgency == 3 and situation.state != State.DEEP_WORK)
    if eager and _is_prompt(key, inputs):
        return "Active mode delivers at once."
    if situation.blind and key.urgency > 2:
        return "Lull cannot see the desktop, so it did not wait for a break."
    return None


def _is_prompt(key: LaneKey, inputs: GateInput) -> bool:
    return inputs.mode == Mode.ACTIVE and not key.at_break


def _longest_wait(ticket: Ticket, key: LaneKey, inputs: GateInput) -> float:
    return _usual_limit(key, inputs) if ticket.max_wait is None else ticket.max_wait


def _usual_limit(key: LaneKey, inputs: GateInput) -> float:
    settings = inputs.settings
    ordinary = settings.active_wait if _is_prompt(key, inputs) else settings.normal_wait * inputs.notch.stretch
    return usual_wait(key.urgency, key.requested, ordinary, settings)
