"""Settings for scheduled jobs and advice by rule."""

from datetime import time
from typing import Annotated, Literal, get_args

from pydantic import Field

from lull.settings.fields import DAY, HOUR, MINUTE, Advanced, Duration, Interval, Section, TimeOfDay

JobName = Literal[
    "memory_consolidation", "goal_check", "calendar_scan", "strategist_tick", "daily_briefing", "evening_review"
]
JOB_NAMES: tuple[JobName, ...] = get_args(JobName)

Model = Literal["cheap", "main"]
Every = Annotated[Interval, Field(ge=1)]
Lateness = Annotated[Interval, Field(ge=MINUTE, le=12 * HOUR)]


class IntervalJob(Section):
    enabled: bool = True
    """Run it on schedule. It can be run by hand either way."""
    every: Every = 15 * MINUTE
    """How often it runs."""


class ModelJob(IntervalJob):
    model: Model = "cheap"
    """Which model it uses, if there is one: `cheap` or `main`."""


class ConsolidationJob(ModelJob):
    every: Every = 30 * MINUTE
    """How often it runs."""


class GoalCheckJob(ModelJob):
    every: Every = 4 * HOUR
    """How often it runs."""


class DailyJob(Section):
    enabled: bool = True
    """Run it on schedule. It can be run by hand either way."""
    at: TimeOfDay = time(8)
    """The time of day at which it comes."""
    days_off: bool = False
    """Also run outside `working_days`, and when you are out of office."""
    catch_up: Advanced[Lateness] = 5 * HOUR
    """How late it still runs, if the computer was off or asleep at its time."""
    model: Model = "main"
    """Which model writes its narrative, if there is one: `cheap` or `main`."""


class ReviewJob(DailyJob):
    at: TimeOfDay = time(21)
    """The time of day at which it comes. A time before `budget.day_starts` reviews the day before."""


class JobsSettings(Section):
    memory_consolidation: ConsolidationJob = Field(default_factory=ConsolidationJob)
    goal_check: GoalCheckJob = Field(default_factory=GoalCheckJob)
    calendar_scan: IntervalJob = Field(default_factory=IntervalJob)
    strategist_tick: ModelJob = Field(default_factory=ModelJob)
    daily_briefing: DailyJob = Field(default_factory=DailyJob)
    evening_review: ReviewJob = Field(default_factory=ReviewJob)

    def of(self, name: JobName) -> IntervalJob | DailyJob:
        job: IntervalJob | DailyJob = getattr(self, name)
        return job


class AdviceSettings(Section):
    preparation: bool = True
    """In Active mode, remind you before each meeting, with your notes about it."""
    missed_meeting: bool = True
    """Alert you when a meeting has begun and you are plainly doing something else."""
    meeting_notes: bool = True
    """Offer to note what came of a meeting."""
    deadlines: bool = True
    """Alert you to a goal that is due today."""
    goals: bool = True
    """Tell you of goals that are behind, stalled or overdue."""
    modes: bool = True
    """Suggest a mode for today and tomorrow."""
    prepare_before: Interval = 10 * MINUTE
    """How long before a meeting its reminder comes."""
    missed_after: Advanced[Duration] = 2 * MINUTE
    """How long a meeting must have run before it can count as missed."""
    deadlines_at: TimeOfDay = time(9)
    """When the alert for a deadline comes at the latest, quiet hours aside."""
    goal_cooldown: Advanced[Duration] = 7 * DAY
    """How long a goal is left alone after advice about its pace."""
    heavy_day: Advanced[Interval] = 4 * HOUR
    """The time in meetings that makes a day heavy."""
    reengage_after: Advanced[Interval] = 2 * DAY
    """How long you may leave Lull untouched before it suggests Active."""
