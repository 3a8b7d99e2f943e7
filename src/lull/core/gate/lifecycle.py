"""A message's life.

A message is `held` from the moment it is accepted, and leaves that status exactly once for each time it entered it,
always with a reason. `expired` and `withdrawn` are final. So are `delivered` and `dropped`, unless the user snoozes the
message, or undoes dismissing it or marking it as read, which holds it again.

Sending is not a status: a message stays `held` until a channel confirms it, so that a crash or a failed delivery loses
nothing. While it is held it is in one of three places in a `SendQueue`: parked until some time, waiting in a lane, or
in flight. Whether it must also reach the phone is a separate question, which paging.py answers.

Every change of status goes through `move`, and so through the table below.
"""

from enum import Enum, auto

from lull.core.step import Change, Step
from lull.core.ticket import Ticket
from lull.core.vocabulary import Status


class MessageEvent(Enum):
    CONFIRMED = auto()
    READ = auto()
    READ_UNDONE = auto()
    SNOOZED = auto()
    DISMISSED = auto()
    UNDISMISSED = auto()
    DROPPED_BY_RULE = auto()
    SUPERSEDED = auto()
    """Another message replaced it, or it was folded into one."""
    WITHDRAWN = auto()
    EXPIRED = auto()


TRANSITIONS = {
    (Status.HELD, MessageEvent.CONFIRMED): Status.DELIVERED,
    (Status.HELD, MessageEvent.READ): Status.DELIVERED,
    (Status.HELD, MessageEvent.SNOOZED): Status.HELD,
    (Status.HELD, MessageEvent.DISMISSED): Status.DROPPED,
    (Status.HELD, MessageEvent.DROPPED_BY_RULE): Status.DROPPED,
    (Status.HELD, MessageEvent.SUPERSEDED): Status.DROPPED,
    (Status.HELD, MessageEvent.WITHDRAWN): Status.WITHDRAWN,
    (Status.HELD, MessageEvent.EXPIRED): Status.EXPIRED,
    (Status.DELIVERED, MessageEvent.SNOOZED): Status.HELD,
    (Status.DELIVERED, MessageEvent.READ_UNDONE): Status.HELD,
    (Status.DROPPED, MessageEvent.UNDISMISSED): Status.HELD,
}


def allows(status: Status, event: MessageEvent) -> bool:
    return (status, event) in TRANSITIONS


def move(ticket: Ticket, event: MessageEvent, reason: str, step: Step, delivery_id: str | None = None) -> None:
    """Give the ticket its next status, and add the reason to its history."""
    ticket.status = TRANSITIONS[ticket.status, event]
    step.changes.append(Change(ticket, ticket.status, reason, delivery_id))
