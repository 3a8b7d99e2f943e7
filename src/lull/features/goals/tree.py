"""Changes to the tree of goals. Each is checked, rolled up to the root, and saved whole or not at all."""

from dataclasses import dataclass, replace
from datetime import date, time, tzinfo
from typing import Any, get_args

from lull import limits
from lull.core.days import instant_on, local_date
from lull.errors import BadInput, NotFound, TooLarge
from lull.features.goals import store
from lull.features.goals.forms import GoalChange, NewGoal
from lull.features.goals.pace import earned, period_of
from lull.features.goals.rollup import counts_amounts, full_amount, is_closed, roll_up, tidy, total
from lull.features.goals.store import Goal, Level, ProgressEntry
from lull.store.database import Database

LEVELS: tuple[Level, ...] = get_args(Level)
_LONGEST_IN_DAYS: dict[Level, int] = {"daily": 0, "weekly": 10, "monthly": 45, "quarterly": 135, "annual": 550}
_CAN_BE_CLEARED = ("parent_id", "start_date", "due_date", "target", "repeat")


@dataclass
class Tree:
    """The tree at one moment. Use it inside a transaction."""

    db: Database
    now: float
    zone: tzinfo

    def get(self, id: int) -> Goal:
        if goal := store.find_goal(self.db, id):
            return goal
        raise NotFound(f"There is no goal {id}. `lull goal` lists them")

    def add(self, form: NewGoal) -> int:
        fields = {"level": self._level_for(form), **_given(form)}
        goal = Goal(**fields, created_at=self.now)
        self._check(goal)
        goal = replace(goal, id=store.insert_goal(self.db, goal))
        self._set_blocked(goal, form.blocks or [])
        # What was done before the goal was added says nothing of this week's velocity.
        self._save(goal, replace(goal, logged=form.progress or 0.0), self.now if goal.repeat else None)
        self._check_room()
        return goal.id

    def change(self, id: int, form: GoalChange) -> None:
        before = self.get(id)
        fields = _given(form)
        status = fields.pop("status", before.status)
        goal = replace(before, **fields)
        if not (before.repeat or goal.repeat) and (before.target is None) != (goal.target is None):
            # A percentage becomes a count, or the other way round.
            goal = replace(goal, logged=tidy(before.logged * full_amount(goal) / full_amount(before)))
        self._check(goal)
        if form.blocks is not None:
            self._set_blocked(goal, form.blocks)
        goal = self._save(before, goal, None)
        if before.parent_id not in (None, goal.parent_id):
            self._refresh(before.parent_id, None)
        if form.progress is not None:
            goal = self._advance(goal, form.progress - self._progress(goal, self.now), self.now)
        if status != goal.status:
            is_work = "done" in (status, goal.status)
            self._save(goal, replace(goal, status=status), self.now if is_work else None)
        if before.closed_at is not None:
            self._check_room()
            if form.status == "active" and self.get(id).closed_at is not None:
                raise BadInput("status: it is complete. Raise its target, lower its progress or add a sub-goal")

    def log(self, id: int, amount: float, on: date | None) -> None:
        today = local_date(self.now, self.zone)
        if on and on > today:
            raise BadInput(f"on: {on} is still to come")
        self._advance(self.get(id), amount, self.now if on in (None, today) else instant_on(on, self.zone, time(12)))

    def delete(self, id: int) -> None:
        goal = self.get(id)
        store.delete_goal(self.db, goal)
        self._refresh(goal.parent_id, None)

    def _advance(self, goal: Goal, amount: float, at: float) -> Goal:
        progress = self._progress(goal, at)
        least = 0.0 if goal.repeat else goal.rolled or 0.0
        if tidy(progress + amount) < least:
            source = ", which its sub-goals account for" if least else ""
            raise BadInput(f"progress: it stands at {progress:g} and cannot go below {least:g}{source}")
        logged = (goal.logged if counts_amounts(goal) else progress) + amount
        return self._save(goal, replace(goal, logged=tidy(logged)), at) if tidy(amount) else goal

    def _progress(self, goal: Goal, at: float) -> float:
        if not goal.repeat:
            return total(goal)
        start, end = (instant_on(day, self.zone) for day in period_of(goal.repeat, local_date(at, self.zone)))
        return earned(store.entries_since(self.db, goal.id, start), start, end)

    def _save(self, before: Goal, goal: Goal, worked_at: float | None, child_advanced: bool = False) -> Goal:
        """`worked_at` is None where the total moves for another reason than work."""
        goal = replace(goal, rolled=roll_up(goal, store.children_of(self.db, goal.id)))
        amount = tidy(total(goal) - total(before))
        advanced = child_advanced or amount > 0 or goal.status == "done" != before.status
        if advanced and worked_at is not None:
            goal = replace(goal, advanced_at=max(worked_at, goal.advanced_at or worked_at))
        goal = replace(goal, closed_at=(before.closed_at or self.now) if is_closed(goal) else None)
        store.update_goal(self.db, goal)
        if amount:
            store.add_entry(self.db, goal.id, ProgressEntry(worked_at or self.now, amount, worked_at is not None))
        self._refresh(goal.parent_id, worked_at, advanced)
        return goal

    def _refresh(self, id: int | None, worked_at: float | None, child_advanced: bool = False) -> None:
        if id is not None:
            goal = self.get(id)
            self._save(goal, goal, worked_at, child_advanced)

    def _check(self, goal: Goal) -> None:
        if goal.start_date and goal.due_date and goal.due_date < goal.start_date:
            raise BadInput(f"due_date: {goal.due_date} is before the start, {goal.start_date}")
        depth, above = 1 + store.levels_below(self.db, goal.id), goal.parent_id
        while above is not None:
            if above == goal.id:
                raise BadInput("parent_id: a goal cannot be put under itself or one of its sub-goals")
            depth, above = depth + 1, self._named("parent_id", above).parent_id
        if depth > limits.GOAL_DEPTH:
            raise TooLarge(f"parent_id: the tree would be past the limit of {limits.GOAL_DEPTH} levels")

    def _check_room(self) -> None:
        if store.count_open_goals(self.db) > limits.OPEN_GOALS:
            raise TooLarge(f"There are {limits.OPEN_GOALS:,} open goals, which is the limit. Finish or drop some")

    def _set_blocked(self, goal: Goal, blocked: list[int]) -> None:
        store.set_blocked(self.db, goal.id, [self._named("blocks", id).id for id in blocked])
        if store.blocks_itself(self.db, goal.id):
            raise BadInput("blocks: the goal would be waiting for itself")

    def _named(self, field: str, id: int) -> Goal:
        if goal := store.find_goal(self.db, id):
            return goal
        raise BadInput(f"{field}: there is no goal {id}")

    def _level_for(self, form: NewGoal) -> Level:
        if form.repeat:
            return form.repeat
        if form.due_date:
            days = (form.due_date - (form.start_date or local_date(self.now, self.zone))).days
            return next((level for level, most in _LONGEST_IN_DAYS.items() if days <= most), "vision")
        if form.parent_id:
            below = LEVELS.index(self._named("parent_id", form.parent_id).level) + 1
            return LEVELS[min(below, len(LEVELS) - 1)]
        return "weekly"


def _given(form: NewGoal | GoalChange) -> dict[str, Any]:
    """The fields that are columns of the goal."""
    fields = form.model_dump(exclude_unset=True, exclude={"progress", "blocks"})
    if "unit" in fields:
        fields["unit"] = fields["unit"] or ""
    return {name: value for name, value in fields.items() if value is not None or name in _CAN_BE_CLEARED}
