"""The running Lull, as the advisor's Surroundings."""

from collections.abc import Sequence

from lull.core.draft import LULL
from lull.core.events import Tick
from lull.core.vocabulary import CalendarEvent
from lull.features.assistant.context import PresentState
from lull.features.status.service import StatusService
from lull.settings.schema import Settings
from lull.store.messages import list_messages


class LiveContext:
    def __init__(self, status: StatusService) -> None:
        self._status = status
        self._hub = hub = status.hub
        self._started = hub.now()
        self.db, self.home, self.now, self.goals = hub.db, hub.home, hub.now, status.goals

    @property
    def settings(self) -> Settings:
        return self._hub.settings

    def scene(self) -> PresentState:
        hub, status = self._hub, self._status
        hub.tell(Tick())
        context = status.current_context()
        return PresentState(
            hub.engine.situation,
            mode=context["interruption_mode"],
            budget_left=context["attention_budget_remaining"],
            last_seen=max(hub.last_interaction or 0, self._started),
            screen=context["screen_context"],
            git_activity=context["recent_git_activity"],
            ambient={name: reading["value"] for name, reading in context["ambient"].items()},
            traits={key: trait.value for key, trait in status.ambient.knowledge.traits.items()},
            calendar_failing=bool(status.calendars.problems),
        )

    def events(self, start: float, end: float) -> Sequence[CalendarEvent]:
        return self._status.calendars.between(start, end)

    def said_since(self, since: float) -> Sequence[str]:
        latest = list_messages(self.db, 50, sender=LULL)
        return [message.content for message in latest if message.created_at > since and not message.scheduled]
