"""Whether a lane of messages may go now, and why. docs/rules.md says the same in prose.

No reason names an app or a meeting, because a sender may read the reasons for its own messages.
"""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from lull.core.context.state import Break
from lull.core.gate.lanes import Lane, LaneKey
from lull.core.ticket import Ticket
from lull.core.timing.detector import Seam
from lull.core.vocabulary import NEVER, Mode, Situation, State
from lull.settings.gate import GateSettings
from lull.text import say_duration

ROUNDING = 0.001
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
    wait_factor: float
    """By how much the timing dial multiplies the longest wait of urgency 3."""
    has_phone: bool
    for_phone: bool = False


def judge(lane: Lane, inputs: GateInput) -> Ruling:
    key = lane.key
    if key.breaks_through:
        return Ruling(Action.GO, "Its sender breaks through everything.")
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
    if not key.needs_no_budget and not inputs.budget_left:
        return Ruling(Action.RIDE_ALONG, "Today's budget is spent. It rides along, or waits for the refill.")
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
    if inputs.situation.blind:
        return "Lull cannot see the desktop, so any free time is a break."
    latest = inputs.latest_break
    return latest.reason if inputs.now < latest.until and waiting_since <= latest.time_present else None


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
    urgency = lane.key.urgency
    if reason := at_once(lane.key, inputs):
        return Ruling(Action.GO, reason)

    since = lane.arrivals.first()
    due = lane.max_waits.first() if lane.key.has_max_wait else since + _usual_limit(lane.key, inputs)
    if urgency > 2:
        if reason := open_break(inputs, since):
            return Ruling(Action.GO, reason)
        if inputs.seam and inputs.seam.opens(inputs.time_present - since, due - since, urgency):
            return Ruling(Action.GO, inputs.seam.reason)
    if inputs.time_present + ROUNDING >= due:
        return Ruling(Action.GO, "The longest wait was over.", due)
    if urgency == 2:
        return Ruling(Action.RIDE_ALONG, "Urgency 2 waits for the next bundle, or the end of a meeting.", due)
    if inputs.situation.state == State.DEEP_WORK:
        return Ruling(Action.RIDE_ALONG, "You are in deep work. It waits for the next break.", due)
    return Ruling(Action.RIDE_ALONG, "It waits for the next break in your work.", due)


def at_once(key: LaneKey, inputs: GateInput) -> str | None:
    """Why this lane need not wait for a break, if it need not."""
    situation = inputs.situation
    if situation.state == State.TRANSITIONING:
        return situation.cause
    if situation.state == State.IN_MEETING:
        return "You were between two meetings."
    if key.urgency == 4 and inputs.has_phone and situation.desk is None:
        return "You were at no desk."  # Pop up now too, or the phone would confirm it first and no screen show it.
    if key.urgency == 4 and situation.quiet and not situation.absorbed:
        return "You were at the desk while winding down, and not deep in anything."
    eager = key.urgency == 4 or (key.urgency == 3 and situation.state != State.DEEP_WORK)
    if inputs.mode == Mode.ACTIVE and eager and not key.at_break:
        return "Active mode delivers at once."
    return None


def _longest_wait(ticket: Ticket, key: LaneKey, inputs: GateInput) -> float:
    return _usual_limit(key, inputs) if ticket.max_wait is None else ticket.max_wait


def _usual_limit(key: LaneKey, inputs: GateInput) -> float:
    settings = inputs.settings
    is_prompt = inputs.mode == Mode.ACTIVE and not key.at_break
    ordinary = settings.active_wait if is_prompt else settings.normal_wait * inputs.wait_factor
    return usual_wait(key.urgency, key.requested, ordinary, settings)
