"""A task from any source, and the result of reading one source."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from hashlib import sha256
from typing import Any, Literal

from lull.text import printable, shorten

TaskFormat = Literal["markdown", "todo.txt", "taskwarrior", "caldav"]

TITLE_CHARS = 300
NAME_CHARS = 100
FINISHED_KEPT_FOR = timedelta(days=8)
"""Long enough for the week's review."""
DUE_SOON_WITHIN = timedelta(days=7)
ABANDONED_AFTER = timedelta(days=14)
"""Old notes are full of tasks that were never ticked off. One that is this late no longer presses."""


@dataclass(frozen=True, slots=True)
class Task:
    title: str
    format: TaskFormat
    source: str
    """A file's path, `taskwarrior`, or the name of a calendar account."""
    due: date | None = None
    is_important: bool = False
    is_blocked: bool = False
    hidden_until: date | None = None
    is_done: bool = False
    done_on: date | None = None
    uid: str = ""
    """The source's own id. Text files have none."""
    line: int | None = None
    id: str = field(init=False)
    """It outlasts moving the line, changing its date, and ticking it off."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "id", sha256(ascii((self.source, self.uid or self.title)).encode()).hexdigest()[:12])

    @property
    def name(self) -> str:
        return self.title if len(self.title) <= NAME_CHARS else shorten(self.title, NAME_CHARS)

    def is_open(self, today: date) -> bool:
        return not self.is_done and (self.hidden_until or today) <= today

    def is_current(self, today: date) -> bool:
        """Whether it is important or due about now, and so has a place in the day."""
        if self.due is None:
            return self.is_important
        return today - ABANDONED_AFTER <= self.due and (self.is_important or self.due <= today + DUE_SOON_WITHIN)

    def view(self) -> dict[str, Any]:
        """The task as the API and `lull tasks --json` give it."""
        return {
            "id": self.id,
            "title": self.title,
            "due": self.due and self.due.isoformat(),
            "source": self.source,
            "format": self.format,
            "line": self.line,
            "important": self.is_important,
            "blocked": self.is_blocked,
        }


@dataclass(slots=True)
class TaskReading:
    tasks: list[Task] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """Each names something that was left out, and what to do about it."""


def as_title(text: str) -> str:
    return printable(shorten(text, TITLE_CHARS))


def by_urgency(task: Task) -> tuple[date, bool]:
    return task.due or date.max, not task.is_important
