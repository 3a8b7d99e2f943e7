"""Buckets and events as ActivityWatch writes them, in its exports and on its server alike."""

from collections.abc import Iterable
from datetime import UTC, datetime
from math import isfinite, nan
from typing import Any, NamedTuple

from lull import limits
from lull.errors import BadInput
from lull.text import printable, say_duration, shorten

WINDOWS = "currentwindow"
AFK = "afkstatus"

LONGEST_EVENT = 366 * 86400.0
LAST_INSTANT = datetime(2200, 1, 1, tzinfo=UTC).timestamp()
AFK_JITTER = 1.0
"""One absence is often written as several events with a few milliseconds between them."""


class Event(NamedTuple):
    start: float
    end: float
    data: dict[str, Any]

    @property
    def app(self) -> str:
        return self._text("app", limits.NAME_CHARS) or "unknown"

    @property
    def title(self) -> str:
        return self._text("title", limits.TITLE_CHARS)

    @property
    def is_afk(self) -> bool:
        return self._text("status", limits.NAME_CHARS).lower() == "afk"

    def _text(self, key: str, most: int) -> str:
        value = self.data.get(key)
        return "" if value is None else printable(str(value)[:most]).strip()


def parse_event(raw: object) -> Event:
    if not isinstance(raw, dict) or not isinstance(raw.get("data"), dict):
        raise BadInput("it is not an object with timestamp, duration and data")
    start = _parse_timestamp(raw.get("timestamp"))
    return Event(start, round(start + _parse_duration(raw.get("duration")), 6), raw["data"])


def host_of(bucket_id: str, bucket: dict[str, Any]) -> str:
    name = bucket.get("hostname") or bucket_id.partition("_")[2] or "unknown"
    return printable(str(name))[: limits.NAME_CHARS]


def absences(events: Iterable[Event]) -> list[tuple[float, float]]:
    """When there was no input, oldest first, with repeats and overlaps joined."""
    joined: list[tuple[float, float]] = []
    for start, end in sorted((event.start, event.end) for event in events if event.is_afk):
        if joined and start < joined[-1][1] + AFK_JITTER:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def _parse_timestamp(value: Any) -> float:
    try:
        moment = datetime.fromisoformat(value.strip().upper())
    except (AttributeError, ValueError):
        raise BadInput(f"its timestamp, {shorten(repr(value), 40)}, is not an ISO 8601 time") from None
    # ActivityWatch keeps UTC, and itself reads a time with no offset that way.
    instant = (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    if not 0 <= instant < LAST_INSTANT:
        raise BadInput(f"its timestamp, {value}, is out of range")
    return instant


def _parse_duration(value: Any) -> float:
    try:
        seconds = float(str(value))
    except ValueError:
        seconds = nan
    if not isfinite(seconds):
        raise BadInput(f"its duration, {shorten(repr(value), 40)}, is not a number of seconds")
    if abs(seconds) > LONGEST_EVENT:
        raise BadInput(f"its duration, {seconds:g} seconds, is past the limit of {say_duration(LONGEST_EVENT)}")
    return max(seconds, 0.0)  # A clock that was set back leaves negative ones.
