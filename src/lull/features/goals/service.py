"""The user's goals as they stand at this moment, and all that can be done to them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from math import inf
from typing import Any

from lull import limits
from lull.core.days import iso, local_date
from lull.features.goals import store, wording
from lull.features.goals.forms import EntryChange, GoalChange, NewGoal
from lull.features.goals.pace import ENTRIES_NEEDED_FOR, GoalProgress, assess
from lull.features.goals.rollup import adds_to, counts_amounts, tidy
from lull.features.goals.store import Goal, StoredEntry
from lull.features.goals.tree import Tree
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenPeriod, Plan, counted
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import DAY, MINUTE
from lull.store.rows import Rows
from lull.text import count

CLOSED_STAY_LISTED = 30 * DAY
ENTRIES_SHOWN, MOST_ENTRIES_SHOWN = 50, 10_000


class GoalService(Service):
    """Reads and changes goals, and caches how each open one is progressing."""

    part = Part.GOALS

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self.on_change: list[Callable[[], None]] = []
        self._assessed_for: object = None
        self._assessments: list[GoalProgress] = []
        if store.goals_to_recount(hub.db):
            with hub.db.transaction():
                self._tree().recount_stored()

    def open_assessments(self) -> list[GoalProgress]:
        """Of the open goals, oldest first. Pace moves slowly, so they are assessed once a minute at most."""
        hub = self._hub
        if self._assessed_for != (moment := (hub.now() // MINUTE, hub.settings.timezone)):
            self._assessments = [self._assess(goal) for goal in store.open_goals(hub.db)]
            self._assessed_for = moment
        return self._assessments

    def assessment(self, id: int) -> GoalProgress:
        return self._assess(self._tree().get(id))

    def listed(self, since: float | None = None) -> list[GoalProgress]:
        """The open goals, and those that were closed since then, by default lately."""
        start = self._hub.now() - CLOSED_STAY_LISTED if since is None else since
        closed = store.goals_closed_between(self._hub.db, start, inf, limits.OPEN_GOALS)
        return sorted([*self.open_assessments(), *map(self._assess, closed)], key=lambda assessment: assessment.goal.id)

    def views(self, since: float | None = None) -> list[dict[str, Any]]:
        return [self.view(assessment) for assessment in self.listed(since)]

    def detail(self, id: int, entries: int = ENTRIES_SHOWN) -> dict[str, Any]:
        assessment, zone = self.assessment(id), self._hub.settings.zone
        history = [
            {"id": e.id if e.own else None, "at": iso(e.at, zone), "amount": e.amount, "counted": e.counted}
            for e in self.history(id, entries)
        ]
        return self.view(assessment) | {"history": history, "if_deleted": self.describe_deletion(assessment)}

    def history(self, id: int, limit: int) -> list[StoredEntry]:
        """The latest first. Of what a sub-goal added, only the part that still counts."""
        entries = store.history(self._hub.db, id, limit)
        return [e._replace(amount=tidy(e.amount if e.own else e.counted), counted=tidy(e.counted)) for e in entries]

    def describe_deletion(self, assessment: GoalProgress) -> str:
        db, goal = self._hub.db, assessment.goal
        entries, sub_goals = store.count_own_entries(db, goal.id), len(store.children_of(db, goal.id))
        waiting = 0 if goal.closed_at else len(assessment.blocks)
        return wording.say_deletion(goal, self._parent(goal), entries, sub_goals, waiting)

    def view(self, assessment: GoalProgress) -> dict[str, Any]:
        """The goal as the API gives it."""
        goal, now, zone = assessment.goal, self._hub.now(), self._hub.settings.zone
        forecast = assessment.forecast(now)
        return {
            **{name: getattr(goal, name) for name in _AS_STORED},
            **{name: (day := getattr(goal, name)) and day.isoformat() for name in _DATES},
            **{name: getattr(assessment, name) for name in _AS_ASSESSED},
            **{name: (at := getattr(goal, name)) and iso(at, zone) for name in _INSTANTS},
            "percent": wording.percent(assessment),
            "needed_velocity": assessment.needed_velocity(now),
            "forecast": forecast and local_date(forecast, zone).isoformat(),
            "summary": wording.say_summary(assessment, now, zone),
            "left_out": wording.say_left_out(assessment),
        }

    def add(self, form: NewGoal) -> dict[str, Any]:
        with self._changing() as tree:
            id = tree.add(form)
        return self.view(self.assessment(id))

    def change(self, id: int, form: GoalChange) -> dict[str, Any]:
        with self._changing() as tree:
            tree.change(id, form)
        return self.view(self.assessment(id))

    def log(self, id: int, amount: float, on: date | None = None) -> dict[str, Any]:
        with self._changing() as tree:
            tree.log(id, amount, on)
        return self.view(self.assessment(id))

    def change_entry(self, id: int, entry_id: int, form: EntryChange) -> dict[str, Any]:
        with self._changing() as tree:
            tree.change_entry(id, entry_id, form.amount, form.on)
        return self.detail(id)

    def delete(self, id: int) -> None:
        with self._changing() as tree:
            tree.delete(id)

    def forget(self, what: Forgotten) -> Plan:
        if isinstance(what, ForgottenPeriod):
            logged = Rows.between(self._hub.db, "goal_progress", "at", what.start, what.end)
            yield Erasure(counted(logged.size(), "record", "of progress on goals, whose totals stay"), logged.delete)
            yield Erasure("", self._changed)

    def summary(self) -> str:
        """`active_goals_summary`, which is empty when there are none."""
        return wording.summarise(self.open_assessments(), self._hub.now(), self._hub.settings.zone)

    def presence(self) -> tuple[str, str] | None:
        """The presence's state and tooltip, if goals have anything to say."""
        active = [assessment for assessment in self.open_assessments() if assessment.status == "active"]
        if troubled := sorted((assessment for assessment in active if assessment.in_trouble), key=wording.by_concern):
            others = f", and {count(len(troubled) - 1, 'other goal')}" if troubled[1:] else ""
            return (
                "goal_behind",
                f"{wording.say_summary(troubled[0], self._hub.now(), self._hub.settings.zone)}{others}.",
            )
        return ("on_track", "Your goals are on track.") if active else None

    @contextmanager
    def _changing(self) -> Iterator[Tree]:
        with self._hub.db.transaction():
            yield self._tree()
        self._hub.note_interaction()
        self._changed()

    def _changed(self) -> None:
        self._assessed_for = None
        self._hub.announce(Topic.GOALS)
        for listener in self.on_change:
            listener()

    def _tree(self) -> Tree:
        return Tree(self._hub.db, self._hub.now(), self._hub.settings.zone)

    def _assess(self, goal: Goal) -> GoalProgress:
        db, now = self._hub.db, self._hub.now()
        entries = store.entries_since(db, goal.id, now - ENTRIES_NEEDED_FOR)
        assessment = assess(goal, entries, now, self._hub.settings.zone)
        parent = self._parent(goal)
        is_left_out = parent and assessment.is_measured and counts_amounts(parent) and not adds_to(goal, parent)
        return replace(
            assessment,
            blocks=store.blocked_by(db, goal.id),
            blocked_by=store.open_blockers_of(db, goal.id),
            left_out_of=parent if is_left_out else None,
        )

    def _parent(self, goal: Goal) -> Goal | None:
        return store.find_goal(self._hub.db, goal.parent_id) if goal.parent_id else None


_AS_STORED = ("id", "title", "level", "parent_id", "target", "unit", "repeat")
_DATES = ("start_date", "due_date")
_AS_ASSESSED = ("status", "pace", "progress", "expected", "velocity", "previous_velocity", "blocks", "blocked_by")
_INSTANTS = ("created_at", "advanced_at", "closed_at")
