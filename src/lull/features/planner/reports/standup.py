"""A review in Markdown, to paste for colleagues. It leaves out notes, messages, apps and how the time was spent."""

import re
from collections.abc import Mapping, Sequence

from lull.features.goals.wording import first_few, name
from lull.features.planner.advice import priorities
from lull.features.planner.advice.facts import Facts
from lull.features.planner.reports import summary
from lull.features.planner.reports.summary import SHOWN, DaySummary
from lull.text import printable, shorten

NEXT_SHOWN = 3

_MARKUP = re.compile(r"[\\`*_\[\]<>~|&]|^[#+-]|(?<=\d)[.)](?= )")


def write_standup(facts: Facts, periods: Mapping[str, DaySummary]) -> str:
    """`periods` are by their headings, oldest first."""
    sections = {heading: _done(facts, period) for heading, period in periods.items()}
    sections["Next"] = [
        todo.title + (f" ({priorities.say_due(facts, todo.due)})" if todo.due else "")
        for todo in priorities.ranked(facts)[:NEXT_SHOWN]
    ]
    names = {assessment.goal.id: name(assessment.goal) for assessment in facts.goals}
    blocked = [
        f"{name(assessment.goal)} waits for {names[assessment.blocked_by[0]]}"
        for assessment in facts.live_goals
        if assessment.blocked_by and assessment.blocked_by[0] in names
    ]
    sections["Blocked"] = first_few(blocked, NEXT_SHOWN)
    written = [_section(heading, lines) for heading, lines in sections.items() if lines]
    return printable("\n\n".join(written)) or "Nothing to report."


def _done(facts: Facts, period: DaySummary) -> list[str]:
    advanced = [f"Worked on {name(s.goal)}" for s in facts.goals if period.earned.get(s.goal.id, 0) > 0]
    commits = dict.fromkeys(f"{commit.repo}: {shorten(commit.subject, 100)}" for commit in period.commits)
    return [*summary.say_finished(period, 2 * SHOWN), *first_few(advanced, SHOWN), *first_few([*commits], 2 * SHOWN)]


def _section(heading: str, lines: Sequence[str]) -> str:
    escaped = (_MARKUP.sub(r"\\\g<0>", line) for line in lines)
    return "\n".join([f"**{heading}**", *(f"- {line}" for line in escaped)])
