"""Rows that are about to be erased or redacted."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lull.store.database import Database, Row


class Rows(NamedTuple):
    """One condition both counts and deletes them, so what the user was told is what goes."""

    db: Database
    table: str
    where: str
    parameters: tuple[object, ...] = ()

    @classmethod
    def between(cls, db: Database, table: str, column: str, start: float, end: float) -> "Rows":
        return cls(db, table, f"{column} >= ? AND {column} < ?", (start, end))

    def only(self, condition: str) -> "Rows":
        return self._replace(where=f"({self.where}) AND ({condition})")

    def select(self, columns: str) -> list[Row]:
        return self.db.query(f"SELECT {columns} FROM {self.table} WHERE {self.where}", self.parameters)

    def size(self) -> int:
        return int(self.select("count(*)")[0][0])

    def delete(self) -> None:
        self.db.execute(f"DELETE FROM {self.table} WHERE {self.where}", self.parameters)

    def update(self, columns: Sequence[str], key: str, values: Iterable[Sequence[object]]) -> None:
        """Each of `values` has those columns, and then the row's key."""
        assignments = ", ".join(f"{column} = ?" for column in columns)
        self.db.execute_many(f"UPDATE {self.table} SET {assignments} WHERE {key} = ?", values)
