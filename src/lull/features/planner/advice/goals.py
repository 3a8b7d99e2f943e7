"""Goals and tasks that are due today, and goals that are behind, stalled or overdue."""

from collections.abc import Iterator

from lull.core.days import instant_on
from lull.core.draft import lulls_id
from lull.core.vocabulary import State
from lull.features.goals.pace import GoalProgress
from lull.features.goals.wording import by_concern, first_few, name, say_amount, say_day, say_pace, say_progress
from lull.features.planner.advice.day_plan import Stretch, bounds, free_slots, is_day_off, say_slot, working_hours
from lull.features.planner.advice.facts import Advice, Facts

TASKS_NAMED = 3
TASK_IS_LATE_FROM = 0.5
"""A task with no measure is at 0% until it is done, so it counts as behind only once half its time has gone."""


def goal_advice(facts: Facts) -> Iterator[Advice]:
    wanted, live = facts.settings.advice, sorted(facts.live_goals, key=by_concern)
    slots = free_slots(facts, facts.today)
    if wanted.deadlines:
        yield from (_deadline(facts, s, slots) for s in live if s.deadline == facts.today)
        yield from _tasks_due(facts, slots)
    if wanted.goals:
        troubled = [s for s in live if needs_attention(s) and s.deadline != facts.today]
        # Of a goal and its sub-goal in the same trouble, the sub-goal is where to act.
        covered = {(s.goal.parent_id, s.pace) for s in troubled if s.pace != "overdue"}
        yield from (_trouble(facts, s, slots) for s in troubled if (s.goal.id, s.pace) not in covered)


def needs_attention(assessment: GoalProgress) -> bool:
    if assessment.pace == "behind" and not assessment.is_measured:
        return assessment.is_live and assessment.lag >= TASK_IS_LATE_FROM
    return assessment.in_trouble


def _deadline(facts: Facts, assessment: GoalProgress, slots: Iterator[Stretch]) -> Advice:
    goal = assessment.goal
    progress = f", and stands at {say_progress(assessment)}" if assessment.is_measured else ""
    return Advice(
        lulls_id("deadline", goal.id, facts.today),
        "goal",
        "Due today",
        f"{name(goal)} is due today{progress}.{_way_forward(facts, assessment, slots)}",
        urgency=5,
        reasoning="Its deadline is today, and it is not done.",
        until=bounds(facts, facts.today)[1],
        url=_page(facts, assessment),
        timely=_may_alert(facts),
    )


def tasks_due_id(facts: Facts) -> str:
    return lulls_id("deadline", "tasks", facts.today)


def _tasks_due(facts: Facts, slots: Iterator[Stretch]) -> Iterator[Advice]:
    """One message for them all, and one that waits for a break, as a list has some on most days."""
    goals = {assessment.goal.title.casefold() for assessment in facts.live_goals}
    due = (task for task in facts.tasks if task.due == facts.today and task.title.casefold() not in goals)
    if not (names := list(dict.fromkeys(task.name for task in due))):
        return
    day_end, slot = bounds(facts, facts.today)[1], next(slots, None)
    text = f"Due today: {'; '.join(first_few(names, TASKS_NAMED))}." if names[1:] else f"{names[0]} is due today."
    yield Advice(
        tasks_due_id(facts),
        "goal",
        "Due today",
        text + (f" You are free {say_slot(facts, slot)}." if slot and slot[0] < day_end else ""),
        urgency=3,
        reasoning="Your list has it as due today, and not done.",
        until=day_end,
        timely=_may_alert(facts) and not _briefing_is_fresh(facts),
    )


def _briefing_is_fresh(facts: Facts) -> bool:
    """It names what is due today, so a reminder waits until half the working day has gone."""
    if not facts.settings.jobs.daily_briefing.enabled or is_day_off(facts, facts.today):
        return False
    return facts.now < sum(working_hours(facts, facts.today)) / 2


def _may_alert(facts: Facts) -> bool:
    """Urgency 5 would wake the user."""
    day_begins = instant_on(facts.today, facts.zone, facts.settings.advice.deadlines_at)
    return (facts.situation.state != State.AWAY or facts.now >= day_begins) and not facts.situation.quiet


def _trouble(facts: Facts, assessment: GoalProgress, slots: Iterator[Stretch]) -> Advice:
    goal, is_overdue = assessment.goal, assessment.pace == "overdue"
    text = f"{name(goal)} is {say_pace(assessment, facts.now, facts.zone)}"
    text += f": {say_progress(assessment)}." if assessment.is_measured else "."
    if assessment.deadline and not is_overdue:
        text += f" It is due {say_day(assessment.deadline, facts.today)}."
    # Its pace is raised again only after the goal has moved, even if it goes from behind to stalled.
    episode = f"{goal.due_date or 'open'}" + ("" if is_overdue else f"-{goal.advanced_at or 0:.0f}")
    return Advice(
        lulls_id(assessment.pace, goal.id, episode),
        "goal",
        f"A goal is {assessment.pace}",
        text + _way_forward(facts, assessment, slots),
        urgency=2 if assessment.pace == "stalled" else 3,
        reasoning=_reasoning(assessment),
        url=_page(facts, assessment),
        topic=f"goal-{goal.id}",
        cooldown=0 if is_overdue else facts.settings.advice.goal_cooldown,
        repeats=() if is_overdue else [lulls_id(pace, goal.id, episode) for pace in ("behind", "stalled")],
        # It is given only once, so wait while the user is away on a day off and it would expire unseen.
        timely=facts.situation.state != State.AWAY or not is_day_off(facts, facts.today),
    )


def _way_forward(facts: Facts, assessment: GoalProgress, slots: Iterator[Stretch]) -> str:
    if blocker := next((s for s in facts.goals if s.goal.id in assessment.blocked_by), None):
        return f" It waits for {name(blocker.goal)}."
    slot = next(slots, None)
    if slot is None or (assessment.end is not None and facts.now < assessment.end <= slot[0]):
        return ""
    return f" You are free {say_slot(facts, slot)}."


def _reasoning(assessment: GoalProgress) -> str:
    if assessment.pace == "overdue":
        return f"It was due on {assessment.goal.due_date}, and is not done."
    if assessment.pace == "stalled":
        return "It has not advanced for a week or more."
    reason = f"An even pace would be at {say_amount(assessment.goal, round(assessment.expected or 0, 1))} by now."
    if 0 <= assessment.velocity < assessment.previous_velocity:
        reason += f" Its velocity has dropped {1 - assessment.velocity / assessment.previous_velocity:.0%} this week."
    return reason


def _page(facts: Facts, assessment: GoalProgress) -> str | None:
    return facts.cockpit and f"{facts.cockpit}/cockpit/goals?goal={assessment.goal.id}"
