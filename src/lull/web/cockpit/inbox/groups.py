"""Messages grouped by sender, with the most important senders and messages first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from heapq import nlargest
from typing import NamedTuple

from lull.core.ticket import Ticket
from lull.runtime.digest import MIXED_SENDERS, importances
from lull.store.database import Database
from lull.store.messages import Message, find_message
from lull.store.search import SenderCount, unread_from, unread_senders

SENDERS_SHOWN = 15
ROWS_SHOWN = 8
"""Shared among the senders, of which each has FEWEST_ROWS at least."""
FEWEST_ROWS = 2
MIXED_ROWS = 12
"""For a sender whose messages have nothing to do with one another."""
LOOKED_AT = 50
"""Of each sender's messages, to choose its rows from."""


class SenderGroup(NamedTuple):
    sender: str
    total: int
    messages: list[Message]


class Groups(NamedTuple):
    shown: Sequence[SenderGroup] = ()
    total: int = 0
    """How many messages there are, of all senders."""
    more_senders: int = 0


def held_groups(db: Database, held: Iterable[Ticket], flood: int) -> Groups:
    tickets: dict[str, list[Ticket]] = defaultdict(list)
    for ticket in held:
        tickets[ticket.sender].append(ticket)

    def load(sender: str) -> list[Message]:
        best = nlargest(LOOKED_AT, reversed(tickets[sender]), key=lambda ticket: (ticket.urgency, ticket.created_at))
        return [message for ticket in best if (message := find_message(db, ticket.id))]

    senders = [SenderCount(sender, len(sent), max(t.urgency for t in sent)) for sender, sent in tickets.items()]
    return _groups(senders, load, flood)


def unread_groups(db: Database, flood: int, with_held: bool) -> Groups:
    return _groups(unread_senders(db, with_held), lambda sender: unread_from(db, sender, with_held, LOOKED_AT), flood)


def _groups(senders: Sequence[SenderCount], load: Callable[[str], list[Message]], flood: int) -> Groups:
    chosen = nlargest(SENDERS_SHOWN, senders, key=lambda entry: (entry.urgency, -entry.total))
    sent = Counter({entry.sender: entry.total for entry in senders})
    messages = [message for entry in chosen for message in load(entry.sender)]
    importance = importances(messages, sent, flood)
    ranked: dict[str, list[Message]] = defaultdict(list)
    for message in sorted(messages, key=lambda message: (importance[message.id], message.seq), reverse=True):
        ranked[message.sender].append(message)

    def rows(sender: str) -> int:
        return MIXED_ROWS if sender in MIXED_SENDERS else max(FEWEST_ROWS, ROWS_SHOWN // len(chosen))

    shown = [SenderGroup(sender, sent[sender], best[: rows(sender)]) for sender, best in ranked.items()]
    return Groups(shown, sent.total(), len(senders) - len(chosen))
