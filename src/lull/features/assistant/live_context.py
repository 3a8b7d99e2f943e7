"""The running Lull, as the advisor's Surroundings."""

from collections.abc import Sequence

from lull.core.draft import LULL
from lull.core.events import Tick
from lull.core.vocabulary import CalendarEvent
from lull.features.assistant.context import Scene
from lull.features.status.service import Picture
from lull.settings.schema import Settings
from lull.store.messages import list_messages


class LiveSurroundings:
    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._hub = hub = picture.hub
        self._started = hub.now()
        self.db, self.home, self.now, self.goals = hub.db, hub.home, hub.now, picture.goals

    @property
    def settings(self) -> Settings:
        return self._hub.settings

    def scene(self) -> Scene:
        hub, picture = self._hub, self._picture
        hub.tell(Tick())
        context = picture.current_context()
        return Scene(
            hub.engine.situation,
            mode=context["interruption_mode"],
            budget_left=context["attention_budget_remaining"],
            last_seen=max(hub.last_interaction or 0, self._started),
            screen=context["screen_context"],
            git_activity=context["recent_git_activity"],
            ambient={name: reading["value"] for name, reading in context["ambient"].items()},
            traits={key: trait.value for key, trait in picture.awareness.knowledge.traits.items()},
            calendar_failing=bool(picture.calendars.problems),
        )

    def events(self, start: float, end: float) -> Sequence[CalendarEvent]:
        return self._picture.calendars.between(start, end)

    def said_since(self, since: float) -> Sequence[str]:
        latest = list_messages(self.db, 50, sender=LULL)
        return [message.content for message in latest if message.created_at > since and not message.scheduled]
