"""Which messages the user has yet to see.

A message is stored as unread. `record_step` clears the mark of one that is dropped or withdrawn, and the rest is here.
"""

from collections.abc import Iterable

from lull.store.database import Database


def count_unread(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM messages WHERE unread"))


def mark_seen(db: Database, ids: Iterable[str]) -> None:
    db.execute_many("UPDATE messages SET unread = 0 WHERE id = ? AND unread", [(id,) for id in ids])


def mark_unread(db: Database, id: str) -> None:
    db.execute("UPDATE messages SET unread = 1, read_at = NULL WHERE id = ?", (id,))
