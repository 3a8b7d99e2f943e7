"""The headings of a briefing and a review, and the three lines of one that a pop-up shows.

Both work on the stored text, so they follow a report that is rewritten or redacted. Stored reports keep the wording
that they were written with: a heading may be added here, but never changed.
"""

import re
from enum import StrEnum
from itertools import takewhile

from lull.runtime.quotes import REDACTED
from lull.text import shorten

POPUP_LINES = 3
LINE_CHARS = 110


class Heading(StrEnum):
    SCHEDULE = "Today's Schedule:"
    NO_EVENTS = "Nothing on the calendar."
    PROGRESS = "Goal Progress:"
    PRIORITY = "Today's Priority:"
    WAITING = "Waiting on you:"
    HEADS_UP = "Heads up:"
    MODE = "Mode suggestion:"
    YESTERDAY = "Yesterday:"
    SINCE = "Since "
    DONE = "What you accomplished:"
    AGENTS = "What agents did:"
    REFLECTION = "Reflection:"
    TOMORROW = "Tomorrow preview:"
    HELD_BACK = "Queued insights I held back today:"
    NOTHING = "Nothing to report."


_IN_A_POPUP = {
    # The first three that a report has, each with its label.
    Heading.PRIORITY: "First:",
    Heading.WAITING: "Waiting on you:",
    Heading.SCHEDULE: "Today:",
    Heading.HEADS_UP: "Heads up:",
    Heading.NO_EVENTS: Heading.NO_EVENTS,
    Heading.PROGRESS: "Goals:",
    Heading.YESTERDAY: "Yesterday:",
    Heading.SINCE: "Meanwhile:",
    Heading.DONE: "Today:",
    Heading.HELD_BACK: "Not yet seen:",
    Heading.TOMORROW: "Tomorrow:",
    Heading.AGENTS: "Agents:",
    Heading.REFLECTION: "Reflection:",
    Heading.NOTHING: Heading.NOTHING,
}
_QUESTION = re.compile(rf"^(?:{Heading.MODE}|-) (.* — switch to [\w ]+\?)$", re.MULTILINE)
_UNLISTED = re.compile(r"and (\d[\d,]*) more(?: in the inbox(?: \(.*\))?)?")
_ALREADY_SEEN = re.compile(r"Besides, .* reached you")


def without_narrative(text: str) -> str:
    """The greeting and the sections, which are all that code wrote."""
    greeting, *rest = text.split("\n\n")
    return "\n\n".join([greeting, *takewhile(_is_section, rest)])


def three_lines(text: str, asks: bool) -> str:
    """If it `asks`, the question that the pop-up's buttons answer is the last of them."""
    facts = without_narrative(text)
    sections = {_heading_of(paragraph): paragraph.split("\n")[1:] for paragraph in facts.split("\n\n")[1:]}
    questions = _QUESTION.findall(facts)[-1:] if asks else []
    lines = [
        _line(label, entries)
        for heading, label in _IN_A_POPUP.items()
        if heading in sections
        and ((entries := [e[2:] for e in sections[heading] if e[2:] not in questions]) or not sections[heading])
    ]
    lines = lines[: POPUP_LINES - len(questions)] + questions
    return "\n".join(lines or text.split("\n")[:POPUP_LINES])


def _is_section(paragraph: str) -> bool:
    """Forgetting a meeting called "Reflection" redacts that heading too."""
    first, _, rest = paragraph.partition("\n")
    return _heading_of(paragraph) is not None or (REDACTED in first and rest.startswith(("- ", "→ ")))


def _heading_of(paragraph: str) -> Heading | None:
    heading = next((heading for heading in Heading if paragraph.startswith(heading)), None)
    return None if heading is Heading.SINCE and ":\n- " not in paragraph else heading


def _line(label: str, lines: list[str]) -> str:
    """As many whole entries as fit, and a count of the rest, with those that the report itself only counts."""
    unlisted = sum(int(rest[1].replace(",", "")) for line in lines if (rest := _UNLISTED.fullmatch(line)))
    entries = [line for line in lines if not (_UNLISTED.fullmatch(line) or _ALREADY_SEEN.fullmatch(line))]
    shown = 1
    while shown < len(entries) and len(" · ".join(entries[: shown + 1])) <= LINE_CHARS:
        shown += 1
    rest_count = len(entries[shown:]) + unlisted
    more = f" (+{rest_count:,} more)" if rest_count else ""
    return f"{label} {shorten(' · '.join(entries[:shown]), LINE_CHARS)}".rstrip() + more
