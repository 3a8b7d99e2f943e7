"""What the user's settings say about a message: its rule on text, and then its sender's."""

from lull.core.draft import LULL, STRATEGIST
from lull.core.gate.lanes import LaneKey
from lull.core.matching import RuleMatch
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


def within_senders_range(urgency: int, sender: str, settings: Settings) -> int:
    rule = rule_for(sender, settings)
    return min(max(urgency, rule.min_urgency), rule.max_urgency)


def ruled_urgency(ticket: Ticket, settings: Settings) -> int:
    """Its urgency under its rule on text, and then the floor and the cap that its sender has now."""
    asked = ticket.rule_urgency or ticket.urgency_before_rule or ticket.urgency
    return within_senders_range(asked, ticket.sender, settings)


def apply_rule(ticket: Ticket, settings: Settings) -> str | None:
    """Give the ticket that urgency, and say so if it is a change."""
    was, urgency = ticket.urgency, ruled_urgency(ticket, settings)
    if urgency == was:
        return None
    if ticket.rule_urgency not in (None, urgency):
        said = f"One of your rules gave it urgency {ticket.rule_urgency}, and your rule for its sender made that"
    else:
        said = f"{'One of your rules' if ticket.rule_urgency else 'Your rule for its sender'} changed urgency {was} to"
    ticket.urgency_before_rule, ticket.urgency = ticket.urgency_before_rule or was, urgency
    return f"{said} {urgency}."


def attach_match(ticket: Ticket, match: RuleMatch | None) -> bool:
    """Note on the ticket which rule on text applies to it. True if that is news."""
    now = (str(match), match.rule.urgency, match.rule.digest_only) if match else (None, None, False)
    if now == (ticket.rule, ticket.rule_urgency, ticket.digest_only):
        return False
    ticket.rule, ticket.rule_urgency, ticket.digest_only = now
    return True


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
        digest_only=rule.digest_only or ticket.digest_only,
        during_focus=rule.during_focus,
        from_lull=ticket.sender in (LULL, STRATEGIST),
        prompt=ticket.prompt,
        tried=ticket.tried,
    )
