"""Keeps what timing learns, takes the user's verdicts, and judges each delivery five minutes later."""

import asyncio
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

from lull.core import edits
from lull.core.days import iso
from lull.core.gate.feedback import Rating, Subject
from lull.core.step import Step
from lull.core.timing.detector import Learned
from lull.core.timing.pace import DIAL
from lull.core.timing.scoring import DeliveryScorer, Figures, is_timed
from lull.core.timing.trail import SPAN
from lull.core.vocabulary import Status
from lull.errors import NotFound
from lull.features.timing import store
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenApp, Plan
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import DAY, MINUTE
from lull.store.database import StoreError
from lull.store.messages import Message
from lull.text import say_duration

SAVE_EVERY = 10 * MINUTE
SHOWN_SWITCHES = 5


class _Unjudged(NamedTuple):
    id: str
    arrived_at: float
    delivered_at: float


class TimingService(Service):
    """Loads and saves what the engine learns about timing, and turns ratings into edits of it."""

    part = Part.TIMING

    def __init__(self, hub: Hub, inbox: Inbox) -> None:
        self._hub = hub
        self._inbox = inbox
        hub.edit(edits.ReplaceTiming(store.load_learned(hub.db)))
        hub.edit(edits.ReplaceQuieted(store.load_quieted(hub.db)))
        self._saved_after = self._hub.engine.learned_timing.pace.watched
        self._unjudged: deque[_Unjudged] = deque()
        hub.on_step.append(self._follow)

    async def run(self) -> None:
        while True:
            try:
                await asyncio.sleep(SAVE_EVERY)
            finally:  # On the way out too.
                if self._hub.engine.learned_timing.pace.watched != self._saved_after:
                    self._save_or_report()

    def rate(self, id: str, verdict: Rating) -> str:
        return self.rate_all([id], verdict)

    def rate_all(self, ids: Sequence[str], verdict: Rating) -> str:
        """Learn from the user's verdict on these messages, and say what that changed."""
        db, messages, effects = self._hub.db, [self._inbox.get(id) for id in ids], []
        learn = {Rating.HELPFUL: self._helpful, Rating.NOT_NOW: self._not_now, Rating.NOT_USEFUL: self._not_useful}
        with db.transaction():
            for message in messages:
                effects.append(learn[verdict](message))
                store.save_verdict(db, message.id, verdict)
            self._save()
        self._hub.note_interaction()
        self._hub.announce(Topic.MESSAGES)
        return " ".join(dict.fromkeys(effects))

    def verdict_on(self, id: str) -> Rating | None:
        return store.find_verdict(self._hub.db, id)

    def figures(self, start: float, end: float) -> Figures | None:
        return store.figures_between(self._hub.db, start, end)

    def knowledge(self) -> dict[str, Any]:
        """All that timing has learned, as the API, the cockpit and `lull timing` show it."""
        hub, learned = self._hub, self._hub.engine.learned_timing
        settings, week = hub.settings.timing, self.figures(hub.now() - 7 * DAY, hub.now())
        switches: list[dict[str, Any]] = [
            {"from": origin, "to": app, "work_goes_on": round(share, 2), "lessons": round(lessons)}
            for share, lessons, origin, app in learned.habits.telling_moves()
        ]
        return {
            "dial": settings.dial,
            "dial_name": DIAL[settings.dial].name,
            "adapt": settings.adapt,
            "learned_from": round(learned.pace.watched),
            "extra_wait": round(learned.pace.reluctance, 2),
            "seams": [switch for switch in switches if switch["work_goes_on"] < 0.5][:SHOWN_SWITCHES],
            "detours": [switch for switch in reversed(switches) if switch["work_goes_on"] > 0.5][:SHOWN_SWITCHES],
            "quieted": [
                {**topic._asdict(), "until": iso(until, hub.settings.zone)}
                for topic, until in hub.engine.quiet_until(hub.now()).items()
            ],
            "week": week and week._asdict(),
        }

    def unquiet(self, topic: Subject) -> None:
        """Without a key, the sender and all of its topics."""
        quieted = self._hub.engine.quieted
        if not self._lift({other for other in quieted if topic in (other, Subject(other.sender))}):
            raise NotFound(f"Nothing like that from {topic.sender!r} is quieted. `lull timing` lists what is")
        self._save()

    def adopt(self, learned: Learned) -> None:
        self._hub.edit(edits.AdoptTiming(learned))
        self._save()

    def reset(self) -> None:
        self._hub.edit(edits.ReplaceTiming(Learned()))
        self._hub.edit(edits.ReplaceQuieted({}))
        with self._hub.db.transaction():
            store.forget_verdicts(self._hub.db)
            self._save()

    def forget(self, what: Forgotten) -> Plan:
        yield Erasure("", lambda: self._erase(what))

    def _erase(self, what: Forgotten) -> None:
        if isinstance(what, ForgottenApp):
            self._hub.edit(edits.ForgetHabits(what.name))
        else:
            # A habit is a running mean that cannot give one period back, so all habits go.
            self._hub.edit(edits.ForgetHabits())
            self._lift({subject for subject, at in self._hub.engine.quieted.items() if at in what})
        self._save()

    def _lift(self, subjects: set[Subject]) -> bool:
        """Let these interrupt again. Returns whether any of them was quiet."""
        quieted = self._hub.engine.quieted
        self._hub.edit(edits.ReplaceQuieted({other: at for other, at in quieted.items() if other not in subjects}))
        return not subjects.isdisjoint(quieted)

    def _helpful(self, message: Message) -> str:
        if self._is_first_verdict(message, Rating.HELPFUL):
            self._hub.edit(edits.RatedHelpful())
        topics = {Subject(message.sender), Subject.of(message.sender, message.key, message.id)}
        return f"Thanks. {message.sender} may interrupt again." if self._lift(topics) else "Thanks."

    def _not_now(self, message: Message) -> str:
        if message.delivered_at is None or message.delivery_id is None:
            return "It has not popped up, so there is no moment to learn from."
        if message.urgency > 3:
            return "Noted, but nothing that Lull learns ever delays urgency 4 or 5."
        if self._is_first_verdict(message, Rating.NOT_NOW):
            self._hub.edit(edits.RatedNotNow(message.delivered_at))
        return "Lull will avoid moments like that one, and wait a little longer for a better one."

    def _not_useful(self, message: Message) -> str:
        self._hub.edit(edits.Quiet(Subject.of(message.sender, message.key, message.id)))
        latest = list(self._hub.engine.quieted)[-1]
        what = message.sender if latest.key is None else f"this topic of {message.sender}"
        period = say_duration(self._hub.settings.timing.quiet_for)
        return f"For {period}, {what} will not interrupt you, unless it has urgency 4 or 5."

    def _is_first_verdict(self, message: Message, verdict: Rating) -> bool:
        """A bundle is one moment, however many of its messages are rated, and however often."""
        delivery = message.delivery_id
        return delivery is not None and not store.delivery_was_rated(self._hub.db, delivery, verdict)

    def _follow(self, step: Step) -> None:
        for ticket, status, _, delivery_id in step.changes:
            if status == Status.DELIVERED and delivery_id and is_timed(ticket) and step.situation.app:
                self._unjudged.append(_Unjudged(ticket.id, ticket.created_at, step.at))
        if self._unjudged and step.at >= self._unjudged[0].delivered_at + SPAN:
            self._judge(step.at)

    def _judge(self, now: float) -> None:
        stays = self._hub.engine.recent_stays(now)
        scorer, outcomes = DeliveryScorer(stays), []
        while self._unjudged and now >= self._unjudged[0].delivered_at + SPAN:
            id, arrived_at, delivered_at = self._unjudged.popleft()
            if stays and stays[0][0] <= arrived_at - SPAN:  # Otherwise Lull did not see what came before it.
                outcomes.append((id, delivered_at, scorer.judge(arrived_at, delivered_at)))
        store.save_outcomes(self._hub.db, outcomes)
        self._hub.announce(Topic.TIMING)

    def _save_or_report(self) -> None:
        """Raising here would swallow the cancellation that stops Lull."""
        try:
            self._save()
        except StoreError as error:
            self._hub.health.problem(Part.STORAGE, str(error))

    def _save(self) -> None:
        db = self._hub.db
        with db.transaction():
            store.save_learned(db, self._hub.engine.learned_timing)
            store.save_quieted(db, self._hub.engine.quieted)
        self._saved_after = self._hub.engine.learned_timing.pace.watched
        self._hub.announce(Topic.TIMING)
