"""What the core hands back: records to store, and deliveries to send once they are stored."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lull.core.ambient.bridge import Trigger
from lull.core.draft import Draft
from lull.core.ticket import Ticket
from lull.core.vocabulary import Situation, Status
from lull.text import count


class Accepted(NamedTuple):
    ticket: Ticket
    draft: Draft


class Repeat(NamedTuple):
    """Two messages with the same text, by id. Only the one that is kept needs to store it."""

    dropped: str
    kept: str


class Change(NamedTuple):
    ticket: Ticket
    status: Status
    reason: str | None
    """None when only other fields of the ticket changed, which adds no line to its history."""
    delivery_id: str | None = None


@dataclass(slots=True)
class Delivery:
    """One pop-up, or one send to the phone, with one or more messages in it."""

    id: str
    channel: str
    device: str
    at: float
    tickets: Sequence[Ticket]
    """Most urgent first."""
    reasons: Mapping[str, str]
    """Why each message is in it, by id."""
    while_you_were: str | None
    hide_text: bool
    costs: bool
    """Confirming it spends one of the day's budget."""
    attended: bool
    """The user is known to be at the desk that shows it."""

    @property
    def headline(self) -> str:
        things = count(len(self.tickets), "thing")
        return f"{things} while you were {self.while_you_were}" if self.while_you_were else f"{things} for you"


@dataclass(slots=True)
class Step:
    """The result of one `Engine.step`."""

    at: float
    situation: Situation
    accepted: list[Accepted] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    deliveries: list[Delivery] = field(default_factory=list)
    ledger_changed: bool = False
    """`Engine.saved` has changed, and must be stored with this step."""
    trigger: Trigger | None = None
    repeats: list[Repeat] = field(default_factory=list)
    confirmed: str | None = None
    """The id of the delivery that a channel confirmed in this step."""

    @property
    def changed_ids(self) -> set[str]:
        return {new.ticket.id for new in self.accepted} | {change.ticket.id for change in self.changes}

    @property
    def has_records(self) -> bool:
        return bool(self.changes or self.deliveries or self.ledger_changed)
