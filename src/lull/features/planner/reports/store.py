"""The messages that the user did not get to see on a day."""

from typing import NamedTuple

from lull.settings.fields import DAY
from lull.store.database import Database
from lull.store.messages import Message

_OLDEST_TO_EXPIRE = 8 * DAY
_UNSEEN = """
    SELECT seq, status, urgency FROM messages
    WHERE status = 'held' AND +created_at <= :end AND scheduled IS NULL AND coalesce(not_before, 0) <= :end
    UNION ALL SELECT seq, status, urgency FROM messages
    WHERE created_at >= :oldest AND created_at <= :end AND +status = 'expired' AND scheduled IS NULL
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
    span = {"start": start, "end": end, "oldest": start - _OLDEST_TO_EXPIRE, "shown": shown}
    counts = dict(map(tuple, db.query(f"SELECT status, count(*) FROM ({_UNSEEN}) GROUP BY status", span)))
    first = f"SELECT seq FROM ({_UNSEEN}) ORDER BY urgency DESC, seq LIMIT :shown"
    rows = db.query(f"SELECT * FROM messages WHERE seq IN ({first}) ORDER BY urgency DESC, seq", span)
    waited = db.value(
        """SELECT count(*) FROM messages WHERE created_at >= :start AND created_at <= :end
           AND delivered_at >= created_at + 60 AND scheduled IS NULL AND NOT reminder""",
        span,
    )
    return HeldBack(counts.get("held", 0), counts.get("expired", 0), list(map(Message.from_row, rows)), waited)
