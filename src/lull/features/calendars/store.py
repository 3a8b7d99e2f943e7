"""The last good copy of each calendar. Each replaces the one before, so there is no history to prune."""

import json
from collections.abc import Collection
from typing import Any

from lull.store.database import Database


def read_copies(db: Database) -> dict[str, tuple[float, Any]]:
    rows = db.query("SELECT source, read_at, json FROM calendar_copies")
    return {source: (read_at, json.loads(text)) for source, read_at, text in rows}


def save_copy(db: Database, source: str, read_at: float, reading: object) -> None:
    db.execute("INSERT OR REPLACE INTO calendar_copies VALUES (?, ?, ?)", (source, read_at, json.dumps(reading)))


def delete_copies(db: Database, sources: Collection[str]) -> None:
    db.execute_many("DELETE FROM calendar_copies WHERE source = ?", [(source,) for source in sources])
