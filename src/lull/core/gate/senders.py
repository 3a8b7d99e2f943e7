"""What the user's settings say about a message's sender."""

from lull.core.gate.lanes import LaneKey
from lull.core.ticket import Ticket
from lull.core.vocabulary import LONG_AGO
from lull.settings.gate import SenderRule
from lull.settings.schema import Settings

_NO_RULE = SenderRule()


def rule_for(sender: str, settings: Settings) -> SenderRule:
    return settings.senders.get(sender, _NO_RULE)


def muted_until(ticket: Ticket, settings: Settings) -> float:
    until = rule_for(ticket.sender, settings).muted_until
    return LONG_AGO if until is None else until.timestamp()


def ruled_urgency(ticket: Ticket, settings: Settings) -> int:
    """Its urgency under the floor and the cap that its sender has now."""
    rule = rule_for(ticket.sender, settings)
    return min(max(ticket.urgency_before_rule or ticket.urgency, rule.min_urgency), rule.max_urgency)


def apply_rule(ticket: Ticket, settings: Settings) -> str | None:
    """Raise or cap the ticket's urgency, and say so if that changes it."""
    was, urgency = ticket.urgency, ruled_urgency(ticket, settings)
    if urgency == was:
        return None
    ticket.urgency_before_rule, ticket.urgency = ticket.urgency_before_rule or was, urgency
    return f"Your rule for its sender changed urgency {was} to {urgency}."


def lane_key(ticket: Ticket, settings: Settings) -> LaneKey:
    rule = rule_for(ticket.sender, settings)
    return LaneKey(
        ticket.urgency,
        requested=ticket.requested,
        scheduled=ticket.scheduled is not None,
        reminder=ticket.reminder,
        at_break=ticket.at_break,
        has_max_wait=ticket.max_wait is not None,
        breaks_through=ticket.sender in settings.break_through,
        digest_only=rule.digest_only,
        during_focus=rule.during_focus,
    )
