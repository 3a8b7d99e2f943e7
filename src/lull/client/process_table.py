"""This machine's processes: from /proc on Linux, from `ps` on macOS, and none on Windows."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_HAS_PROC = sys.platform == "linux"


class Process(NamedTuple):
    pid: int
    parent: int
    tty: str
    """Empty if it has no terminal."""
    started: str
    """Tells it from a later process with the same id."""
    name: str


class ProcessTable:
    """Make a new one for each look, as it keeps what `ps` said."""

    def __init__(self) -> None:
        self._listed = {} if _HAS_PROC or sys.platform == "win32" else _run_ps()

    def get(self, pid: int) -> Process | None:
        """None if it has exited."""
        if not _HAS_PROC:
            return self._listed.get(pid)
        head, _, tail = _read(pid, "stat").rpartition(") ")
        fields = tail.split()
        if not fields or fields[0] == "Z":
            return None
        return Process(pid, int(fields[1]), "" if fields[4] == "0" else fields[4], fields[19], head.partition("(")[2])

    def all(self) -> list[Process]:
        pids = [int(path.name) for path in Path("/proc").glob("[0-9]*")] if _HAS_PROC else self._listed
        return [process for pid in pids if (process := self.get(pid))]

    def lineage(self, pid: int) -> Iterator[Process]:
        """The process, then its parent, and so on."""
        while pid > 1 and (process := self.get(pid)):
            yield process
            pid = process.parent


def arguments_of(pid: int) -> list[str]:
    """Linux only, like the next two."""
    return _read(pid, "cmdline").split("\0")


def environment_of(pid: int) -> dict[str, str]:
    return dict(entry.split("=", 1) for entry in _read(pid, "environ").split("\0") if "=" in entry)


def folder_of(pid: int) -> str:
    return os.path.realpath(f"/proc/{pid}/cwd")


def name_this_machine() -> str:
    """Process ids mean something only within one boot and one container."""
    if _HAS_PROC:
        return f"{_read('sys', 'kernel/random/boot_id').strip()} {Path(os.path.realpath('/proc/self/ns/pid')).name}"
    return sys.platform


def _read(pid: int | str, name: str) -> str:
    try:
        return Path(f"/proc/{pid}/{name}").read_bytes().decode(errors="replace")
    except OSError:
        return ""  # It has exited, or is another user's.


def _run_ps() -> dict[int, Process]:
    import subprocess

    command = ["ps", "-A", *(f"-o{column}=" for column in ("pid", "ppid", "tty", "lstart", "comm"))]
    same_dates = {**os.environ, "LC_ALL": "C", "TZ": "UTC"}
    try:
        printed = subprocess.run(command, capture_output=True, env=same_dates, check=True, timeout=5).stdout
    except subprocess.SubprocessError as error:
        raise OSError("`ps` does not list the processes") from error
    rows = (line.split(maxsplit=8) for line in printed.decode(errors="replace").splitlines())
    return {
        int(pid): Process(int(pid), int(parent), tty.strip("?"), " ".join(started), Path(program).name)
        for pid, parent, tty, *started, program in rows
    }
