"""The week's review."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta

from lull.core.vocabulary import Span
from lull.features.assistant.llm.disclosure import Private
from lull.features.goals.wording import first_few
from lull.features.planner.advice import priorities
from lull.features.planner.advice.day_plan import is_personal_title
from lull.features.planner.advice.facts import Facts
from lull.features.planner.reports import summary
from lull.features.planner.reports.report import TOLD_TO_MODEL, Report, ReportSection, greet, task_warnings
from lull.features.planner.reports.summary import SHOWN, DaySummary
from lull.runtime.report_text import Heading
from lull.text import count, say_duration

DAYS_BACK = timedelta(days=6)
"""Today and the six days before, so that it is a whole week on whichever day it is asked for."""


def write_week(facts: Facts, week: DaySummary, meetings: Sequence[Span], user: str | None) -> Report:
    advances = summary.say_advances(facts, week)
    commits = [f"{count(n, 'commit')} in {repo}" for repo, n in Counter(c.repo for c in week.commits).most_common()]
    done = [*summary.say_finished(week, 2 * SHOWN), *first_few([*advances.values()], SHOWN), *first_few(commits, SHOWN)]
    in_meetings = sum(span.end - span.start for span in meetings if not is_personal_title(span.name))
    time_spent = [
        *summary.say_focus(week.focus, advises=False),
        *([f"{say_duration(in_meetings)} in meetings"] if in_meetings else []),
        *summary.say_saved(week.saved),
    ]
    ahead = [
        f"{todo.title} ({'; '.join(reasons)})"
        for todo in priorities.ranked(facts)
        if (todo.is_off_pace or priorities.is_due_soon(facts, todo) or todo.task)
        and not (todo.goal and todo.goal.goal.id in advances)
        and (reasons := priorities.reasons(facts, todo))
    ]
    sections = [
        ReportSection(Heading.DONE, done),
        ReportSection(Heading.AGENTS, summary.say_agents(week.agents)),
        ReportSection("Where the time went:", time_spent),
        ReportSection("Still open:", first_few(ahead, SHOWN) + task_warnings(facts)),
    ]
    gist = {
        "period": "the last seven days",
        "commits": len(week.commits),
        "finished": [Private(title, "tasks") for title in week.finished_names[:TOLD_TO_MODEL]],
        "goals": [*advances.values()][:TOLD_TO_MODEL],
        "deep_work": say_duration(week.focus.total) if week.focus.total else None,
    }
    greeting = greet(f"Your week since {week.date:%A} {week.date.day} {week.date:%B}", user)
    return Report("The week's review", greeting, [s for s in sections if s.lines], None, gist)
