"""The messages of a replay: read from JSON Lines, or made up to sample the recording."""

import json
from collections.abc import Iterable
from datetime import datetime
from math import ceil
from operator import itemgetter
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from pydantic import ValidationError

from lull import limits
from lull.core.draft import Draft
from lull.errors import BadInput, TooLarge
from lull.features.activitywatch.events import LAST_INSTANT
from lull.replay.export import Recording, read_file
from lull.settings.fields import DAY, HOUR, explain
from lull.text import shorten

SAMPLE_EVERY = 2 * HOUR


class Arrival(NamedTuple):
    at: float
    id: str
    draft: Draft


class Stream(NamedTuple):
    """Messages of one kind, from a sender of their own."""

    per_hour: int
    draft: Draft


CHAT = Stream(8, Draft(content="Sample chat", sender="chat", urgency=3))
MAIL = Stream(4, Draft(content="Sample mail", sender="mail", urgency=2))


def read_arrivals(path: Path) -> list[Arrival]:
    """Oldest first. An id that is sent again is the same message, as it is for the server."""
    try:
        arrivals = _parse(read_file(path, limits.MESSAGES_FILE_BYTES))
    except BadInput as error:
        raise type(error)(f"{path}: {error}") from error
    first: dict[str, Arrival] = {}
    for arrival in sorted(arrivals, key=lambda arrival: arrival.at):
        first.setdefault(arrival.id, arrival)
    return list(first.values())


def busy_arrivals(recording: Recording, streams: Iterable[Stream] = (CHAT, MAIL)) -> list[Arrival]:
    """A busy day's messages, at random moments at the desk. A recording always gets the same ones."""
    scorer, random = recording.scorer(), Random(0)
    drawn = [
        (scorer.moment_after(random.uniform(0, scorer.time_at_desk)), draft)
        for per_hour, draft in streams
        for _ in range(ceil(per_hour * scorer.time_at_desk / HOUR))
    ]
    # Numbered, or the gate would fold them into one.
    return [
        Arrival(at, f"sample-{number}", draft.model_copy(update={"content": f"{draft.content} {number}"}))
        for number, (at, draft) in enumerate(sorted(drawn, key=itemgetter(0)), 1)
    ]


def sample_arrivals(recording: Recording, phase: float = 0.5) -> list[Arrival]:
    """An ordinary message for every two hours at the desk, or four in all for a short recording."""
    attended = recording.attended()
    every = min(SAMPLE_EVERY, sum(span.end - span.start for span in attended) / 4)
    arrivals: list[Arrival] = []
    ahead = phase * every
    for span in attended:
        while span.start + ahead < span.end:
            name = f"sample-{len(arrivals) + 1}"
            draft = Draft(content=f"Sample message {len(arrivals) + 1}", sender="sample", expires_in=30 * DAY)
            arrivals.append(Arrival(span.start + ahead, name, draft))
            ahead += every
        ahead -= span.end - span.start
    return arrivals


def _parse(text: str) -> list[Arrival]:
    if text.lstrip().startswith("["):
        raise BadInput("it is a JSON list: write one message a line, with no brackets or commas between them")
    arrivals: list[Arrival] = []
    # Not splitlines(), which would also break at a line separator inside a message's text.
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        try:
            if line := line.strip().lstrip("\ufeff"):
                arrivals.append(_parse_line(line, f"replayed-{len(arrivals) + 1}"))
        except BadInput as error:
            raise type(error)(f"line {number}: {error}") from error
    return arrivals


def _parse_line(line: str, default_id: str) -> Arrival:
    if len(line) > limits.REQUEST_BYTES:
        raise TooLarge(f"it is past the limit of {limits.REQUEST_BYTES:,} bytes for a message")
    try:
        body = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"it is not one JSON object on one line ({getattr(error, 'msg', 'too large')})") from error
    if not isinstance(body, dict):
        raise BadInput("it is not a JSON object")
    at = _parse_time(body.pop("at", None))
    try:
        draft = Draft.model_validate(body)
    except ValidationError as error:
        raise BadInput(explain(error)) from error
    return Arrival(at, draft.id or default_id, draft)


def _parse_time(value: Any) -> float:
    example = "write one like 2026-03-02T09:30:00+01:00"
    if value is None:
        raise BadInput(f"at: the time of arrival is missing: {example}")
    try:
        moment = datetime.fromisoformat(value.strip().upper())
    except (AttributeError, ValueError):
        raise BadInput(f"at: {shorten(repr(value), 40)} is not an ISO 8601 time: {example}") from None
    if moment.tzinfo is None:
        raise BadInput(f"at: {value!r} has no offset: {example}")
    if not 0 <= moment.timestamp() < LAST_INSTANT:
        raise BadInput(f"at: {value!r} is out of range")
    return moment.timestamp()
