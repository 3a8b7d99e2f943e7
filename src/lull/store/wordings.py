"""The words of stored messages, for rules to be matched against. They are read one at a time, as each may be 64 KB."""

from collections.abc import Iterable, Iterator

from lull.core.matching import Wording
from lull.store.database import Database


def wordings(db: Database, ids: Iterable[str]) -> Iterator[tuple[str, Wording]]:
    for id in ids:
        if row := db.one("SELECT sender, title, content, scheduled, reminder FROM messages WHERE id = ?", (id,)):
            sender, title, content, scheduled, reminder = row
            yield id, Wording(sender, title, content, scheduled is not None, bool(reminder))


def ids_since(db: Database, start: float, limit: int) -> list[str]:
    """Newest first."""
    sql = "SELECT id FROM messages WHERE created_at >= ? ORDER BY created_at DESC, seq DESC LIMIT ?"
    return [row[0] for row in db.query(sql, (start, limit))]
