"""Which mode would suit a day. It is only ever suggested."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from lull.core.days import ONE_DAY, instant_on
from lull.core.draft import lulls_id
from lull.core.vocabulary import Mode
from lull.features.goals.pace import GoalProgress
from lull.features.goals.wording import by_concern, name, say_day
from lull.features.planner.advice import day_plan
from lull.features.planner.advice.facts import Advice, Facts
from lull.settings.fields import DAY, HOUR, MINUTE
from lull.text import say_duration

CLEAR_DAY = 30 * MINUTE
"""The most time in meetings that still leaves a calendar clear."""
MANY_BACK_TO_BACK = 3
INVITATION_COOLDOWN = 14 * DAY
TOMORROW_IS_RAISED = HOUR
"""This long before the working day ends, while the user is still there to answer."""


class Switch(NamedTuple):
    """What accepting a suggestion does."""

    mode: Mode
    day: date | None = None
    """With a day, the mode holds for that day alone."""

    @property
    def topic(self) -> str:
        return f"{self.mode}-{self.day or 'onwards'}"

    @classmethod
    def from_topic(cls, topic: str) -> "Switch":
        mode, _, day = topic.partition("-")
        return cls(Mode(mode), None if day == "onwards" else date.fromisoformat(day))


class Suggestion(NamedTuple):
    text: str
    switch: Switch | None = None
    """None where the mode is best left as it is."""
    choices: tuple[str, ...] = ()
    """To accept and to decline."""


def suggest_mode(facts: Facts, day: date, *, names_goal: bool = True) -> Suggestion | None:
    """For today or tomorrow. A report has named the goal already."""
    if not facts.settings.advice.modes or not (found := _suited(facts, day, names_goal)):
        return None
    switch, reason = found
    current = facts.mode if day == facts.today else facts.mode_tomorrow
    if switch.mode == current or switch.topic in facts.declined:
        return Suggestion(f"{reason} — staying in {current.title()} mode.")
    to = switch.mode.title() + (f" for {say_day(day, facts.today)}" if switch.day else "")
    return Suggestion(f"{reason} — switch to {to}?", switch, (f"Switch to {to}", f"Stay in {current.title()}"))


def mode_advice(facts: Facts) -> Iterator[Advice]:
    for day in (facts.today, facts.today + ONE_DAY):
        suggestion = suggest_mode(facts, day)
        if suggestion and suggestion.switch:
            yield Advice(
                lulls_id("mode", suggestion.switch.mode, day),
                "mode",
                "Mode suggestion",
                suggestion.text,
                urgency=2,
                reasoning="Nothing changes unless you accept.",
                until=day_plan.bounds(facts, facts.today)[1],
                choices=suggestion.choices,
                topic=suggestion.switch.topic,
                cooldown=2 * DAY,  # A briefing or a review may have offered it already.
                timely=_is_timely(facts, day),
            )


def _suited(facts: Facts, day: date, names_goal: bool) -> tuple[Switch, str] | None:
    wanted, in_meetings = facts.settings.advice, day_plan.meeting_time(facts, day)
    if in_meetings >= wanted.heavy_day:
        return Switch(Mode.BALANCED, day), f"Heavy meeting day ({say_duration(in_meetings)})"
    if (in_a_row := day_plan.most_back_to_back(facts, day)) >= MANY_BACK_TO_BACK:
        return Switch(Mode.FOCUS, day), f"{in_a_row} back-to-back meetings"
    if in_meetings <= CLEAR_DAY and not facts.calendar_problems and (big := _big_deadline(facts, day)):
        due = say_day(big.deadline or day, facts.today)
        deadline = f"{name(big.goal)} is due" if names_goal else "a deadline"
        return Switch(Mode.FOCUS, day), f"A clear calendar, and {deadline} {due}"
    silence = facts.now - facts.last_interaction
    may_invite = facts.invited_at < min(facts.last_interaction, facts.now - INVITATION_COOLDOWN)
    if day == facts.today and silence >= wanted.reengage_after and may_invite and facts.mode != Mode.ACTIVE:
        return Switch(Mode.ACTIVE), f"You have not used Lull for {say_duration(silence)}"
    return None


def _big_deadline(facts: Facts, day: date) -> GoalProgress | None:
    near = (s for s in facts.live_goals if s.deadline in (day, day + ONE_DAY))
    return min((s for s in near if s.goal.level != "daily" or s.is_measured or s.blocks), key=by_concern, default=None)


def _is_timely(facts: Facts, day: date) -> bool:
    opens, closes = day_plan.working_hours(facts, facts.today)
    if day_plan.is_day_off(facts, day) or not facts.situation.desk or facts.situation.quiet:
        return False
    if day != facts.today:
        return facts.now >= closes - TOMORROW_IS_RAISED
    if facts.briefing_is_due:
        return False
    briefing = facts.settings.jobs.daily_briefing
    briefed_by = instant_on(day, facts.zone, briefing.at) if briefing.enabled else opens
    # A mode that the user chose today is not second-guessed.
    return briefed_by <= facts.now < closes - TOMORROW_IS_RAISED and facts.mode_chosen_at < instant_on(day, facts.zone)
