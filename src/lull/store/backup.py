"""Backups: a zip of the database, config.toml and soul.md. Tokens and secrets stay out of it."""

import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from lull.errors import BadInput, LullError
from lull.settings.home import Home, open_private, write_private
from lull.store.credentials import list_tokens, revoke_scope
from lull.store.database import Database, StoreError, connect_read_only, explained, is_sound
from lull.store.unfinished import leftovers, remove_leftover, work_folder


def back_up(home: Home, target: Path) -> None:
    """Write a backup. This is safe while Lull runs."""
    require_database(home)
    with work_folder(home, target) as folder:
        copy, archive = folder / home.database.name, folder / "backup.zip"
        with (
            explained(home.database),
            closing(connect_read_only(home.database)) as source,
            closing(sqlite3.connect(copy)) as destination,
        ):
            source.backup(destination)
        if not is_sound(copy):
            raise LullError(f"{home.database} is damaged, so no backup was made. Keep your last one")
        with open_private(archive) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as packed:
            for path in filter(Path.exists, (copy, home.config, home.soul)):
                packed.write(path, path.name)
        _put_in_place(archive, target)


def write_whole(home: Home, target: Path, pieces: Iterable[bytes]) -> None:
    """The file appears only once it is complete."""
    with work_folder(home, target) as folder:
        with open_private(folder / target.name) as file:
            file.writelines(pieces)
        _put_in_place(folder / target.name, target)


def restore(home: Home, backup: Path, stamp: str) -> Path:
    """The caller holds the home's claim. Returns the folder that what was there has moved to."""
    for leftover in leftovers(home):
        if leftover.parent == home.data_dir:
            remove_leftover(home, leftover)
    with work_folder(home, home.database) as folder:
        unpacked = Home.at(folder)
        _unpack(backup, unpacked)
        pairs = [(unpacked.config, home.config), (unpacked.soul, home.soul)]
        texts = [(new, old) for new, old in pairs if new.exists()]
        aside = Path(tempfile.mkdtemp(prefix=f"before-restore-{stamp}-", dir=home.data_dir))
        for path in home.data_dir.glob(f"{home.database.name}*"):
            path.replace(aside / path.name)
        unpacked.database.replace(home.database)
        for new, old in texts:
            if old.exists():
                shutil.copy2(old, aside)
            write_private(old, new.read_bytes())
    return aside


def review_access(home: Home) -> list[str]:
    """A backup knows of nothing that was revoked after it. Signs its browsers out, and returns its tokens' names."""
    with closing(Database(home.database)) as db:
        revoke_scope(db, "session")
        return sorted({token.name for token in list_tokens(db)})


def require_database(home: Home) -> None:
    if not home.database.exists():
        raise LullError(f"There is no {home.database} yet: Lull has not run with this home")


def _put_in_place(finished: Path, target: Path) -> None:
    with finished.open("r+b") as file:
        os.fsync(file.fileno())  # Or a power cut could leave the name on an empty file.
    finished.replace(target)


def _unpack(backup: Path, into: Home) -> None:
    try:
        with zipfile.ZipFile(backup) as packed:
            packed.extract(into.database.name, into.data_dir)
            for name in {into.config.name, into.soul.name} & set(packed.namelist()):
                packed.extract(name, into.config_dir)
    except OSError as error:
        raise BadInput(f"Cannot unpack {backup}: {error.strerror}") from error
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError) as error:
        raise BadInput(f"{backup} is not a whole backup made by `lull backup`. Nothing was changed") from error
    if not is_sound(into.database):
        raise BadInput(f"The database in {backup} is damaged. Nothing was changed")
    try:
        Database(into.database).close()
    except StoreError as error:
        raise BadInput(str(error).replace(str(into.database), str(backup))) from error
