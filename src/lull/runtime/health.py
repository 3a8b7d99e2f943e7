"""How each source, channel and job is doing, and what the user can do about it."""

import logging
from collections.abc import Callable
from enum import Enum, unique
from typing import Literal, NamedTuple

log = logging.getLogger("lull")


@unique
class Part(Enum):
    """A part of Lull that can fail. Its value is its label, where `{}` stands for which one of several."""

    ACTIVITYWATCH = "ActivityWatch"
    AGENT_HOOKS = "Agent hooks"
    AMBIENT = "Ambient awareness"
    APPS = "Other apps"
    BROWSER = "Browser"
    CALENDAR = "Calendar {}"
    CALENDARS = "Calendars"
    CHAT = "Chat"
    CHECKPOINTS = "Checkpoints"
    CLIENTS = "Clients"
    CLOCK = "Clock"
    DELIVERY = "Delivery"
    DEMO = "Demo"
    DESKTOP = "Desktop"
    FILES = "Files"
    GATE = "Gate"
    GIT = "Git"
    GITHUB = "GitHub"
    GOALS = "Goals"
    GOOGLE_SIGN_IN = "Google sign-in"
    HEARTBEAT = "Heartbeat"
    HOME = "Home"
    JOB = "Job {}"
    JOBS = "Jobs"
    LISTENER = "Listener {}"
    LOGIN = "Start at login"
    MODEL = "Model"
    NARRATIVE = "Narrative"
    OUTBOX = "Outbox"
    PAUSE_ADVICE = "Pause"
    PHONE = "Phone"
    POPUP_BUTTONS = "Pop-up buttons"
    POPUPS = "Pop-ups"
    POPUPS_OF_SENSOR = "Pop-ups on {}"
    PROBE = "Desktop ({})"
    RECALL = "Recall"
    REPOSITORY = "Git {}"
    RETENTION = "Retention"
    SCREEN_TEXT = "Screen text"
    SENSORS = "Sensors"
    SERVER = "Server"
    SETTINGS = "Settings"
    SETUP = "Set-up"
    SOUL = "Soul"
    STATE_HOOK = "on_state {}"
    STATE_HOOKS = "State hooks"
    STATUS = "Status"
    STORAGE = "Storage"
    STRATEGIST = "Strategist"
    TASK_SOURCE = "Tasks {}"
    TASKS = "Tasks"
    TIMING = "Timing"
    TERMINALS = "Terminals"
    TRAY = "Tray icon"
    TRAY_MENU = "Tray menu"

    @property
    def label(self) -> str:
        return self.value

    def of(self, which: str) -> "OneOf":
        return OneOf(self, which)


class OneOf(NamedTuple):
    """One calendar, repository or job among several."""

    part: Part
    which: str

    @property
    def label(self) -> str:
        return self.part.value.format(self.which)


HealthKey = Part | OneOf


class Condition(NamedTuple):
    name: str
    level: Literal["ok", "off", "problem"]
    detail: str
    """For a problem, its cause and what to do about it."""


class Health:
    """The latest condition of each part, which `lull status`, `lull doctor` and the cockpit show."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._conditions: dict[HealthKey, Condition] = {}
        self._on_change = on_change

    def all(self) -> list[Condition]:
        return list(self._conditions.values())

    def get(self, key: HealthKey) -> Condition | None:
        return self._conditions.get(key)

    def of(self, *parts: Part) -> list[Condition]:
        found = self._conditions.items()
        return [condition for key, condition in found if (key if isinstance(key, Part) else key.part) in parts]

    def ok(self, key: HealthKey, detail: str = "Working.") -> None:
        self.set(key, Condition(key.label, "ok", detail))

    def off(self, key: HealthKey, detail: str) -> None:
        """Not set up, which is no fault. `detail` says how to set it up."""
        self.set(key, Condition(key.label, "off", detail))

    def problem(self, key: HealthKey, detail: str) -> None:
        self.set(key, Condition(key.label, "problem", detail))

    def crashed(self, key: HealthKey, error: BaseException) -> None:
        log.error("%s failed", key.label, exc_info=error)
        self.problem(key, f"It failed with {type(error).__name__}, a bug in Lull. Please report the server's log.")

    def clear(self, key: HealthKey) -> None:
        if self._conditions.pop(key, None):
            self._on_change()

    def set(self, key: HealthKey, condition: Condition) -> None:
        if self._conditions.get(key) != condition:
            self._conditions[key] = condition
            if condition.level == "problem":
                log.warning("%s: %s", condition.name, condition.detail)
            self._on_change()
