"""Which messages the user has yet to see.

A message is stored as unread. `record_step` clears the mark of one that is dropped, withdrawn or replaced.
"""

import json
from array import array
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from lull.store.database import Database


class Selection(NamedTuple):
    """Unread messages: all of them, unless a field narrows it."""

    ids: Sequence[str] | None = None
    sender: str | None = None
    through: int | None = None
    """The sequence number of the newest."""
    held: bool | None = None

    def where(self) -> tuple[str, list[object]]:
        ids = None if self.ids is None else json.dumps(self.ids)
        filters: dict[str, object] = {
            "id IN (SELECT value FROM json_each(?))": ids,
            "sender = ?": self.sender,
            "seq <= ?": self.through,
        }
        filters["(status = 'held') = ?"] = self.held
        given = {clause: value for clause, value in filters.items() if value is not None}
        return " AND ".join(["unread", *given]), list(given.values())


def count_unread(db: Database) -> int:
    return int(db.value("SELECT count(*) FROM messages WHERE unread"))


def mark_seen(db: Database, ids: Iterable[str]) -> None:
    db.execute_many("UPDATE messages SET unread = 0 WHERE id = ? AND unread", [(id,) for id in ids])


def mark_replaced(db: Database, ids: Sequence[str]) -> None:
    """For those that ended unseen before a newer one came with their key. The engine replaces the held ones."""
    sql = "UPDATE messages SET unread = 0 WHERE id = ? AND unread AND status != 'held'"
    db.execute_many(sql, [(id,) for id in ids])


def mark_unread(db: Database, id: str) -> None:
    db.execute("UPDATE messages SET unread = 1, read_at = NULL WHERE id = ?", (id,))


def newest_ids(db: Database, selection: Selection, limit: int) -> list[str]:
    where, values = selection.where()
    return [
        row[0] for row in db.query(f"SELECT id FROM messages WHERE {where} ORDER BY seq DESC LIMIT ?", (*values, limit))
    ]


def open_ids(db: Database, selection: Selection) -> list[str]:
    """Those that the engine still holds, or has yet to get to the phone."""
    where, values = selection.where()
    still_open = "SELECT seq FROM messages WHERE status = 'held' UNION SELECT seq FROM messages WHERE paging"
    sql = f"SELECT id FROM ({still_open}) CROSS JOIN messages USING (seq) WHERE {where}"
    return [row[0] for row in db.query(sql, values)]


def read_all(db: Database, selection: Selection, at: float) -> Sequence[int]:
    """Returns their sequence numbers, packed, as there may be years of them."""
    where, values = selection.where()
    with db.transaction():
        marked = array("q", (row[0] for row in db.execute(f"SELECT seq FROM messages WHERE {where}", values)))
        db.execute(f"UPDATE messages SET unread = 0, read_at = ? WHERE {where}", (at, *values))
    return marked


def unread_again(db: Database, marked: Iterable[int], read_at: float, but: Collection[str]) -> int:
    """Take back `read_all`. `read_at` tells these messages from newer ones that were given a free number."""
    sql = """UPDATE messages SET unread = 1, read_at = NULL
             WHERE seq IN (SELECT value FROM json_each(?)) AND read_at = ? AND status NOT IN ('dropped', 'withdrawn')
               AND id NOT IN (SELECT value FROM json_each(?))"""
    return db.execute(sql, (f"[{','.join(map(str, marked))}]", read_at, json.dumps(list(but)))).rowcount
