"""Commits and branches, from the reflogs of a repository, its worktrees and its submodules.

A reflog tells a commit made here from one that was pulled, rebased or checked out.
"""

import re
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lull import limits
from lull.errors import BadInput, LullError
from lull.text import printable, shorten

_TAIL_BYTES = 512 * limits.KB
_ENTRY = re.compile(r"\w+ (?P<id>\w+) [^\t]*> (?P<at>[0-9]{1,11}) [+-]\d{4}\t(?P<action>[^:]*):? ?(?P<subject>.*)")
_SHOWN_ENTRY = re.compile(r"(?P<id>\w+) HEAD@\{(?P<at>[0-9]{1,11})\} (?P<action>[^:]*):? ?(?P<subject>.*)")
_BRANCH_LEFT = re.compile(r"moving from (?:(?P<detached>[0-9a-f]{7})[0-9a-f]{33,}|(?P<branch>\S+)) to ")
_SUBMODULE_PATH = re.compile(r'^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n\0]+)', re.MULTILINE)


class Commit(NamedTuple):
    at: float
    repo: str
    id: str
    subject: str
    branch: str


class _Entry(NamedTuple):
    at: float
    id: str
    action: str
    subject: str

    @property
    def is_commit(self) -> bool:
        """Whether the user made a commit here. A fast-forward makes none, and a pull is not counted."""
        command = self.action.partition(" ")[0]
        if command == "merge":
            return self.subject.startswith("Merge made by")
        return command == "commit" or (self.action in ("cherry-pick", "revert", "am") and not self._is_fast_forward)

    @property
    def commit_subject(self) -> str:
        """The reflog has no merge's own subject, only what was merged."""
        return self.action.replace("merge", "Merge", 1) if self.action.startswith("merge ") else self.subject

    @property
    def _is_fast_forward(self) -> bool:
        return self.subject == "fast-forward"


class _Worktree(NamedTuple):
    """What the last look found in one worktree or submodule."""

    stamp: tuple[int, ...] = ()
    last: _Entry | None = None
    branch: str = ""
    old_ids: frozenset[str] = frozenset()
    """Commits that existed while the log could not be read."""


class Repository:
    """A repository with its worktrees and submodules. `look` reads what their reflogs have gained."""

    def __init__(self, path: Path) -> None:
        self._root, self._own = _find_repository(path)
        link = self._own / "commondir"
        self.common = (self._own / _line(link)).resolve() if link.exists() else self._own
        """The same for all worktrees of one repository."""
        hidden = self.common.name.startswith(".")
        self.name = printable((self.common.parent if hidden else self.common).name.removesuffix(".git"))
        self._worktrees: dict[Path, _Worktree] = {}
        self._commits: dict[str, Commit] = {}
        self._latest = self._own
        self._looked_at = 0
        self.look()
        worktrees = self._worktrees.keys() & self._worktree_folders()
        self._latest = max(worktrees, key=lambda each: (self._worktrees[each].stamp, each == self._own))

    @property
    def commits(self) -> list[Commit]:
        """The recent ones, oldest first. One that was amended, rebased or redone after a reset counts once."""
        return sorted(self._commits.values(), key=lambda commit: commit.at)

    @property
    def branch(self) -> str:
        """Of the worktree that was last committed to or switched."""
        return self._worktrees[self._latest].branch

    def look(self) -> list[Commit]:
        """The commits made since the last look. With none, this costs a few `stat` calls."""
        if not (self.common / "HEAD").exists():
            raise BadInput(f"The repository {self.common} is gone. Put it back, or take it out of the settings")
        folders = self._worktree_folders()
        if self._latest not in folders:
            self._latest = self.common
        known, looked_before, self._looked_at = self._worktrees, self._looked_at, int(time.time())
        new: list[Commit] = []
        try:
            submodules = [each for each in _submodules(self._checkouts(folders)) if each not in folders]
            self._worktrees = {folder: known.get(folder, _Worktree()) for folder in (*folders, *submodules)}
            for folder, before in list(self._worktrees.items()):
                # A submodule that was just added may bring old commits with it.
                since = looked_before if folder in submodules and folder not in known else 0
                new += [commit for commit in self._look_at(folder) if commit.at >= since]
                if folder in folders and self._worktrees[folder] is not before:
                    self._latest = folder
        except OSError as error:
            raise LullError(f"The repository {self.common} cannot be read: {error.strerror}") from error
        return new

    def has_changed(self) -> bool:
        """Whether `look` may find something, but for a new submodule. It may be called from any thread."""
        known = self._worktrees.copy()
        try:
            is_new = not known.keys() >= set(self._worktree_folders())
            return is_new or any(_stamp(folder) != worktree.stamp for folder, worktree in known.items())
        except OSError:
            return True  # `look` says what is wrong.

    def shares_files_with(self, folder: Path) -> bool:
        """Whether the folder is in one of its worktrees, or holds one."""
        folder = folder.resolve()
        checkouts = [each.resolve() for each in self._checkouts(self._worktree_folders())]
        return any(folder.is_relative_to(each) or each.is_relative_to(folder) for each in checkouts)

    def forget_before(self, instant: float) -> None:
        """Drop older commits, but keep the last one for the status line."""
        commits = self.commits
        self._commits = {each.id: each for each in commits if each.at >= instant or each is commits[-1]}

    def _worktree_folders(self) -> list[Path]:
        return [self.common, *(self.common / "worktrees").glob("*")]

    def _checkouts(self, folders: list[Path]) -> list[Path]:
        """The folders in which the worktrees' files are."""
        linked = [(folder / _line(link)).parent for folder in folders for link in _existing(folder, "gitdir")]
        return [self._root, *linked, *([self.common.parent] if self.common.name == ".git" else [])]

    def _look_at(self, folder: Path) -> list[Commit]:
        before = self._worktrees[folder]
        stamp = _stamp(folder)
        if stamp == before.stamp:
            return []
        is_reftable = (folder / "reftable").is_dir()
        entries, branch = _read_reftable(folder) if is_reftable else _read_files(folder)
        branch = _branch_being_rebased(folder) or branch
        # git shows no log while HEAD has no commit, as after `switch --orphan`, and shows all of it again later.
        old_ids = (
            _git(folder, "rev-list", "--no-walk", "--reflog", "--all").decode().split()
            if is_reftable and not entries
            else ()
        )
        self._worktrees[folder] = _Worktree(stamp, entries[-1] if entries else None, branch, frozenset(old_ids))
        if before.last and before.last not in entries:
            return []  # The log was pruned, so nothing in it is known to be new.
        first_new = len(entries) - entries[::-1].index(before.last) if before.last else 0
        new, branches = [], _branches(entries, branch)
        for place, entry in enumerate(entries[first_new:], first_new):
            for undone in _undone(entries, place):
                self._commits.pop(undone, None)
            if entry.action.endswith(("(pick)", "(edit)")):
                self._follow_rebase(entry)
            if entry.is_commit:
                self._commits[entry.id] = Commit(entry.at, self.name, entry.id, entry.commit_subject, branches[place])
                new.append(self._commits[entry.id])
        return [commit for commit in new if commit.id not in before.old_ids]

    def _follow_rebase(self, pick: _Entry) -> None:
        """A rebase gives a commit a new id, which a later amend refers to."""
        if old := next((commit for commit in reversed(self.commits) if commit.subject == pick.subject), None):
            self._commits[pick.id] = self._commits.pop(old.id)._replace(id=pick.id)


def _undone(entries: list[_Entry], place: int) -> list[str]:
    """The commits that this entry amends, or resets the branch to before."""
    entry = entries[place]
    if entry.action == "commit (amend)":
        return [entries[place - 1].id] if place else []
    undone: list[str] = []
    for earlier in reversed(entries[:place] if entry.action == "reset" else ()):
        if earlier.id == entry.id:
            return undone
        if not earlier.is_commit:
            break
        undone.append(earlier.id)
    return []


def _branches(entries: list[_Entry], current: str) -> list[str]:
    """The branch that each entry was made on: the one that the next checkout moved away from."""
    branches = []
    for entry in reversed(entries):
        branches.append(current)
        if entry.action == "checkout" and (left := _BRANCH_LEFT.match(entry.subject)):
            current = left["detached"] or left["branch"]
    return branches[::-1]


def _find_repository(path: Path) -> tuple[Path, Path]:
    """The top folder of the repository that the path is in, and its git folder."""
    try:
        if not path.is_dir():
            raise BadInput(f"{path} is not a folder. Give the path of a git repository")
        for folder in (path.resolve(), *path.resolve().parents):
            if git_dir := _git_dir(folder):
                return folder, git_dir
            if (folder / "HEAD").is_file() and (folder / "objects").is_dir():
                return folder, folder
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}") from error
    raise BadInput(f"{path} is not a git repository")


def _git_dir(checkout: Path) -> Path | None:
    dot_git = checkout / ".git"
    if dot_git.is_file():
        dot_git = checkout / _line(dot_git).removeprefix("gitdir:").strip()
    return dot_git.resolve() if (dot_git / "HEAD").is_file() else None


def _submodules(checkouts: list[Path]) -> list[Path]:
    """The git folders of the submodules that are checked out, nested ones included."""
    found: list[Path] = []
    while checkouts:
        checkout = checkouts.pop()
        listing = checkout / ".gitmodules"
        for path in _SUBMODULE_PATH.findall(_line(listing)) if listing.is_file() else ():
            submodule = checkout / path.strip()
            if (git_dir := _git_dir(submodule)) and git_dir not in found:
                found.append(git_dir)
                checkouts.append(submodule)
    return found


def _line(file: Path) -> str:
    return file.read_text("utf-8", "surrogateescape").strip()


def _stamp(folder: Path) -> tuple[int, ...]:
    stats = (file.stat() for file in _existing(folder, "reftable/tables.list", "logs/HEAD", "HEAD"))
    return tuple(number for stat in stats for number in (stat.st_mtime_ns, stat.st_size))


def _existing(folder: Path, *names: str) -> Iterator[Path]:
    return filter(Path.exists, map(folder.joinpath, names))


def _branch_being_rebased(folder: Path) -> str | None:
    """HEAD is detached until a rebase ends, so it does not name the branch."""
    names = map(_line, _existing(folder, "rebase-merge/head-name", "rebase-apply/head-name"))
    return next((printable(name.removeprefix("refs/heads/")) for name in names if name.startswith("refs/")), None)


def _read_files(folder: Path) -> tuple[list[_Entry], str]:
    tail = b""
    for log in _existing(folder, "logs/HEAD"):
        with log.open("rb") as file:
            file.seek(max(0, log.stat().st_size - _TAIL_BYTES))
            tail = file.read()
    # What follows the last newline is still being written.
    entries = _entries(_ENTRY, tail.rpartition(b"\n")[0])
    head = next(map(_line, _existing(folder, "HEAD")), "")
    branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref:") else head[:7]
    return entries, printable(branch)


def _read_reftable(folder: Path) -> tuple[list[_Entry], str]:
    """Newer repositories keep their logs in a binary form, which only git reads."""
    form = "--format=%H %gd %gs"
    log = _git(folder, "log", "-g", "-3000", "--no-show-signature", "--date=unix", form, "--ignore-missing", "HEAD")
    entries = _entries(_SHOWN_ENTRY, log)[::-1]
    branch = _git(folder, "branch", "--show-current").decode(errors="replace").strip()
    return entries, printable(branch) or (entries[-1].id[:7] if entries else "")


def _git(folder: Path, *arguments: str) -> bytes:
    try:
        done = subprocess.run(["git", f"--git-dir={folder}", *arguments], capture_output=True, timeout=20)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LullError(f"git is needed to read {folder}, and did not run: {error}") from error
    if done.returncode:
        raise LullError(f"git cannot read {folder}: {shorten(done.stderr.decode(errors='replace'), 200)}")
    return done.stdout


def _entries(form: re.Pattern[str], log: bytes) -> list[_Entry]:
    lines = filter(None, map(form.match, log.decode(errors="replace").split("\n")))
    return [
        _Entry(float(line["at"]), line["id"], printable(line["action"][:200]), shorten(printable(line["subject"]), 200))
        for line in lines
    ]
