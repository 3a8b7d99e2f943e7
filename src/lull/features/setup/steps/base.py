"""What a step of set-up is, and what it gives the cockpit and `lull setup` to show."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

from lull.errors import BadInput, LullError
from lull.settings.home import Home
from lull.settings.patch import apply_patch
from lull.settings.schema import Settings
from lull.text import printable

Progress = Literal["to_do", "done", "failed", "waiting", "skipped", "unavailable"]
"""A step is `waiting` when Lull has done its part, and the user has something left to do."""

TO_TAKE_OUT = "To stop using a source, open Settings → Sources in the cockpit."


@dataclass(frozen=True)
class Choice:
    """Something that was found, which the user takes or leaves."""

    value: str
    label: str
    is_on: bool = True


@dataclass(frozen=True)
class TextBox:
    """Something for the user to type."""

    name: str
    label: str
    value: str = ""
    example: str = ""
    is_path: bool = False


class Finding(NamedTuple):
    """How a step stands on this machine. `progress` is read from the machine, so single commands count too."""

    progress: Progress
    detail: str
    choices: Sequence[Choice] = ()
    entries: Sequence[TextBox] = ()
    question: str = ""
    """What only the user can tell."""


class Outcome(NamedTuple):
    detail: str
    progress: Progress = "done"


class Answers(NamedTuple):
    chosen: Sequence[str]
    typed: Mapping[str, str]
    """With every entry's name."""

    def path(self, name: str) -> str:
        """A file manager copies a path with quotes around it."""
        return self.typed[name].strip().strip("\"'")


class DoesNotApply(LullError):
    """Not a fault. Its text says why this machine has no use for the step."""


class Host(Protocol):
    """What a step may use of the running Lull."""

    @property
    def home(self) -> Home: ...

    @property
    def settings(self) -> Settings: ...

    def now(self) -> float: ...

    def edit_settings(self, change: Callable[[MutableMapping[str, Any]], object]) -> None: ...


class SetupStep(ABC):
    name: ClassVar[str]
    title: ClassVar[str]
    about: ClassVar[str]
    """What it is good for, to someone who knows none of Lull's words."""
    action: ClassVar[str]
    command: ClassVar[str] = ""
    """For a step that changes the user's own desktop: what does the same where this Lull cannot."""

    def __init__(self, host: Host) -> None:
        self._host = host

    @abstractmethod
    async def find(self) -> Finding:
        """Changes nothing, and may raise `DoesNotApply`."""

    @abstractmethod
    async def run(self, answers: Answers) -> Outcome | None:
        """Do it, and say what proves that it works. None leaves that to `find`.

        `BadInput` is a wrong answer, to be asked for again. Any other `LullError` is a failure of the step.
        """

    def _change_settings(self, patch: Mapping[str, Any]) -> None:
        try:
            self._host.edit_settings(lambda document: apply_patch(document, patch))
        except BadInput as error:  # The answers have been checked, so the mistake is in the file.
            raise LullError(str(error)) from error


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def from_home(path: Path) -> str:
    """With `~` for the user's folder."""
    return printable(f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path))
