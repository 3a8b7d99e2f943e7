"""What a briefing and a review have in common."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lull import limits
from lull.features.planner.advice.facts import Facts
from lull.features.planner.advice.modes.suggestions import Suggestion
from lull.runtime.report_text import Heading
from lull.text import printable, shorten

TOLD_TO_MODEL = 6


class ReportSection(NamedTuple):
    heading: str
    lines: Sequence[str] = ()
    bullet: str = "-"

    def __str__(self) -> str:
        return "\n".join([self.heading, *(f"{self.bullet} {line}" for line in self.lines)])


@dataclass
class Report:
    title: str
    greeting: str
    sections: Sequence[ReportSection]
    suggestion: Suggestion | None
    for_model: Mapping[str, object]
    """The gist, with private text marked as such."""
    narrative: str | None = None

    @property
    def choices(self) -> list[str]:
        return list(self.suggestion.choices if self.suggestion else ())

    @property
    def text(self) -> str:
        sections = [*map(str, self.sections)] or [Heading.NOTHING]
        paragraphs = filter(None, (self.greeting, *sections, self.narrative))
        return printable("\n\n".join(paragraphs))[: limits.CONTENT_CHARS]


def greet(greeting: str, name: str | None) -> str:
    return f"{greeting}, {name}." if name else f"{greeting}."


def calendar_warnings(facts: Facts) -> list[str]:
    return [f"There may be more. {shorten(problem, 300)}" for problem in facts.calendar_problems[:5]]


def task_warnings(facts: Facts) -> list[str]:
    return [f"There may be more to do. {shorten(problem, 300)}" for problem in facts.task_problems[:5]]
