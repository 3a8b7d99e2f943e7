"""Finds the first of the user's `[[rules]]` that a message matches.

Words are searched for as plain text, and no regular expression is involved, so the limits on words and on a
message's length bound the work.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lull.settings.rules import TextRule
from lull.text import fold_case


class Wording(NamedTuple):
    """What a rule looks at."""

    sender: str
    title: str | None
    content: str
    is_report: bool = False
    is_reminder: bool = False


class RuleMatch(NamedTuple):
    number: int
    """The rule's place in config.toml, from 1."""
    rule: TextRule

    def __str__(self) -> str:
        return f"Rule {self.number} ({self.rule.condition}): {self.rule.effect}"


def first_match(rules: Sequence[TextRule], message: Wording) -> RuleMatch | None:
    return next(matches(rules, message), None)


def matches(rules: Sequence[TextRule], message: Wording) -> Iterator[RuleMatch]:
    # A report quotes other messages, so a rule that is meant for one of those would take the whole report.
    if message.is_report or not rules:
        return
    sender, text = fold_case(message.sender), None
    for number, rule in enumerate(rules, 1):
        if (message.is_reminder and not rule.urgency) or not _fits(rule.sender_parts, sender):
            continue
        if rule.contains:
            text = text or _searched(message)
            if not any(word in text for word in rule.spellings):
                continue
        yield RuleMatch(number, rule)


def _searched(message: Wording) -> str:
    """The text as it was sent, and also without bold and code marks: people write rules from what they see."""
    sent = fold_case(f"{message.title or ''}\n{message.content}")
    shown = sent.replace("**", "").replace("`", "")
    return sent if shown == sent else f"{sent}\n{shown}"


def _fits(parts: Sequence[str], name: str) -> bool:
    """Whether the name is these parts with anything between them. fnmatch would give `?` and `[` a meaning too."""
    if len(parts) == 1:
        return name == parts[0]
    first, *middle, last = parts
    at, end = len(first), len(name) - len(last)
    for part in middle:
        if (found := name.find(part, at, end)) < 0:
            return False
        at = found + len(part)
    return at <= end and name.startswith(first) and name.endswith(last)
