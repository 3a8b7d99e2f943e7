"""Reading an ActivityWatch export into what was in front, on which device, and whether anyone was there."""

import gzip
import json
import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Any, NamedTuple

from lull import limits
from lull.core.timing.scoring import DeliveryScorer
from lull.errors import BadInput, TooLarge
from lull.features.activitywatch.events import (
    AFK,
    LONGEST_AFK_GAP,
    UNKNOWN_APP,
    UNKNOWN_GRACE,
    WINDOWS,
    Event,
    absences,
    afk_gaps,
    host_of,
    is_lock_screen,
    parse_event,
)
from lull.text import decode, shorten

POLL = 1.0
"""How often ActivityWatch looks at the window in front."""
HOW_TO_EXPORT = "In ActivityWatch, choose Raw Data, then Export all buckets as JSON"
_CHUNK_BYTES = limits.MB
_CHARS_PER_VALUE = 8
"""An export has at least 14 characters for each comma and opening bracket."""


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
    """The windows of all hosts in an export."""

    spans: list[RecordedSpan]
    """In order of their start. Those of one device never overlap."""
    end: float

    @property
    def start(self) -> float:
        return self.spans[0].start

    def attended(self) -> list[RecordedSpan]:
        """Where the user was, one place at a time: of two devices in use, the one that switched last."""
        return list(_topmost([span for span in self.spans if span.idle_since is None]))

    def scorer(self) -> DeliveryScorer:
        return DeliveryScorer([(start, end, (app, title)) for start, end, _, app, title, _ in self.attended()])


def read_export(path: Path) -> Recording:
    try:
        return parse_export(_load(read_file(path, limits.EXPORT_BYTES)))
    except BadInput as error:
        raise type(error)(f"{path}: {error}") from error
    except MemoryError:
        pass  # Raised below, once the traceback has let go of what was read.
    raise TooLarge(f"{path}: there is not enough memory to read it. Export fewer buckets, or free some memory")


def read_file(path: Path, most: int) -> str:
    """A text file, gzipped or not, whatever its name says."""
    try:
        with path.open("rb") as file:
            if path.stat().st_size > most:
                raise TooLarge(f"it is past the limit of {most // limits.MB} MB")
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            source, unpacked = gzip.GzipFile(fileobj=file) if zipped else file, bytearray()
            # In pieces, as `read(most)` would reserve that much memory for a file of any size.
            while len(unpacked) <= most and (chunk := source.read(_CHUNK_BYTES)):
                unpacked += chunk
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInput(f"its gzip data is damaged or cut short ({error})") from error
    except OSError as error:
        raise BadInput(f"it cannot be read: {error.strerror}") from error
    if len(unpacked) > most:
        raise TooLarge(f"unpacked, it is past the limit of {most // limits.MB} MB")
    data = bytes(unpacked)
    del unpacked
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

    spans: list[RecordedSpan] = []
    ends: list[float] = []
    for host, windows in events[WINDOWS].items():
        in_front = list(_topmost(_lasting(host, windows)))
        afk = events[AFK][host]
        ends += [window.end for window in in_front[-1:]] + [event.end for event in afk]
        awake = _drop_sleep(_bridge_unknown(in_front), afk_gaps(afk))
        spans += map(_mark_lock, _mark_absences(awake, absences(afk)))
    if not spans:
        raise BadInput(f"it has no window events (a bucket of type {WINDOWS}) that last. {HOW_TO_EXPORT}")
    if sum(span.end - span.start for span in spans) > limits.DURATION_SECONDS:
        raise TooLarge("it is past the limit of ten years of recording")
    spans.sort(key=lambda span: (span.start, span.device))
    return Recording(spans, max(ends))


def _load(text: str) -> object:
    if not text.strip():
        raise BadInput(f"it is empty. {HOW_TO_EXPORT}")
    # A few hundred kilobytes of gzip can unpack to millions of empty lists, which take gigabytes once parsed.
    if sum(map(text.count, "{[,")) > limits.MB + len(text) / _CHARS_PER_VALUE:
        raise BadInput(f"it is not an ActivityWatch export, as it holds millions of tiny values. {HOW_TO_EXPORT}")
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
    """Drops events of no length, but for a run of them, which is a title that changed at every poll."""
    spans = []
    last_flicker = -inf
    for event in sorted(windows, key=lambda event: (event.start, -event.end)):
        end = event.end
        if end > event.start:
            last_flicker = -inf
        else:
            end += POLL if POLL / 2 < event.start - last_flicker < POLL * 2.5 else 0
            last_flicker = event.start
        if end > event.start:
            spans.append(RecordedSpan(event.start, end, host, event.app, event.title))
    return spans


def _topmost(spans: list[RecordedSpan]) -> Iterator[RecordedSpan]:
    """Where spans overlap the later start is in front, and the earlier one shows again after it."""
    beneath: list[RecordedSpan] = []
    now = -inf
    for arrival in [*spans, None]:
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


def _bridge_unknown(spans: list[RecordedSpan]) -> Iterator[RecordedSpan]:
    """Counts the first seconds of an unknown window as the known one before it."""
    known: RecordedSpan | None = None
    for span in spans:
        if span.app != UNKNOWN_APP:
            known = span
        elif known and span.start < (until := min(span.end, known.end + UNKNOWN_GRACE)):
            yield known._replace(start=span.start, end=until)
            span = span._replace(start=until)
        if span.start < span.end:
            yield span


def _drop_sleep(spans: Iterator[RecordedSpan], gaps: list[tuple[float, float]]) -> Iterator[RecordedSpan]:
    """Cuts out where one window stays in front through a gap in the AFK bucket, as it does while the machine sleeps.

    Windows that keep changing stay: the user was there, and only the AFK watcher had stopped.
    """
    gap_ends = [end for _, end in gaps]
    for span in spans:
        index = bisect_right(gap_ends, span.start)
        while index < len(gaps) and gaps[index][0] < span.end:
            asleep, awake = max(gaps[index][0], span.start), min(gaps[index][1], span.end)
            if awake - asleep > LONGEST_AFK_GAP:
                if span.start < asleep:
                    yield span._replace(end=asleep)
                span = span._replace(start=awake)
            index += 1
        if span.start < span.end:
            yield span


def _mark_lock(span: RecordedSpan) -> RecordedSpan:
    is_absence = span.idle_since is None and is_lock_screen(span.app)
    return span._replace(idle_since=span.start) if is_absence else span


def _mark_absences(spans: Iterator[RecordedSpan], away: list[tuple[float, float]]) -> Iterator[RecordedSpan]:
    upcoming = (absence for absence in away if absence[0] < absence[1])
    left, back = next(upcoming, (inf, inf))
    for span in spans:
        while left < span.end:
            if span.start < left:
                yield span._replace(end=left)
                span = span._replace(start=left)
            if span.end <= back:
                span = span._replace(idle_since=left)
                break
            if span.start < back:
                yield span._replace(end=back, idle_since=left)
                span = span._replace(start=back)
            left, back = next(upcoming, (inf, inf))
        yield span
