"""Bringing in history from ActivityWatch."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lull import limits
from lull.cli.output import progress_bar, say
from lull.client.api import Client
from lull.client.claim import claim, is_claimed
from lull.core.activity import Track
from lull.core.vocabulary import Span
from lull.settings.home import Home
from lull.text import say_duration

if TYPE_CHECKING:
    from lull.replay.history import ImportedHistory

app = typer.Typer()


@app.command("import")
def import_history(
    export: Annotated[Path, typer.Argument(metavar="EXPORT", help="An ActivityWatch export, .json or .json.gz.")],
) -> None:
    """Fill the timeline from an ActivityWatch export, and learn your breaks from it.

    Your privacy rules apply. Time that Lull has already recorded is left as it is, so importing twice adds
    nothing. It works whether or not Lull is running.

    \b
    Example:
      lull import aw-buckets-export.json
    """
    from lull.replay.export import read_export
    from lull.replay.history import history_of
    from lull.replay.report import say_hours
    from lull.settings.file import load_settings

    home, now = Home.find(), time.time()
    settings = load_settings(home)
    with progress_bar("Importing") as progress:
        history = history_of(read_export(export), settings, now, progress)
        is_running = os.environ.get("LULL_URL") or is_claimed(home)
        added = _send(history, Client.find(timeout=60)) if is_running else _save(history, home, now)
    say(f"Added {say_hours(added)} at the desk to the timeline." if added else "The timeline has gained nothing new.")
    if history.out_of_range:
        kept = say_duration(settings.retention.activity)
        say(f"Left out {say_hours(history.out_of_range)} from outside the last {kept} (retention.activity).")
    if history.learning:
        say(f"Timing has studied {say_hours(history.learning.watched)}. `lull timing` shows what it knows.")


def _save(history: "ImportedHistory", home: Home, now: float) -> float:
    from lull.features.timing.store import load_learned, save_learned
    from lull.store.database import Database
    from lull.store.imported import fill_in

    with claim(home), closing(Database(home.database)) as db, db.transaction():
        added = {track: fill_in(db, track, spans, now) for track, spans in history.tracks.items()}
        if history.learning:
            learned = load_learned(db)
            learned.adopt(history.learning.as_learned())
            save_learned(db, learned)
    return added[Track.APP]


def _send(history: "ImportedHistory", client: Client) -> float:
    """The server is the database's only writer while it runs."""
    added = dict.fromkeys(history.tracks, 0.0)
    for track, spans in history.tracks.items():
        for batch in _batches(spans):
            added[track] += client.request("POST", "/api/import", {"track": track, "spans": batch})["added"]
    if history.learning:
        client.request("POST", "/api/import", {"learning": history.learning.model_dump()})
    return added[Track.APP]


def _batches(spans: list[Span]) -> Iterator[list[tuple[float, float, str]]]:
    batch: list[tuple[float, float, str]] = []
    size = 0
    for span in spans:
        batch.append((span.start, span.end, span.name))
        size += 50 + 12 * len(span.name)  # As JSON, a character can take twelve bytes.
        if size > limits.REQUEST_BYTES / 2:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
