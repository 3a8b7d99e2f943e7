"""Probes and their readings. It uses only the standard library, so that the Windows probe runs under Wine."""

import json
import zlib
from collections.abc import AsyncGenerator, Callable, Iterable
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

PAUSE = 2.0
"""Input after this many idle seconds wakes a probe, on platforms that can announce it."""


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int


@dataclass(frozen=True, slots=True)
class ProbeReading:
    """One look at the desktop. A probe fills in what it knows and leaves the rest."""

    app: str | None = None
    """Empty when no window is in front."""
    title: str | None = None
    window: str | None = None
    """An id that is unique among the app's windows."""
    box: Box | None = None
    fullscreen: bool = False
    last_input: float | None = None
    """On the clock of `time.monotonic`."""
    locked: bool = False
    presenting: bool = False
    do_not_disturb: bool = False
    microphone_users: tuple[tuple[str, ...], ...] = ()
    """For each app that is recording, all the names that it goes by."""
    network: str | None = None
    battery_level: float | None = None
    charging: bool | None = None
    blind_spot: str | None = None
    """What the probe cannot see although it works, and how to fix that."""


Readings = AsyncGenerator[ProbeReading, None]


class Probe(NamedTuple):
    name: str
    watch: Callable[[float], Readings]
    """Yields at once, then on every change that the platform announces, and at least as often as asked.
    Raises LullError, with the fix, when it cannot go on."""
    slow: bool = False
    """It is polled once per heartbeat, not once per interval."""


def combine(readings: Iterable[ProbeReading]) -> ProbeReading:
    """Each field from the first reading that fills it in."""
    filled: dict[str, Any] = {}
    for reading in reversed(list(readings)):
        filled |= {name: value for name, blank in _BLANKS if (value := getattr(reading, name)) is not blank}
    return ProbeReading(**filled)


_BLANKS = [(field.name, field.default) for field in fields(ProbeReading)]


def name_network(kind: str, router: str) -> str:
    """A 16-bit hash: enough to tell a person's few networks apart, but not to locate the router."""
    return f"{kind}:{zlib.crc32(router.encode()) & 0xFFFF:04x}" if router.strip("0:") else kind


def parse_window(text: str) -> ProbeReading:
    """Reads the JSON that the GNOME extension and the KWin script send."""
    window = json.loads(text)
    return ProbeReading(
        app=window.get("app") or "",
        title=window.get("title") or "",
        window=window.get("id"),
        box=Box(*map(round, window["box"])) if "box" in window else None,
        fullscreen=bool(window.get("fullscreen")),
        presenting=bool(window.get("sharing")),
    )
