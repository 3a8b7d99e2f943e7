"""Folders for an export, a backup or a restore in progress, which hold copies of the user's data.

Each is noted in the home while it exists, so that one left by a killed process can be found and removed.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from lull.errors import LullError
from lull.settings.home import Home

PREFIX = ".lull-unfinished-"


@contextmanager
def work_folder(home: Home, beside: Path) -> Iterator[Path]:
    """On the same file system as `beside`, so that the finished file can be renamed into place."""
    try:
        with tempfile.TemporaryDirectory(prefix=PREFIX, dir=beside.absolute().parent) as name:
            folder = Path(name)
            with suppress(OSError):  # A home whose disk is full or read-only must still get its backup.
                _note_of(home, folder).write_bytes(os.fsencode(folder))
            try:
                yield folder
            finally:
                remove_leftover(home, folder)
    except OSError as error:
        raise LullError(f"Cannot write {beside}: {error.strerror}") from error


def leftovers(home: Home) -> list[Path]:
    noted = [Path(os.fsdecode(note.read_bytes())) for note in home.data_dir.glob(f"{PREFIX}*.path")]
    in_home = home.data_dir.glob(f"{PREFIX}*")
    ours = {folder for folder in (*noted, *in_home) if folder.name.startswith(PREFIX) and folder.is_dir()}
    # Lull 0.1.0 unpacked a backup into a plain temporary folder of the home.
    return sorted(ours | {copy.parent for copy in home.data_dir.glob(f"tmp????????/{home.database.name}")})


def remove_leftover(home: Home, folder: Path) -> None:
    with suppress(FileNotFoundError):  # Its own process, or `forget`, was quicker.
        shutil.rmtree(folder)
    if (note := _note_of(home, folder)).exists():
        note.unlink()


def _note_of(home: Home, folder: Path) -> Path:
    return home.data_dir / f"{folder.name}.path"
