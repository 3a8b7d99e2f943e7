"""Pace and velocity: arithmetic on a goal, its recent progress and the time."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta, tzinfo
from math import floor
from typing import Literal

from lull.core.days import ONE_DAY, instant_on, local_date
from lull.features.goals.rollup import full_amount, is_reached, tidy, total
from lull.features.goals.store import Goal, GoalStatus, ProgressEntry, Repeat
from lull.settings.fields import DAY

Pace = Literal["done", "overdue", "stalled", "behind", "on_track"]
TROUBLES: tuple[Pace, ...] = ("overdue", "stalled", "behind")
"""The worst first."""

WEEK = 7 * DAY
TOLERATED_LAG = 0.10
ENTRIES_NEEDED_FOR = 32 * DAY
"""The longest period, which also covers the two weeks that velocity compares."""
LONGEST_FORECAST = 3660 * DAY


@dataclass(frozen=True, slots=True)
class GoalProgress:
    goal: Goal
    status: GoalStatus
    pace: Pace
    progress: float
    """Of a repeating goal, in this period."""
    expected: float | None
    """The progress that an even pace would have made by now."""
    start: float
    end: float | None
    """When it is due, or its period ends."""
    velocity: float
    """Progress in the last seven days."""
    previous_velocity: float
    is_early: bool
    """It is `stalled` only because it was added well before its start."""
    blocks: Sequence[int] = ()
    blocked_by: Sequence[int] = ()
    """Only those that are still open."""
    left_out_of: Goal | None = None
    """Its parent, if that counts in a unit to which this goal's progress does not add."""

    @property
    def fraction(self) -> float:
        return 1.0 if self.pace == "done" else min(1.0, self.progress / full_amount(self.goal))

    @property
    def remaining(self) -> float:
        return tidy(max(0.0, full_amount(self.goal) - self.progress))

    @property
    def lag(self) -> float:
        """How far it is behind an even pace, as a share of the target."""
        return 0.0 if self.expected is None else tidy((self.expected - self.progress) / full_amount(self.goal))

    @property
    def is_live(self) -> bool:
        return self.status == "active" and self.pace != "done"

    @property
    def in_trouble(self) -> bool:
        return self.is_live and self.pace in TROUBLES and not self.is_early

    @property
    def is_measured(self) -> bool:
        """It has an amount or a percentage, unlike a task that is either done or not."""
        goal = self.goal
        return bool(goal.target or goal.repeat or self.progress) or goal.rolled is not None

    @property
    def deadline(self) -> date | None:
        """A repeating goal's due date only ends the repeating."""
        return None if self.goal.repeat else self.goal.due_date

    def needed_velocity(self, now: float) -> float | None:
        """The progress a week that would finish it on time."""
        if not self.is_live or self.end is None or self.end <= now:
            return None
        return tidy(self.remaining * WEEK / (self.end - max(now, self.start)))

    def forecast(self, now: float) -> float | None:
        """When it will be done at its present velocity."""
        if not self.is_live or self.goal.repeat or self.velocity <= 0:
            return None
        time_needed = self.remaining / self.velocity * WEEK
        return now + time_needed if time_needed <= LONGEST_FORECAST else None


def period_of(repeat: Repeat, day: date) -> tuple[date, date]:
    """Its first day, and the first of the next. Weeks begin on Monday."""
    if repeat == "daily":
        return day, day + ONE_DAY
    if repeat == "weekly":
        monday = day - timedelta(days=day.weekday())
        return monday, monday + timedelta(weeks=1)
    first = day.replace(day=1)
    return first, (first + timedelta(days=31)).replace(day=1)


def period_around(repeat: Repeat, instant: float, zone: tzinfo) -> tuple[float, float]:
    first, following = period_of(repeat, local_date(instant, zone))
    return instant_on(first, zone), instant_on(following, zone)


def earned(entries: Sequence[ProgressEntry], start: float, end: float = float("inf")) -> float:
    return tidy(sum(entry.amount for entry in entries if entry.earned and start <= entry.at < end))


def assess(goal: Goal, entries: Sequence[ProgressEntry], now: float, zone: tzinfo) -> GoalProgress:
    today = local_date(now, zone)
    began = instant_on(goal.start_date, zone) if goal.start_date else goal.created_at
    is_past_due = goal.due_date is not None and today > goal.due_date
    idle_since = max(goal.created_at, goal.advanced_at or goal.created_at)
    is_stalled = now - idle_since >= WEEK
    full = full_amount(goal)

    end: float | None
    if goal.repeat:
        first, following = period_of(goal.repeat, today)
        start, end = instant_on(first, zone), instant_on(following, zone)
        progress = max(0.0, earned(entries, start, end))
        # Rounded down, so that four runs a week are not behind by Monday evening.
        expected: float | None = float(floor(full * max(0.0, now - max(start, began)) / (end - start)))
        is_stalled &= max(idle_since, began) < instant_on(period_of(goal.repeat, first - ONE_DAY)[0], zone)
        is_done = is_past_due
    else:
        progress, is_done = total(goal), is_reached(goal)
        end = instant_on(goal.due_date + ONE_DAY, zone) if goal.due_date else None
        start = began if end is None or began < end else end - DAY
        expected = None if end is None else tidy(full * min(1.0, max(0.0, (now - start) / (end - start))))

    status = "done" if is_done and goal.status != "dropped" else goal.status
    is_behind = expected is not None and tidy((expected - progress) / full) > TOLERATED_LAG
    pace: Pace = "on_track"
    if status == "done" or is_done or (goal.repeat and progress >= full):
        pace = "done"
    elif is_past_due:
        pace = "overdue"
    elif is_stalled:
        pace = "stalled"
    elif is_behind:
        pace = "behind"
    velocities = earned(entries, now - WEEK), earned(entries, now - 2 * WEEK, now - WEEK)
    is_early = pace == "stalled" and now - began < WEEK and not is_behind
    return GoalProgress(goal, status, pace, progress, expected, start, end, *velocities, is_early)
