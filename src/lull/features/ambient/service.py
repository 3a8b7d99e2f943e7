"""Keeps what ambient awareness learns, lets the user correct and delete it, and proposes the pause."""

import asyncio
from enum import StrEnum
from functools import partial

from lull.core import edits
from lull.core.ambient.bridge import ChangeKind, EventOutcome, Trigger
from lull.core.ambient.dimensions import AmbientContext, Place
from lull.core.ambient.knowledge import Knowledge
from lull.core.ambient.places import KnownPlace
from lull.core.draft import LULL, Draft
from lull.core.events import Tick
from lull.core.step import Step
from lull.core.vocabulary import LONG_AGO, NEVER, Mode
from lull.errors import NotFound
from lull.features.ambient import store
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenPeriod, ForgottenQuotes, Plan, counted
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import MINUTE
from lull.store.rows import Rows
from lull.text import say_duration, shorten

SAVE_NEWS_EVERY = 30.0
SAVE_TALLIES_EVERY = 15 * MINUTE
PAUSE_KEY = "pause"
HERE = "here"


class Pattern(StrEnum):
    HOURLY_INTERACTIONS = "hourly_interactions"
    RECENT_PLACES = "recent_places"
    EVENTS = "events"


class AmbientService(Service):
    """Loads and saves the engine's ambient knowledge, and passes the user's corrections to it."""

    part = Part.AMBIENT

    def __init__(self, hub: Hub, inbox: Inbox) -> None:
        self._hub = hub
        self._inbox = inbox
        hub.edit(edits.LoadAmbient(store.load_knowledge(hub.db), store.last_fired(hub.db)))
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
        return self._hub.engine.knowledge

    def context(self) -> AmbientContext:
        return self._hub.engine.ambient(self._hub.now())

    def dimensions(self) -> dict[str, dict[str, object]]:
        return {
            name: {"value": value, "confidence": round(confidence, 2), "explanation": explanation}
            for name, (value, confidence, explanation) in self.context()._asdict().items()
        }

    def here(self) -> KnownPlace | None:
        return self._hub.engine.here

    def recent_events(self, limit: int) -> list[EventOutcome]:
        """Newest first."""
        return [*reversed(self._hub.engine.unsaved_outcomes), *store.recent_outcomes(self._hub.db, limit)][:limit]

    def connected(self) -> None:
        self._hub.edit(edits.CockpitOpened())
        self._hub.tell(Tick())

    def correct_place(self, id: str, label: Place | None) -> None:
        """Say what a place is, or with None leave it to the evidence again."""
        self._correct(edits.CorrectPlace(None if id == HERE else self._place(id).id, label))

    def forget_place(self, id: str) -> None:
        self._correct(edits.ForgetPlace(self._place(id).id))

    def forget_trait(self, key: str) -> None:
        if key not in self.knowledge.traits:
            raise NotFound(f"There is no trait {shorten(key, 40)!r}. `lull knows` lists them")
        self._correct(edits.ForgetTrait(key))

    def forget_pattern(self, pattern: Pattern) -> None:
        match pattern:
            case Pattern.HOURLY_INTERACTIONS:
                self._correct(edits.ForgetRhythm())
            case Pattern.RECENT_PLACES:
                self._correct(edits.ForgetVisits())
            case Pattern.EVENTS:
                self._forget_events(LONG_AGO, NEVER)
                self._correct()

    def forget(self, what: Forgotten) -> Plan:
        if not isinstance(what, ForgottenPeriod | ForgottenQuotes):
            return
        self._save()
        db, known = self._hub.db, self.knowledge
        if isinstance(what, ForgottenQuotes):
            events = Rows.between(db, "bridge_events", "at", what.redactor.since, what.redactor.until)
            yield what.in_rows(events, ["summary", "reason"], "change", "that Lull noticed")
            return
        events = Rows.between(db, "bridge_events", "at", what.start, what.end)
        changes = events.size() + sum(visit.at in what for visit in known.visits)
        yield Erasure(counted(changes, "record", "of a change of place or activity"), events.delete)
        places = counted(len(known.places_seen_only_between(what.start, what.end)), "place", "seen only then")
        yield Erasure(places, partial(self._correct, edits.ForgetPlacesBetween(what.start, what.end)))
        if what.is_everything:
            yield Erasure("your language, region and daily rhythm", partial(self._correct, edits.ForgetUndated()))

    def learn_again(self) -> None:
        """Allow everything that was deleted to be learned anew. Nothing is restored."""
        self._correct(edits.LearnAgain())

    def _place(self, id: str) -> KnownPlace:
        place = self.here() if id == HERE else self.knowledge.places.known.get(id)
        if place is None:
            raise NotFound("There is no such place. `lull knows` lists them")
        return place

    def _forget_events(self, start: float, end: float) -> None:
        self._save()
        store.forget_outcomes(self._hub.db, start, end)

    def _correct(self, *corrections: edits.AmbientCorrection) -> None:
        hub = self._hub
        for correction in corrections:
            hub.edit(correction)
        hub.note_interaction()
        hub.tell(Tick())
        self._save()
        hub.db.query("PRAGMA wal_checkpoint(TRUNCATE)")  # What was deleted must not linger in the log.
        hub.announce(Topic.KNOWLEDGE)

    def _follow(self, step: Step) -> None:
        engine = self._hub.engine
        if step.trigger:
            self._act_on(step.trigger)
        elif self._pause_is_proposed and engine.time_since_rest(step.at) < self._hub.settings.ambient.tired_after:
            self._pause_is_proposed = False
            self._hub.spawn(Part.PAUSE_ADVICE, self._inbox.withdraw_key(LULL, PAUSE_KEY))
        since = abs(step.at - self._saved_at)
        if since >= SAVE_NEWS_EVERY or step.trigger:
            if engine.unsaved_outcomes or engine.knowledge.has_news:
                self._save()
                self._hub.announce(Topic.KNOWLEDGE)
            elif since >= SAVE_TALLIES_EVERY and step.situation.desk:
                self._save()

    def _act_on(self, trigger: Trigger) -> None:
        hub, settings = self._hub, self._hub.settings
        if trigger.has(ChangeKind.LONG_STRETCH) and settings.ambient.propose_pause and hub.engine.mode == Mode.ACTIVE:
            stretch = say_duration(hub.engine.time_since_rest(trigger.at))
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
            hub.spawn(Part.PAUSE_ADVICE, self._inbox.submit(draft, at_break=True))

    def _save(self) -> None:
        hub = self._hub
        self._saved_at = hub.now()  # First, so that a full disk is not tried again at every step.
        horizon = hub.retention.horizon(hub.settings.retention.activity)
        hub.edit(edits.PruneAmbient(horizon))
        with hub.db.transaction():
            store.save_knowledge(hub.db, self.knowledge)
            store.record_outcomes(hub.db, hub.engine.unsaved_outcomes)
            store.forget_outcomes(hub.db, LONG_AGO, horizon)
        hub.edit(edits.AmbientSaved())
