"""Ambient awareness as the engine sees it: telemetry and situations go in, and triggers come out."""

from lull import limits
from lull.core.ambient.activity import Stretch, Windows
from lull.core.ambient.bridge import AmbientEvent, Bridge, ChangeKind, Trigger
from lull.core.ambient.devices import DeviceContext
from lull.core.ambient.dimensions import AmbientContext, Attention, Mobility, Place
from lull.core.ambient.inference import Evidence, infer
from lull.core.ambient.knowledge import RHYTHM, Knowledge
from lull.core.ambient.places import Fingerprint, KnownPlace
from lull.core.ambient.rhythm import LocalClock
from lull.core.events import Telemetry
from lull.core.vocabulary import LOCAL_DEVICE, LONG_AGO, NEVER, Situation, State
from lull.settings.fields import MINUTE
from lull.settings.schema import Settings
from lull.text import say_duration

REVIEW_EVERY = MINUTE
"""With no other cause, the picture is reviewed at the first step after this long. It wakes nobody."""
ARRIVING = 15 * MINUTE
"""For this long after a move, another reading of the place is put down to the move."""
SIGNALS_SETTLE = 90.0
"""A laptop that wakes elsewhere first reports the network on which it was shut."""


class AmbientModel:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.knowledge = Knowledge()
        self.bridge = Bridge(settings.bridge)
        self._clock = LocalClock()
        self._situation = Situation(State.AVAILABLE, "", blind=True)
        self._start_afresh()

    def _start_afresh(self) -> None:
        self.deadline = NEVER
        self.devices: dict[str, DeviceContext] = {}
        self.device = self._find_device(LOCAL_DEVICE)
        """Where the user is: the one with the latest input or, before any input, the latest report."""
        self._windows = Windows()
        self._stretch = Stretch()
        self._whereabouts = Fingerprint()
        self._input_at = self._present_at = self._counted_at = self._connected_at = LONG_AGO
        self._moved_at = self._resumed_at = LONG_AGO
        self._reviewed_at = self._review_at = LONG_AGO

    def reconfigure(self, settings: Settings) -> None:
        if settings.timezone != self.settings.timezone:
            self._find_device(LOCAL_DEVICE).zone = None  # What a tab said earlier is out of date.
        self.settings = settings
        self.bridge.settings = settings.bridge
        self._review_at = LONG_AGO

    def report(self, telemetry: Telemetry, now: float) -> None:
        self._mind_the_clock(now)
        device = self._find_device(telemetry.device)
        device.take(telemetry, now, self.settings)
        if telemetry.locale:
            self.knowledge.seed_traits(telemetry.locale)
        if self._input_at == LONG_AGO:
            self.device = device
        self._review_at = LONG_AGO

    def start_session(self, now: float) -> None:
        """A cockpit connected. Going from page to page does that too, and is the same session."""
        if now - self._connected_at >= self.settings.bridge.resume_cooldown:
            self.bridge.notice(AmbientEvent(ChangeKind.SESSION_START, now, "You opened the cockpit."))
            self._review_at = LONG_AGO
        self._connected_at = now

    def follow(self, situation: Situation, now: float) -> Trigger | None:
        """Called at every step of the engine, so it does next to nothing unless a review is due."""
        before, self._situation = self._situation, situation
        window = situation.app, situation.title
        if window != self._windows.front:
            self._windows.switch(window, now)
        if situation.input_at > self._input_at:
            self._input_at = situation.input_at
        if (
            self._reviewed_at <= now < self._review_at
            and situation.state is before.state
            and situation.desk == before.desk
        ):
            return None
        return self._review(situation, now)

    def picture(self, now: float) -> AmbientContext:
        return infer(self._evidence(now))

    def stretch(self, now: float) -> float:
        """Seconds since the last rest."""
        return self._stretch.length(now, self.settings.ambient.rest)

    def settle_here(self, now: float) -> KnownPlace:
        """The place where the user is, made known if it was not."""
        return self.knowledge.places.find_or_add(self.device.fingerprint, now)

    def reconsider(self) -> None:
        """The user has edited what is known. If the place now reads otherwise, that is no move."""
        self._moved_at = self._resumed_at = self._review_at = LONG_AGO

    def _review(self, situation: Situation, now: float) -> Trigger | None:
        self._mind_the_clock(now)
        self._reviewed_at = now
        bridge = self.bridge
        if situation.state is State.AWAY:
            bridge.lapse("You were away.", now)
            bridge.accept(ChangeKind.ATTENTION, Attention.AWAY, now)
            self.deadline = self._review_at = NEVER
            return None

        if situation.desk:
            self.device = self._find_device(situation.desk)
        self._follow_presence(situation, now)
        self._follow_whereabouts(now)
        evidence = self._evidence(now)
        picture = infer(evidence)
        focused = picture.attention.value == Attention.DEEP_FOCUS
        if situation.desk:
            self._learn(evidence, picture, focused)
        self._tell_bridge(evidence, picture, focused)
        trigger = bridge.advance(now, focused)

        journey, settings = self.device.journey, self.settings.ambient
        arrival = max(journey.commuting_until(settings), journey.traveling_until(settings))
        self.deadline = min(bridge.deadline, arrival if now < arrival else NEVER)
        self._review_at = min(self.deadline, now + REVIEW_EVERY)
        return trigger

    def _mind_the_clock(self, now: float) -> None:
        if now < self._reviewed_at - MINUTE:
            self.bridge.lapse("The clock was set back.", now)
            self._start_afresh()
        elif now > self.bridge.deadline + self.settings.ambient.rest:
            self.bridge.lapse("Your computer was asleep.", now)

    def _follow_presence(self, situation: Situation, now: float) -> None:
        settings = self.settings.ambient
        present_at = now if situation.in_call else self._input_at
        if present_at > self._present_at:
            if LONG_AGO < self._present_at < present_at - settings.resume_after:
                summary = f"You are back after {say_duration(present_at - self._present_at)}."
                self.bridge.notice(AmbientEvent(ChangeKind.SESSION_RESUME, now, summary))
                self._resumed_at = now
            self._present_at = present_at
        busy_at = now if situation.state is State.IN_MEETING else present_at
        self._stretch.extend(busy_at, settings.rest)

    def _follow_whereabouts(self, now: float) -> None:
        fingerprint = self.device.fingerprint
        # A laptop wakes up offline: the place to compare with is the last one that it could tell.
        if fingerprint is not self._whereabouts and (fingerprint.cell or fingerprint.link not in (None, "none")):
            if fingerprint.is_elsewhere(self._whereabouts):
                self._moved_at = now
            self._whereabouts = fingerprint

    def _learn(self, evidence: Evidence, picture: AmbientContext, focused: bool) -> None:
        now, device, knowledge = evidence.now, evidence.device, self.knowledge
        if self._input_at > self._counted_at and RHYTHM not in knowledge.forgotten:
            # A rate tells of the last minute. Without one, the minute had at least one interaction.
            minutes = (now - self._counted_at) / MINUTE
            knowledge.rhythm.count((device.rate or 1) * (minutes if minutes < 2 else 1), evidence.local)
            self._counted_at = now
        is_moving = picture.place.value == Place.TRANSIT or picture.mobility.value == Mobility.COMMUTING
        if not is_moving and now - self._resumed_at >= SIGNALS_SETTLE:
            knowledge.places.observe(device.fingerprint, device.name, focused, now, self.settings.ambient)

    def _tell_bridge(self, evidence: Evidence, picture: AmbientContext, focused: bool) -> None:
        now, bridge, place = evidence.now, self.bridge, picture.place
        if place.value == Place.TRANSIT:
            self._moved_at = now
        # After an absence, the signs of a move may come a moment later than the user.
        if now - max(self._moved_at, self._resumed_at) < ARRIVING:
            bridge.watch(ChangeKind.PLACE, place, now)
        else:
            bridge.accept(ChangeKind.PLACE, place.value, now)
        if evidence.device.heard_at > LONG_AGO:
            self.knowledge.visit(place.value, now)
        bridge.watch(ChangeKind.ATTENTION, picture.attention, now)
        bridge.watch(ChangeKind.ENERGY, picture.energy, now)
        # Most long stretches pass in deep focus, where the drop in energy is suppressed. This waits it out.
        tired = evidence.stretch >= self.settings.ambient.tired_after
        if tired and not focused and bridge.is_open_to(ChangeKind.LONG_STRETCH, now):
            bridge.notice(AmbientEvent(ChangeKind.LONG_STRETCH, now, picture.energy.explanation))

    def _evidence(self, now: float) -> Evidence:
        return Evidence(
            now,
            self._clock.at(now, self.device.zone or self.settings.zone),
            self._situation,
            self.device,
            self._windows,
            self._input_at,
            self.stretch(now),
            now - self._moved_at < ARRIVING,
            self.knowledge,
            self.settings,
        )

    def _find_device(self, name: str) -> DeviceContext:
        if name not in self.devices:
            if len(self.devices) >= limits.DEVICES:
                del self.devices[min(self.devices.values(), key=lambda device: device.heard_at).name]
            self.devices[name] = DeviceContext(name)
        return self.devices[name]
