"""Changes to the tree of goals. Each is checked, rolled up to the root, and saved whole or not at all."""

from dataclasses import dataclass, field, replace
from datetime import date, time, tzinfo
from typing import Any, get_args

from lull import limits
from lull.core.days import instant_on, local_date
from lull.errors import BadInput, NotFound, TooLarge
from lull.features.goals import store
from lull.features.goals.forms import GoalChange, NewGoal
from lull.features.goals.pace import period_around
from lull.features.goals.recount import recount
from lull.features.goals.rollup import adds_to, counts_amounts, full_amount, is_closed, roll_up, tidy, total
from lull.features.goals.store import Goal, Level, ProgressEntry, StoredEntry
from lull.store.database import Database

LEVELS: tuple[Level, ...] = get_args(Level)
_LONGEST_IN_DAYS: dict[Level, int] = {"daily": 0, "weekly": 10, "monthly": 45, "quarterly": 135, "annual": 550}
_CAN_BE_CLEARED = ("parent_id", "start_date", "due_date", "target", "repeat")


@dataclass
class Tree:
    """The tree at one moment. Use it inside a transaction.

    Whenever a goal's total moves, `_save` writes an entry for the difference and repeats that for each goal above.
    Every public change ends in `_finish`, which derives the rest from the totals and the entries.
    """

    db: Database
    now: float
    zone: tzinfo
    _saved: set[int] = field(default_factory=set, init=False)
    _corrected: set[int] = field(default_factory=set, init=False)
    """The goals that had progress taken back."""

    def get(self, id: int) -> Goal:
        if goal := store.find_goal(self.db, id):
            return goal
        raise NotFound(f"There is no goal {id}. `lull goal` lists them")

    def add(self, form: NewGoal) -> int:
        fields = {"level": self._level_for(form), **_given(form)}
        goal = Goal(**fields, created_at=self.now)
        self._check(goal)
        goal = self._with_parents_unit(goal)
        goal = replace(goal, id=store.insert_goal(self.db, goal))
        self._set_blocked(goal, form.blocks or [])
        # What was done before the goal was added says nothing of this week's velocity.
        self._save(goal, replace(goal, logged=form.progress or 0.0), self.now if goal.repeat else None, own=True)
        self._finish()
        self._check_room()
        return goal.id

    def change(self, id: int, form: GoalChange) -> None:
        before = self.get(id)
        fields = _given(form)
        status = fields.pop("status", before.status)
        goal = replace(before, **fields)
        if not (before.repeat or goal.repeat) and (before.target is None) != (goal.target is None):
            before = self._rescale(before, full_amount(goal) / full_amount(before))
            goal = replace(goal, logged=before.logged)
        self._check(goal)
        if goal.parent_id != before.parent_id or before.target is None:
            goal = self._with_parents_unit(goal)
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
            if goal.status == "done":
                self._corrected.add(id)
        if goal.repeat != before.repeat:
            self._corrected.add(id)
        self._finish()
        if before.closed_at is not None:
            self._check_room()
            if form.status == "active" and self.get(id).closed_at is not None:
                raise BadInput("status: it is complete. Raise its target, lower its progress or add a sub-goal")

    def log(self, id: int, amount: float, on: date | None) -> None:
        self._advance(self.get(id), amount, self._instant_on(on) if on else self.now)
        self._finish()

    def change_entry(self, id: int, entry_id: int, amount: float | None, on: date | None) -> None:
        """None keeps the amount or the day. An amount of zero removes the entry."""
        goal, entry = self.get(id), self._own_entry(id, entry_id)
        amount = entry.amount if amount is None else amount
        at = self._instant_on(on) if on and on != local_date(entry.at, self.zone) else entry.at
        goal = self._take_out(goal, entry)
        if tidy(amount):
            goal = self._save(goal, replace(goal, logged=tidy(goal.logged + amount)), at, own=True, entry_id=entry.id)
        if goal.logged < 0 or min(self._progress(goal, entry.at), self._progress(goal, at)) < 0:
            raise BadInput("That would take back more than was logged. Change or remove the negative entry first")
        self._finish()

    def delete(self, id: int) -> None:
        goal = self.get(id)
        if goal.parent_id and adds_to(goal, self.get(goal.parent_id)):
            # Entry by entry, so that the goals above lose each amount on the day that it was logged.
            for entry in reversed(store.stored_entries(self.db, id)):
                if entry.own:
                    goal = self._take_out(goal, entry)
        store.delete_goal(self.db, goal)
        self._saved.discard(id)
        self._corrected.discard(id)
        if goal.parent_id:
            self._refresh(goal.parent_id, None)
            self._corrected.add(goal.parent_id)
        self._finish()

    def recount_stored(self) -> None:
        """Apply the negative entries that an older Lull stored as progress of their own."""
        self._corrected.update(store.goals_to_recount(self.db))
        self._finish()

    def _own_entry(self, id: int, entry_id: int) -> StoredEntry:
        entry = store.find_entry(self.db, id, entry_id)
        if entry is None or not entry.own:
            raise NotFound(f"This goal has no entry {entry_id}")
        return entry

    def _instant_on(self, day: date) -> float:
        today = local_date(self.now, self.zone)
        if day > today:
            raise BadInput(f"on: {day} is still to come")
        return self.now if day == today else instant_on(day, self.zone, time(12))

    def _take_out(self, goal: Goal, entry: StoredEntry) -> Goal:
        """Leave a copy of the entry and subtract it at the same time. `_finish` deletes the pairs that cancel."""
        store.delete_entry(self.db, entry.id)
        store.add_entry(self.db, goal.id, ProgressEntry(entry.at, entry.amount, True))
        self._corrected.add(goal.id)
        return self._save(goal, replace(goal, logged=tidy(goal.logged - entry.amount)), entry.at)

    def _rescale(self, goal: Goal, factor: float) -> Goal:
        """A percentage becomes a count or the other way round, in the entries as in the total."""
        scaled = replace(goal, logged=tidy(goal.logged * factor), rolled=goal.rolled and tidy(goal.rolled * factor))
        store.scale_entries(self.db, goal.id, total(scaled) / total(goal) if total(goal) else factor)
        return scaled

    def _with_parents_unit(self, goal: Goal) -> Goal:
        if goal.parent_id is None or goal.unit or goal.target is None:
            return goal
        parent = self.get(goal.parent_id)
        return replace(goal, unit=parent.unit) if counts_amounts(parent) else goal

    def _advance(self, goal: Goal, amount: float, at: float) -> Goal:
        progress = self._progress(goal, at)
        least = 0.0 if goal.repeat else goal.rolled or 0.0
        if tidy(progress + amount) < least:
            source = ", which its sub-goals account for" if least else ""
            raise BadInput(f"progress: it stands at {progress:g} and cannot go below {least:g}{source}")
        logged = (goal.logged if counts_amounts(goal) else progress) + amount
        return self._save(goal, replace(goal, logged=tidy(logged)), at, own=True) if tidy(amount) else goal

    def _progress(self, goal: Goal, at: float) -> float:
        if not goal.repeat:
            return total(goal)
        return tidy(store.logged_between(self.db, goal.id, *period_around(goal.repeat, at, self.zone)))

    def _save(
        self,
        before: Goal,
        goal: Goal,
        worked_at: float | None,
        child_advanced: bool = False,
        *,
        own: bool = False,
        entry_id: int | None = None,
    ) -> Goal:
        """`worked_at` is None where the total moves for another reason than work."""
        goal = replace(goal, rolled=roll_up(goal, store.children_of(self.db, goal.id)))
        amount, is_work = tidy(total(goal) - total(before)), worked_at is not None
        advanced = child_advanced or amount > 0 or goal.status == "done" != before.status
        if advanced and worked_at is not None:
            goal = replace(goal, advanced_at=max(worked_at, goal.advanced_at or worked_at))
        store.update_goal(self.db, goal)
        self._saved.add(goal.id)
        if amount:
            entry = ProgressEntry(worked_at or self.now, amount, is_work)
            store.add_entry(self.db, goal.id, entry, own and is_work, entry_id)
        if amount < 0 and is_work:
            self._corrected.add(goal.id)
        self._refresh(goal.parent_id, worked_at, advanced)
        return goal

    def _finish(self) -> None:
        """Last of all, so that a goal which only dips below its target during a change keeps the day it closed."""
        saved, corrected = self._saved, self._corrected
        self._saved, self._corrected = set(), set()
        for goal in map(self.get, saved):
            closed_at = (goal.closed_at or self.now) if is_closed(goal) else None
            store.update_goal(self.db, replace(goal, closed_at=closed_at))
        for id in corrected:
            self._recount(id)

    def _recount(self, id: int) -> None:
        """Work out again what each entry counts for and when the goal last advanced, here and in the goals above."""
        goal = self.get(id)
        store.drop_cancelled_entries(self.db, id)
        entries = store.stored_entries(self.db, id)
        counted = recount(entries, goal.repeat, self.zone)
        store.set_counted(self.db, counted)
        advances = [
            *(entry.at for entry in entries if entry.earned and counted[entry.id] > 0),
            *(child.advanced_at for child in store.children_of(self.db, id)),
            goal.advanced_at if goal.status == "done" else None,
        ]
        store.update_goal(self.db, replace(goal, advanced_at=max(filter(None, advances), default=None)))
        if goal.parent_id:
            self._recount(goal.parent_id)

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

    def _named(self, name: str, id: int) -> Goal:
        if goal := store.find_goal(self.db, id):
            return goal
        raise BadInput(f"{name}: there is no goal {id}")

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
