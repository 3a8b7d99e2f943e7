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
    """When, on the present clock, it stops waiting for a break."""


@dataclass(slots=True)
class GateInput:
    now: float
    time_present: float
    situation: Situation
    mode: Mode
    budget_left: int
    latest_break: Break
    seam: Seam | None
    settings: GateSettings
    stretch: float
    """How the dial lengthens the longest wait of urgency 3."""
    has_phone: bool
    for_phone: bool = False


def judge(lane: Lane, moment: GateInput) -> Ruling:
    traits = lane.traits
    if traits.breaks_through:
        return Ruling(Action.GO, "Its sender breaks through everything.")
    if hold := state_hold(traits, moment):
        return hold
    if traits.scheduled:
        return Ruling(Action.GO, "It was scheduled.")
    if traits.reminder:
        return Ruling(Action.GO, "You asked for it at this time.")
    if traits.digest_only:
        return Ruling(Action.JOIN_REPORT, "Your rule for its sender keeps it for the briefing or the review.")
    if traits.urgency == 5:
        return Ruling(Action.GO, "Urgency 5 waits for no break.")
    if traits.urgency == 1:
        return Ruling(Action.RIDE_ALONG, "Urgency 1 never interrupts. It rides along with the next bundle.")
    if not traits.is_free and not moment.budget_left:
        return Ruling(Action.RIDE_ALONG, "Today's budget is spent. It rides along, or waits for the refill.")
    return _timing(lane, moment)


def state_hold(traits: LaneKey, moment: GateInput) -> Ruling | None:
    situation = moment.situation
    if situation.in_block and not traits.during_focus:
        return Ruling(Action.HOLD, "You are in a focus block, which holds everything.")
    if moment.mode == Mode.FOCUS and not traits.scheduled:
        return Ruling(Action.HOLD, "Focus mode delivers only the briefing and the review.")
    if traits.urgency == 5 and not traits.scheduled:
        return None
    if situation.state == State.IN_MEETING and not (traits.urgency == 4 and situation.between_meetings):
        return Ruling(Action.HOLD, "You are in a meeting.")
    if situation.state == State.AWAY and not moment.for_phone:
        return Ruling(Action.HOLD, "You are away.")
    if not situation.quiet or traits.scheduled:
        return None
    if situation.desk and (traits.urgency == 4 or traits.requested or traits.reminder):
        return None
    action = Action.JOIN_REPORT if traits.urgency == 2 or traits.digest_only else Action.HOLD
    return Ruling(action, "You are winding down: these are quiet hours, or you are out of office.")


def open_break(moment: GateInput, waiting_since: float) -> str | None:
    """The break that is open to a message that has waited since then, seams aside."""
    if moment.situation.state == State.TRANSITIONING:
        return moment.situation.cause
    if moment.situation.blind:
        return "Lull cannot see the desktop, so any free time is a break."
    latest = moment.latest_break
    return latest.reason if moment.now < latest.until and waiting_since <= latest.time_present else None


def usual_wait(urgency: int, requested: bool, ordinary: float, settings: GateSettings) -> float:
    """The longest wait of a message that names none. `ordinary` is that of urgency 3."""
    usual = {3: ordinary, 4: settings.urgent_wait}.get(urgency, NEVER)
    return min(usual, settings.requested_wait) if requested else usual


def why_waiting(verdict: Ruling, ticket: Ticket, traits: LaneKey, moment: GateInput) -> str:
    """The lane's verdict, as it bears on one of its messages."""
    if verdict.due == NEVER:
        return verdict.reason
    limit = say_duration(_longest_wait(ticket, traits, moment))
    because = ", as you are expecting it" if traits.requested else ""
    return f"{verdict.reason.removesuffix('.')}, for {limit} at most{because}."


def why_sent(verdict: Ruling, ticket: Ticket, traits: LaneKey, moment: GateInput) -> str:
    if verdict.action == Action.GO:
        if verdict.due == NEVER:
            return verdict.reason
        wait = _longest_wait(ticket, traits, moment)
        if moment.time_present + ROUNDING >= ticket.waiting_since + wait:
            return f"Its longest wait, {say_duration(wait)}, was over." if wait else "Its sender allowed no wait."
    return "It rode along with another message that was due."


def _timing(lane: Lane, moment: GateInput) -> Ruling:
    urgency = lane.traits.urgency
    if reason := at_once(lane.traits, moment):
        return Ruling(Action.GO, reason)

    since = lane.arrivals.first()
    due = lane.own_limits.first() if lane.traits.own_wait else since + _usual_limit(lane.traits, moment)
    if urgency > 2:
        if reason := open_break(moment, since):
            return Ruling(Action.GO, reason)
        if moment.seam and moment.seam.opens(moment.time_present - since, due - since, urgency):
            return Ruling(Action.GO, moment.seam.reason)
    if moment.time_present + ROUNDING >= due:
        return Ruling(Action.GO, "The longest wait was over.", due)
    if urgency == 2:
        return Ruling(Action.RIDE_ALONG, "Urgency 2 waits for the next bundle, or the end of a meeting.", due)
    if moment.situation.state == State.DEEP_WORK:
        return Ruling(Action.RIDE_ALONG, "You are in deep work. It waits for the next break.", due)
    return Ruling(Action.RIDE_ALONG, "It waits for the next break in your work.", due)


def at_once(traits: LaneKey, moment: GateInput) -> str | None:
    situation = moment.situation
    if situation.state == State.TRANSITIONING:
        return situation.cause
    if situation.state == State.IN_MEETING:
        return "You were between two meetings."
    if traits.urgency == 4 and moment.has_phone and situation.desk is None:
        return "You were at no desk."  # The screen does not wait either, or the phone would take it from there.
    if traits.urgency == 4 and situation.quiet and not situation.absorbed:
        return "You were at the desk while winding down, and not deep in anything."
    eager = traits.urgency == 4 or (traits.urgency == 3 and situation.state != State.DEEP_WORK)
    if moment.mode == Mode.ACTIVE and eager and not traits.at_break:
        return "Active mode delivers at once."
    return None


def _longest_wait(ticket: Ticket, traits: LaneKey, moment: GateInput) -> float:
    return _usual_limit(traits, moment) if ticket.max_wait is None else ticket.max_wait


def _usual_limit(traits: LaneKey, moment: GateInput) -> float:
    settings = moment.settings
    is_prompt = moment.mode == Mode.ACTIVE and not traits.at_break
    ordinary = settings.active_wait if is_prompt else settings.normal_wait * moment.stretch
    return usual_wait(traits.urgency, traits.requested, ordinary, settings)
