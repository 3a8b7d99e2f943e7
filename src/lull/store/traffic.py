"""What Today counts and draws: how long each message waited, and how many pop-ups there were."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from lull.core.vocabulary import Status
from lull.settings.fields import MINUTE
from lull.store.database import Database

AT_ONCE = MINUTE
"""A message that popped up sooner than this was not held back."""


class Passage(NamedTuple):
    """One wait of a message. Snoozing it after it popped up begins another."""

    sender: str
    text: str
    status: Status
    reason: str
    arrived_at: float
    ended_at: float | None


class Traffic(NamedTuple):
    arrived: int
    held_back: int
    interruptions: int
    """Confirmed pop-ups, a bundle being one."""

    @classmethod
    def total(cls, days: Iterable["Traffic"]) -> "Traffic":
        return cls(*map(sum, zip((0, 0, 0), *days, strict=True)))


def passages_between(db: Database, start: float, end: float, limit: int) -> list[Passage]:
    """The waits that overlap that time, of the last `limit` messages to arrive before its end. Oldest first."""
    rows = db.query(
        """SELECT sender, coalesce(nullif(title, ''), substr(content, 1, 200)), created_at, history
           FROM messages WHERE created_at < ? ORDER BY created_at DESC LIMIT ?""",
        (end, limit),
    )
    passages = (passage for row in reversed(rows) for passage in _passages(*row))
    during = (p for p in passages if p.arrived_at < end and (p.ended_at is None or p.ended_at >= start))
    return sorted(during, key=lambda passage: passage.arrived_at)


def traffic_between(db: Database, start: float, end: float) -> Traffic:
    """Messages count when they arrived, and pop-ups when they were confirmed. Nothing later changes either."""
    sql = """SELECT count(*), count(*) FILTER (WHERE first_shown_at IS NULL OR first_shown_at - created_at >= :at_once),
                    (SELECT count(*) FROM deliveries WHERE confirmed_at >= :start AND confirmed_at < :end)
             FROM messages WHERE created_at >= :start AND created_at < :end"""
    return Traffic(*db.query(sql, {"at_once": AT_ONCE, "start": start, "end": end})[0])


def _passages(sender: str, text: str, created_at: float, history: str) -> list[Passage]:
    passages: list[Passage] = []
    for at, status, reason in json.loads(history):
        if passages and passages[-1].ended_at is None:
            began = passages.pop().arrived_at
        else:
            began = at if passages else created_at
        passages.append(Passage(sender, text, Status(status), reason, began, None if status == Status.HELD else at))
    return passages
