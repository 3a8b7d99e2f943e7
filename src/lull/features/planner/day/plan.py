"""The day's plan, worked out from the facts. Each goal or task is in it once."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import chain, islice
from typing import NamedTuple

from lull.core.vocabulary import CalendarEvent, EventKind
from lull.features.goals.wording import first_few, name
from lull.features.planner.advice import day_plan, priorities
from lull.features.planner.advice.day_plan import Stretch
from lull.features.planner.advice.facts import Facts
from lull.features.planner.advice.meetings import say_notes
from lull.features.planner.advice.priorities import Todo
from lull.features.planner.day.changes import CalendarChanges
from lull.features.planner.picks import MOST_PICKS, Picks
from lull.features.planner.reports.summary import DaySummary
from lull.settings.fields import HOUR, MINUTE
from lull.text import count, shorten

USUAL_LENGTH = HOUR
SHORTEST_BLOCK = 20 * MINUTE
GAPS_LISTED_FROM = 30 * MINUTE
SUGGESTED = 3
SUGGESTED_AHEAD = timedelta(days=3)
"""What is due later would be on the page for a week, and would stop being read."""
OTHERS_LISTED = 30
CHANGES_LISTED = 3


class PlanEntry(NamedTuple):
    todo: Todo
    why: str
    length: float | None = None
    """How long the user expects it to take, if they picked it."""


class ScheduleRow(NamedTuple):
    start: float
    end: float
    event: CalendarEvent | None = None
    """None for free time."""
    remark: str = ""
    prep: str = ""

    @property
    def is_personal(self) -> bool:
        return self.event is not None and day_plan.is_personal(self.event)


class ChangeLine(NamedTuple):
    text: str
    link: str | None = None


@dataclass(frozen=True)
class DayPlan:
    lead: PlanEntry | None
    picked: Sequence[PlanEntry]
    """The open ones, the lead included."""
    done: Sequence[str]
    """The titles of picks that are finished."""
    left_over: Sequence[PlanEntry]
    suggested: Sequence[PlanEntry]
    others: Sequence[PlanEntry]
    others_total: int
    free: float | None
    """Working time that is left outside meetings. None if a calendar cannot be read."""

    @property
    def planned(self) -> float:
        return sum(entry.length or 0 for entry in self.picked)

    @property
    def cannot_fit(self) -> bool:
        return self.free is not None and self.planned > self.free

    @property
    def may_pick(self) -> bool:
        return len(self.picked) < MOST_PICKS


def all_todos(facts: Facts, wanted: Collection[str] = ()) -> dict[str, Todo]:
    """By key. Of the tasks that do not press, which may be thousands, only those `wanted`."""
    return {todo.key: todo for todo in (*priorities.current(facts), *_tasks_among(facts, wanted))}


def finished_on(day: DaySummary) -> dict[str, str]:
    """Titles by key."""
    goals = {f"goal-{goal.id}": name(goal) for goal in day.finished}
    return goals | {priorities.of_task(task).key: task.name for task in day.finished_tasks}


def plan_day(facts: Facts, picks: Picks, today: DaySummary, search: str = "") -> DayPlan:
    current = [*priorities.current(facts)]
    ranked = priorities.doable_in_order(facts, current)
    todos = {todo.key: todo for todo in (*ranked, *current, *_tasks_among(facts, picks.left))}
    words, titles = search.casefold(), {todo.title.casefold() for todo in todos.values()}
    rest = [task for task in facts.tasks if (title := task.name.casefold()) not in titles and words in title]
    rest.sort(key=lambda task: task.due is not None and task.due < facts.today)  # The long overdue come last.
    finished = finished_on(today)
    # What repeats is done for the day once it has advanced.
    for todo in [todo for todo in todos.values() if todo.goal and todo.goal.goal.repeat]:
        if todo.goal and today.earned.get(todo.goal.goal.id, 0) > 0:
            finished[todo.key] = todos.pop(todo.key).title

    def take(key: str, length: float | None = None) -> PlanEntry:
        return describe(todos.pop(key), length)

    def describe(todo: Todo, length: float | None = None) -> PlanEntry:
        progress = todo.progress and todo.progress.partition(", ")[0]  # The amounts say it without the percentage.
        reasons = [*priorities.reasons(facts, todo), progress, "blocked" if todo.is_blocked else None]
        why = " · ".join(filter(None, reasons))
        return PlanEntry(todo, why[:1].upper() + why[1:], length)

    picked = [take(key, length) for key, length in picks.chosen.items() if key in todos]
    doable = [todo for todo in ranked if todo.key in todos]
    lead = picked[0] if picked else take(doable[0].key) if doable else None
    left_over = [take(key) for key in picks.left if key in todos]
    pressing = (t for t in doable if t.key in todos and _presses(facts, t))
    suggested = [take(todo.key) for todo in [*pressing][:SUGGESTED]]
    others = [todo for todo in todos.values() if words in todo.title.casefold()]
    return DayPlan(
        lead,
        picked,
        [finished[key] for key in picks.chosen if key in finished],
        left_over,
        suggested,
        [*map(describe, islice(chain(others, map(priorities.of_task, rest)), OTHERS_LISTED))],
        len(others) + len(rest),
        None if facts.calendar_problems else sum(end - start for start, end in open_stretches(facts)),
    )


def open_stretches(facts: Facts) -> list[Stretch]:
    """What is left of today's working hours. Focus time is open."""
    opens, closes = day_plan.working_hours(facts, facts.today)
    if facts.now >= closes or day_plan.is_day_off(facts, facts.today):
        return []
    return [*day_plan.gaps((max(opens, facts.now), closes), _busy(facts))]


def next_gap(facts: Facts, length: float) -> Stretch | None:
    """The first that is worth a focus block, cut to `length`. The user who asks is at work, whatever the hour."""
    gaps = day_plan.gaps((facts.now, day_plan.bounds(facts, facts.today)[1]), _busy(facts))
    return next(((start, min(end, start + length)) for start, end in gaps if end - start >= SHORTEST_BLOCK), None)


def schedule(facts: Facts, changes: CalendarChanges) -> list[ScheduleRow]:
    """What is still to come today, with the free time between."""
    events = [event for event in day_plan.listed_on(facts, facts.today) if not _is_over(facts, event)]
    clashes = day_plan.clashes_on(facts, facts.today)

    def remarks(event: CalendarEvent) -> Iterator[str]:
        if event in changes.new:
            yield "New"
        if event in changes.moved_from:
            yield f"Moved from {facts.clock(changes.moved_from[event])}"
        if event in clashes:
            yield "Overlaps"

    rows = [
        ScheduleRow(e.start, e.end, e, " · ".join(remarks(e)), say_notes(facts.preparation.get(e.title, ())))
        for e in events
    ]
    if facts.settings.calendars and not facts.calendar_problems:
        focus = [event for event in events if event.kind == EventKind.FOCUS]
        gaps = (gap for stretch in open_stretches(facts) for gap in day_plan.gaps(stretch, focus))
        rows += [ScheduleRow(start, end) for start, end in gaps if end - start >= GAPS_LISTED_FROM]
    return sorted(rows, key=lambda row: row.start)


def what_changed(facts: Facts, since: DaySummary, changes: CalendarChanges, named: Sequence[str]) -> list[ChangeLine]:
    """`named` is the finished picks, which the page shows elsewhere."""
    cancelled = [ChangeLine(f"The {facts.clock(start)} meeting is off") for start in changes.cancelled]
    agents = [ChangeLine(shorten(work.line, 140), "/cockpit/inbox") for work in since.agents[:CHANGES_LISTED]]
    expired = since.held_back.expired
    unseen = [ChangeLine(f"{count(expired, 'message')} expired unseen", "/cockpit/inbox?status=expired")] * bool(
        expired
    )
    titles = first_few([title for title in since.finished_names if title not in named], CHANGES_LISTED)
    finished = [ChangeLine(f"Finished: {'; '.join(titles)}", "/cockpit/plan/review")] * bool(titles)
    return [*cancelled, *agents, *unseen, *finished]


def _tasks_among(facts: Facts, keys: Collection[str]) -> list[Todo]:
    ids = {key.removeprefix("task-") for key in keys}
    return [priorities.of_task(task) for task in facts.tasks if task.id in ids]


def _presses(facts: Facts, todo: Todo) -> bool:
    is_near = todo.due is not None and todo.due <= facts.today + SUGGESTED_AHEAD
    return is_near or todo.is_off_pace or bool(todo.task and todo.task.is_important)


def _busy(facts: Facts) -> list[CalendarEvent]:
    return [e for e in facts.events if e.kind in (EventKind.MEETING, EventKind.AWAY) and not _is_over(facts, e)]


def _is_over(facts: Facts, event: CalendarEvent) -> bool:
    return event.end <= facts.now or (event.start, event.end) in facts.ended_early
