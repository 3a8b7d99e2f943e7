"""The six dimensions of ambient context."""

from enum import StrEnum
from typing import NamedTuple


class Place(StrEnum):
    HOME = "home"
    WORK = "work"
    TRANSIT = "transit"
    OUT = "out"


class Attention(StrEnum):
    DEEP_FOCUS = "deep_focus"
    CASUAL = "casual"
    DISTRACTED = "distracted"
    AWAY = "away"


class Energy(StrEnum):
    HIGH = "high"
    MODERATE = "moderate"
    LOW = "low"


class Mobility(StrEnum):
    STATIONARY = "stationary"
    COMMUTING = "commuting"
    TRAVELING = "traveling"


class Tempo(StrEnum):
    RUSHED = "rushed"
    RELAXED = "relaxed"
    REFLECTIVE = "reflective"


class Estimate(NamedTuple):
    value: str
    confidence: float
    explanation: str
    """A sentence. It names no window, app, meeting, network or location, so a model may read it."""


class AmbientContext(NamedTuple):
    place: Estimate
    attention: Estimate
    energy: Estimate
    mobility: Estimate
    tempo: Estimate
    device_context: Estimate
