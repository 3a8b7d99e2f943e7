"""The morning briefing."""

from collections.abc import Sequence
from datetime import date, datetime
from functools import partial

from lull.core.days import time_of_day
from lull.core.vocabulary import CalendarEvent
from lull.features.assistant.llm.disclosure import Private
from lull.features.assistant.memory.recall import remembered
from lull.features.goals.wording import by_concern, first_few, say_pace, say_summary
from lull.features.planner.advice import day_plan, priorities
from lull.features.planner.advice.facts import Facts
from lull.features.planner.advice.meetings import say_notes
from lull.features.planner.advice.modes.suggestions import suggest_mode
from lull.features.planner.advice.priorities import Todo
from lull.features.planner.reports.report import (
    TOLD_TO_MODEL,
    Report,
    ReportSection,
    calendar_warnings,
    greet,
    task_warnings,
)
from lull.features.planner.reports.summary import DaySummary, recap
from lull.features.planner.reports.waiting import Waiting, say_waiting
from lull.runtime.report_text import Heading

GOALS_SHOWN = 10
WAITING_SHOWN = 5
EVENTS_SHOWN = 100


def write_briefing(
    facts: Facts,
    user: str | None,
    unreviewed: DaySummary | None = None,
    waiting: Sequence[Waiting] = (),
    waiting_problems: Sequence[str] = (),
) -> Report:
    """Each goal or task has one line: as the priority, or else by its deadline, or else by its progress."""
    events = day_plan.listed_on(facts, facts.today)
    first = next(iter(priorities.ranked(facts)), None)
    others = [todo for todo in priorities.current(facts) if not first or todo.key != first.key]
    due_soon = sorted((t for t in others if priorities.is_due_soon(facts, t)), key=partial(_nearest_first, facts))
    active = sorted((assessment for assessment in facts.goals if assessment.status == "active"), key=by_concern)
    named = {todo.key for todo in (first, *due_soon) if todo}
    moving = [todo for s in active if (todo := priorities.of_goal(facts, s)).key not in named]
    progress = [_progress(facts, todo) for todo in moving if todo.progress or todo.is_off_pace]
    deadlines = [_deadline(facts, todo) for todo in due_soon]
    schedule = first_few(_schedule(facts, events), EVENTS_SHOWN) + calendar_warnings(facts)
    doubts = [f"There may be more. {problem}" for problem in waiting_problems]
    sections = [
        ReportSection(Heading.SCHEDULE, schedule),
        ReportSection(Heading.PROGRESS, first_few(progress, GOALS_SHOWN)),
        ReportSection(Heading.PRIORITY, [_priority(facts, first)] if first else [], bullet="→"),
        ReportSection(Heading.WAITING, first_few(say_waiting(waiting), WAITING_SHOWN) + doubts),
        ReportSection(Heading.HEADS_UP, first_few(deadlines, GOALS_SHOWN) + task_warnings(facts)),
    ]
    sections = [section for section in sections if section.lines]
    if facts.settings.calendars and not schedule:
        sections.insert(0, ReportSection(Heading.NO_EVENTS))
    if suggestion := suggest_mode(facts, facts.today, names_goal=False):
        sections.append(ReportSection(f"{Heading.MODE} {suggestion.text}"))
    if unreviewed and (lines := recap(unreviewed)):
        sections.append(ReportSection(_since(unreviewed.date, facts.today), lines))
    gist = {
        "events_today": [Private(day_plan.title_of(event), "events") for event in events[:TOLD_TO_MODEL]],
        "meetings_today": None if facts.calendar_problems else len(day_plan.meetings_on(facts, facts.today)),
        "notes": [remembered(notes[0], facts.zone) for notes in facts.preparation.values() if notes][:3],
        "goals": [say_summary(assessment, facts.now, facts.zone) for assessment in active[:TOLD_TO_MODEL]],
        "priority": first and _for_model(first, _priority(facts, first)),
        "deadlines": [*map(_for_model, due_soon, deadlines[:TOLD_TO_MODEL])],
    }
    part_of_day = time_of_day(datetime.fromtimestamp(facts.now, facts.zone).hour)
    greeting = greet("Hello" if part_of_day == "night" else f"Good {part_of_day}", user)
    return Report("Morning briefing", greeting, sections, suggestion, gist)


def _for_model(todo: Todo, line: str) -> object:
    return Private(line, "tasks") if todo.task else line


def _since(day: date, today: date) -> str:
    match (today - day).days:
        case 0:
            return "Since midnight:"
        case 1:
            return "Yesterday:"
        case days if days < 7:
            return f"Since {day:%A}:"
    return f"Since {day.day} {day:%B}:"


def _schedule(facts: Facts, events: list[CalendarEvent]) -> list[str]:
    start, end = day_plan.bounds(facts, facts.today)
    lines, clashes = [], day_plan.clashes_on(facts, facts.today)
    for event in events:
        if event.start <= start and event.end >= end:
            when = "All day"
        else:
            when = f"Until {facts.clock(event.end)}" if event.start < start else facts.clock(event.start)
        notes = facts.preparation.get(event.title) if event.end > facts.now else None
        prep = f" (prep: {say_notes(notes)})" if notes else ""
        clash = f" (overlaps the {facts.clock(clashes[event].start)} meeting)" if event in clashes else ""
        lines.append(f"{when} — {day_plan.title_of(event)}{clash}{prep}")
    return lines


def _priority(facts: Facts, todo: Todo) -> str:
    reasons = priorities.reasons(facts, todo)
    why = f" ({'; '.join(reasons)})" if reasons else ""
    return todo.title + why + (f": {todo.progress}" if todo.progress else "")


def _progress(facts: Facts, todo: Todo) -> str:
    pace = _pace(facts, todo)
    return todo.title + (f": {todo.progress}" if todo.progress else "") + (f" ({pace})" if pace else "")


def _deadline(facts: Facts, todo: Todo) -> str:
    assert todo.due
    days = (todo.due - facts.today).days
    standing = ", ".join(filter(None, (todo.progress, _pace(facts, todo) if days >= 0 else None)))
    line = f"{todo.title} {priorities.say_due(facts, todo.due)}" + (f" ({days} days)" if days > 1 else "")
    return f"{line}: {standing}" if standing else line


def _pace(facts: Facts, todo: Todo) -> str | None:
    """What has not been touched is not "on track", and what has no end has no track to be on."""
    goal = todo.goal
    is_known = goal and (todo.is_off_pace or (goal.progress and goal.end))
    return say_pace(goal, facts.now, facts.zone) if goal and is_known else None


def _nearest_first(facts: Facts, todo: Todo) -> tuple[bool, int]:
    """And then those that have passed."""
    days = ((todo.due or facts.today) - facts.today).days
    return days < 0, abs(days)
