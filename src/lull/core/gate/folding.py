"""Two messages that say the same become one, which goes no later and expires no sooner than either would have."""

from functools import partial

from lull.core.gate.rules import usual_wait
from lull.core.ticket import Ticket
from lull.core.vocabulary import NEVER
from lull.settings.gate import GateSettings


def covers(held: Ticket, repeat: Ticket) -> bool:
    """Whether the held message would go no later than its repeat."""
    return held.urgency >= repeat.urgency and held.requested >= repeat.requested and held.max_wait == repeat.max_wait


def strengthen(repeat: Ticket, held: Ticket, gate: GateSettings) -> None:
    """Make the repeat fit to take the held message's place."""
    if repeat.urgency_before_rule or held.urgency_before_rule:
        repeat.urgency_before_rule = max(ticket.urgency_before_rule or ticket.urgency for ticket in (repeat, held))
    repeat.urgency = max(repeat.urgency, held.urgency)
    repeat.requested |= held.requested
    repeat.max_wait = min(repeat, held, key=partial(_longest_wait, repeat.urgency, gate)).max_wait
    if repeat.own_expiry and (held.expires_at or NEVER) > (repeat.expires_at or NEVER):
        repeat.expires_at, repeat.own_expiry = held.expires_at, held.own_expiry


def _longest_wait(urgency: int, gate: GateSettings, ticket: Ticket) -> float:
    if ticket.max_wait is not None:
        return ticket.max_wait
    return usual_wait(urgency, ticket.requested, gate.normal_wait, gate)
