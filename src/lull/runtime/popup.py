"""A delivery as every channel shows it, and what a channel must be able to do."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Protocol

from lull.core.draft import DEFAULT_SENDER, default_intervention
from lull.core.step import Delivery
from lull.core.ticket import Ticket
from lull.store.messages import Message
from lull.text import printable, shorten

LINES_SHOWN = 4
BODY_CHARS = 1000
ITEMS_SENT = 50
ITEMS_BYTES = 512 * 1024
"""Common WebSocket clients close the connection on a frame of over 1 MiB."""
HIDDEN_TEXT = "Hidden while you are presenting."


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    content: str
    urgency: int
    intervention_type: str
    sender: str = DEFAULT_SENDER
    title: str | None = None
    url: str | None = None
    reasoning: str | None = None
    scheduled: str | None = None
    choices: Sequence[str] = ()
    count: int = 1
    """How many identical messages were folded into it."""
    others: int = 0
    """How many other messages of a flooding sender it stands for."""

    @property
    def tally(self) -> str:
        repeats = f" (×{self.count})" if self.count > 1 else ""
        return repeats + (f" and {self.others:,} more from this sender" if self.others else "")

    @property
    def body(self) -> str:
        return printable(_cut(self.content)) + self.tally

    @property
    def line(self) -> str:
        source = self.title or (self.sender if self.sender != DEFAULT_SENDER else None)
        return printable(shorten(f"{source}: {self.content}" if source else self.content, 120)) + self.tally

    def to_wire(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}


@dataclass(frozen=True, slots=True)
class Popup:
    """`title` and `body` are plain text: a channel escapes them for wherever they go."""

    delivery_id: str
    title: str
    body: str
    urgency: int
    total: int
    items: Sequence[Item] = field(default_factory=tuple)
    quoted: Sequence[str] = ()
    """The ids of the messages that have a line of their own in `body`. The others are only counted."""

    @property
    def question(self) -> Item | None:
        """The question that the buttons answer. None if two are shown, as a button would be ambiguous."""
        questions = [item for item in self.items[:LINES_SHOWN] if item.choices]
        return questions[0] if len(questions) == 1 else None

    def to_wire(self) -> dict[str, Any]:
        shared = {"delivery_id": self.delivery_id, "headline": self.title, "summary": self.body, "total": self.total}
        if self.total == 1:
            return {"type": "proactive", **self.items[0].to_wire(), **shared}
        bundle = {"id": self.delivery_id, "urgency": self.urgency, "items": _fit(self.items)}
        return {"type": "proactive_bundle", **bundle, **shared}

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> "Popup":
        items = [Item(**{key: item[key] for key in Item.__dataclass_fields__}) for item in wire.get("items", [wire])]
        return cls(wire["delivery_id"], wire["headline"], wire["summary"], wire["urgency"], wire["total"], items)


class Channel(Protocol):
    async def show(self, popup: Popup) -> Collection[str] | None:
        """Return once it is confirmed, or raise LullError with the cause.

        A channel that did not show `body` returns the ids of the messages to which it gave a line.
        """

    def retract(self, message_id: str) -> None:
        """The message no longer needs the user: close its pop-up if it is still on screen."""


def compose(delivery: Delivery, flood: int, load: Callable[[str], Message]) -> Popup:
    total, urgency = len(delivery.tickets), delivery.tickets[0].urgency
    leading = _fold_floods(delivery.tickets, flood)[:ITEMS_SENT]
    if delivery.hide_text:
        hidden = [Item(t.id, HIDDEN_TEXT, t.urgency, default_intervention(t.urgency)) for t, _ in leading]
        return Popup(delivery.id, "Lull", HIDDEN_TEXT, urgency, total, hidden)

    items = [_item(load(ticket.id), others) for ticket, others in leading]
    items.sort(key=lambda item: (-item.urgency, not item.choices))  # Questions first: someone is waiting.
    if total == 1:
        (item,) = items
        title = item.title or (item.sender if item.sender != DEFAULT_SENDER else "Lull")
        return Popup(delivery.id, printable(shorten(title, 120)), item.body, urgency, 1, items, [item.id])
    # One line of a briefing or a review is of no use, so its body follows the list.
    reports = [item for item in items if item.scheduled]
    listed = [item for item in items if not item.scheduled][:LINES_SHOWN]
    lines = [f"• {item.line}" for item in listed]
    if rest := total - sum(1 + item.others for item in (*listed, *reports)):
        lines.append(f"and {rest:,} more")
    body = "\n\n".join(filter(None, ["\n".join(lines), *(report.body for report in reports)]))
    return Popup(delivery.id, delivery.headline, body, urgency, total, items, [item.id for item in (*listed, *reports)])


def _cut(text: str) -> str:
    return text if len(text) <= BODY_CHARS else f"{text[: BODY_CHARS - 1]}…"


def _fit(items: Sequence[Item]) -> list[dict[str, Any]]:
    """A bundle's items within ITEMS_BYTES: whole if they fit, or else with their texts cut, and then fewer."""
    wires = [item.to_wire() for item in items]
    if sum(map(_size, wires)) <= ITEMS_BYTES:
        return wires
    wires = [replace(i, content=_cut(i.content), reasoning=i.reasoning and _cut(i.reasoning)).to_wire() for i in items]
    return [wire for wire, used in zip(wires, accumulate(map(_size, wires)), strict=True) if used <= ITEMS_BYTES]


def _size(wire: dict[str, Any]) -> int:
    return len(json.dumps(wire, ensure_ascii=False).encode())


def _fold_floods(tickets: Sequence[Ticket], flood: int) -> list[tuple[Ticket, int]]:
    """Each ticket to show, with how many others it stands for. A sender with over `flood` gets one line."""
    ordinary = [ticket for ticket in tickets if not ticket.scheduled]
    sent = Counter(ticket.sender for ticket in ordinary)
    calm = [(ticket, 0) for ticket in tickets if ticket.scheduled or sent[ticket.sender] <= flood]
    by_weight = sorted(ordinary, key=lambda ticket: (ticket.urgency, ticket.created_at))
    floods = {t.sender: (t, sent[t.sender] - 1) for t in by_weight if sent[t.sender] > flood}
    return sorted([*calm, *floods.values()], key=lambda pair: -pair[0].urgency)


def _item(message: Message, others: int) -> Item:
    return Item(**{key: getattr(message, key) for key in Item.__dataclass_fields__ if key != "others"}, others=others)
