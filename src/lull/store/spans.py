"""The timeline: spans of states, apps and meetings."""

from collections.abc import Iterable

from lull.core.activity import Track
from lull.core.context.apps import is_same_app
from lull.core.vocabulary import Span
from lull.store.database import Database

# Only the last span to start before a time can reach into it, which keeps this off the rest of the history.
_OVERLAPS = """track = :track AND start_ms < :end AND start_ms + length_ms > :start AND start_ms >= coalesce(
                   (SELECT max(start_ms) FROM spans WHERE track = :track AND start_ms <= :start), :start)"""


def save_spans(db: Database, spans: Iterable[tuple[Track, Span]]) -> None:
    """A span that is saved again, having grown, replaces itself."""
    rows = [(track, _ms(span.start), _ms(span.end) - _ms(span.start), span.name) for track, span in spans]
    db.execute_many("INSERT OR REPLACE INTO spans VALUES (?, ?, ?, ?)", rows)


def spans_between(db: Database, track: Track, start: float, end: float) -> list[Span]:
    """Oldest first, and cut to that time."""
    rows = db.query(
        f"SELECT start_ms, start_ms + length_ms, name FROM spans WHERE {_OVERLAPS} ORDER BY start_ms",
        {"track": track, "start": _ms(start), "end": _ms(end)},
    )
    return [Span(max(start, first / 1000), min(end, last / 1000), name) for first, last, name in rows]


def prune_spans(db: Database, before: float) -> None:
    db.execute_many("DELETE FROM spans WHERE track = ? AND start_ms < ?", [(t, _ms(before)) for t in Track])


def forget_spans(db: Database, track: Track, start: float, end: float) -> int:
    """Cut that time out of the track. Returns how many spans it touched."""
    bounds = {"track": track, "start": _ms(start), "end": _ms(end)}
    tail = "SELECT track, :end, start_ms + length_ms - :end, name FROM spans"
    with db.transaction():
        db.execute(f"INSERT OR IGNORE INTO spans {tail} WHERE {_OVERLAPS} AND start_ms + length_ms > :end", bounds)
        cut = db.execute(
            f"UPDATE spans SET length_ms = :start - start_ms WHERE {_OVERLAPS} AND start_ms < :start", bounds
        )
        return cut.rowcount + db.execute(f"DELETE FROM spans WHERE {_OVERLAPS}", bounds).rowcount


def forget_app(db: Database, app: str) -> int:
    """Remove an app's spans, and the titles that it had. Returns how many stays that was."""
    names = [name for (name,) in db.query("SELECT DISTINCT name FROM spans WHERE track = ?", (Track.APP,))]
    removing = "DELETE FROM spans WHERE track = ? AND name = ? RETURNING start_ms, start_ms + length_ms"
    with db.transaction():
        stays = [row for name in names if is_same_app(name, app) for row in db.query(removing, (Track.APP, name))]
        for start, end in stays:
            forget_spans(db, Track.TITLE, start / 1000, end / 1000)
    return len(stays)


def _ms(instant: float) -> int:
    return round(instant * 1000)
