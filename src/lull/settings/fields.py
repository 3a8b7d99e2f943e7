"""The kinds of value that settings take. A field's docstring is its line in docs/settings.md."""

import re
from datetime import time
from enum import Enum, auto
from typing import Annotated, NamedTuple, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, ValidationError

from lull import limits
from lull.text import parse_duration

MINUTE = 60.0
HOUR = 60 * MINUTE
DAY = 24 * HOUR


T = TypeVar("T")


class Mark(Enum):
    """What the reference and the cockpit's forms need to know of a setting."""

    ADVANCED = auto()
    DURATION = auto()


Advanced = Annotated[T, Mark.ADVANCED]
"""A tuning constant, which few people should need to change."""


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)


class Hours(NamedTuple):
    """A daily stretch on the wall clock, which may cross midnight."""

    start: time
    end: time

    def covers(self, moment: time) -> bool:
        if self.start <= self.end:
            return self.start <= moment < self.end
        return moment >= self.start or moment < self.end

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{self.end:%H:%M}"


def parse_time(value: object) -> time:
    if isinstance(value, time):
        return value
    match = re.fullmatch(r"(\d{1,2})(?:[:.](\d\d))?(?::00)?\s*([ap]m)?", str(value).strip().lower())
    if match:
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if minute < 60 and half and 1 <= hour <= 12:
            return time(hour % 12 + (12 if half == "pm" else 0), minute)
        if minute < 60 and not half and (hour, minute) <= (24, 0):
            return time(hour % 24, minute)
    raise ValueError(f'{value!r} is not a time of day: write one like "08:00"')


def parse_hours(value: object) -> Hours | None:
    if value is None or isinstance(value, Hours):
        return value
    if not str(value).strip():
        return None
    ends = re.split("[-–—]| to ", str(value))
    if len(ends) != 2:
        raise ValueError(f'{value!r} is not a range of hours: write one like "21:00-07:00", or "" for none')
    return Hours(parse_time(ends[0]), parse_time(ends[1]))


def _parse_seconds(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("a duration is a number of seconds, or text like 90s, 10m or 2h")
    return parse_duration(value) if isinstance(value, str) else value


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


Duration = Annotated[float, Field(ge=0, le=limits.DURATION_SECONDS), BeforeValidator(_parse_seconds), Mark.DURATION]
Interval = Annotated[float, Field(gt=0, le=limits.DURATION_SECONDS), BeforeValidator(_parse_seconds), Mark.DURATION]
TimeOfDay = Annotated[time, PlainValidator(parse_time)]
DailyHours = Annotated[Hours | None, PlainValidator(parse_hours)]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Urgency = Annotated[int, Field(ge=1, le=5)]


def explain(error: ValidationError) -> str:
    """A validation error in one line that names each field."""
    return "; ".join(explain_problem(p["loc"], p["type"], p["msg"]) for p in error.errors()[:5])


def explain_problem(location: tuple[int | str, ...], kind: str, message: str) -> str:
    key = ".".join(map(str, location))
    match location:
        case ("rules", int(index), *within):  # Counted from 1, as `lull why` and the cockpit do.
            key = ", ".join([f"rule {index + 1}", *map(str, within[:1])])
    problem = "there is no such key" if kind == "extra_forbidden" else message.removeprefix("Value error, ")
    return f"{key}: {problem}" if key else problem
