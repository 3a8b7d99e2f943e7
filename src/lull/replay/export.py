"""Reading an ActivityWatch export into what was in front, on which device, and whether anyone was there."""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from lull import limits
from lull.core.timing.scoring import DeliveryScorer
from lull.errors import BadInput, TooLarge
from lull.features.activitywatch.events import AFK, WINDOWS, Event, absences, host_of, parse_event
from lull.text import decode, shorten

POLL = 1.0
"""How often ActivityWatch looks at the window in front."""
HOW_TO_EXPORT = "In ActivityWatch, choose Raw Data, then Export all buckets as JSON"


class RecordedSpan(NamedTuple):
    """One window in front. `idle_since` is the last input if the user had left, and None if they were there."""

    start: float
    end: float
    device: str
    app: str
    title: str
    idle_since: float | None = None


@dataclass(frozen=True)
class Recording:
    stretches: list[RecordedSpan]
    """By start. Those of one device never overlap."""
    end: float

    @property
    def start(self) -> float:
        return self.stretches[0].start

    def attended(self) -> list[RecordedSpan]:
        """Where the user was, one place at a time: of two devices in use, the one that switched last."""
        return list(_topmost([stretch for stretch in self.stretches if stretch.idle_since is None]))

    def scorer(self) -> DeliveryScorer:
        return DeliveryScorer([(start, end, (app, title)) for start, end, _, app, title, _ in self.attended()])


def read_export(path: Path) -> Recording:
    try:
        return parse_export(_load(read_file(path, limits.EXPORT_BYTES)))
    except BadInput as error:
        raise type(error)(f"{path}: {error}") from error


def read_file(path: Path, most: int) -> str:
    """A text file, gzipped or not, whatever its name says."""
    try:
        with path.open("rb") as file:
            if path.stat().st_size > most:
                raise TooLarge(f"it is past the limit of {most // limits.MB} MB")
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            data = (gzip.GzipFile(fileobj=file) if zipped else file).read(most + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInput(f"its gzip data is damaged or cut short ({error})") from error
    except OSError as error:
        raise BadInput(f"it cannot be read: {error.strerror}") from error
    if len(data) > most:
        raise TooLarge(f"unpacked, it is past the limit of {most // limits.MB} MB")
    if data.startswith(b"PK\x03\x04"):
        raise BadInput("it is a zip archive: unpack it first")
    return decode(data).rstrip("\0\x1a")


def parse_export(document: object) -> Recording:
    events: dict[str, dict[str, list[Event]]] = {WINDOWS: defaultdict(list), AFK: defaultdict(list)}
    for name, bucket in _buckets(document).items():
        if not isinstance(bucket, dict):
            raise BadInput(f"bucket {shorten(name, 60)} is not an object")
        if (kind := str(bucket.get("type")).strip().lower()) in events:
            events[kind][host_of(name, bucket)] += _events(shorten(name, 60), bucket)
    if len(events[WINDOWS]) > limits.DEVICES:
        raise TooLarge(f"it has more than the limit of {limits.DEVICES} hosts")

    stretches: list[RecordedSpan] = []
    for host, windows in events[WINDOWS].items():
        stretches += _mark_absences(_topmost(_lasting(host, windows)), absences(events[AFK][host]))
    if not stretches:
        raise BadInput(f"it has no window events (a bucket of type {WINDOWS}) that last. {HOW_TO_EXPORT}")
    if sum(stretch.end - stretch.start for stretch in stretches) > limits.DURATION_SECONDS:
        raise TooLarge("it is past the limit of ten years of recording")
    stretches.sort(key=lambda stretch: (stretch.start, stretch.device))
    afk_ends = [event.end for host in events[WINDOWS] for event in events[AFK][host]]
    return Recording(stretches, max(afk_ends + [stretch.end for stretch in stretches]))


def _load(text: str) -> object:
    if not text.strip():
        raise BadInput(f"it is empty. {HOW_TO_EXPORT}")
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise BadInput("its values are nested too deeply") from None
    except ValueError as error:
        raise BadInput(f"it is not JSON: {error}") from error


def _buckets(document: object) -> dict[str, Any]:
    buckets = document.get("buckets") if isinstance(document, dict) else None
    if isinstance(buckets, list):
        return {str(number): bucket for number, bucket in enumerate(buckets, 1)}
    if not isinstance(buckets, dict):
        raise BadInput(f'it is not an ActivityWatch export, as it has no "buckets". {HOW_TO_EXPORT}')
    return buckets


def _events(name: str, bucket: dict[str, Any]) -> Iterator[Event]:
    if not isinstance(bucket.get("events"), list):
        raise BadInput(f"bucket {name} has no list of events. {HOW_TO_EXPORT}")
    for number, raw in enumerate(bucket["events"], 1):
        try:
            yield parse_event(raw)
        except BadInput as error:
            raise BadInput(f"event {number} of bucket {name}: {error}") from error


def _lasting(host: str, windows: list[Event]) -> list[RecordedSpan]:
    """Events of no length are dropped, but a run of them is a title that changed at every poll."""
    stretches = []
    last_flicker = -inf
    for event in sorted(windows, key=lambda event: (event.start, -event.end)):
        end = event.end
        if end > event.start:
            last_flicker = -inf
        else:
            end += POLL if POLL / 2 < event.start - last_flicker < POLL * 2.5 else 0
            last_flicker = event.start
        if end > event.start:
            stretches.append(RecordedSpan(event.start, end, host, event.app, event.title))
    return stretches


def _topmost(stretches: list[RecordedSpan]) -> Iterator[RecordedSpan]:
    """Where stretches overlap the later start is in front, and the earlier one shows again after it."""
    beneath: list[RecordedSpan] = []
    now = -inf
    for arrival in [*stretches, None]:
        until = arrival.start if arrival else inf
        while beneath and now < until:
            top = beneath[-1]
            if top.end > now:
                end = min(top.end, until)
                yield top if (top.start, top.end) == (now, end) else top._replace(start=now, end=end)
                now = end
            if top.end <= now:
                beneath.pop()
        if arrival:
            beneath.append(arrival)
            now = until


def _mark_absences(stretches: Iterator[RecordedSpan], away: list[tuple[float, float]]) -> Iterator[RecordedSpan]:
    upcoming = (absence for absence in away if absence[0] < absence[1])
    left, back = next(upcoming, (inf, inf))
    for stretch in stretches:
        while left < stretch.end:
            if stretch.start < left:
                yield stretch._replace(end=left)
                stretch = stretch._replace(start=left)
            if stretch.end <= back:
                stretch = stretch._replace(idle_since=left)
                break
            if stretch.start < back:
                yield stretch._replace(end=back, idle_since=left)
                stretch = stretch._replace(start=back)
            left, back = next(upcoming, (inf, inf))
        yield stretch
