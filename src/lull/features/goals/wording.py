"""Goals in words."""

from collections.abc import Sequence
from datetime import date, tzinfo

from lull.core.days import local_date
from lull.features.goals.pace import TROUBLES, GoalProgress
from lull.features.goals.rollup import PERCENT, adds_to, counts_amounts, full_amount
from lull.features.goals.store import Goal
from lull.text import count, shorten

_PERIODS = {"daily": "today", "weekly": "this week", "monthly": "this month"}
QUIET_DAYS_WORTH_SAYING = 2
SUMMARISED = 5


def name(goal: Goal) -> str:
    return shorten(goal.title, 100)


def say_number(amount: float) -> str:
    return f"{amount:,.2f}".rstrip("0").rstrip(".")


def say_amount(goal: Goal, amount: float) -> str:
    if not counts_amounts(goal):
        return f"{say_number(round(amount, 1))}%"
    unit = "" if amount == 1 and goal.unit.endswith("s") else goal.unit  # Not "1 pages".
    return f"{say_number(amount)} {unit}".rstrip()


def percent(assessment: GoalProgress) -> int:
    """Never 100 while something is left."""
    return min(round(100 * assessment.fraction), 100 if assessment.fraction == 1 else 99)


def say_progress(assessment: GoalProgress) -> str:
    """`75%`, `30 of 100 km` or `2 of 4 runs this week`."""
    goal = assessment.goal
    if not counts_amounts(goal) or (goal.target == PERCENT and not goal.unit and not goal.repeat):
        return f"{percent(assessment)}%"
    amounts = f"{say_number(assessment.progress)} of {say_amount(goal, full_amount(goal))}"
    if goal.repeat:
        return f"{amounts} {_PERIODS[goal.repeat]}"
    was_finished_short = assessment.pace == "done" and assessment.remaining > 0
    return amounts if was_finished_short else f"{amounts}, {percent(assessment)}%"


def say_left_out(assessment: GoalProgress) -> str | None:
    if (parent := assessment.left_out_of) is None:
        return None
    return f"Does not add to “{name(parent)}”, which counts {parent.unit or 'without a unit'}"


def say_deletion(goal: Goal, parent: Goal | None, entries: int, sub_goals: int, waiting: int) -> str:
    """All that deleting the goal changes."""
    logged = f" and its {entries:,} progress {'entry' if entries == 1 else 'entries'}" if entries else ""
    sentences = [f"This deletes “{name(goal)}”{logged} for good."]
    if parent and adds_to(goal, parent) and goal.logged:
        sentences.append(f"“{name(parent)}” loses the {say_amount(parent, goal.logged)} logged on it.")
    elif parent and not counts_amounts(parent):
        sentences.append(f"The percentage of “{name(parent)}” is worked out without it.")
    if sub_goals:
        place = f"under “{name(parent)}”" if parent else "at the top"
        sentences.append(f"Its {count(sub_goals, 'sub-goal')} will stay, {place}.")
    if waiting:
        sentences.append(f"{count(waiting, 'goal')} will no longer wait for it.")
    return " ".join(sentences)


def say_pace(assessment: GoalProgress, now: float, zone: tzinfo) -> str:
    goal, today = assessment.goal, local_date(now, zone)
    if assessment.status in ("paused", "dropped"):
        return assessment.status
    if assessment.pace == "overdue" and goal.due_date:
        return f"overdue by {count((today - goal.due_date).days, 'day')}"
    if assessment.is_early and goal.start_date:
        return f"{'starts' if goal.start_date >= today else 'started'} {say_day(goal.start_date, today)}"
    if not assessment.in_trouble:
        return assessment.pace.replace("_", " ")
    pace = "stalled" if assessment.pace == "stalled" else "behind pace"
    quiet_days = (today - local_date(max(goal.created_at, goal.advanced_at or 0), zone)).days
    return f"{pace}, no progress in {quiet_days} days" if quiet_days >= QUIET_DAYS_WORTH_SAYING else pace


def say_summary(assessment: GoalProgress, now: float, zone: tzinfo) -> str:
    """`Launch: 75% (on track)`."""
    progress = f": {say_progress(assessment)}" if assessment.is_measured else ""
    return f"{name(assessment.goal)}{progress} ({say_pace(assessment, now, zone)})"


def say_day(day: date, today: date) -> str:
    days = (day - today).days
    if nearby := {-1: "yesterday", 0: "today", 1: "tomorrow"}.get(days):
        return nearby
    if 0 < days < 7:
        return f"{day:%A}"
    return f"{day.day} {day:%B}" + (f" {day.year}" if day.year != today.year else "")


def by_concern(assessment: GoalProgress) -> tuple[int, date, int]:
    """A sort key: the worst pace first, and then the nearest deadline."""
    trouble = TROUBLES.index(assessment.pace) if assessment.in_trouble else len(TROUBLES)
    return trouble, assessment.deadline or date.max, assessment.goal.id


def summarise(assessments: Sequence[GoalProgress], now: float, zone: tzinfo) -> str:
    """Today's tasks, this week's progress, and the rest, a few of each."""
    today = local_date(now, zone)
    groups: dict[str, list[str]] = {"Today": [], "This week": [], "Longer term": []}
    for assessment in sorted((s for s in assessments if s.status == "active"), key=by_concern):
        level, deadline = assessment.goal.level, assessment.deadline
        days = (deadline - today).days if deadline else {"daily": 0, "weekly": 1}.get(level, 7)
        group = "Today" if days <= 0 else "This week" if days < 7 else "Longer term"
        groups[group].append(say_summary(assessment, now, zone))
    return " ".join(f"{group}: {'; '.join(first_few(lines, SUMMARISED))}." for group, lines in groups.items() if lines)


def first_few(lines: Sequence[str], most: int) -> list[str]:
    return [*lines[:most], f"and {len(lines) - most:,} more"] if len(lines) > most else list(lines)
