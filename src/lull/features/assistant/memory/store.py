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

# Thai, kana, Han and Hangul are written without spaces between words, so each character is indexed as one.
UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")

MATCHES_RANKED = 2000
"""A search ranks only the newest of its matches, so that its cost has a ceiling."""

_INDEXES = ("memory_words", "memory_prefixes")


@dataclass(frozen=True, slots=True)
class Memory:
    """A note that the user wrote, or a fact that the model drew from chat."""

    id: int
    at: float
    text: str
    about: str
    """The title of the meeting that a note is about, if any."""
    source: Source
    topics: frozenset[PrivateKind]
    until: float | None = None
    """For a fact from chat, the time of the last message that it was drawn from."""


def add_memory(
    db: Database,
    at: float,
    text: str,
    about: str = "",
    source: Source = "note",
    topics: Iterable[PrivateKind] = (),
    until: float | None = None,
    memory_id: int | None = None,
) -> Memory:
    with db.transaction():
        (row,) = db.query(
            "INSERT INTO memories (id, at, until, text, about, source, topics)"
            " VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *",
            (memory_id, at, until or at, text, about, source, json.dumps(sorted(topics))),
        )
        for index in _INDEXES:
            db.execute(f"INSERT INTO {index} (rowid, words) VALUES (?, ?)", (row["id"], _spaced(f"{about} {text}")))
    return _memory(row)


def restore_memory(db: Database, memory: Memory) -> None:
    add_memory(db, memory.at, memory.text, memory.about, memory.source, memory.topics, memory.until, memory.id)


def update_memory(db: Database, memory: Memory) -> None:
    """The old words leave the indexes, and the next search embeds the new text."""
    with db.transaction():
        db.execute("UPDATE memories SET text = ?, about = ? WHERE id = ?", (memory.text, memory.about, memory.id))
        db.execute("DELETE FROM memory_vectors WHERE memory_id = ?", (memory.id,))
        words = _spaced(f"{memory.about} {memory.text}")
        for index in _INDEXES:
            db.execute(f"UPDATE {index} SET words = ? WHERE rowid = ?", (words, memory.id))
        _purge_indexes(db)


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
    return _match(db, "memory_words", [_phrase(word) for word in words], limit, every)


def match_prefixes(db: Database, prefixes: Sequence[str], limit: int) -> list[int]:
    """Memories with a word that begins with any of these, best first."""
    return _match(db, "memory_prefixes", [f"{_phrase(prefix)}*" for prefix in prefixes], limit, every=False)


def delete_memory(db: Database, memory_id: int) -> bool:
    return _delete(db, "id = ?", (memory_id,)) > 0


def delete_memories(db: Database, ids: Sequence[int]) -> None:
    _delete(db, "id IN (SELECT value FROM json_each(?))", (json.dumps(ids),))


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


def _delete(db: Database, where: str, parameters: tuple[object, ...]) -> int:
    with db.transaction():
        deleted = db.execute(f"DELETE FROM memories WHERE {where}", parameters).rowcount
        if deleted:
            _purge_indexes(db)
    return deleted


def _purge_indexes(db: Database) -> None:
    """FTS5 only marks a deletion: the words stay in the file until the index is merged."""
    for index in _INDEXES:
        db.execute(f"INSERT INTO {index} ({index}) VALUES ('optimize')")


def _match(db: Database, index: str, phrases: Sequence[str], limit: int, every: bool) -> list[int]:
    if not phrases:
        return []
    rows = db.query(
        f"SELECT rowid FROM (SELECT rowid, rank FROM {index} WHERE {index} MATCH ? ORDER BY rowid DESC LIMIT ?)"
        " ORDER BY iif(?, 0, rank), rowid DESC LIMIT ?",
        ((" AND " if every else " OR ").join(phrases), MATCHES_RANKED, every, limit),
    )
    return [row[0] for row in rows]


def _phrase(word: str) -> str:
    """Quoted, so that it is never read as FTS5's syntax."""
    return '"{}"'.format(_spaced(word).replace('"', '""'))


def _spaced(text: str) -> str:
    return UNSPACED.sub(r" \g<0> ", normalize("NFKC", text).casefold())


def _memory(row: Row) -> Memory:
    topics = frozenset(json.loads(row["topics"]))
    return Memory(row["id"], row["at"], row["text"], row["about"], row["source"], topics, row["until"])
