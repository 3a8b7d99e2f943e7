"""The assistant's interface to the rest of Lull: what it may read, and what its jobs return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from lull.core.draft import Draft
from lull.core.vocabulary import CalendarEvent, Mode, Situation
from lull.features.goals.forms import GoalChange, NewGoal
from lull.features.tasks.task import Task
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.store.database import Database

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class PresentState:
    """A snapshot of what the user is doing, taken for one prompt."""

    situation: Situation
    mode: Mode
    budget_left: int
    last_seen: float
    """When the user last used Lull, or when Lull started if that is later."""
    screen: str | None = None
    git_activity: str | None = None
    ambient: Mapping[str, str] = field(default_factory=dict)
    traits: Mapping[str, str] = field(default_factory=dict)
    calendar_failing: bool = False
    tasks: Sequence[Task] = ()
    """The few that are important or due about now."""
    tasks_failing: bool = False


class GoalBook(Protocol):
    """Goals as the API shows them."""

    def views(self) -> list[Json]: ...

    def detail(self, id: int, /) -> Json: ...

    def add(self, goal: NewGoal, /) -> Json: ...

    def change(self, id: int, change: GoalChange, /) -> Json: ...

    def log(self, id: int, amount: float, /) -> Json: ...


class AssistantContext(Protocol):
    """The parts of the running Lull that the assistant uses. It stands in for the hub, which only the service knows."""

    @property
    def goals(self) -> GoalBook: ...

    @property
    def db(self) -> Database: ...

    @property
    def home(self) -> Home: ...

    @property
    def settings(self) -> Settings: ...

    def now(self) -> float: ...

    def present_state(self) -> PresentState: ...

    def events(self, start: float, end: float) -> Sequence[CalendarEvent]: ...

    def said_since(self, since: float) -> Sequence[str]:
        """The text of the advice that Lull has given by rule."""


class ModelJobResult(NamedTuple):
    """The result of a scheduled job that calls the model."""

    drafts: Sequence[Draft]
    """Messages to submit to the gate."""
    result: str
    """One line for the list of jobs."""
    failed: bool = False
