"""One entry of `[tasks] files`: a file, or a folder of notes. Only the files that have changed are read again."""

import os
import stat
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from lull import limits
from lull.errors import LullError, TooLarge
from lull.features.tasks.formats import read_markdown, read_todo_txt
from lull.features.tasks.task import FINISHED_KEPT_FOR, Task, TaskReading
from lull.text import decode, printable

MARKDOWN = (".md", ".markdown", ".mdown", ".mkd")
ARCHIVE = "done.txt"
"""Where todo.txt's programs move finished tasks."""


class _File(NamedTuple):
    version: int
    tasks: tuple[Task, ...] = ()
    problems: tuple[str, ...] = ()


class TaskFiles:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._files: dict[str, _File] = {}

    def read(self, today: date, ticked: Mapping[str, date]) -> TaskReading:
        """Blocks. `ticked` has, by id, the days on which tasks that carry no date of finishing were ticked off."""
        reading = TaskReading()
        files: dict[str, _File] = {}
        for path in self._paths(reading.problems):
            if len(files) == limits.TASK_FILES:
                raise TooLarge(f"it has over {limits.TASK_FILES:,} notes, which is the limit. Name a smaller folder")
            before = self._files.get(path, _File(0))
            try:
                files[path] = file = _read_if_changed(path, before, today, ticked)
            except OSError as error:
                files[path] = file = before._replace(version=0)
                reading.problems.append(_unreadable(error))
            reading.tasks += file.tasks
            reading.problems += file.problems
        self._files = files
        return reading

    def _paths(self, problems: list[str]) -> Iterator[str]:
        try:
            is_folder = stat.S_ISDIR(self._path.stat().st_mode)
        except (OSError, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else "It is not a path"
            raise LullError(f"{cause}. Correct it under [tasks] files") from error
        if not is_folder:
            yield str(self._path)
            archive = self._path.with_name(ARCHIVE)
            if self._path.name.lower() == "todo.txt" and archive.exists():
                yield str(archive)
            return
        for folder, folders, names in os.walk(self._path, onerror=lambda error: problems.append(_unreadable(error))):
            folders[:] = sorted(name for name in folders if not _is_left_out(name))
            for name in sorted(names):
                lower = name.lower()
                if (lower.endswith(MARKDOWN) or lower in ("todo.txt", ARCHIVE)) and not _is_left_out(name):
                    yield f"{folder}{os.sep}{name}"


def _is_left_out(name: str) -> bool:
    """Hidden files hold a vault's trash and history, and a template's checkboxes are nobody's tasks."""
    return name.startswith(".") or name.lower() in ("node_modules", "templates")


def _read_if_changed(path: str, before: _File, today: date, ticked: Mapping[str, date]) -> _File:
    status = os.stat(path)  # noqa: PTH116 (pathlib doubles the time for a large folder)
    version = hash((status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size))
    if version == before.version:
        return before
    source = printable(path)
    if not stat.S_ISREG(status.st_mode):
        return _File(version, problems=(f"{source} is not a regular file, so it is left out.",))
    if status.st_size > limits.TASK_FILE_BYTES:
        limit = f"{limits.TASK_FILE_BYTES // limits.MB} MB"
        return _File(version, problems=(f"{source} is past the limit of {limit}, so it is left out. Split it.",))
    text = decode(Path(path).read_bytes())
    if "\0" in text.rstrip("\0"):
        return _File(version, problems=(f"{source} is not a text file, so it is left out.",))
    reading = read_markdown(text, source)
    if not (path.lower().endswith(MARKDOWN) or reading.tasks):  # A checklist is one, whatever its file is called.
        reading = read_todo_txt(text, source)
    was_open = {task.id for task in before.tasks if not task.is_done}
    still_open = {task.id for task in reading.tasks if not task.is_done} if was_open else set()
    tasks = []
    for task in reading.tasks:
        if task.is_done and not task.done_on and (was_open or ticked):
            is_new = task.id in was_open and task.id not in still_open
            task = replace(task, done_on=today if is_new else ticked.get(task.id))
        if not task.is_done or (task.done_on and today - task.done_on <= FINISHED_KEPT_FOR):
            tasks.append(task)
    return _File(version, tuple(tasks), tuple(reading.problems))


def _unreadable(error: OSError) -> str:
    return printable(f"{error.filename} cannot be read: {error.strerror}.")
