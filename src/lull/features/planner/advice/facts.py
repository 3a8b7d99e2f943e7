"""The input of the advice rules and the reports, and a rule's output."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, tzinfo
from functools import cached_property
from typing import Literal

from lull.core.days import local_date, say_time
from lull.core.draft import LULL, Draft
from lull.core.vocabulary import LONG_AGO, CalendarEvent, EventKind, Mode, Situation
from lull.features.assistant.memory.store import Memory
from lull.features.goals.pace import GoalProgress
from lull.features.tasks.task import Task
from lull.settings.schema import Settings
from lull.text import printable

Rule = Literal["meeting", "mode", "goal"]


@dataclass(frozen=True)
class Facts:
    now: float
    settings: Settings
    situation: Situation
    last_interaction: float
    """When the user last used Lull itself."""
    mode: Mode = Mode.BALANCED
    mode_tomorrow: Mode = Mode.BALANCED
    mode_chosen_at: float = LONG_AGO
    declined: Container[str] = ()
    """The topics of mode suggestions that were turned down."""
    invited_at: float = LONG_AGO
    """When Active was last suggested, before today."""
    events: Sequence[CalendarEvent] = ()
    """By start."""
    calendar_problems: Sequence[str] = ()
    """While there are any, no gap between events is known to be free."""
    ended_early: Container[tuple[float, float]] = ()
    joined_at: float = LONG_AGO
    """When the user was last seen in a call or a meeting app."""
    given: Container[str] = ()
    """The ids of the last day's advice."""
    goals: Sequence[GoalProgress] = ()
    """The open ones."""
    tasks: Sequence[Task] = ()
    """The open ones, the most urgent first."""
    task_problems: Sequence[str] = ()
    """While there are any, there may be more tasks."""
    picked: Sequence[str] = ()
    """The keys of what the user picked for today."""
    preparation: Mapping[str, Sequence[Memory]] = field(default_factory=dict)
    """Memories, by the title of a meeting to come."""
    notes: Sequence[Memory] = ()
    """What the user has noted today."""
    briefing_is_due: bool = False
    """Today's is about to be written."""
    cockpit: str | None = None

    @property
    def zone(self) -> tzinfo:
        return self.settings.zone

    @cached_property
    def today(self) -> date:
        return local_date(self.now, self.zone)

    @property
    def live_goals(self) -> list[GoalProgress]:
        return [assessment for assessment in self.goals if assessment.is_live]

    @cached_property
    def absences(self) -> list[CalendarEvent]:
        return [event for event in self.events if event.kind == EventKind.AWAY]

    def clock(self, instant: float) -> str:
        return say_time(instant, instant, self.zone)


@dataclass(frozen=True)
class Advice:
    """It is given once for its `id`, and withdrawn when its rule no longer yields it."""

    id: str
    rule: Rule
    title: str
    content: str
    urgency: int
    reasoning: str
    until: float | None = None
    url: str | None = None
    choices: Sequence[str] = ()
    topic: str = ""
    cooldown: float = 0.0
    """It is not given this soon after other advice on its topic."""
    repeats: Sequence[str] = ()
    """The ids of advice that says much the same. It is not given after any of them."""
    timely: bool = True
    """If false, it is valid but this is a bad time, so only a job that is run by hand gives it."""

    def draft(self, now: float) -> Draft:
        return Draft(
            id=self.id,
            sender=LULL,
            title=self.title,
            content=printable(self.content),
            urgency=self.urgency,
            reasoning=printable(self.reasoning),
            expires_in=None if self.until is None else max(1.0, self.until - now),
            url=self.url,
            choices=list(self.choices),
        )
