"""How far a goal has come, and what its sub-goals add to that."""

from collections.abc import Sequence
from statistics import fmean

from lull.features.goals.store import Goal

PERCENT = 100.0


def tidy(amount: float) -> float:
    """Round off float error, so that ten steps of 0.1 reach a target of 1."""
    return round(amount, 6) + 0.0


def full_amount(goal: Goal) -> float:
    return goal.target or (1.0 if goal.repeat else PERCENT)


def counts_amounts(goal: Goal) -> bool:
    return goal.target is not None or goal.repeat is not None


def total(goal: Goal) -> float:
    """All progress ever, which for a repeating goal spans its periods."""
    rolled = goal.rolled or 0.0
    return tidy(goal.logged + rolled if counts_amounts(goal) else max(goal.logged, rolled))


def is_reached(goal: Goal) -> bool:
    # Finishing its present sub-goals does not finish a vision.
    amount = goal.logged if goal.level == "vision" and not counts_amounts(goal) else total(goal)
    return goal.repeat is None and amount >= full_amount(goal)


def is_closed(goal: Goal) -> bool:
    return goal.status in ("done", "dropped") or is_reached(goal)


def adds_to(goal: Goal, parent: Goal) -> bool:
    """Whether its amounts are part of its parent's."""
    return counts_amounts(goal) and counts_amounts(parent) and _unit(goal) == _unit(parent)


def roll_up(goal: Goal, children: Sequence[Goal]) -> float | None:
    """With a target, the sum of sub-goals in the same unit. Without, the mean percentage of those that can end."""
    if counts_amounts(goal):
        amounts = [total(c) for c in children if adds_to(c, goal)]
        return tidy(sum(amounts)) if amounts else None
    shares = [_share(child) for child in children if child.status != "dropped" and not child.repeat]
    return tidy(PERCENT * fmean(shares)) if shares else None


def _share(goal: Goal) -> float:
    return 1.0 if goal.status == "done" else min(1.0, total(goal) / full_amount(goal))


def _unit(goal: Goal) -> str:
    return goal.unit.casefold().removesuffix("s")
