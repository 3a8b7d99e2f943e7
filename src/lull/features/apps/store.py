"""The messages that came from apps' notifications. They need no table of their own."""

from typing import NamedTuple

from lull.core.draft import APP_KEY, APP_SENDER
from lull.store.database import Database

_FROM_APPS = f"messages INDEXED BY messages_by_key WHERE sender GLOB '{APP_SENDER}*' AND key GLOB '{APP_KEY}*'"


class SeenApp(NamedTuple):
    sender: str
    notifications: int = 0
    last_at: float | None = None


class TakenMessage(NamedTuple):
    id: str
    sender: str
    key: str


def seen_apps(db: Database) -> list[SeenApp]:
    sql = f"SELECT sender, count(*), max(created_at) FROM {_FROM_APPS} GROUP BY sender"
    return [SeenApp(*row) for row in db.query(sql)]


def unsettled(db: Database, limit: int) -> list[TakenMessage]:
    """The latest that the user may still open, oldest first."""
    still_open = "status IN ('held', 'delivered') AND read_at IS NULL"
    sql = f"SELECT id, sender, key FROM {_FROM_APPS} AND {still_open} ORDER BY seq DESC LIMIT ?"
    return [TakenMessage(*row) for row in reversed(db.query(sql, (limit,)))]


def prune(db: Database, before: float) -> int:
    old = f"SELECT seq FROM {_FROM_APPS} AND created_at < ? AND status != 'held' AND NOT paging"
    if db.one(f"{old} LIMIT 1", (before,)) is None:
        return 0
    return db.execute(f"DELETE FROM messages WHERE seq IN ({old})", (before,)).rowcount


def all_taken(db: Database) -> list[TakenMessage]:
    return [TakenMessage(*row) for row in db.query(f"SELECT id, sender, key FROM {_FROM_APPS}")]


def delete(db: Database, ids: list[str]) -> None:
    with db.transaction():
        db.execute_many("DELETE FROM messages WHERE id = ?", [(id,) for id in ids])
