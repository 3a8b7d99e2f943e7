"""What ActivityWatch's buckets and events mean. Replay and the live follower both read them through this module."""

from collections.abc import Iterable
from datetime import UTC, datetime
from math import inf, isfinite, nan
from typing import Any, NamedTuple

from lull import limits
from lull.core.context.apps import bare_name
from lull.errors import BadInput
from lull.text import printable, say_duration, shorten

WINDOWS = "currentwindow"
AFK = "afkstatus"

LONGEST_EVENT = 366 * 86400.0
LAST_INSTANT = datetime(2200, 1, 1, tzinfo=UTC).timestamp()
AFK_JITTER = 1.0
"""One absence is often written as several events with a few milliseconds between them."""
AFK_AFTER = 180.0
"""ActivityWatch records an absence only this long after the last input."""
STALE_AFTER = 60.0
"""Its watchers queue events for ten seconds or so. One that has written nothing for this long has stopped."""
LONGEST_AFK_GAP = AFK_AFTER + STALE_AFTER
"""A longer gap in the AFK bucket means that the machine slept, or that the watcher had stopped."""

UNKNOWN_APP = "unknown"
"""What the window watcher records when it cannot see, as an X11 watcher does all day on Wayland."""
UNKNOWN_GRACE = 30.0
"""For this long after a known window, an unknown one is taken for a menu or a system dialog over it."""

_LOCK_SCREENS = frozenset(
    """
    loginwindow screensaverengine lockapp logonui gnome-screensaver cinnamon-screensaver mate-screensaver
    xfce4-screensaver xscreensaver kscreenlocker_greet light-locker i3lock slock xsecurelock swaylock hyprlock
    """.split()  # noqa: SIM905
)


class Event(NamedTuple):
    """One event of a window bucket or an AFK bucket."""

    start: float
    end: float
    data: dict[str, Any]

    @property
    def app(self) -> str:
        name = self._text("app", limits.NAME_CHARS)
        return UNKNOWN_APP if name.lower() in ("", UNKNOWN_APP) else name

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


def is_lock_screen(app: str) -> bool:
    return bare_name(app).rpartition(".")[2] in _LOCK_SCREENS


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


def afk_gaps(events: list[Event]) -> list[tuple[float, float]]:
    """When the AFK watcher wrote nothing, from its first event on, oldest first. The last gap has no end."""
    if all(event.is_afk for event in events):
        return []  # A bucket that lists only absences says nothing by its gaps.
    gaps, covered_until = [], min(event.start for event in events)
    for start, end in sorted((event.start, event.end) for event in events):
        if start - covered_until > LONGEST_AFK_GAP:
            gaps.append((covered_until, start))
        covered_until = max(covered_until, end)
    return [*gaps, (covered_until, inf)]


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
