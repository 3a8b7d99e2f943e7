"""The messages that the user did not get to see on a day."""

from typing import NamedTuple

from lull.store.database import Database
from lull.store.messages import Message

_UNSEEN = """
    SELECT seq, status, urgency FROM messages
    WHERE status = 'held' AND +created_at <= :end AND scheduled IS NULL AND coalesce(not_before, 0) <= :end
    UNION ALL SELECT seq, status, urgency FROM messages
    WHERE status = 'expired' AND +created_at <= :end AND scheduled IS NULL
      AND json_extract(history, '$[#-1][0]') BETWEEN :start AND :end
"""


class HeldBack(NamedTuple):
    held: int
    expired: int
    first: list[Message]
    """The most urgent of both kinds."""
    waited: int
    """Those that were kept for a better moment, and then delivered."""


def held_back(db: Database, start: float, end: float, shown: int) -> HeldBack:
    span = {"start": start, "end": end, "shown": shown}
    counts = dict(map(tuple, db.query(f"SELECT status, count(*) FROM ({_UNSEEN}) GROUP BY status", span)))
    first = f"SELECT seq FROM ({_UNSEEN}) ORDER BY urgency DESC, seq LIMIT :shown"
    rows = db.query(f"SELECT * FROM messages WHERE seq IN ({first}) ORDER BY urgency DESC, seq", span)
    waited = db.value(
        """SELECT count(*) FROM messages WHERE created_at >= :start AND created_at <= :end
           AND delivered_at >= created_at + 60 AND scheduled IS NULL AND NOT reminder""",
        span,
    )
    return HeldBack(counts.get("held", 0), counts.get("expired", 0), list(map(Message.from_row, rows)), waited)


def expired_since(db: Database, start: float, shown: int) -> HeldBack:
    start += 0.001  # A report tells of what expired as it was written, and histories are to the millisecond.
    expired = "FROM messages WHERE status = 'expired' AND scheduled IS NULL AND json_extract(history, '$[#-1][0]') >= ?"
    rows = db.query(f"SELECT * {expired} ORDER BY urgency DESC, seq LIMIT ?", (start, shown))
    return HeldBack(0, db.value(f"SELECT count(*) {expired}", (start,)), list(map(Message.from_row, rows)), 0)


def last_seen_report(db: Database, before: float) -> float | None:
    """When the latest briefing or review that reached the user was written."""
    at: float | None = db.value(
        "SELECT max(created_at) FROM messages INDEXED BY messages_scheduled"
        " WHERE scheduled IS NOT NULL AND created_at < ? AND (delivered_at IS NOT NULL OR read_at IS NOT NULL)",
        (before,),
    )
    return at
