"""The words that every part of Lull shares."""

from dataclasses import dataclass
from enum import StrEnum
from math import inf
from typing import Literal

NEVER = inf
LONG_AGO = -inf

LOCAL_DEVICE = "local"
"""The machine that Lull runs on, and the device of any report that names none."""


class State(StrEnum):
    IN_MEETING = "in_meeting"
    DEEP_WORK = "deep_work"
    AWAY = "away"
    WINDING_DOWN = "winding_down"
    TRANSITIONING = "transitioning"
    AVAILABLE = "available"


class Mode(StrEnum):
    FOCUS = "focus"
    BALANCED = "balanced"
    ACTIVE = "active"


class Status(StrEnum):
    HELD = "held"
    DELIVERED = "delivered"
    EXPIRED = "expired"
    DROPPED = "dropped"
    WITHDRAWN = "withdrawn"


class EventKind(StrEnum):
    MEETING = "meeting"
    FOCUS = "focus"
    AWAY = "away"
    FREE = "free"


Attendance = Literal["expected", "optional", "declined"]
"""`optional` is an invitation that says so, and that the user has not accepted."""


@dataclass(frozen=True, slots=True)
class CalendarEvent:
    """One occurrence. An all-day one runs from midnight to midnight in the user's zone."""

    title: str
    start: float
    end: float
    kind: EventKind = EventKind.MEETING
    all_day: bool = False
    join_url: str | None = None
    attendance: Attendance = "expected"


@dataclass(frozen=True, slots=True)
class Span:
    """A stretch of one state, app or meeting."""

    start: float
    end: float
    name: str


@dataclass(slots=True)
class Situation:
    """The user's state at one moment. Each flag is set whenever it is true, even if something else decides `state`."""

    state: State
    cause: str
    """Why, as a sentence. It may name an app or a meeting, but never a window's title."""
    desk: str | None = None
    """The device that the user is at."""
    input_at: float = LONG_AGO
    """When the user last touched that desk."""
    blind: bool = False
    """No sensor sees the desktop, so the clock and the calendar decide."""
    app: str | None = None
    title: str | None = None
    meeting: CalendarEvent | None = None
    in_call: bool = False
    presenting: bool = False
    between_meetings: bool = False
    in_block: bool = False
    quiet: bool = False
    absorbed: bool = False
    """The apps in use suggest deep work."""
