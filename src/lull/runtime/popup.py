"""A delivery as every channel shows it, and what a channel must be able to do."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any, Protocol

from lull.core.draft import DEFAULT_SENDER
from lull.markdown import plain
from lull.runtime.report_text import three_lines
from lull.text import printable, shorten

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
    prompt: str | None = None

    @property
    def text(self) -> str:
        """The beginning of `content`, without Markdown's marks unless it is a command. Of a report, its three lines."""
        if self.scheduled:
            return three_lines(self.content, asks=bool(self.choices))
        beginning = self.content[: 2 * BODY_CHARS]
        return beginning if self.prompt else plain(beginning, keep_asterisks=bool(self.choices))

    @property
    def repeats(self) -> str:
        return f" (×{self.count})" if self.count > 1 else ""

    @property
    def body(self) -> str:
        return printable(_cut(self.text)) + self.repeats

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
    where_you_were: str | None = None
    """The first line of `body`, after a meeting or an absence."""

    @property
    def shown(self) -> Sequence[Item]:
        """The items that its buttons act on: those with a line, or all of them if their text is hidden."""
        return [item for item in self.items if item.id in self.quoted] or self.items

    @property
    def question(self) -> Item | None:
        """The question that the buttons answer. None if two are shown, as a button would be ambiguous."""
        questions = [item for item in self.shown if item.choices]
        is_cut = self.total > 1 and any(item.prompt for item in questions)  # Nobody may allow half a command.
        return questions[0] if len(questions) == 1 and not is_cut else None

    def questions_without_buttons(self) -> list["Popup"]:
        """A pop-up of its own for each question that has a line in this bundle, but not its buttons."""
        questions = [item for item in self.shown if item.choices and item is not self.question]
        return [_alone(item, f"{self.delivery_id}/{item.id}") for item in questions]

    def to_wire(self) -> dict[str, Any]:
        shared = {"delivery_id": self.delivery_id, "headline": self.title, "summary": self.body, "total": self.total}
        shared["quoted"] = list(self.quoted)
        if self.where_you_were:
            shared["where_you_were"] = self.where_you_were
        if self.total == 1:
            return {"type": "proactive", **self.items[0].to_wire(), **shared}
        bundle = {"id": self.delivery_id, "urgency": self.urgency, "items": _fit(self.items)}
        return {"type": "proactive_bundle", **bundle, **shared}

    @classmethod
    def from_wire(cls, wire: dict[str, Any]) -> "Popup":
        items = [
            Item(**{k: v for k, v in item.items() if k in Item.__dataclass_fields__})
            for item in wire.get("items", [wire])
        ]
        quoted = wire.get("quoted", ())
        return cls(
            wire["delivery_id"], wire["headline"], wire["summary"], wire["urgency"], wire["total"], items, quoted
        )


OnSeen = Callable[[Collection[str]], None]
"""Takes the ids of messages that have had a line of their own on screen."""


class Channel(Protocol):
    async def show(self, popup: Popup) -> Collection[str] | None:
        """Return once it is confirmed, or raise LullError with the cause.

        A channel that did not show `body` returns the ids of the messages to which it gave a line.
        """

    def update(self, popup: Popup, on_seen: OnSeen) -> None:
        """Change the delivery's pop-up in place. One that has closed must not come back."""

    def retract(self, message_id: str) -> None:
        """The message no longer needs the user: close its pop-up if it is still on screen."""


def _alone(item: Item, id: str) -> Popup:
    return Popup(id, printable(shorten(item.title or item.sender, 120)), item.body, item.urgency, 1, [item], [item.id])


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
