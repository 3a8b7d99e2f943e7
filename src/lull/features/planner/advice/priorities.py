"""Goals and tasks as one list of things to do, in the order in which they matter."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from lull.core.days import ONE_DAY
from lull.features.goals.pace import GoalProgress
from lull.features.goals.wording import name, say_day, say_pace, say_progress
from lull.features.planner.advice.facts import Facts
from lull.features.planner.advice.goals import needs_attention
from lull.features.tasks.task import DUE_SOON_WITHIN, Task
from lull.text import count


@dataclass(frozen=True)
class Todo:
    """A goal or a task."""

    key: str
    title: str
    due: date | None
    goal: GoalProgress | None = None
    task: Task | None = None
    blocks: Sequence[GoalProgress] = ()

    @property
    def is_off_pace(self) -> bool:
        return self.goal is not None and needs_attention(self.goal)

    @property
    def is_blocked(self) -> bool:
        return bool(self.goal.blocked_by if self.goal else self.task and self.task.is_blocked)

    @property
    def progress(self) -> str | None:
        return say_progress(self.goal) if self.goal and self.goal.is_measured else None


def of_goal(facts: Facts, assessment: GoalProgress) -> Todo:
    blocks = [other for other in facts.live_goals if other.goal.id in assessment.blocks] if assessment.blocks else []
    return Todo(f"goal-{assessment.goal.id}", name(assessment.goal), assessment.deadline, assessment, blocks=blocks)


def of_task(task: Task) -> Todo:
    return Todo(f"task-{task.id}", task.name, task.due, task=task)


def current(facts: Facts) -> Iterator[Todo]:
    """Every live goal, and the tasks that are picked or current. A task that is also a goal counts once."""
    titles = {assessment.goal.title.casefold() for assessment in facts.live_goals}
    yield from (of_goal(facts, assessment) for assessment in facts.live_goals)
    for task in facts.tasks:
        is_picked = bool(facts.picked) and f"task-{task.id}" in facts.picked
        if is_picked or (task.is_current(facts.today) and task.title.casefold() not in titles):
            titles.add(task.title.casefold())
            yield of_task(task)


def ranked(facts: Facts) -> list[Todo]:
    """What can be worked on now, the day's priority first. The user's own picks come before Lull's."""
    return doable_in_order(facts, current(facts))


def doable_in_order(facts: Facts, candidates: Iterable[Todo]) -> list[Todo]:
    begun = [assessment for assessment in facts.live_goals if assessment.start <= facts.now]
    parents = {assessment.goal.parent_id for assessment in begun}

    def is_pressing(due: date | None) -> bool:
        return due is not None and due <= facts.today + ONE_DAY

    def is_doable(todo: Todo) -> bool:
        if (goal := todo.goal) is None:
            return not todo.is_blocked
        return (
            goal.start <= facts.now and not goal.blocked_by and (goal.goal.id not in parents or is_pressing(todo.due))
        )

    def rank(todo: Todo) -> tuple[object, ...]:
        due = min(day or date.max for day in (todo.due, *(s.deadline for s in todo.blocks)))  # Due when they are.
        is_marked = todo.is_off_pace or bool(todo.task and todo.task.is_important)
        return due != facts.today, not is_pressing(due), -len(todo.blocks), not is_marked, due

    todos = {todo.key: todo for todo in candidates}
    picked = [todos.pop(key) for key in facts.picked if key in todos]
    return picked + sorted(filter(is_doable, todos.values()), key=rank)


def reasons(facts: Facts, todo: Todo) -> list[str]:
    """Why it matters, in a few words each."""
    found = [f"blocks {count(len(todo.blocks), 'other goal')}"] if todo.blocks else []
    if todo.due and (todo.due >= facts.today or todo.task):
        found.append(say_due(facts, todo.due))
    if todo.goal and todo.is_off_pace:
        found.append(say_pace(todo.goal, facts.now, facts.zone))
    return found or (["high priority"] if todo.task and todo.task.is_important else [])


def is_due_soon(facts: Facts, todo: Todo) -> bool:
    return todo.due is not None and todo.due <= facts.today + DUE_SOON_WITHIN


def say_due(facts: Facts, due: date) -> str:
    return f"{'was due' if due < facts.today else 'due'} {say_day(due, facts.today)}"
