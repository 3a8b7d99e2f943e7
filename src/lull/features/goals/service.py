"""The user's goals as they stand at this moment, and all that can be done to them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import date
from math import inf
from typing import Any

from lull import limits
from lull.core.days import iso, local_date
from lull.core.vocabulary import LONG_AGO
from lull.features.goals import store, wording
from lull.features.goals.forms import GoalChange, NewGoal
from lull.features.goals.pace import ENTRIES_NEEDED_FOR, GoalProgress, assess
from lull.features.goals.store import Goal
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
ENTRIES_SHOWN = 50


class GoalService(Service):
    """Reads and changes goals, and caches how each open one is progressing."""

    part = Part.GOALS

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self.on_change: list[Callable[[], None]] = []
        self._assessed_for: object = None
        self._standings: list[GoalProgress] = []

    def standings(self) -> list[GoalProgress]:
        """Of the open goals, oldest first. Pace moves slowly, so they are assessed once a minute at most."""
        hub = self._hub
        if self._assessed_for != (moment := (hub.now() // MINUTE, hub.settings.timezone)):
            self._standings = [self._assess(goal) for goal in store.open_goals(hub.db)]
            self._assessed_for = moment
        return self._standings

    def standing(self, id: int) -> GoalProgress:
        return self._assess(self._tree().get(id))

    def listed(self, since: float | None = None) -> list[GoalProgress]:
        """The open goals, and those that were closed since then, by default lately."""
        start = self._hub.now() - CLOSED_STAY_LISTED if since is None else since
        closed = store.goals_closed_between(self._hub.db, start, inf, limits.OPEN_GOALS)
        return sorted([*self.standings(), *map(self._assess, closed)], key=lambda standing: standing.goal.id)

    def views(self, since: float | None = None) -> list[dict[str, Any]]:
        return [self.view(standing) for standing in self.listed(since)]

    def detail(self, id: int) -> dict[str, Any]:
        view, zone = self.view(self.standing(id)), self._hub.settings.zone
        entries = store.entries_since(self._hub.db, id, LONG_AGO, ENTRIES_SHOWN)
        return view | {"history": [{"at": iso(e.at, zone), "amount": e.amount} for e in entries if e.earned]}

    def view(self, standing: GoalProgress) -> dict[str, Any]:
        """The goal as the API gives it."""
        goal, now, zone = standing.goal, self._hub.now(), self._hub.settings.zone
        forecast = standing.forecast(now)
        return {
            **{name: getattr(goal, name) for name in _AS_STORED},
            **{name: (day := getattr(goal, name)) and day.isoformat() for name in _DATES},
            **{name: getattr(standing, name) for name in _AS_ASSESSED},
            **{name: (at := getattr(goal, name)) and iso(at, zone) for name in _INSTANTS},
            "percent": wording.percent(standing),
            "needed_velocity": standing.needed_velocity(now),
            "forecast": forecast and local_date(forecast, zone).isoformat(),
            "summary": wording.say_standing(standing, now, zone),
        }

    def add(self, form: NewGoal) -> dict[str, Any]:
        with self._changing() as tree:
            id = tree.add(form)
        return self.view(self.standing(id))

    def change(self, id: int, form: GoalChange) -> dict[str, Any]:
        with self._changing() as tree:
            tree.change(id, form)
        return self.view(self.standing(id))

    def log(self, id: int, amount: float, on: date | None = None) -> dict[str, Any]:
        with self._changing() as tree:
            tree.log(id, amount, on)
        return self.view(self.standing(id))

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
        return wording.summarise(self.standings(), self._hub.now(), self._hub.settings.zone)

    def presence(self) -> tuple[str, str] | None:
        """The presence's state and tooltip, if goals have anything to say."""
        active = [standing for standing in self.standings() if standing.status == "active"]
        if troubled := sorted((standing for standing in active if standing.in_trouble), key=wording.by_concern):
            others = f", and {count(len(troubled) - 1, 'other goal')}" if troubled[1:] else ""
            return (
                "goal_behind",
                f"{wording.say_standing(troubled[0], self._hub.now(), self._hub.settings.zone)}{others}.",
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
        standing = assess(goal, entries, now, self._hub.settings.zone)
        return replace(standing, blocks=store.blocked_by(db, goal.id), blocked_by=store.open_blockers_of(db, goal.id))


_AS_STORED = ("id", "title", "level", "parent_id", "target", "unit", "repeat")
_DATES = ("start_date", "due_date")
_AS_ASSESSED = ("status", "pace", "progress", "expected", "velocity", "previous_velocity", "blocks", "blocked_by")
_INSTANTS = ("created_at", "advanced_at", "closed_at")
