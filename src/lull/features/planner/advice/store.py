"""What the rules have advised, so that they say it once and can take it back."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from lull.store.database import Database


class Given(NamedTuple):
    id: str
    rule: str
    topic: str
    message_id: str
    given_at: float
    stands: bool = True
    """Its reason still holds."""
    listed: bool = False
    """It has been listed in the result of a job that was run by hand."""


def record_advice(db: Database, given: Given) -> None:
    db.execute("INSERT OR IGNORE INTO advice VALUES (?, ?, ?, ?, ?, ?, ?)", given)


def was_given(db: Database, id: str) -> bool:
    return db.one("SELECT 1 FROM advice WHERE id = ?", (id,)) is not None


def last_given(db: Database, topic: str, before: float = inf) -> float | None:
    at: float | None = db.value("SELECT max(given_at) FROM advice WHERE topic = ? AND given_at < ?", (topic, before))
    return at


def current_advice(db: Database) -> list[Given]:
    return [Given(*row) for row in db.query("SELECT * FROM advice INDEXED BY advice_standing WHERE stands")]


def advice_in(db: Database, message_id: str) -> Given | None:
    row = db.one("SELECT * FROM advice WHERE message_id = ?", (message_id,))
    return None if row is None else Given(*row)


def mark_lapsed(db: Database, ids: Iterable[str]) -> None:
    db.execute_many("UPDATE advice SET stands = 0 WHERE id = ?", [(id,) for id in ids])


def mark_listed(db: Database, ids: Iterable[str]) -> None:
    db.execute_many("UPDATE advice SET listed = 1 WHERE id = ?", [(id,) for id in ids])


def forget_advice(db: Database, start: float, end: float) -> None:
    """What still stands is kept, or it would be said again."""
    db.execute("DELETE FROM advice WHERE given_at >= ? AND given_at < ? AND NOT stands", (start, end))


def given_since(db: Database, start: float) -> set[str]:
    return {row[0] for row in db.query("SELECT id FROM advice WHERE given_at >= ?", (start,))}
