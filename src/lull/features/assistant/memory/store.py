"""Long-term memories, with their words in FTS5 and their vectors beside them."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal
from unicodedata import normalize

from lull.settings.llm import PrivateKind
from lull.store.database import Database, Row

Source = Literal["note", "chat"]

# Thai, kana, Han and Hangul do not part their words with spaces, so each character is indexed as one.
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")

MATCHES_RANKED = 2000
"""A search ranks only the newest of its matches, so that its cost has a ceiling."""


@dataclass(frozen=True, slots=True)
class Memory:
    id: int
    at: float
    text: str
    about: str
    """The title of the meeting that a note is about, if any."""
    source: Source
    topics: frozenset[PrivateKind]


def add_memory(
    db: Database,
    at: float,
    text: str,
    about: str = "",
    source: Source = "note",
    topics: Iterable[PrivateKind] = (),
    until: float | None = None,
) -> Memory:
    with db.transaction():
        (row,) = db.query(
            "INSERT INTO memories (at, until, text, about, source, topics) VALUES (?, ?, ?, ?, ?, ?) RETURNING *",
            (at, until or at, text, about, source, json.dumps(sorted(topics))),
        )
        words = _spaced(f"{about} {text}")
        db.execute("INSERT INTO memory_words (rowid, words) VALUES (?, ?)", (row["id"], words))
    return _memory(row)


def list_memories(db: Database, limit: int, before: int | None = None) -> list[Memory]:
    sql = "SELECT * FROM memories WHERE id < coalesce(?, 1e18) ORDER BY id DESC LIMIT ?"
    return [_memory(row) for row in db.query(sql, (before, limit))]


def memories_by_id(db: Database, ids: Sequence[int]) -> list[Memory]:
    sql = "SELECT m.* FROM json_each(?) wanted JOIN memories m ON m.id = wanted.value ORDER BY wanted.key"
    return [_memory(row) for row in db.query(sql, (json.dumps(ids),))]


def notes_between(db: Database, start: float, end: float) -> list[Memory]:
    sql = "SELECT * FROM memories WHERE at >= ? AND at < ? AND source = 'note' ORDER BY at"
    return [_memory(row) for row in db.query(sql, (start, end))]


def match_words(db: Database, words: Sequence[str], limit: int, *, every: bool = False) -> list[int]:
    """Memories with any of the words, best first; or with every one of them, newest first."""
    if not words:
        return []
    phrases = ['"{}"'.format(_spaced(word).replace('"', '""')) for word in words]
    rows = db.query(
        "SELECT rowid FROM"
        " (SELECT rowid, rank FROM memory_words WHERE memory_words MATCH ? ORDER BY rowid DESC LIMIT ?)"
        " ORDER BY iif(?, 0, rank), rowid DESC LIMIT ?",
        ((" AND " if every else " OR ").join(phrases), MATCHES_RANKED, every, limit),
    )
    return [row[0] for row in rows]


def delete_memory(db: Database, memory_id: int) -> bool:
    return _delete(db, "id = ?", (memory_id,)) > 0


def forget_memories(db: Database, start: float, end: float) -> None:
    _delete(db, "until >= ? AND at < ?", (start, end))


def without_vector(db: Database, model: str, among: int, topics: Iterable[PrivateKind], limit: int) -> list[Memory]:
    """Those of the newest `among` memories that hold no other topics and that this model has not embedded."""
    rows = db.query(
        "SELECT * FROM (SELECT * FROM memories ORDER BY id DESC LIMIT ?) m"
        " WHERE NOT EXISTS (SELECT 1 FROM memory_vectors WHERE memory_id = m.id AND model = ?)"
        " AND NOT EXISTS (SELECT value FROM json_each(m.topics) EXCEPT SELECT value FROM json_each(?))"
        " LIMIT ?",
        (among, model, json.dumps(list(topics)), limit),
    )
    return [_memory(row) for row in rows]


def save_vectors(db: Database, model: str, vectors: Iterable[tuple[int, bytes, bytes]]) -> None:
    """Each is a memory's id, signs and vector. One whose memory has been deleted meanwhile is left out."""
    db.execute_many(
        "INSERT OR REPLACE INTO memory_vectors SELECT id, ?, ?, ? FROM memories WHERE id = ?",
        [(model, signs, vector, memory_id) for memory_id, signs, vector in vectors],
    )


def newest_signs(db: Database, model: str, limit: int) -> list[Row]:
    sql = "SELECT memory_id, signs FROM memory_vectors WHERE model = ? ORDER BY memory_id DESC LIMIT ?"
    return db.query(sql, (model, limit))


def vectors_of(db: Database, ids: Sequence[int]) -> list[Row]:
    sql = "SELECT memory_id, vector FROM memory_vectors WHERE memory_id IN (SELECT value FROM json_each(?))"
    return db.query(sql, (json.dumps(ids),))


def _delete(db: Database, where: str, parameters: tuple[float, ...]) -> int:
    with db.transaction():
        deleted = db.execute(f"DELETE FROM memories WHERE {where}", parameters).rowcount
        if deleted:
            # FTS5 only marks a deletion: the words stay in the file until its index is merged.
            db.execute("INSERT INTO memory_words (memory_words) VALUES ('optimize')")
    return deleted


def _spaced(text: str) -> str:
    return UNSPACED.sub(r" \g<0> ", normalize("NFKC", text).casefold())


def _memory(row: Row) -> Memory:
    return Memory(row["id"], row["at"], row["text"], row["about"], row["source"], frozenset(json.loads(row["topics"])))
