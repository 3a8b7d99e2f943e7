"""The one SQLite file: opening it, migrating it, and saying what is wrong with it."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from lull.errors import LullError

MIGRATIONS = Path(__file__).with_name("migrations")
LOCK_WAIT_SECONDS = 0.25
CHECKED_ON_OPENING_BYTES = 4 * 1024 * 1024
"""A larger file is checked in the background, so that starting takes no longer as history grows."""

Row = sqlite3.Row
Parameters = Sequence[Any] | Mapping[str, Any]

_DAMAGED = "is damaged. Lull leaves it as it is: put a backup in its place with `lull restore`"
_TROUBLES = {
    sqlite3.SQLITE_FULL: "cannot grow because the disk is full. Free some space, and Lull carries on",
    sqlite3.SQLITE_IOERR: "cannot be written. Check the disk and its free space, and Lull carries on",
    sqlite3.SQLITE_READONLY: "is read-only. Make it and its folder writable",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened. Make it and its folder writable",
    sqlite3.SQLITE_BUSY: "is locked by another program. Close that program, and Lull carries on",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
}


class StoreError(LullError):
    """The file cannot be used, through no fault of the statement."""


def connect_read_only(path: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=10)


def is_sound(path: Path) -> bool:
    """Read the whole file for damage, on a connection of its own."""
    with explained(path), closing(connect_read_only(path)) as connection:
        try:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok")
        except sqlite3.DatabaseError as error:
            if _trouble(error) == _DAMAGED:
                return False
            raise


class Database:
    """One connection, used from one thread. A statement outside `transaction` commits by itself."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._damaged = False
        if not path.exists():
            path.touch(mode=0o600)  # SQLite gives its log the same mode.
        if 0 < path.stat().st_size <= CHECKED_ON_OPENING_BYTES and not is_sound(path):
            raise StoreError(f"{path} {_DAMAGED}")
        with explained(path):
            self._connection = sqlite3.connect(path, isolation_level=None, timeout=LOCK_WAIT_SECONDS)
        self._connection.row_factory = Row
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def scrub(self) -> None:
        """Rewrite the file and empty its log, so that nothing deleted stays in either."""
        self.execute("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise StoreError(f"{self.path} is being read by another program. Close that, and forget again")

    def mark_corrupt(self) -> StoreError:
        """The file is damaged: go on reading what can be read, and write no more."""
        self._damaged = True
        self._connection.execute("PRAGMA query_only=ON")
        return StoreError(f"{self.path} {_DAMAGED}")

    def execute(self, sql: str, parameters: Parameters = ()) -> sqlite3.Cursor:
        with self._explained():
            return self._connection.execute(sql, parameters)

    def execute_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self.transaction(), self._explained():
            self._connection.executemany(sql, rows)

    def query(self, sql: str, parameters: Parameters = ()) -> list[Row]:
        with self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def one(self, sql: str, parameters: Parameters = ()) -> Row | None:
        return next(iter(self.query(sql, parameters)), None)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        row = self.one(sql, parameters)
        return None if row is None else row[0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing; one inside another joins it. Never `await` inside."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        finally:
            self._connection.rollback()

    def _prepare(self) -> None:
        version = self.value("PRAGMA user_version")
        migrations = {int(path.name.partition("_")[0]): path for path in sorted(MIGRATIONS.glob("*.sql"))}
        if version > max(migrations):
            raise StoreError(f"{self.path} was written by a newer Lull. Upgrade Lull to open it")
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            self.query(f"PRAGMA {pragma}")
        pending = [f"{path.read_text('utf-8')};" for number, path in migrations.items() if number > version]
        if pending:
            # One transaction, begun in the script: sqlite3 starts none for CREATE TABLE.
            script = ["BEGIN IMMEDIATE;", *pending, f"PRAGMA user_version={max(migrations)}; COMMIT;"]
            with self._explained():
                self._connection.executescript("\n".join(script))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            trouble = _trouble(error)
            if trouble == _DAMAGED or (trouble and self._damaged):
                raise self.mark_corrupt() from error
            with explained(self.path):
                raise


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn what SQLite says of the file into what the user can do about it."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if trouble := _trouble(error):
            raise StoreError(f"{path} {trouble}") from error
        raise


def _trouble(error: sqlite3.DatabaseError) -> str | None:
    return _TROUBLES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
