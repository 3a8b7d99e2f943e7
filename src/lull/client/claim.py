"""The lock that allows one server per home. The system releases it however the process ends."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from lull.errors import LullError
from lull.settings.home import Home


@contextmanager
def claim(home: Home) -> Iterator[None]:
    try:
        home.create()
        file = home.lock.open("ab")
    except OSError as error:
        raise LullError(f"Cannot write in {home.data_dir}: {error.strerror}. Fix that, or set LULL_HOME") from error
    with file:
        running_address(home)  # Deletes a stale address, which clients would trust once the lock is held.
        for _ in range(10):  # `is_claimed` holds the lock for an instant too.
            if _try_lock(file, shared=False):
                break
            time.sleep(0.03)
        else:
            raise LullError(f"Lull is already running with the home {home.data_dir}. Stop that one first")
        yield


def is_claimed(home: Home) -> bool:
    try:
        with home.lock.open("rb") as file:
            return not _try_lock(file, shared=True)
    except (FileNotFoundError, NotADirectoryError):
        return False


def running_address(home: Home) -> str | None:
    """The running server's address, "" if the home is claimed but nothing listens yet, and otherwise None.

    A server that was killed leaves its address behind, and any program may have that port by now.
    """
    try:
        with home.lock.open("rb") as file:
            if _try_lock(file, shared=True):
                with suppress(OSError):  # A home that cannot be written to cannot be claimed either.
                    home.address.unlink()
                return None
    except (FileNotFoundError, NotADirectoryError):
        return None
    try:
        return home.address.read_text().strip()
    except FileNotFoundError:
        return ""


def _try_lock(file: BinaryIO, shared: bool) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except OSError as error:
        if isinstance(error, BlockingIOError | PermissionError) or not error.errno:  # Wine names no cause.
            return False
        raise
    return True
