"""The user's own task lists."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import platformdirs

from lull.errors import BadInput, LullError
from lull.features.github.search import signed_in_as
from lull.features.setup.steps.base import (
    TO_TAKE_OUT,
    Answers,
    Choice,
    Finding,
    Host,
    Outcome,
    SetupStep,
    TextBox,
    from_home,
    listed,
)
from lull.features.tasks.service import TaskService
from lull.features.tasks.taskwarrior import read_taskwarrior
from lull.system.threads import in_thread
from lull.text import count, sentence, shorten

_TASKWARRIOR, _GITHUB = "Taskwarrior", "GitHub"
_TODO_FOLDERS = ("", ".todo", ".todo-txt", "todo", "Dropbox/todo", "Nextcloud/todo")
_NOTES = ("notes", "Notes", "Nextcloud/Notes")
_OTHER = TextBox("path", "Another file or folder", example="~/notes", is_path=True)
_MOST_OFFERED = 5


class TasksStep(SetupStep):
    name = "tasks"
    title = "Your tasks"
    about = "Lull suggests what to do next from the lists that you already keep. It never changes them."
    action = "Read them"

    def __init__(self, host: Host, tasks: TaskService) -> None:
        super().__init__(host)
        self._tasks = tasks

    async def find(self) -> Finding:
        settings = self._host.settings
        in_use = [
            *settings.tasks.files,
            *[_TASKWARRIOR] * settings.tasks.taskwarrior,
            *[_GITHUB] * settings.github.enabled,
        ]
        choices = [choice for choice in await in_thread(_find_lists) if choice.value not in in_use]
        entries = [_OTHER if choices or in_use else TextBox("path", "File or folder", "", _OTHER.example, True)]
        if in_use:
            return Finding("done", f"Reading {listed(in_use)}. {TO_TAKE_OUT}", choices, entries)
        if choices:
            return Finding("to_do", f"Found {listed([choice.value for choice in choices])}.", choices, entries)
        return Finding("to_do", "Found no list. Name a todo.txt, or Markdown notes with checkboxes.", entries=entries)

    async def run(self, answers: Answers) -> Outcome:
        """A program is switched on only once it has answered, or its failure would stand as a notice."""
        host, typed = self._host, answers.path("path")
        if typed and not await in_thread(os.path.exists, host.home.resolve(typed)):
            raise BadInput(f"There is no file or folder {typed}")
        files = [each for each in (*answers.chosen, typed) if each not in ("", _TASKWARRIOR, _GITHUB)]
        if not (files or answers.chosen or self._tasks.sources or host.settings.github.enabled):
            raise BadInput("Name a file or a folder, or skip this step")
        if files:
            self._change_settings({"tasks": {"files": list(dict.fromkeys([*host.settings.tasks.files, *files]))}})
        failures, said = [], []
        if _TASKWARRIOR in answers.chosen:
            try:
                await read_taskwarrior(host.now(), host.settings.zone)
                self._change_settings({"tasks": {"taskwarrior": True}})
            except LullError as error:
                failures.append(sentence(str(error)))
        if _GITHUB in answers.chosen or host.settings.github.enabled:
            try:
                said.append(f"`gh` is signed in as {await signed_in_as(host.now())}.")
                self._change_settings({"github": {"enabled": True}})
            except LullError as error:
                failures.append(sentence(str(error)))
        await self._tasks.look()
        if read := [source.name for source in self._tasks.sources if source.tasks or not source.problems]:
            said.insert(0, f"Read {count(len(self._tasks.open()), 'open task')} from {listed(read)}.")
        # Any text file reads as a todo.txt, so only a sample shows that it was the wrong one.
        if sample := next((each.tasks[0] for each in self._tasks.sources if each.name == typed and each.tasks), None):
            said.append(f"The first in {typed} is “{shorten(sample.name, 60)}”. {TO_TAKE_OUT}")
        failures += self._tasks.problems
        return Outcome(" ".join([*failures, *said]), "failed" if failures else "done")


def _find_lists() -> list[Choice]:
    # By what they are, as `notes` and `Notes` are one folder on macOS and Windows.
    paths = {(status.st_dev, status.st_ino): path for path, status in _existing()}
    choices = [Choice(name, name) for name in map(from_home, list(paths.values())[:_MOST_OFFERED])]
    if shutil.which("task") and any(map(os.path.exists, _taskwarriors_settings())):  # Other programs are `task` too.
        choices.append(Choice(_TASKWARRIOR, _TASKWARRIOR))
    if shutil.which("gh"):
        choices.append(Choice(_GITHUB, "GitHub's reviews and issues, which `gh` fetches from the network", is_on=False))
    return choices


def _existing() -> Iterator[tuple[Path, os.stat_result]]:
    home = Path.home()
    usual = [*(home / folder / "todo.txt" for folder in _TODO_FOLDERS), *(home / folder for folder in _NOTES)]
    elsewhere = [*_obsidians_vaults(), home / "Documents/Notes", home / "Documents/todo.txt"]
    # A look into Documents or iCloud Drive would make macOS ask for a permission.
    for path in (
        *map(Path, filter(None, [os.environ.get("TODO_FILE")])),
        *usual,
        *elsewhere * (sys.platform != "darwin"),
    ):
        with suppress(OSError, ValueError):
            yield path, path.stat()


def _obsidians_vaults() -> list[Path]:
    settings = platformdirs.user_config_path("obsidian", appauthor=False, roaming=True) / "obsidian.json"
    try:
        return [Path(vault["path"]) for vault in json.loads(settings.read_bytes())["vaults"].values()]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []  # It is another program's file, and a vault can still be named by hand.


def _taskwarriors_settings() -> list[str | Path]:
    config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return [os.environ.get("TASKRC", ""), Path.home() / ".taskrc", config / "task/taskrc"]
