"""What usually follows when this user switches to an app or a window."""

from dataclasses import dataclass, field
from heapq import nlargest
from typing import NamedTuple, TypeVar

from lull.core.context.apps import is_same_app
from lull.core.timing.model import went_on
from lull.core.timing.trail import SPAN, Mix, Window

DECAY = 0.97
"""Each lesson fades the ones before it, so a habit rests on about the last thirty."""
ENOUGH_LESSONS = 3
NOT_NOW_LESSONS = 3
MOST_NOT_NOWS = 100
MOST_HABITS = 500
MOST_APPS_IN_A_HABIT = 12

# The priors, and their weight in lessons.
STAYS, GOES_BACK, WENT_ON, HOLDS = 0.4, 0.55, 0.5, 0.25
PRIOR_LESSONS = 2.0


class Move(NamedTuple):
    """From the app that the work was mostly in, to the one now in front."""

    origin: str
    app: str
    lasted: bool
    """The user has been away from the work for a minute, which tells more than a few seconds do."""


@dataclass(slots=True)
class NextApps:
    """Where the five minutes after switching to one app went, summed over `lessons`."""

    lessons: float = 0.0
    shares: dict[str, float] = field(default_factory=dict)


@dataclass(slots=True)
class SwitchStats:
    """One number, summed over `lessons`."""

    lessons: float = 0.0
    total: float = 0.0

    def mean(self, assumed: float) -> float:
        return (self.total + PRIOR_LESSONS * assumed) / (self.lessons + PRIOR_LESSONS)

    def add(self, value: float) -> None:
        self.lessons, self.total = self.lessons * DECAY + 1, self.total * DECAY + value

    def remove_not_now(self, later: "SwitchStats") -> None:
        """Become what it would be without one "not now", given the lessons that came after that."""
        unfade = DECAY**-NOT_NOW_LESSONS
        weight = sum(DECAY**age for age in range(NOT_NOW_LESSONS)) * (1 - later.lessons * (1 - DECAY))
        # The bounds matter where an import or a lack of room has replaced the habit since.
        self.lessons = min(1 / (1 - DECAY), later.lessons + max(0.0, self.lessons - later.lessons - weight) * unfade)
        self.total = min(self.lessons, later.total + max(0.0, self.total - later.total - weight) * unfade)


class NotNow(NamedTuple):
    """What is needed to undo one "not now"."""

    popup_at: float
    move: Move
    later: SwitchStats
    """The lessons on that move since."""


Name = TypeVar("Name")
Habit = TypeVar("Habit", NextApps, SwitchStats)


@dataclass(slots=True)
class Habits:
    """What has been learned of this user's switches. A lesson is one switch, and the five minutes after it."""

    next_apps: dict[str, NextApps] = field(default_factory=dict)
    moves: dict[Move, SwitchStats] = field(default_factory=dict)
    """How often the earlier work went on."""
    windows: dict[Window, SwitchStats] = field(default_factory=dict)
    """The share of the next five minutes that a window kept. It holds titles, so it is never stored."""
    not_nows: list[NotNow] = field(default_factory=list)
    """Oldest first."""

    def expected_overlap(self, app: str, shares: dict[str, float]) -> float:
        """How much of the last span's apps the next one should share, with `app` now in front."""
        habit = self.next_apps.get(app) or NextApps()
        overlap = 0.0
        for name, share in shares.items():
            assumed = GOES_BACK * share + (STAYS if name == app else 0.0)
            expected = (habit.shares.get(name, 0.0) + PRIOR_LESSONS * assumed) / (habit.lessons + PRIOR_LESSONS)
            overlap += min(share, expected)
        return overlap

    def goes_on(self, move: Move) -> float:
        return self.moves[move].mean(WENT_ON) if move in self.moves else WENT_ON

    def is_known_seam(self, move: Move) -> bool:
        return move in self.moves and self.moves[move].lessons >= ENOUGH_LESSONS and self.goes_on(move) < 0.35

    def holds(self, window: Window) -> float:
        return self.windows[window].mean(HOLDS) if window in self.windows else HOLDS

    def detours_through(self, app: str) -> float:
        """How often the work has gone on after a minute or more in this app: 0 until that is known."""
        records = [record for move, record in self.moves.items() if move.app == app and move.lasted]
        return sum(record.total for record in records) / (sum(record.lessons for record in records) or 1)

    def telling_moves(self) -> list[tuple[float, float, str, str]]:
        """How often the work went on, over how many lessons, from and to which app. The best seams are first."""
        return sorted(
            (record.total / record.lessons, record.lessons, move.origin, move.app)
            for move, record in self.moves.items()
            if record.lessons >= ENOUGH_LESSONS and move.origin != move.app and not move.lasted
        )

    def learn(self, move: Move, window: Window, before: Mix, after: Mix) -> None:
        self.learn_move(move, went_on(before.overlap(after)))
        self._learn_next_apps(move.app, after.apps)
        _get_or_add(self.windows, window, SwitchStats()).add(after.windows.get(window, 0.0) / SPAN)

    def learn_move(self, move: Move, outcome: float) -> None:
        _get_or_add(self.moves, move, SwitchStats()).add(outcome)
        for not_now in self.not_nows:
            if not_now.move == move:
                not_now.later.add(outcome)

    def learn_not_now(self, move: Move, popup_at: float) -> None:
        for _ in range(NOT_NOW_LESSONS):
            self.learn_move(move, 1.0)
        self.not_nows = [*self.not_nows[1 - MOST_NOT_NOWS :], NotNow(popup_at, move, SwitchStats())]

    def withdraw_not_now(self, popup_at: float) -> None:
        for index, (at, move, later) in reversed(list(enumerate(self.not_nows))):
            if at != popup_at:
                continue
            del self.not_nows[index]
            for earlier in self.not_nows[:index]:
                if earlier.move == move:
                    earlier.later.remove_not_now(later)
            if move in self.moves:
                self.moves[move].remove_not_now(later)
                if self.moves[move].lessons < 0.5:  # Only rounding is left.
                    del self.moves[move]

    def adopt(self, other: "Habits") -> None:
        _adopt(self.next_apps, other.next_apps)
        _adopt(self.moves, other.moves)

    def apps(self) -> set[str]:
        followers = (app for usual in self.next_apps.values() for app in usual.shares)
        return {*self.next_apps, *followers, *(app for move in self.moves for app in (move.origin, move.app))}

    def forget_app(self, name: str) -> None:
        def differs(*apps: str) -> bool:
            return not any(is_same_app(app, name) for app in apps)

        self.next_apps = {app: habit for app, habit in self.next_apps.items() if differs(app)}
        for habit in self.next_apps.values():
            habit.shares = {app: share for app, share in habit.shares.items() if differs(app)}
        self.moves = {move: record for move, record in self.moves.items() if differs(move.origin, move.app)}
        self.windows = {window: record for window, record in self.windows.items() if differs(window[0])}
        self.not_nows = [not_now for not_now in self.not_nows if differs(not_now.move.origin, not_now.move.app)]

    def _learn_next_apps(self, app: str, seconds: dict[str, float]) -> None:
        habit = _get_or_add(self.next_apps, app, NextApps())
        shares = {name: share * DECAY for name, share in habit.shares.items()}
        for name, spent in seconds.items():
            shares[name] = shares.get(name, 0.0) + spent / SPAN
        if len(shares) > MOST_APPS_IN_A_HABIT:
            shares = dict(nlargest(MOST_APPS_IN_A_HABIT, shares.items(), key=lambda item: item[1]))
        habit.lessons, habit.shares = habit.lessons * DECAY + 1, shares


def _adopt(habits: dict[Name, Habit], others: dict[Name, Habit]) -> None:
    for name, other in others.items():
        if other.lessons > _get_or_add(habits, name, other).lessons:
            habits[name] = other


def _get_or_add(habits: dict[Name, Habit], name: Name, new: Habit) -> Habit:
    """Also marks it as the most recently used. When there are too many, the least recently used goes."""
    habits[name] = habit = habits.pop(name, new)
    if len(habits) > MOST_HABITS:
        del habits[next(iter(habits))]
    return habit
