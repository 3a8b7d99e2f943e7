"""Interactions counted by the local hour of the week."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo

from lull.settings.ambient import AmbientSettings
from lull.times.instants import moment_at

HOURS_A_DAY = 24
DAYS_A_WEEK = 7
FADE_EVERY_DAYS = 60
"""The counts are halved this often, so that a changed routine shows."""


class LocalClock:
    """The wall clock to the minute, worked out once a minute."""

    def __init__(self) -> None:
        self._minute = -1.0
        self._moment = moment_at(0, UTC)

    def at(self, now: float, zone: tzinfo) -> datetime:
        minute = now // 60
        if minute != self._minute or zone is not self._moment.tzinfo:
            self._minute, self._moment = minute, moment_at(minute * 60, zone)
        return self._moment


@dataclass(slots=True)
class Rhythm:
    counts: list[list[float]] = field(default_factory=lambda: [[0.0] * HOURS_A_DAY for _ in range(DAYS_A_WEEK)])
    """By weekday from Monday, then by hour."""
    days: int = 0
    last_day: int = 0
    by_hour: list[float] = field(init=False)

    def __post_init__(self) -> None:
        self._add_up()

    def is_learned(self, settings: AmbientSettings) -> bool:
        return self.days >= settings.rhythm_days and sum(self.by_hour) >= settings.rhythm_interactions

    def count(self, interactions: float, local: datetime) -> None:
        # Devices in two time zones alternate between two dates. Count each date once.
        if (day := local.toordinal()) not in (self.last_day, self.last_day - 1):
            self._begin_day(day)
        self.counts[local.weekday()][local.hour] += interactions
        self.by_hour[local.hour] += interactions

    def _begin_day(self, day: int) -> None:
        self.last_day = day
        self.days += 1
        if self.days % FADE_EVERY_DAYS == 0:
            self.counts = [[count / 2 for count in hours] for hours in self.counts]
            self._add_up()

    def _add_up(self) -> None:
        self.by_hour = [sum(hour) for hour in zip(*self.counts, strict=True)]
