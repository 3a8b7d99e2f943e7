"""Watches the user's repositories: a commit is a break, and the day's commits are for the review."""

import asyncio
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from lull.core.days import say_time
from lull.core.events import Committed
from lull.errors import LullError
from lull.features.git.reflog import Commit, Repository
from lull.runtime.checks import Check, Checkup, attempt, not_set_up
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenPeriod, Plan
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.quotes import Quote
from lull.runtime.service import PollingService
from lull.runtime.topics import Topic
from lull.settings.fields import DAY
from lull.system.threads import in_thread

NO_REPO = "A commit is a good moment to interrupt. Add your repositories in the cockpit, or under [git] repos."
HUNG = "Its disk does not answer, so commits go unnoticed. Reconnect it, or take it out of [git] repos."
REMEMBERED_FOR = 8 * DAY
TIMEOUT_SECONDS = 5.0
FULL_LOOK_EVERY = 30.0
"""It finds what `has_changed` cannot: a new submodule, and a disk that hangs."""

_Seen = tuple[Repository, list[Commit]]


class GitService(PollingService):
    """Polls each repository's reflog, and tells the engine of new commits."""

    part = Part.GIT

    def __init__(self, hub: Hub, agents_folders: Callable[[], Sequence[Path]]) -> None:
        super().__init__(hub)
        self._agents_folders = agents_folders
        self._repos: dict[str, Repository] = {}
        self._named: tuple[str, ...] = ()
        self._looking = asyncio.Lock()
        self._hung: dict[str, asyncio.Future[_Seen]] = {}
        self._commits: list[Commit] = []
        self._branches: dict[str, str] = {}
        self._watching: asyncio.Task[None] | None = None

    def summary(self) -> str | None:
        """The last commit and the active branch, for `recent_git_activity`."""
        if not self._commits:
            return next((f"{repo} on {branch}: no commit yet" for repo, branch in self._branches.items()), None)
        last, hub = self._commits[-1], self._hub
        when = say_time(last.at, hub.now(), hub.settings.zone)
        return f"{last.repo} on {self._branches[last.repo]}: committed “{last.subject}” at {when}"

    def branch_of(self, repo: str) -> str | None:
        return self._branches.get(repo)

    def commits_between(self, start: float, end: float) -> list[Commit]:
        return [commit for commit in self._commits if start <= commit.at < end]

    async def poll(self) -> float | None:
        if self._watching:
            self._watching.cancel()
        await self.look()
        every = self._hub.settings.git.every
        if not self._named:
            return None
        if self._repos.keys() != set(self._named):
            return every
        self._watching = self._hub.spawn(self.part, self._wake_on_change(list(self._repos.values()), every))
        return max(every, FULL_LOOK_EVERY)

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        def branch(path: str) -> str:
            return f"On {Repository(checkup.home.resolve(path)).branch}."

        for path in checkup.settings.git.repos:
            yield attempt(Part.REPOSITORY.of(path), partial(branch, path))
        if not checkup.settings.git.repos:
            yield not_set_up(cls.part, NO_REPO)

    def forget(self, what: Forgotten) -> Plan:
        """Commits are read from the repositories and never stored, but reviews quote them."""
        if isinstance(what, ForgottenPeriod):
            commits = self.commits_between(what.start, what.end)
            yield Erasure("", lambda: None, [Quote(commit.subject, commit.at) for commit in commits])

    async def look(self) -> None:
        async with self._looking:
            await self._look()

    async def _wake_on_change(self, repos: list[Repository], every: float) -> None:
        """One thread that stays costs far less than waking the event loop for each check."""
        stop = threading.Event()

        def wait_for_change() -> None:
            while not (stop.wait(every) or any(repo.has_changed() for repo in repos)):
                pass

        try:
            await in_thread(wait_for_change)
        finally:
            stop.set()
        self.wake()

    async def _look(self) -> None:
        hub = self._hub
        for gone in set(self._named) - set(hub.settings.git.repos):
            hub.health.clear(Part.REPOSITORY.of(gone))
            self._repos.pop(gone, None)
            self._hung.pop(gone, None)
        self._named = hub.settings.git.repos
        if self._named:
            hub.health.clear(Part.GIT)
        else:
            hub.health.off(Part.GIT, NO_REPO)

        changed = [self._repos[path] for path in self._named if await self._look_at(path)]
        self._gather()
        for repo in changed:
            # A commit does not say who made it, so one that an agent may have made is not the user's break.
            if not any(map(repo.shares_files_with, self._agents_folders())):
                hub.tell(Committed(repo.name))
            hub.announce(Topic.GIT)

    async def _look_at(self, path: str) -> list[Commit]:
        """In a thread, as its disk may be asleep or gone. Skips a repository whose last read has not returned."""
        health, name = self._hub.health, Part.REPOSITORY.of(path)
        if not (look := self._hung.pop(path, None)):
            look = in_thread(_see, self._repos.get(path), self._hub.home.resolve(path))
            await asyncio.wait([look], timeout=TIMEOUT_SECONDS)
        self._repos.pop(path, None)
        if not look.done():
            self._hung[path] = look
            health.problem(name, HUNG)
            return []
        try:
            self._repos[path], new = look.result()
        except LullError as error:
            health.problem(name, f"{error}.")
            return []
        health.ok(name, f"On {self._repos[path].branch}.")
        return new

    def _gather(self) -> None:
        since = self._hub.now() - REMEMBERED_FOR
        self._branches = {repo.name: repo.branch for repo in self._repos.values()}
        for repo in self._repos.values():
            repo.forget_before(since)
        # By id, as two of the paths may be worktrees of one repository.
        commits = {commit.id: commit for repo in self._repos.values() for commit in repo.commits}
        self._commits = sorted(commits.values(), key=lambda commit: commit.at)


def _see(known: Repository | None, folder: Path) -> _Seen:
    repo = known or Repository(folder)
    return repo, repo.look()
