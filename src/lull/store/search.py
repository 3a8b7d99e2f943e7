"""Searching and browsing messages. No query looks at more than a fixed stretch of history."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from lull.core.vocabulary import Status
from lull.store.database import Database
from lull.store.messages import Message

STRETCH = 100_000
"""How many messages one page looks back over."""
INDEXED_AT_ONCE = 500
MOST_WORDS = 12

# The index finds words, so it is of no use for symbols, or for scripts that are written without spaces.
_WORD = re.compile(r"[^\W_]")
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")
_LEADS_ITS_BUNDLE = "(delivery_id IS NULL OR seq = (SELECT max(seq) FROM messages WHERE delivery_id = m.delivery_id))"


@dataclass(frozen=True)
class Filter:
    text: str = ""
    status: Status | None = None
    sender: str | None = None
    least_urgency: int | None = None
    delivery_id: str | None = None
    unread: bool = False


class Found(NamedTuple):
    messages: list[Message]
    older: int | None
    """The next page's `before`, if there may be one."""


class SenderCount(NamedTuple):
    sender: str
    total: int
    urgency: int
    """The highest of its messages."""


class BundleSummary(NamedTuple):
    id: str
    headline: str
    total: int
    messages: list[Message]


def index_some(db: Database) -> bool:
    """Add a batch of new messages to the index. False once there was nothing left to add."""
    through = db.value("SELECT through FROM message_search_progress")
    batch = "SELECT seq FROM messages WHERE seq > ? ORDER BY seq LIMIT ?"
    last = db.value(f"SELECT max(seq) FROM ({batch})", (through, INDEXED_AT_ONCE))
    if last is None:
        return False
    with db.transaction():
        db.execute(
            "INSERT INTO message_search (rowid, title, content, sender)"
            " SELECT seq, title, content, sender FROM messages WHERE seq > ? AND seq <= ?",
            (through, last),
        )
        db.execute("UPDATE message_search_progress SET through = ?", (last,))
    return True


def scrub_index(db: Database) -> None:
    """The words of deleted messages stay in the index's pages until it is rewritten."""
    db.execute("INSERT INTO message_search (message_search) VALUES ('optimize')")


def search_messages(db: Database, wanted: Filter, limit: int, before: int | None = None) -> Found:
    """Newest first. Every word must begin a word of the title, the text or the sender."""
    filters = {
        "status = ?": wanted.status,
        "m.sender = ?": wanted.sender,
        "urgency >= ?": wanted.least_urgency,
        "delivery_id = ?": wanted.delivery_id,
    }
    conditions: list[tuple[str, object]] = [(sql, value) for sql, value in filters.items() if value is not None]
    if wanted.unread:
        conditions.append(("unread AND ?", True))  # A bare `unread` lets SQLite use the partial index.
    indexed = []
    for word in wanted.text.replace("\0", " ").split()[:MOST_WORDS]:
        if _WORD.search(word) and not _UNSPACED.search(word):
            indexed.append('"{}"*'.format(word.replace('"', '""')))
        else:
            conditions.append(("instr(coalesce(m.title, '') || m.content || m.sender, ?)", word))
    if not indexed:
        return _page(db, "messages m", "seq", conditions, limit, before)
    conditions.append(("message_search MATCH ?", " ".join(indexed)))
    return _page(db, "message_search s CROSS JOIN messages m ON seq = s.rowid", "s.rowid", conditions, limit, before)


def past_messages(db: Database, limit: int, before: int | None = None) -> Found:
    """Those that are no longer held, with the newest of each bundle standing for all of it."""
    return _page(db, "messages m", "seq", [(f"+status != ? AND {_LEADS_ITS_BUNDLE}", Status.HELD)], limit, before)


def bundle_of(db: Database, id: str | None, limit: int) -> BundleSummary | None:
    """That delivery's bundle, with each sender's newest messages in turn. None if it had one message only."""
    if id is None or (total := db.value("SELECT count(*) FROM messages WHERE delivery_id = ?", (id,))) < 2:
        return None
    turns = """SELECT seq FROM messages WHERE delivery_id = ?
               ORDER BY row_number() OVER (PARTITION BY sender ORDER BY urgency DESC, seq DESC),
                   urgency DESC, seq DESC LIMIT ?"""
    rows = db.query(f"SELECT * FROM messages WHERE seq IN ({turns})", (id, limit))
    newest = sorted(map(Message.from_row, rows), key=lambda member: (-member.urgency, member.seq))
    headline = db.value("SELECT headline FROM deliveries WHERE id = ?", (id,))
    return BundleSummary(id, headline or f"{total:,} things for you", total, newest)


def known_senders(db: Database, limit: int) -> list[str]:
    """By hopping along the index, from each name to the next."""
    sql = """WITH RECURSIVE hop(sender) AS (
                 SELECT min(sender) FROM messages
                 UNION ALL SELECT (SELECT min(sender) FROM messages WHERE sender > hop.sender)
                 FROM hop WHERE sender IS NOT NULL LIMIT ?)
             SELECT sender FROM hop WHERE sender IS NOT NULL"""
    return [row[0] for row in db.query(sql, (limit,))]


def unread_senders(db: Database, with_held: bool) -> list[SenderCount]:
    sql = """SELECT sender, count(*), max(urgency) FROM messages INDEXED BY messages_unread_by_sender
             WHERE unread AND (? OR status != 'held') GROUP BY sender"""
    return [SenderCount(*row) for row in db.query(sql, (with_held,))]


def unread_from(db: Database, sender: str, with_held: bool, limit: int) -> list[Message]:
    """The most urgent, and of those the newest in each status."""
    sql = """SELECT * FROM messages INDEXED BY messages_unread_by_sender
             WHERE unread AND sender = ? AND (? OR status != 'held')
             ORDER BY urgency DESC, status DESC, seq DESC LIMIT ?"""
    return [Message.from_row(row) for row in db.query(sql, (sender, with_held, limit))]


def latest_id(db: Database) -> str | None:
    id: str | None = db.value("SELECT id FROM messages ORDER BY seq DESC LIMIT 1")
    return id


def latest_report(db: Database) -> Message | None:
    row = db.one("SELECT * FROM messages WHERE scheduled IS NOT NULL ORDER BY seq DESC LIMIT 1")
    return None if row is None else Message.from_row(row)


def _page(
    db: Database, source: str, order: str, conditions: list[tuple[str, object]], limit: int, before: int | None
) -> Found:
    before = before or (db.value("SELECT max(seq) FROM messages") or 0) + 1
    floor = before - STRETCH
    clauses, values = zip((f"{order} < ?", before), (f"{order} >= ?", floor), *conditions, strict=True)
    sql = f"SELECT m.* FROM {source} WHERE {' AND '.join(clauses)} ORDER BY {order} DESC LIMIT ?"
    found = [Message.from_row(row) for row in db.query(sql, (*values, limit + 1))]
    if len(found) > limit:
        return Found(found[:limit], found[limit - 1].seq)
    return Found(found, floor if db.one("SELECT 1 FROM messages WHERE seq < ? LIMIT 1", (floor,)) else None)
