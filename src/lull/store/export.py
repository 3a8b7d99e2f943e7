"""Everything that is stored, as one JSON document."""

import json
from collections.abc import Iterator
from contextlib import closing
from datetime import tzinfo
from pathlib import Path
from typing import Any

from lull.core.days import iso
from lull.store.database import Row, connect_read_only, explained

_NOT_DATA = ("sqlite_", "credentials", "message_search", "memory_words", "memory_prefixes", "memory_vectors")
"""Prefixes of the tables that hold digests of secrets, or indexes of the other tables."""
_JSON_COLUMNS = {"json", "choices", "topics", "history"}
_INSTANT_COLUMNS = {"at", "since", "not_before", "first_seen"}


def export(database: Path, zone: tzinfo, texts: dict[str, str | None]) -> Iterator[str]:
    """In pieces, a record to a line, from one snapshot. Safe while Lull runs."""
    with explained(database), closing(connect_read_only(database)) as connection:
        connection.row_factory = Row
        connection.execute("BEGIN")
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        yield json.dumps({"format": version, **texts}, ensure_ascii=False).removesuffix("}")
        tables = [name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        for table in (table for table in tables if not table.startswith(_NOT_DATA)):
            yield f',\n"{table}": ['
            for number, row in enumerate(connection.execute(f"SELECT * FROM {table}")):
                yield f"{',' if number else ''}\n{json.dumps(_readable(row, zone), ensure_ascii=False)}"
            yield "]"
        yield "}\n"


def _readable(row: Row, zone: tzinfo) -> dict[str, Any]:
    record = dict(row)
    for column, value in record.items():
        if column in _JSON_COLUMNS and value is not None:
            record[column] = json.loads(value)
        elif (column in _INSTANT_COLUMNS or column.endswith("_at")) and isinstance(value, float) and 0 < value < 2**37:
            record[column] = iso(value, zone)
    if "history" in record:
        record["history"] = [{"at": iso(at, zone), "status": to, "reason": why} for at, to, why in record["history"]]
    if "start_ms" in record:
        start = record.pop("start_ms") / 1000
        record.update(start=iso(start, zone), end=iso(start + record.pop("length_ms") / 1000, zone))
    return record
