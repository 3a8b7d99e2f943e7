"""What the model's side of the advisor may know of the running Lull."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from lull.core.vocabulary import CalendarEvent, Mode, Situation
from lull.features.goals.forms import GoalChange, NewGoal
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.store.database import Database

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class PresentState:
    situation: Situation
    mode: Mode
    budget_left: int
    last_seen: float
    """The user's last dealing with Lull, or else its start."""
    screen: str | None = None
    git_activity: str | None = None
    ambient: Mapping[str, str] = field(default_factory=dict)
    traits: Mapping[str, str] = field(default_factory=dict)
    calendar_failing: bool = False


class GoalBook(Protocol):
    """Goals as the API shows them."""

    def views(self) -> list[Json]: ...

    def detail(self, id: int, /) -> Json: ...

    def add(self, goal: NewGoal, /) -> Json: ...

    def change(self, id: int, change: GoalChange, /) -> Json: ...

    def log(self, id: int, amount: float, /) -> Json: ...


class AssistantContext(Protocol):
    @property
    def goals(self) -> GoalBook: ...

    @property
    def db(self) -> Database: ...

    @property
    def home(self) -> Home: ...

    @property
    def settings(self) -> Settings: ...

    def now(self) -> float: ...

    def scene(self) -> PresentState: ...

    def events(self, start: float, end: float) -> Sequence[CalendarEvent]: ...

    def said_since(self, since: float) -> Sequence[str]:
        """The text of the advice that Lull has given by rule."""
