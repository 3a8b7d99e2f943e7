"""What the world tells the core about the user. core/requests.py has what is asked of it."""

from dataclasses import dataclass

from lull.core.vocabulary import LOCAL_DEVICE, CalendarEvent


@dataclass(slots=True)
class Tick:
    """Time has passed, with no other event."""


@dataclass(slots=True)
class ClockJumped:
    """The machine slept, or its clock was set; `before` is the last time that was seen."""

    before: float


@dataclass(slots=True)
class Observed:
    """A sensor's report. None keeps a field's value, and an empty app or title clears it."""

    device: str = LOCAL_DEVICE
    app: str | None = None
    title: str | None = None
    idle_seconds: float | None = None
    locked: bool | None = None
    in_call: bool | None = None
    presenting: bool | None = None
    do_not_disturb: bool | None = None
    is_work_app: bool = False
    """The desktop lists the app as an IDE, an editor or a terminal, so the core need not know its name."""


@dataclass(slots=True)
class SensorFailed:
    """A sensor can no longer see the desktop. Unlike a sensor's silence, this does not mean that the user is away."""

    device: str = LOCAL_DEVICE


@dataclass(slots=True)
class Telemetry:
    """Ambient signals from a browser tab or, with `from_sensor`, from a desktop. None keeps a value."""

    device: str = LOCAL_DEVICE
    from_sensor: bool = False
    device_class: str | None = None
    timezone: str | None = None
    locale: str | None = None
    network: str | None = None
    battery_level: float | None = None
    charging: bool | None = None
    geohash: str | None = None
    visible: bool | None = None
    interactions_per_minute: float | None = None


@dataclass(slots=True)
class CalendarRead:
    """Every event of every calendar near the present."""

    events: tuple[CalendarEvent, ...]


@dataclass(slots=True)
class Committed:
    repo: str


@dataclass(slots=True)
class Prompted:
    """The user has sent a coding agent a prompt."""
