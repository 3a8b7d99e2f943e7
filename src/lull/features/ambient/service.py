"""Keeps what ambient awareness learns, lets the user correct and delete it, and proposes the pause."""

import asyncio
from enum import StrEnum

from lull.core.ambient.bridge import ChangeKind, EventOutcome, Trigger
from lull.core.ambient.dimensions import AmbientContext, Place
from lull.core.ambient.knowledge import Knowledge
from lull.core.ambient.places import KnownPlace
from lull.core.ambient.rhythm import Rhythm
from lull.core.draft import LULL, Draft
from lull.core.events import Tick
from lull.core.step import Step
from lull.core.vocabulary import LONG_AGO, NEVER, Mode
from lull.errors import NotFound
from lull.features.ambient import store
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.topics import Topic
from lull.settings.fields import MINUTE
from lull.text import say_duration, shorten

SAVE_NEWS_EVERY = 30.0
SAVE_TALLIES_EVERY = 15 * MINUTE
PAUSE_KEY = "pause"
HERE = "here"


class Pattern(StrEnum):
    HOURLY_INTERACTIONS = "hourly_interactions"
    RECENT_PLACES = "recent_places"
    EVENTS = "events"


class AmbientService:
    def __init__(self, hub: Hub, inbox: Inbox) -> None:
        self._hub = hub
        self._inbox = inbox
        self._ambient = hub.engine.ambient
        self._ambient.knowledge = store.load_knowledge(hub.db)
        self._ambient.bridge.fired_at = store.last_fired(hub.db)
        self._saved_at = hub.now()
        self._pause_is_proposed = False
        hub.on_step.append(self._follow)

    async def run(self) -> None:
        await self._inbox.withdraw_key(LULL, PAUSE_KEY)  # The stretch that it spoke of is no longer known.
        try:
            await asyncio.Event().wait()
        finally:
            self._save()

    @property
    def knowledge(self) -> Knowledge:
        return self._ambient.knowledge

    def picture(self) -> AmbientContext:
        return self._ambient.picture(self._hub.now())

    def dimensions(self) -> dict[str, dict[str, object]]:
        return {
            name: {"value": value, "confidence": round(confidence, 2), "explanation": explanation}
            for name, (value, confidence, explanation) in self.picture()._asdict().items()
        }

    def here(self) -> KnownPlace | None:
        return self.knowledge.places.find(self._ambient.device.fingerprint)

    def recent_events(self, limit: int) -> list[EventOutcome]:
        """Newest first."""
        return [*reversed(self._ambient.bridge.fates), *store.recent_outcomes(self._hub.db, limit)][:limit]

    def connected(self) -> None:
        self._ambient.start_session(self._hub.now())
        self._hub.tell(Tick())

    def correct_place(self, id: str, label: Place | None) -> None:
        """Say what a place is, or with None leave it to the evidence again."""
        place = self._ambient.settle_here(self._hub.now()) if id == HERE else self._place(id)
        self.knowledge.places.correct(place, label)
        self._edited()

    def forget_place(self, id: str) -> None:
        self.knowledge.places.forget(self._place(id))
        self._edited()

    def forget_trait(self, key: str) -> None:
        if key not in self.knowledge.traits:
            raise NotFound(f"There is no trait {shorten(key, 40)!r}. `lull knows` lists them")
        self.knowledge.forget_trait(key)
        self._edited()

    def forget_pattern(self, pattern: Pattern) -> None:
        match pattern:
            case Pattern.HOURLY_INTERACTIONS:
                self.knowledge.forget_rhythm()
            case Pattern.RECENT_PLACES:
                self.knowledge.visits.clear()
            case Pattern.EVENTS:
                self._forget_events(LONG_AGO, NEVER)
        self._edited()

    def forget_period(self, start: float, end: float) -> None:
        self.knowledge.forget_period(start, end)
        self._forget_events(start, end)
        self._edited()

    def forget_undated(self) -> None:
        """What no period can take along. It may be learned again."""
        self.knowledge.traits.clear()
        self.knowledge.rhythm = Rhythm()
        self._edited()

    def learn_again(self) -> None:
        """Lift the ban on everything that was deleted. None of it comes back but by being learned anew."""
        self.knowledge.forgotten.clear()
        self._edited()

    def _place(self, id: str) -> KnownPlace:
        place = self.here() if id == HERE else self.knowledge.places.known.get(id)
        if place is None:
            raise NotFound("There is no such place. `lull knows` lists them")
        return place

    def _forget_events(self, start: float, end: float) -> None:
        self._save()
        store.forget_outcomes(self._hub.db, start, end)

    def _edited(self) -> None:
        hub = self._hub
        self._ambient.reconsider()
        hub.note_interaction()
        hub.tell(Tick())
        self._save()
        hub.db.query("PRAGMA wal_checkpoint(TRUNCATE)")  # What was deleted must not linger in the log.
        hub.announce(Topic.KNOWLEDGE)

    def _follow(self, step: Step) -> None:
        ambient = self._ambient
        if step.trigger:
            self._act_on(step.trigger)
        elif self._pause_is_proposed and ambient.stretch(step.at) < self._hub.settings.ambient.tired_after:
            self._pause_is_proposed = False
            self._hub.spawn("Pause", self._inbox.withdraw_key(LULL, PAUSE_KEY))
        since = abs(step.at - self._saved_at)
        if since >= SAVE_NEWS_EVERY or step.trigger:
            if ambient.bridge.fates or ambient.knowledge.has_news:
                self._save()
                self._hub.announce(Topic.KNOWLEDGE)
            elif since >= SAVE_TALLIES_EVERY and step.situation.desk:
                self._save()

    def _act_on(self, trigger: Trigger) -> None:
        hub, settings = self._hub, self._hub.settings
        if (
            trigger.has(ChangeKind.LONG_STRETCH)
            and settings.ambient.propose_pause
            and hub.engine.saved.mode == Mode.ACTIVE
        ):
            stretch = say_duration(self._ambient.stretch(trigger.at))
            draft = Draft(
                title="Time for a pause?",
                content=f"You have been at it for {stretch}. {say_duration(settings.ambient.rest)} away would help.",
                sender=LULL,
                key=PAUSE_KEY,
                intervention_type="nudge",
                expires_in=settings.ambient.tired_after,
                reasoning="Your energy drops after a long stretch with no rest, and you are in Active mode.",
            )
            self._pause_is_proposed = True
            hub.spawn("Pause", self._inbox.submit(draft, at_break=True))

    def _save(self) -> None:
        hub, fates = self._hub, self._ambient.bridge.fates
        self._saved_at = hub.now()  # First, so that a full disk is not tried again at every step.
        horizon = self._saved_at - hub.settings.retention.activity
        self.knowledge.prune(horizon)
        with hub.db.transaction():
            store.save_knowledge(hub.db, self.knowledge)
            store.record_outcomes(hub.db, fates)
            store.forget_outcomes(hub.db, LONG_AGO, horizon)
        fates.clear()
        self.knowledge.has_news = False
