"""A goal's progress as shapes. Every coordinate is in per cent, with y growing downwards."""

from collections.abc import Sequence
from datetime import date, tzinfo
from typing import NamedTuple

from lull.core.days import ONE_DAY, instant_on, local_date
from lull.features.goals.pace import GoalProgress, earned, period_of
from lull.features.goals.rollup import full_amount
from lull.features.goals.store import ProgressEntry, Repeat
from lull.settings.fields import DAY

PERIODS_SHOWN = {"daily": 14, "weekly": 8, "monthly": 6}
_LABELS = {"daily": "{0.day}", "weekly": "{0.day} {0:%b}", "monthly": "{0:%b}"}


class Climb(NamedTuple):
    """The total over time, against the straight line to the target."""

    points: list[tuple[float, float]]
    target_y: float
    even_pace: tuple[float, float] | None
    """Where that line begins and ends."""
    start: float
    end: float


class Bar(NamedTuple):
    label: str
    amount: float
    height: float
    is_met: bool


class Periods(NamedTuple):
    bars: list[Bar]
    target_y: float


def climb(assessment: GoalProgress, entries: Sequence[ProgressEntry], now: float) -> Climb:
    """`entries` are the latest first, and need not reach back to the start."""
    totals, total = [(now, assessment.progress)], assessment.progress
    for entry in entries:
        totals += [(entry.at, total), (entry.at, total := total - entry.amount)]
    start = min(assessment.start, totals[-1][0])
    if entries and not entries[-1].earned and totals[-1][0] > start:
        totals.pop()  # A starting value was reached over the time before, not in one leap.
    totals.append((start, max(0.0, total)))
    end = max(assessment.end or now, now, start + DAY)
    full = full_amount(assessment.goal)
    top = max(full, *(amount for _, amount in totals))

    def x(instant: float) -> float:
        return round(100 * (instant - start) / (end - start), 2)

    points = [(x(at), _y(amount, top)) for at, amount in reversed(totals)]
    return Climb(
        points, _y(full, top), (x(assessment.start), x(assessment.end)) if assessment.end else None, start, end
    )


def recent_periods(repeat: Repeat, now: float, zone: tzinfo) -> list[tuple[date, date]]:
    found = [period_of(repeat, local_date(now, zone))]
    while len(found) < PERIODS_SHOWN[repeat]:
        found.insert(0, period_of(repeat, found[0][0] - ONE_DAY))
    return found


def periods(
    assessment: GoalProgress, repeat: Repeat, entries: Sequence[ProgressEntry], now: float, zone: tzinfo
) -> Periods:
    amounts = {
        first: earned(entries, instant_on(first, zone), instant_on(following, zone))
        for first, following in recent_periods(repeat, now, zone)
    }
    full = full_amount(assessment.goal)
    top = max(full, *amounts.values())
    bars = [Bar(_LABELS[repeat].format(day), n, 100 - _y(n, top), n >= full) for day, n in amounts.items()]
    return Periods(bars, _y(full, top))


def _y(amount: float, top: float) -> float:
    return round(100 - 100 * max(0.0, amount) / top, 2)
