"""What a pop-up says. A bundle has room for a few lines, and this decides which messages get one.

The first line is the message that made the bundle go. Each other sender then gets one line, with its count and its
most important message, so that a noisy sender takes no more room than a quiet one.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from lull.core.draft import DEFAULT_SENDER, LULL, default_intervention, is_from_app
from lull.core.gate.rules import RODE_ALONG
from lull.core.step import Delivery
from lull.core.ticket import Ticket
from lull.runtime.popup import HIDDEN_TEXT, ITEMS_SENT, Item, Popup
from lull.store.messages import Message
from lull.text import count, printable, shorten

LINES_SHOWN = 5
LINE_CHARS = 100
TITLE_CHARS = 32
SMALL_BUNDLE = 4
"""In a bundle of up to this many, every message has a line."""
SENDERS_NAMED = 4
LOOKED_AT = 300
"""How many messages of a bundle are read from the store to choose from."""
MIXED_SENDERS = (DEFAULT_SENDER, "reminder")
"""Their messages have nothing to do with one another."""

_QUESTION = re.compile(r"\?(?![\w=&])|[？؟]")
_NAMED_WITH_ASIDE = re.compile(r"“(?P<name>.+)” \([^“]+\) (?P<news>[a-z ]{1,20})")


class Importance(NamedTuple):
    """A sort key: the greatest is the most important."""

    urgency: int
    has_choices: bool
    is_awaited: bool
    is_calm: bool
    """Its sender does not flood."""
    asks: bool
    rarity: int
    """Higher for fewer messages from its sender."""
    rarity_of_title: int
    """In a chat app the title is the person or the channel, and one of those can be noisy too."""


def importances(messages: Sequence[Message], sent: Mapping[str, int], flood: int) -> dict[str, Importance]:
    """By id. `sent` is how many messages each sender has in all."""
    titled = Counter((message.sender, message.title) for message in messages)
    return {
        message.id: Importance(
            message.urgency,
            bool(message.choices) and message.answer is None,
            message.requested or message.sender == "reminder",
            sent[message.sender] <= flood,
            _QUESTION.search(message.content, 0, 1000) is not None,
            -sent[message.sender],
            -titled[message.sender, message.title],
        )
        for message in messages
    }


def compose(delivery: Delivery, flood: int, load: Callable[[str], Message]) -> Popup:
    total, urgency = len(delivery.tickets), delivery.tickets[0].urgency
    sent = Counter(ticket.sender for ticket in delivery.tickets if not ticket.scheduled)
    due = {ticket.id for ticket in delivery.tickets if delivery.reasons[ticket.id] != RODE_ALONG}
    messages = [load(ticket.id) for ticket in _take_turns(delivery.tickets, due)[:LOOKED_AT]]
    reports = [_item(message) for message in messages if message.scheduled]
    report_leads = any(report.id in due for report in reports)
    ranked = _rank([message for message in messages if not message.scheduled], sent, flood, due)

    firsts = {message.sender: message for message in reversed(ranked)}
    items = [
        _item(message, others=sent[message.sender] - 1 if sent[message.sender] > flood else 0)
        for message in ranked
        if sent[message.sender] <= flood or message is firsts[message.sender]
    ]
    listed = _choose_lines(items, is_small=total <= SMALL_BUNDLE)
    quoted = [*reports, *listed]
    items = [*quoted, *(item for item in items if item not in listed)][:ITEMS_SENT]

    if delivery.hide_text:
        hidden = [Item(item.id, HIDDEN_TEXT, item.urgency, default_intervention(item.urgency)) for item in items]
        return Popup(delivery.id, "Lull", HIDDEN_TEXT, urgency, total, hidden)
    if total == 1:
        (item,) = items
        title = item.title or (item.sender if item.sender != DEFAULT_SENDER else "Lull")
        if item.title and is_from_app(item.sender, messages[0].key):  # Or a web page could pass for anyone.
            title = f"{item.sender} · {title}"
        return Popup(delivery.id, printable(shorten(title, 120)), item.body, urgency, 1, items, [item.id])
    # One line of a report is of no use, and all of it would push the list off the screen, so its text comes last.
    lines = [f"• {report.title}, below" for report in reports if report_leads and listed]
    lines += _lines(listed, sent, list(dict.fromkeys([*(message.sender for message in ranked), *sent])))
    body = "\n\n".join(filter(None, ["\n".join(lines), *(report.body for report in reports)]))
    return Popup(delivery.id, delivery.headline, body, urgency, total, items, [item.id for item in quoted])


def _take_turns(tickets: Sequence[Ticket], due: set[str]) -> list[Ticket]:
    """The best of each sender, then the second best of each, and so on, judged without the texts."""
    taken: Counter[str] = Counter()
    turns = []
    best_last = sorted(tickets, key=lambda ticket: (ticket.id in due, ticket.urgency, ticket.created_at))
    for ticket in reversed(best_last):
        taken[ticket.sender] += 1
        turns.append((0 if ticket.scheduled else taken[ticket.sender], ticket))
    return [ticket for _, ticket in sorted(turns, key=lambda turn: turn[0])]


def _rank(messages: Sequence[Message], sent: Counter[str], flood: int, due: set[str]) -> list[Message]:
    """Most important first, after the most important of those that were due."""
    importance = importances(messages, sent, flood)

    def key(message: Message) -> tuple[Importance, int]:
        # Of equals, the oldest comes first. But where one speaks for many, the latest says the most.
        speaks_for_many = (sent[message.sender] > 1 and sent.total() > SMALL_BUNDLE) or sent[message.sender] > flood
        return importance[message.id], message.seq if speaks_for_many else -message.seq

    ranked = sorted(messages, key=key, reverse=True)
    lead = next((message for message in ranked if message.id in due), None)
    return sorted(ranked, key=lambda message: message is not lead)


def _choose_lines(items: Sequence[Item], is_small: bool) -> list[Item]:
    """One for each sender. Lines that are left over go to messages that no other can speak for."""
    firsts = {item.sender: item.id for item in reversed(items)}
    chosen = [item.id for item in items if item.id == firsts[item.sender]]
    chosen += [i.id for i in items if i.id not in chosen and (is_small or i.choices or i.sender in MIXED_SENDERS)]
    return [item for item in items if item.id in chosen[:LINES_SHOWN]]


def _lines(listed: Sequence[Item], sent: Counter[str], senders: Sequence[str]) -> list[str]:
    """`senders` is all of them, most important first."""
    uncounted = sent - Counter(item.sender for item in listed)
    lines = []
    for item in listed:
        others = uncounted.pop(item.sender, 0) if item.sender != DEFAULT_SENDER else 0
        lines.append(f"• {_line(item, 1 + others)}")
    if uncounted:
        names = [shorten(sender, 20) for sender in senders if sender in uncounted and sender != DEFAULT_SENDER]
        if len(names) > SENDERS_NAMED:
            names[SENDERS_NAMED - 1 :] = [count(len(names) - SENDERS_NAMED + 1, "other")]
        whose = f"{', from' if DEFAULT_SENDER not in uncounted else ', some from'} {', '.join(names)}" if names else ""
        lines.append(printable(f"and {uncounted.total():,} more{whose}"))
    return lines


def _line(item: Item, stands_for: int) -> str:
    title = _short_title(item.title or "")
    is_nameless = item.sender == DEFAULT_SENDER or (item.sender == LULL and title and stands_for == 1)
    sender = "" if is_nameless else shorten(item.sender, 24) + (f" ({stands_for:,})" if stands_for > 1 else "")
    source = " · ".join(filter(None, (sender, title if title.casefold() != item.sender.casefold() else "")))
    return printable(shorten(f"{source}: {item.text}" if source else item.text, LINE_CHARS)) + item.repeats


def _short_title(title: str) -> str:
    """That of an agent's run ends with its news, which a plain cut would lose: “Task” (Codex in api) finished."""
    if parts := _NAMED_WITH_ASIDE.fullmatch(shorten(title, 500)):
        return f"“{shorten(parts['name'], TITLE_CHARS - 8)}” {parts['news']}"
    return shorten(title, TITLE_CHARS)


def _item(message: Message, others: int = 0) -> Item:
    return Item(**{key: getattr(message, key) for key in Item.__dataclass_fields__ if key != "others"}, others=others)
