"""The event bridge: which changes of context are worth acting on.

An event passes the gates in this order, and ends with one outcome:

    noticed -> stabilisation -> confidence -> cooldown -> focus -> aggregation -> focus -> trigger
"""

from collections import deque
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from lull.core.ambient.dimensions import Estimate
from lull.core.vocabulary import LONG_AGO, NEVER
from lull.settings.ambient import BridgeSettings
from lull.text import say_duration

MOST_UNSAVED_OUTCOMES = 100


class ChangeKind(StrEnum):
    PLACE = "place_change"
    ATTENTION = "attention_shift"
    ENERGY = "energy_change"
    LONG_STRETCH = "long_stretch"
    SESSION_START = "session_start"
    SESSION_RESUME = "session_resume"


class Handling(StrEnum):
    FIRED = "fired"
    UNSTABLE = "unstable"
    UNSURE = "unsure"
    COOLING = "cooling"
    FOCUSED = "focused"
    LAPSED = "lapsed"


@dataclass(slots=True)
class AmbientEvent:
    kind: ChangeKind
    at: float
    summary: str
    confidence: float = 1.0
    value: str | None = None
    """What the dimension changed to."""


class EventOutcome(NamedTuple):
    at: float
    kind: str
    summary: str
    outcome: str
    reason: str


class Trigger(NamedTuple):
    at: float
    events: tuple[AmbientEvent, ...]

    @property
    def summary(self) -> str:
        return " ".join(event.summary for event in self.events)

    @property
    def is_break(self) -> bool:
        return self.has(ChangeKind.SESSION_RESUME) or self.has(ChangeKind.PLACE)

    @property
    def break_reason(self) -> str:
        """For a message's history, which its sender may read: unlike the summary, it names no place."""
        return "You came back." if self.has(ChangeKind.SESSION_RESUME) else "You changed place."

    def has(self, kind: ChangeKind) -> bool:
        return any(event.kind is kind for event in self.events)


_DIMENSIONS = {ChangeKind.PLACE: "place", ChangeKind.ATTENTION: "attention", ChangeKind.ENERGY: "energy"}


class Bridge:
    """Call `advance` after telling it anything, and at `deadline`."""

    def __init__(self, settings: BridgeSettings) -> None:
        self.settings = settings
        self.deadline = NEVER
        self.fired_at: dict[str, float] = {}
        self.outcomes: deque[EventOutcome] = deque(maxlen=MOST_UNSAVED_OUTCOMES)
        self._settled: dict[ChangeKind, str] = {}
        self._settling: dict[ChangeKind, AmbientEvent] = {}
        self._bundle: list[AmbientEvent] = []
        self._bundled_at = NEVER

    def watch(self, kind: ChangeKind, reading: Estimate, now: float) -> None:
        """Raise an event when this dimension changes. Its first value raises none."""
        before = self._settled.setdefault(kind, reading.value)
        event = self._settling.get(kind)
        if event and event.value == reading.value:
            event.confidence = reading.confidence
            return
        if event:
            self._unsettle(kind, now)
        if reading.value != before:
            summary = f"Your {_DIMENSIONS[kind]} went from {before} to {reading.value}.".replace("_", " ")
            self.notice(AmbientEvent(kind, now, summary, reading.confidence, reading.value))

    def accept(self, kind: ChangeKind, value: str, now: float) -> None:
        """Take a new value without raising an event: Lull's knowledge changed, not the user's situation."""
        event = self._settling.get(kind)
        if event and event.value == value:
            return
        if event:
            self._unsettle(kind, now)
        self._settled[kind] = value

    def notice(self, event: AmbientEvent) -> None:
        self._settling.setdefault(event.kind, event)

    def is_open_to(self, kind: ChangeKind, now: float) -> bool:
        return kind not in self._settling and self._cooling(kind, now) is None

    def advance(self, now: float, focused: bool) -> Trigger | None:
        settings = self.settings
        for event in [e for e in self._settling.values() if now >= e.at + settings.stabilisation]:
            del self._settling[event.kind]
            if event.value:
                self._settled[event.kind] = event.value
            if refusal := self._refuse(event, now, focused):
                self._end(event, now, *refusal)
            else:
                self._bundle.append(event)
                self._bundled_at = min(self._bundled_at, now)
        trigger = self._fire(now, focused) if now >= self._bundled_at + settings.aggregation else None
        self.deadline = self._bundled_at + settings.aggregation
        for event in self._settling.values():
            self.deadline = min(self.deadline, event.at + settings.stabilisation)
        return trigger

    def lapse(self, reason: str, now: float) -> None:
        """Drop the pending events. A dimension that still differs is noticed again."""
        for event in (*self._bundle, *self._settling.values()):
            self._end(event, now, Handling.LAPSED, reason)
        self._settling.clear()
        self._bundle.clear()
        self._bundled_at = self.deadline = NEVER

    def _unsettle(self, kind: ChangeKind, now: float) -> None:
        event = self._settling.pop(kind)
        held, needed = now - event.at, self.settings.stabilisation
        self._end(event, now, Handling.UNSTABLE, f"It held for {held:.0f} s, and needed {needed:.0f} s.")

    def _refuse(self, event: AmbientEvent, now: float, focused: bool) -> tuple[Handling, str] | None:
        needed = self.settings.min_confidence
        if round(event.confidence, 2) < needed:
            return Handling.UNSURE, f"Lull was {event.confidence:.0%} sure, and acts from {needed:.0%}."
        if reason := self._cooling(event.kind, now):
            return Handling.COOLING, reason
        return (Handling.FOCUSED, "You were in deep focus.") if focused else None

    def _cooling(self, kind: ChangeKind, now: float) -> str | None:
        if any(event.kind is kind for event in self._bundle):
            return "One like it was already about to fire."
        settings = self.settings
        cooldown = {
            ChangeKind.PLACE: settings.place_cooldown,
            ChangeKind.ATTENTION: settings.attention_cooldown,
            ChangeKind.ENERGY: settings.energy_cooldown,
            ChangeKind.LONG_STRETCH: settings.energy_cooldown,
            ChangeKind.SESSION_START: settings.resume_cooldown,
            ChangeKind.SESSION_RESUME: settings.resume_cooldown,
        }[kind]
        if 0 <= (since := now - self.fired_at.get(kind, LONG_AGO)) < cooldown:
            return f"One like it fired {say_duration(since)} before, and the cooldown is {say_duration(cooldown)}."
        return None

    def _fire(self, now: float, focused: bool) -> Trigger | None:
        events, self._bundle, self._bundled_at = tuple(self._bundle), [], NEVER
        if focused:
            for event in events:
                self._end(event, now, Handling.FOCUSED, "You were in deep focus by the time it was to fire.")
            return None
        company = f", and fired with {len(events) - 1} more" if len(events) > 1 else ""
        for event in events:
            self.fired_at[event.kind] = now
            self._end(event, now, Handling.FIRED, f"It passed every gate{company}.")
        return Trigger(now, events)

    def _end(self, event: AmbientEvent, now: float, outcome: Handling, reason: str) -> None:
        self.outcomes.append(EventOutcome(now, event.kind, event.summary, outcome, reason))
