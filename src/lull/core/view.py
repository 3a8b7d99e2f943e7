"""What code outside the core may read of the engine. To change it, send an event or an edit."""

from collections.abc import Mapping, Sequence

from lull.core.ambient.bridge import EventOutcome
from lull.core.ambient.dimensions import AmbientContext
from lull.core.ambient.knowledge import Knowledge
from lull.core.ambient.places import KnownPlace
from lull.core.availability import Availability, availability
from lull.core.clock_changes import SetBack
from lull.core.context.presence import Device
from lull.core.context.schedule import meeting_id
from lull.core.engine import Engine
from lull.core.gate.feedback import Subject
from lull.core.ticket import Ticket
from lull.core.timing.detector import Learned
from lull.core.timing.trail import Stay
from lull.core.vocabulary import CalendarEvent, Mode, Situation


class EngineView:
    """The engine, read-only. Services get it as `hub.engine`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @property
    def now(self) -> float:
        """The time of the latest step."""
        return self._engine.now

    @property
    def deadline(self) -> float:
        return self._engine.deadline

    @property
    def latest_set_back(self) -> SetBack | None:
        return self._engine.latest_set_back

    # The user

    @property
    def situation(self) -> Situation:
        return self._engine.situation

    @property
    def mode(self) -> Mode:
        return self._engine.saved.mode

    @property
    def block_until(self) -> float:
        return self._engine.saved.block_until

    @property
    def ended_meetings(self) -> Sequence[tuple[float, float]]:
        return self._engine.saved.ended_meetings

    def booked_meetings(self) -> dict[str, CalendarEvent]:
        """By id, those that the calendar has for now, ended early or not."""
        return {meeting_id(meeting): meeting for meeting in self._engine.context.schedule.booked_at(self.now)}

    def ended_early(self, event: CalendarEvent) -> bool:
        return self._engine.context.schedule.ended_early(event)

    @property
    def has_dismissed_call(self) -> bool:
        return self._engine.context.has_dismissed_call

    @property
    def events(self) -> Sequence[CalendarEvent]:
        return self._engine.context.schedule.events

    @property
    def devices(self) -> Mapping[str, Device]:
        return self._engine.context.presence.devices

    def latest_sensor(self) -> Device | None:
        return self._engine.context.presence.latest_sensor()

    def is_running_over(self, now: float) -> bool:
        return self._engine.context.is_running_over(now)

    def availability(self) -> Availability:
        return availability(self._engine)

    # The gate

    @property
    def held(self) -> Mapping[str, Ticket]:
        return self._engine.held

    def sample_held(self, most: int) -> list[Ticket]:
        return self._engine.sample_held(most)

    def why_held(self, id: str) -> str | None:
        return self._engine.why_held(id)

    @property
    def budget_left(self) -> int:
        return self._engine.budget.left

    @property
    def budget_allowance(self) -> int:
        return self._engine.budget.allowance

    @property
    def budget_refills_at(self) -> float:
        return self._engine.budget.refills_at

    @property
    def quieted(self) -> Mapping[Subject, float]:
        """When each subject was rated not useful."""
        return self._engine.feedback.quieted

    def quiet_until(self, now: float) -> Mapping[Subject, float]:
        return self._engine.feedback.in_force(now)

    # What it has learned

    @property
    def learned_timing(self) -> Learned:
        return self._engine.seams.learned

    def recent_stays(self, now: float) -> Sequence[Stay]:
        return self._engine.seams.trail.stays(now)

    @property
    def knowledge(self) -> Knowledge:
        return self._engine.ambient.knowledge

    @property
    def here(self) -> KnownPlace | None:
        return self._engine.ambient.here()

    @property
    def unsaved_outcomes(self) -> Sequence[EventOutcome]:
        return self._engine.ambient.bridge.outcomes

    def ambient(self, now: float) -> AmbientContext:
        return self._engine.ambient.estimate(now)

    def time_since_rest(self, now: float) -> float:
        return self._engine.ambient.stretch(now)
