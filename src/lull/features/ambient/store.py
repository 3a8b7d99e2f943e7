"""What ambient awareness has learned, and the outcomes of the bridge's events. Every table is bounded."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple, fields

from lull.core.ambient.bridge import EventOutcome, Handling
from lull.core.ambient.knowledge import Knowledge, PlaceVisit, Trait
from lull.core.ambient.places import KnownPlace
from lull.core.ambient.rhythm import Rhythm
from lull.store.database import Database, Parameters
from lull.store.values import read_value, write_value

KEPT_OUTCOMES = 500

_PLACE_COLUMNS = [field.name for field in fields(KnownPlace)]


def load_knowledge(db: Database) -> Knowledge:
    return Knowledge(
        (Trait(**row) for row in db.query("SELECT * FROM traits ORDER BY key")),
        (KnownPlace(**row) for row in db.query("SELECT * FROM place_fingerprints")),
        Rhythm(**read_value(db, "rhythm") or {}),
        (PlaceVisit(**row) for row in db.query("SELECT * FROM place_visits ORDER BY rowid")),
        (row["key"] for row in db.query("SELECT key FROM forgotten")),
    )


def save_knowledge(db: Database, knowledge: Knowledge) -> None:
    """Replace it whole: it is a few hundred rows at most."""
    rhythm = knowledge.rhythm
    with db.transaction():
        _replace(db, "traits", Trait._fields, knowledge.traits.values())
        _replace(db, "place_fingerprints", _PLACE_COLUMNS, map(astuple, knowledge.places.known.values()))
        _replace(db, "place_visits", PlaceVisit._fields, knowledge.visits)
        _replace(db, "forgotten", ["key"], ([key] for key in knowledge.forgotten))
        write_value(db, "rhythm", {"counts": rhythm.counts, "days": rhythm.days, "last_day": rhythm.last_day})


def record_outcomes(db: Database, outcomes: Iterable[EventOutcome]) -> None:
    with db.transaction():
        _insert(db, "bridge_events", EventOutcome._fields, outcomes)
        db.execute("DELETE FROM bridge_events WHERE id <= last_insert_rowid() - ?", (KEPT_OUTCOMES,))


def recent_outcomes(db: Database, limit: int) -> list[EventOutcome]:
    """Newest first."""
    sql = "SELECT at, kind, summary, outcome, reason FROM bridge_events ORDER BY id DESC LIMIT ?"
    return [EventOutcome(**row) for row in db.query(sql, (limit,))]


def last_fired(db: Database) -> dict[str, float]:
    sql = "SELECT kind, max(at) FROM bridge_events WHERE outcome = ? GROUP BY kind"
    return {row[0]: row[1] for row in db.query(sql, (Handling.FIRED,))}


def forget_outcomes(db: Database, start: float, end: float) -> None:
    db.execute("DELETE FROM bridge_events WHERE at >= ? AND at < ?", (start, end))


def _replace(db: Database, table: str, columns: Sequence[str], rows: Iterable[Parameters]) -> None:
    db.execute(f"DELETE FROM {table}")
    _insert(db, table, columns, rows)


def _insert(db: Database, table: str, columns: Sequence[str], rows: Iterable[Parameters]) -> None:
    db.execute_many(f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})", rows)
