"""Keeps what timing learns, takes the user's ratings, and judges each delivery five minutes later."""

import asyncio
from collections import deque
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

from lull.core import edits
from lull.core.activity import Track
from lull.core.context.apps import is_same_app
from lull.core.days import iso
from lull.core.draft import DEFAULT_SENDER
from lull.core.gate.feedback import Rating, Subject, SubjectRating
from lull.core.step import Step
from lull.core.timing.detector import Learned
from lull.core.timing.pace import DIAL
from lull.core.timing.scoring import DeliveryScorer, Figures, is_timed
from lull.core.timing.trail import SPAN
from lull.core.vocabulary import Status
from lull.errors import NotFound
from lull.features.timing import store
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenApp, ForgottenPeriod, Plan, app_quotes, counted
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import DAY, MINUTE
from lull.store.database import StoreError
from lull.store.messages import Message
from lull.store.spans import names_outside, spans_between
from lull.text import say_duration, shorten

SAVE_EVERY = 10 * MINUTE
SHOWN_SWITCHES = 5
SHOWN_RATINGS = 10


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
        if Subject(DEFAULT_SENDER) in hub.engine.quieted:  # An older Lull quieted all plain messages at once.
            self._replay_sender(DEFAULT_SENDER)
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

    def rate(self, id: str, rating: Rating | None) -> str:
        return self.rate_all([id], rating)

    def rate_all(self, ids: Sequence[str], rating: Rating | None) -> str:
        """Replace these messages' ratings, or with None withdraw them, and say what that changed."""
        hub, messages = self._hub, [self._inbox.get(id) for id in ids]
        earlier = {self.rating_of(message.id) for message in messages} - {None}
        if not (rating or earlier):
            raise NotFound("There is no rating to withdraw")
        was_quiet = [self._quiet_covering(message) for message in messages]
        with hub.db.transaction():
            popups = store.popup_ratings(hub.db)
            store.delete_ratings(hub.db, ids)
            if rating:
                for message in messages:
                    store.save_rating(hub.db, message.id, rating, hub.now(), _popup_at(message, rating))
            self._replay_popups(before=popups)
            for sender in {message.sender for message in messages}:
                self._replay_sender(sender)
            self._save()
        hub.note_interaction()
        hub.announce(Topic.MESSAGES)
        effects = [self._effect(message, rating) for message in messages]
        for message, quiet in zip(messages, was_quiet, strict=True):
            if quiet and not self._quiet_covering(message):
                effects.append(f"From now on, {_say_subject(quiet)} may interrupt again.")
        return " ".join(dict.fromkeys(effects))

    def rating_of(self, id: str) -> Rating | None:
        return store.find_rating(self._hub.db, id)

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
        texts = {r.subject: shorten(r.text, 80) for r in self._recent_ratings(DEFAULT_SENDER) if r.subject.is_one_text}
        return {
            "dial": settings.dial,
            "dial_name": DIAL[settings.dial].name,
            "adapt": settings.adapt,
            "learned_from": round(learned.pace.watched),
            "extra_wait": round(learned.pace.reluctance, 2),
            "seams": [switch for switch in switches if switch["work_goes_on"] < 0.5][:SHOWN_SWITCHES],
            "detours": [switch for switch in reversed(switches) if switch["work_goes_on"] > 0.5][:SHOWN_SWITCHES],
            "quieted": [
                {**subject._asdict(), "until": iso(until, hub.settings.zone), "text": texts.get(subject)}
                for subject, until in hub.engine.quiet_until(hub.now()).items()
            ],
            "ratings": [
                {
                    "id": id,
                    "verdict": rating,
                    "at": iso(at, hub.settings.zone),
                    "sender": subject.sender,
                    "text": shorten(text, 80),
                }
                for id, rating, at, subject, text in store.latest_ratings(hub.db, SHOWN_RATINGS)
            ],
            "week": week and week._asdict(),
        }

    def unquiet(self, subject: Subject) -> None:
        """Without a key, the sender and all of its keys."""
        quieted = self._hub.engine.quieted
        if not self._lift({other for other in quieted if subject in (other, Subject(other.sender))}):
            raise NotFound(f"Nothing like that from {subject.sender!r} is quieted. `lull timing` lists what is")
        self._save()
        self._hub.announce(Topic.MESSAGES)

    def adopt(self, learned: Learned) -> None:
        self._hub.edit(edits.AdoptTiming(learned))
        self._save()

    def reset(self) -> None:
        self._hub.edit(edits.ReplaceTiming(Learned()))
        self._hub.edit(edits.ReplaceQuieted({}))
        with self._hub.db.transaction():
            store.delete_all_ratings(self._hub.db)
            self._save()

    def forget(self, what: Forgotten) -> Plan:
        hub = self._hub
        learned = hub.engine.learned_timing.habits.apps()
        if isinstance(what, ForgottenApp) and any(is_same_app(app, what.name) for app in learned):
            yield Erasure("what timing has learned about it", partial(self._unlearn, [what.name]), app_quotes(what))
        if not isinstance(what, ForgottenPeriod):
            return
        if what.is_everything:
            yield Erasure("the habits that timing has learned" if learned else "", partial(self._unlearn, [None]))
        else:
            # A habit is a running mean that cannot give one period back. Only an app's name tells anything of it.
            used = {span.name for span in spans_between(hub.db, Track.APP, what.start, what.end)}
            only_then = sorted(used - names_outside(hub.db, Track.APP, what.start, what.end))
            known = counted(len(learned.intersection(only_then)), "app", "used only then")
            yield Erasure(known and f"what timing has learned about {known}", partial(self._unlearn, only_then))
        quieted = {subject for subject, at in hub.engine.quieted.items() if at in what}
        yield Erasure(counted(len(quieted), "rating", "of “Not useful”"), partial(self._lift, quieted))
        yield Erasure("", self._save)

    def _unlearn(self, apps: Sequence[str | None]) -> None:
        for app in apps:
            self._hub.edit(edits.ForgetHabits(app))
        self._save()

    def _lift(self, subjects: set[Subject]) -> bool:
        """Let these interrupt again, and withdraw the ratings that quieted them. Returns whether there were any."""
        for sender in {subject.sender for subject in subjects}:
            not_useful = [given for given in self._recent_ratings(sender) if given.rating == Rating.NOT_USEFUL]
            behind = [given.message_id for given in not_useful if {given.subject, Subject(sender)} & subjects]
            store.delete_ratings(self._hub.db, behind)
            self._replay_sender(sender)
        return bool(subjects)

    def _recent_ratings(self, sender: str) -> list[store.StoredRating]:
        """Over twice the length of a quiet, as a lapsed rating may have helped to quiet its whole sender."""
        hub = self._hub
        return store.ratings_of_sender(hub.db, sender, hub.now() - 2 * hub.settings.timing.quiet_for)

    def _replay_sender(self, sender: str) -> None:
        ratings = [SubjectRating(given.subject, given.rating, given.at) for given in self._recent_ratings(sender)]
        self._hub.edit(edits.ReplaySenderRatings(sender, ratings))

    def _replay_popups(self, before: list[tuple[float, Rating]]) -> None:
        hub, after = self._hub, store.popup_ratings(self._hub.db)
        if after == before:
            return
        for popup_at in _not_now(before) - _not_now(after):
            hub.edit(edits.WithdrewNotNow(popup_at))
        for popup_at in _not_now(after) - _not_now(before):
            hub.edit(edits.RatedNotNow(popup_at))
        hub.edit(edits.ReplayPopupRatings([rating for _, rating in after]))

    def _quiet_covering(self, message: Message) -> Subject | None:
        own = Subject.of(message.sender, message.key, message.id, message.title, message.content)
        quiet = self._hub.engine.quiet_until(self._hub.now())
        return next((subject for subject in (Subject(message.sender), own) if subject in quiet), None)

    def _effect(self, message: Message, rating: Rating | None) -> str:
        if rating is None:
            return "The rating is withdrawn."
        if rating == Rating.HELPFUL:
            return "Thanks."
        if rating == Rating.NOT_USEFUL:
            quiet, period = self._quiet_covering(message), say_duration(self._hub.settings.timing.quiet_for)
            if quiet is None:
                return "Noted."
            return f"For {period}, {_say_subject(quiet)} will not interrupt you, unless it has urgency 4 or 5."
        if _popup_at(message, rating) is not None:
            return "Lull will avoid moments like that one, and wait a little longer for a better one."
        if message.delivery_id and message.urgency > 3:
            return "Noted, but nothing that Lull learns ever delays urgency 4 or 5."
        return "It has not popped up, so there is no moment to learn from."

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


def _popup_at(message: Message, rating: Rating) -> float | None:
    """When it popped up, if this rating says anything about that moment."""
    is_about_timing = rating == Rating.HELPFUL or (rating == Rating.NOT_NOW and message.urgency <= 3)
    return message.delivered_at if message.delivery_id and is_about_timing else None


def _not_now(popups: Iterable[tuple[float, Rating]]) -> set[float]:
    return {at for at, rating in popups if rating == Rating.NOT_NOW}


def _say_subject(subject: Subject) -> str:
    if subject.is_one_text:
        return "a message with this same text"
    return subject.sender if subject.key is None else f"this topic of {subject.sender}"
