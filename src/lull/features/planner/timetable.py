"""When each job is due: a function of the time, the settings and the job's recorded runs."""

from collections.abc import Container
from datetime import date, time, timedelta
from typing import NamedTuple

from lull.core.days import ONE_DAY, instant_on, local_date
from lull.features.planner.store import JobRun
from lull.settings.fields import MINUTE
from lull.settings.jobs import DailyJob, GoalCheckJob, IntervalJob, ReviewJob
from lull.settings.schema import Settings
from lull.settings.weekdays import WEEKDAYS

RETRY_AFTER = 5 * MINUTE
MISSED_BEFORE_INSTALLING = 90 * MINUTE
"""A new installation does not catch up on a job that was due more than this long before it."""


class JobHistory(NamedTuple):
    installed_at: float
    last: JobRun | None = None
    days_done: Container[date] = ()


class Due(NamedTuple):
    at: float
    """In the past, if the job is to run now."""
    day: date | None = None
    """The local date that a daily job runs for."""


def next_due(job: IntervalJob | DailyJob, record: JobHistory, now: float, settings: Settings) -> Due | None:
    if not job.enabled:
        return None
    if isinstance(job, DailyJob):
        return _next_day(job, record, now, settings)
    last = record.last.at if record.last else record.installed_at
    if last > now:  # The clock was set back.
        return Due(now)
    due = last + job.every
    if isinstance(job, GoalCheckJob):
        # However the interval falls, the day's deadlines are looked at in the morning.
        day, zone = local_date(last, settings.zone), settings.zone
        mornings = (instant_on(d, zone, settings.advice.deadlines_at) for d in (day, day + ONE_DAY))
        due = min(due, next(morning for morning in mornings if morning > last))
    return Due(due)


def runs_on(job: DailyJob, day: date, settings: Settings) -> bool:
    return job.days_off or WEEKDAYS[day.weekday()] in settings.working_days


def _next_day(job: DailyJob, record: JobHistory, now: float, settings: Settings) -> Due | None:
    zone, is_review = settings.zone, isinstance(job, ReviewJob)
    after_midnight = is_review and job.at < settings.budget.day_starts
    for day in (local_date(now, zone) + timedelta(days=offset) for offset in range(-1, 8)):
        if day in record.days_done or not runs_on(job, day, settings):
            continue
        at = instant_on(day + ONE_DAY if after_midnight else day, zone, job.at)
        # A briefing is of no use once its day is over, nor a review once the next has begun.
        pointless_at = instant_on(day + ONE_DAY, zone, settings.budget.day_starts if is_review else time.min)
        if now >= min(at + job.catch_up, pointless_at) or at + MISSED_BEFORE_INSTALLING < record.installed_at <= now:
            continue
        if record.last and record.last.failed and at <= record.last.at <= now:
            at = record.last.at + RETRY_AFTER
        return Due(at, day)
    return None
