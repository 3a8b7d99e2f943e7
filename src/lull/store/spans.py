"""The timeline: spans of states, apps and meetings."""

from collections.abc import Iterable

from lull.core.activity import Track
from lull.core.context.apps import is_same_app
from lull.core.vocabulary import Span
from lull.store.database import Database
from lull.store.rows import Rows

LAST_INSTANT = 2.0**37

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


def has_spans(db: Database, track: Track, start: float, end: float) -> bool:
    bounds = {"track": track, "start": _ms(start), "end": _ms(end)}
    return db.one(f"SELECT 1 FROM spans WHERE {_OVERLAPS} LIMIT 1", bounds) is not None


def rows_of(db: Database, track: Track) -> Rows:
    return Rows(db, "spans", "track = ?", (track,))


def ended_before(db: Database, before: float) -> Rows:
    tracks, limit = ", ".join(f"'{track}'" for track in Track), _ms(max(before, 0))
    return Rows(db, "spans", f"track IN ({tracks}) AND start_ms < ? AND start_ms + length_ms <= ?", (limit, limit))


def stored_apps(db: Database) -> list[str]:
    return [name for (name,) in rows_of(db, Track.APP).select("DISTINCT name")]


def names_outside(db: Database, track: Track, start: float, end: float) -> set[str]:
    """Of the spans that are left, whole or in part, once that time is cut out."""
    sql = "SELECT DISTINCT name FROM spans WHERE track = ? AND (start_ms < ? OR start_ms + length_ms > ?)"
    return {name for (name,) in db.query(sql, (track, _ms(start), _ms(end)))}


def stays_in(db: Database, app: str) -> list[Span]:
    sql = "SELECT start_ms, start_ms + length_ms FROM spans WHERE track = ? AND name = ?"
    names = [name for name in stored_apps(db) if is_same_app(name, app)]
    return [Span(start / 1000, end / 1000, name) for name in names for start, end in db.query(sql, (Track.APP, name))]


def forget_spans(db: Database, track: Track, start: float, end: float) -> None:
    """Cut that time out of the track."""
    bounds = {"track": track, "start": _ms(start), "end": _ms(end)}
    tail = "SELECT track, :end, start_ms + length_ms - :end, name FROM spans"
    with db.transaction():
        db.execute(f"INSERT OR IGNORE INTO spans {tail} WHERE {_OVERLAPS} AND start_ms + length_ms > :end", bounds)
        db.execute(f"UPDATE spans SET length_ms = :start - start_ms WHERE {_OVERLAPS} AND start_ms < :start", bounds)
        db.execute(f"DELETE FROM spans WHERE {_OVERLAPS}", bounds)


def _ms(instant: float) -> int:
    return round(instant * 1000)
