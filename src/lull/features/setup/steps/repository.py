"""Git repositories."""

from contextlib import suppress
from pathlib import Path

from lull.errors import BadInput
from lull.features.git.reflog import Repository
from lull.features.setup.steps.base import (
    TO_TAKE_OUT,
    Answers,
    Choice,
    Finding,
    Outcome,
    SetupStep,
    TextBox,
    from_home,
    listed,
)
from lull.system.threads import in_thread

_USUAL_FOLDERS = ("code", "src", "dev", "git", "repos", "work", "projects", "Projects", "Developer", "source/repos")
_MOST_OFFERED = 3


class RepositoryStep(SetupStep):
    name = "repository"
    title = "A git repository"
    about = "A commit is a good moment to speak, so Lull delivers what it holds when you make one."
    action = "Watch"

    async def find(self) -> Finding:
        host = self._host
        watched = host.settings.git.repos
        found = [path for path in await in_thread(_lately_used) if path not in map(host.home.resolve, watched)]
        choices = [Choice(name, name) for name in map(from_home, found)]
        entries = [
            TextBox("path", "Another folder" if choices or watched else "Folder", "", "~/code/app", is_path=True)
        ]
        if watched:
            return Finding("done", f"Watching {listed(watched)}. {TO_TAKE_OUT}", choices, entries)
        if choices:
            return Finding("to_do", f"Found {listed([choice.value for choice in choices])}.", choices, entries)
        return Finding("to_do", "Found none in the usual folders. Name one that you work in.", entries=entries)

    async def run(self, answers: Answers) -> Outcome:
        host = self._host
        new = [path for path in (*answers.chosen, answers.path("path")) if path]
        if not (new or host.settings.git.repos):
            raise BadInput("Name the folder of a repository, or skip this step")
        repos = [await in_thread(Repository, host.home.resolve(path)) for path in new or host.settings.git.repos]
        others = [path for path in host.settings.git.repos if new and path not in new]
        self._change_settings({"git": {"repos": list(dict.fromkeys([*host.settings.git.repos, *new]))}})
        return Outcome(f"Watching {listed([*(f'{repo.name} on {repo.branch}' for repo in repos), *others])}.")


def _lately_used() -> list[Path]:
    used: dict[tuple[float, int], Path] = {}
    for folder in _USUAL_FOLDERS:
        with suppress(OSError):  # A folder that cannot be listed has nothing to offer.
            for log in (Path.home() / folder).glob("*/.git/logs/HEAD"):
                status = log.stat()
                used.setdefault((status.st_mtime, status.st_ino), log.parents[2])  # Once, where case does not count.
    return [used[key] for key in sorted(used, reverse=True)[:_MOST_OFFERED]]
