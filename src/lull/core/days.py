"""Instants are UTC, and days are the user's."""

from datetime import date, datetime, time, timedelta, tzinfo
from typing import TYPE_CHECKING

from lull import limits
from lull.settings.weekdays import WEEKDAYS
from lull.times.instants import moment_at

if TYPE_CHECKING:  # Calendars' readers use this module, and pydantic would be a fifth of their time.
    from lull.settings.schema import Settings

ONE_DAY = timedelta(days=1)


def local_date(instant: float, zone: tzinfo) -> date:
    return moment_at(instant, zone).date()


def instant_on(day: date, zone: tzinfo, at: time = time.min) -> float:
    return datetime.combine(day, at, zone).timestamp()


def iso(instant: float, zone: tzinfo) -> str:
    return moment_at(instant, zone).isoformat(timespec="milliseconds")


def say_time(instant: float, now: float, zone: tzinfo) -> str:
    """`15:00` today, and `Tue 3 Mar 15:00` on any other day, with its year if it is far off.

    People write the year 9999 for "no end".
    """
    if instant > now + 2 * limits.DURATION_SECONDS:
        return "further notice"
    moment = moment_at(instant, zone)
    if moment.date() == local_date(now, zone):
        return f"{moment:%H:%M}"
    year = f" {moment.year}" if abs(instant - now) > 300 * 86400 else ""
    return f"{moment:%a} {moment.day} {moment:%b}{year} {moment:%H:%M}"


def time_of_day(hour: int) -> str:
    if 5 <= hour < 12:
        return "morning"
    if 12 <= hour < 17:
        return "afternoon"
    return "evening" if 17 <= hour < 21 else "night"


def is_working_hours(settings: "Settings", local: datetime) -> bool:
    hours = settings.working_hours
    if hours is None or not hours.covers(local.time()):
        return False
    began_yesterday = local.time() < hours.start
    return WEEKDAYS[local.weekday() - began_yesterday] in settings.working_days
