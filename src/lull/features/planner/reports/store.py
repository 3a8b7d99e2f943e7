"""The messages that the user did not get to see on a day, and what the others saved or brought."""

from typing import NamedTuple

from lull.client.reports import AGENT_NAMES
from lull.core.draft import APP_KEY, APP_SENDER, DEFAULT_SENDER, LULL, STRATEGIST, lulls_id
from lull.markdown import plain
from lull.store.database import Database
from lull.store.messages import Message

_OUTLASTS_ITS_MOMENT = f"scheduled IS NULL AND +sender != '{LULL}'"
"""Lull's own advice, such as an offer to take a note, is of no interest once it has expired."""
_IS_NEWS = f"scheduled IS NULL AND +id NOT LIKE '{lulls_id('note')}-%'"
_FROM_AN_APP = f"(+sender GLOB '{APP_SENDER}*' AND coalesce(key, '') GLOB '{APP_KEY}*')"
"""These are only counted, as a report is kept for longer than they are, and may go to the phone."""
_UNSEEN = f"""
    SELECT seq, status, urgency FROM messages
    WHERE status = 'held' AND +created_at <= :end AND {_IS_NEWS} AND coalesce(not_before, 0) <= :end
    UNION ALL SELECT seq, status, urgency FROM messages
    WHERE status = 'expired' AND +unread AND +created_at <= :end AND {_OUTLASTS_ITS_MOMENT}
      AND json_extract(history, '$[#-1][0]') BETWEEN :start AND :end
    UNION ALL SELECT seq, status, urgency FROM messages
    WHERE delivery_id IN (SELECT id FROM deliveries WHERE confirmed_at BETWEEN :start AND :end)
      AND +unread AND +status = 'delivered' AND {_IS_NEWS}
"""
NOISY_FROM = 5
"""A sender with this many unseen messages is only counted, but for one that asks something or is urgent."""
NOISY_SHOWN = 3
APPS_SHOWN = 5
# One of each sender. Those that name no sender may come from anywhere, so each stands for itself.
_FIRST = f"""
    WITH unseen AS (
        SELECT seq, sender, urgency, urgency >= 4 OR choices IS NOT NULL OR content GLOB '*[?]'
            OR content GLOB '*[?][^0-9A-Za-z]*' AS matters
        FROM messages WHERE seq IN (SELECT seq FROM ({_UNSEEN})) AND NOT {_FROM_AN_APP}
    ), ranked AS (
        SELECT *, count(*) OVER (PARTITION BY sender) AS sent,
            row_number() OVER (PARTITION BY sender ORDER BY matters DESC, urgency DESC, seq) AS turn
        FROM unseen
    )
    SELECT messages.* FROM (
        SELECT seq, matters FROM ranked
        WHERE sender = '{DEFAULT_SENDER}' OR (turn = 1 AND (matters OR sent < {NOISY_FROM}))
        ORDER BY matters DESC, urgency DESC, sent, seq LIMIT :shown
    ) CROSS JOIN messages USING (seq) ORDER BY matters DESC, urgency DESC, seq
"""
_NOISY = f"""
    SELECT sender, count(*) FROM messages WHERE seq IN (SELECT seq FROM ({_UNSEEN})) AND +sender != '{DEFAULT_SENDER}'
      AND NOT {_FROM_AN_APP}
    GROUP BY +sender HAVING count(*) >= {NOISY_FROM} ORDER BY count(*) DESC, sender LIMIT {NOISY_SHOWN}
"""


class HeldBack(NamedTuple):
    held: int
    expired: int
    first: list[Message]
    """The most important of those that the user has not seen."""
    waited: int
    """Those that were kept for a better moment, and then delivered."""
    unread: int = 0
    """Those that were delivered with no line of their own."""
    noisy: tuple[tuple[str, int], ...] = ()
    """The senders of the most, each with how many it has besides any in `first`."""
    apps: tuple[tuple[str, int], ...] = ()
    """The apps with the most, and how many. None of their notifications is in `first` or `noisy`."""


class AgentWork(NamedTuple):
    title: str
    """That of its messages, which names the agent and the project."""
    last_words: str
    turns: int

    @property
    def line(self) -> str:
        return f"{self.title}: {plain(self.last_words)}"


class Saved(NamedTuple):
    messages: int
    popups: int
    """Those in which the messages were delivered."""


def agent_work(db: Database, start: float, end: float) -> list[AgentWork]:
    """From the messages, as runs are kept for only a day."""
    sql = """SELECT title, substr(content, 1, 1000), count(*), max(seq) FROM messages
             WHERE created_at >= ? AND created_at < ? AND requested AND key IS NOT NULL AND title LIKE '% finished'
             GROUP BY title ORDER BY count(*) DESC, title"""
    rows = db.query(sql, (start, end))
    return [AgentWork(*row[:3]) for row in rows if any(agent in row[0] for agent in AGENT_NAMES.values())]


def interruptions_saved(db: Database, start: float, end: float) -> Saved:
    """Only delivered messages count, and none of Lull's own: without Lull there would be none of those."""
    sql = """SELECT count(*), count(DISTINCT delivery_id) FROM messages
             WHERE delivery_id IN (SELECT id FROM deliveries WHERE confirmed_at >= ? AND confirmed_at < ?)
               AND +status = 'delivered' AND +sender NOT IN (?, ?)"""
    return Saved(*db.query(sql, (start, end, LULL, STRATEGIST))[0])


def held_back(db: Database, start: float, end: float, shown: int) -> HeldBack:
    span = {"start": start, "end": end, "shown": shown}
    counts = dict(map(tuple, db.query(f"SELECT status, count(*) FROM ({_UNSEEN}) GROUP BY status", span)))
    first = list(map(Message.from_row, db.query(_FIRST, span)))
    named = {message.sender for message in first}
    noisy = tuple((sender, sent - (sender in named)) for sender, sent in db.query(_NOISY, span))
    waited = db.value(
        """SELECT count(*) FROM messages WHERE created_at >= :start AND created_at <= :end
           AND delivered_at >= created_at + 60 AND scheduled IS NULL AND NOT reminder AND NOT unread""",
        span,
    )
    held, expired, unread = (counts.get(status, 0) for status in ("held", "expired", "delivered"))
    apps = _count_by_app(db, f"seq IN (SELECT seq FROM ({_UNSEEN}))", span)
    return HeldBack(held, expired, first, waited, unread, noisy, apps)


def expired_since(db: Database, start: float, shown: int) -> HeldBack:
    start += 0.001  # A report tells of what expired as it was written, and histories are to the millisecond.
    expired = "status = 'expired' AND json_extract(history, '$[#-1][0]') >= :start"
    expired += f" AND +unread AND {_OUTLASTS_ITS_MOMENT}"
    wanted = {"start": start, "shown": shown}
    sql = f"SELECT * FROM messages WHERE {expired} AND NOT {_FROM_AN_APP} ORDER BY urgency DESC, seq LIMIT :shown"
    first = list(map(Message.from_row, db.query(sql, wanted)))
    total = db.value(f"SELECT count(*) FROM messages WHERE {expired}", wanted)
    return HeldBack(0, total, first, 0, apps=_count_by_app(db, expired, wanted))


def _count_by_app(db: Database, where: str, parameters: dict[str, float]) -> tuple[tuple[str, int], ...]:
    sql = f"""SELECT sender, count(*) FROM messages WHERE {where} AND {_FROM_AN_APP}
              GROUP BY +sender ORDER BY max(urgency) DESC, count(*) DESC, sender LIMIT {APPS_SHOWN}"""
    return tuple((sender, number) for sender, number in db.query(sql, parameters))


def redate_future_expiries(db: Database, now: float) -> None:
    """What a clock that was ahead expired is dated in the future. Dated now, it is reported like any other."""
    db.execute(
        """UPDATE messages SET history = json_set(history, '$[#-1][0]', :now)
           WHERE status = 'expired' AND json_extract(history, '$[#-1][0]') > :now""",
        {"now": round(now, 3)},
    )


def last_seen_report(db: Database, before: float) -> float | None:
    """When the latest briefing or review that reached the user was written."""
    at: float | None = db.value(
        "SELECT max(created_at) FROM messages INDEXED BY messages_scheduled"
        " WHERE scheduled IS NOT NULL AND created_at < ? AND (delivered_at IS NOT NULL OR read_at IS NOT NULL)",
        (before,),
    )
    return at
