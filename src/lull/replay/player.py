"""Plays a recording through the engine on a clock of its own."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from heapq import merge
from operator import itemgetter

from lull.core.draft import Draft
from lull.core.engine import Engine, Event
from lull.core.events import CalendarRead, Tick
from lull.core.requests import ChooseMode, Confirm, Submit
from lull.core.step import Delivery, Step
from lull.core.ticket import Ticket
from lull.core.timing.scoring import DeliveryScore, is_timed
from lull.core.vocabulary import CalendarEvent, Mode, Span, State, Status
from lull.replay.arrivals import Arrival
from lull.replay.export import Recording
from lull.replay.sensor import privacy_filter, sensors
from lull.settings.schema import Settings

PROGRESS_EVERY = 2000
"""In events."""

_TICK = Tick()


@dataclass
class ReplayedMessage:
    """What became of one message."""

    id: str
    draft: Draft
    created_at: float
    ticket: Ticket | None = None
    """None if the recording ended before it arrived."""
    status: Status = Status.HELD
    reason: str = "The recording ended before it arrived."
    delivered_at: float | None = None
    history: list[tuple[float, Status, str]] = field(default_factory=list)


@dataclass
class Replay:
    """The result of playing a recording."""

    recording: Recording
    settings: Settings
    states: list[Span]
    meetings: Sequence[CalendarEvent]
    messages: list[ReplayedMessage]
    deliveries: list[Delivery]

    @property
    def apps(self) -> list[Span]:
        """The app in front while the user was there. Private windows are left out."""
        redact = privacy_filter(self.settings)
        return _join(Span(s.start, s.end, redact(s.app, s.title)[0]) for s in self.recording.attended())

    @property
    def titles(self) -> list[Span]:
        redact = privacy_filter(self.settings)
        return _join(Span(s.start, s.end, redact(s.app, s.title)[1]) for s in self.recording.attended())

    def outcomes(self) -> list[DeliveryScore]:
        scorer = self.recording.scorer()
        return [
            scorer.judge(message.created_at, message.delivered_at)
            for message in self.messages
            if message.delivered_at is not None and message.ticket and is_timed(message.ticket)
        ]


class Player:
    """Feeds a recording to a new engine, in order of time, so that no decision can use what comes later."""

    def __init__(self, recording: Recording, settings: Settings) -> None:
        self.engine = Engine(settings, recording.start)
        self._recording = recording
        self._changes_of_state: list[tuple[float, State]] = []
        self._state: State | None = None
        self._messages: dict[str, ReplayedMessage] = {}
        self._deliveries: list[Delivery] = []

    def play(
        self,
        arrivals: Sequence[Arrival] = (),
        meetings: Sequence[CalendarEvent] = (),
        mode: Mode = Mode.BALANCED,
        progress: Callable[[float], object] = lambda share: None,
    ) -> Replay:
        """`arrivals` are oldest first. Those from before the recording are sent at its start."""
        engine, start, end = self.engine, self._recording.start, self._recording.end
        self._messages = {id: ReplayedMessage(id, draft, at) for at, id, draft in arrivals}
        submissions = (
            (max(at, start), Submit(id, draft, sent_at=at if at < start else None))
            for at, id, draft in arrivals
            if at <= end
        )
        self._step(CalendarRead(tuple(meetings)), start)
        self._step(ChooseMode(mode), start)
        events = merge(*sensors(self._recording, engine.settings), submissions, [(end, _TICK)], key=itemgetter(0))
        for number, (now, event) in enumerate(events):
            while engine.deadline < now:
                self._step(_TICK, max(engine.deadline, engine.now))
            self._step(event, now)
            if not number % PROGRESS_EVERY:
                progress((now - start) / (end - start))
        for id in engine.held:
            self._messages[id].reason = engine.why_held(id) or self._messages[id].reason
        messages = list(self._messages.values())
        return Replay(self._recording, engine.settings, self._states(), meetings, messages, self._deliveries)

    def _step(self, event: Event, now: float) -> None:
        step = self.engine.step(event, now)
        if step.situation.state is not self._state:
            self._state = step.situation.state
            self._changes_of_state.append((now, self._state))
        if step.changes or step.deliveries:
            self._record(step)

    def _record(self, step: Step) -> None:
        for ticket, status, reason, _ in step.changes:
            message = self._messages[ticket.id]
            message.ticket, message.status = ticket, status
            if reason is not None:
                message.reason = reason
                message.history.append((step.at, status, reason))
            if status == Status.DELIVERED:
                message.delivered_at = step.at
        for delivery in step.deliveries:
            self._deliveries.append(delivery)
            self._step(Confirm(delivery.id), step.at)

    def _states(self) -> list[Span]:
        ends = [at for at, _ in self._changes_of_state[1:]] + [self._recording.end]
        return _join(Span(at, end, state) for (at, state), end in zip(self._changes_of_state, ends, strict=True))


def _join(spans: Iterable[Span]) -> list[Span]:
    """Merges adjacent spans of one name, and drops those with no name or no length."""
    joined: list[Span] = []
    for span in spans:
        if joined and (joined[-1].end, joined[-1].name) == (span.start, span.name):
            joined[-1] = Span(joined[-1].start, span.end, span.name)
        elif span.name and span.start < span.end:
            joined.append(span)
    return joined
