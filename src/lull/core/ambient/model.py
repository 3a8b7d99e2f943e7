"""Ambient awareness as the engine sees it: telemetry and situations go in, and triggers come out."""

from lull import limits
from lull.core.ambient.activity import RecentWindows, Stretch
from lull.core.ambient.bridge import AmbientEvent, Bridge, ChangeKind, Trigger
from lull.core.ambient.devices import DeviceContext
from lull.core.ambient.dimensions import AmbientContext, Attention, Mobility, Place
from lull.core.ambient.inference import Evidence, infer, learned_place
from lull.core.ambient.knowledge import RHYTHM, Knowledge
from lull.core.ambient.places import Fingerprint, KnownPlace
from lull.core.ambient.rhythm import LocalClock
from lull.core.events import Telemetry
from lull.core.vocabulary import LOCAL_DEVICE, LONG_AGO, NEVER, Situation, State
from lull.settings.fields import MINUTE
from lull.settings.schema import Settings
from lull.text import say_duration

REVIEW_EVERY = MINUTE
"""With no other cause, the context is reviewed at the first step after this long. It sets no deadline."""
ARRIVING = 15 * MINUTE
"""For this long after a move, a change in the place's label counts as part of the move."""
SIGNALS_SETTLE = 90.0
"""A laptop that wakes elsewhere first reports the network on which it was shut."""


class AmbientModel:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.knowledge = Knowledge()
        self.bridge = Bridge(settings.bridge)
        self._clock = LocalClock()
        self._situation = Situation(State.AVAILABLE, "", blind=True)
        self._reset()

    def _reset(self) -> None:
        self.deadline = NEVER
        self.devices: dict[str, DeviceContext] = {}
        self.device = self._find_device(LOCAL_DEVICE)
        """Where the user is: the one with the latest input or, before any input, the latest report."""
        self._windows = RecentWindows()
        self._stretch = Stretch()
        self._whereabouts = Fingerprint()
        self._input_at = self._present_at = self._counted_at = self._connected_at = LONG_AGO
        self._moved_at = self._resumed_at = self._arrived_at = LONG_AGO
        self._was_corrected = False
        self._reviewed_at = self._review_at = LONG_AGO

    def load(self, knowledge: Knowledge) -> None:
        """A restart is no move, so a correction of the last place holds until a signal shows one."""
        self.knowledge = knowledge
        place = knowledge.places.latest()
        if place and place.correction and not knowledge.places.last_seen().names_network:
            self._find_device(place.device or LOCAL_DEVICE).corrected_place = place.id

    def reconfigure(self, settings: Settings) -> None:
        if settings.timezone != self.settings.timezone:
            self._find_device(LOCAL_DEVICE).zone = None  # What a tab said earlier is out of date.
        self.settings = settings
        self.bridge.settings = settings.bridge
        self._review_at = LONG_AGO

    def report(self, telemetry: Telemetry, now: float) -> None:
        self._check_clock(now)
        device = self._find_device(telemetry.device)
        before, place = device.fingerprint, self._place_of(device)
        device.take(telemetry, now, self.settings)
        if device.fingerprint != before:
            self._carry_correction(device, before, place)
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

    def estimate(self, now: float) -> AmbientContext:
        return infer(self._evidence(now))

    def stretch(self, now: float) -> float:
        """Seconds since the last rest."""
        return self._stretch.length(now, self.settings.ambient.rest)

    def here(self) -> KnownPlace | None:
        return self._place_of(self.device)

    def settle_here(self, now: float) -> KnownPlace:
        """The place where the user is, made known if it was not."""
        if self.device.corrected_place and (place := self.here()):
            return place
        return self.knowledge.places.find_or_add(self.device.fingerprint, now)

    def correct(self, place: KnownPlace, label: Place | None) -> None:
        self.knowledge.places.correct(place, label)
        self._was_corrected |= place is self.here()

    def reconsider(self) -> None:
        """The user has edited what is known. If the place now reads otherwise, that is no move."""
        self._moved_at = self._resumed_at = self._review_at = LONG_AGO

    def _place_of(self, device: DeviceContext) -> KnownPlace | None:
        places = self.knowledge.places
        return places.known.get(device.corrected_place or "") or places.find(device.fingerprint)

    def _carry_correction(self, device: DeviceContext, before: Fingerprint, place: KnownPlace | None) -> None:
        """Turning location on or off, or unplugging, changes the fingerprint of a place that the user has not left."""
        if before == Fingerprint() and device.corrected_place:  # Its first report since a restart.
            before = self.knowledge.places.last_seen()
        after, device.corrected_place = device.fingerprint, None
        if not (place and place.correction) or before.names_network or after.names_network:
            return
        if after.is_elsewhere(before):
            return
        if after.cell and not place.cell:
            self.knowledge.places.locate(place, after)
            self.knowledge.has_news = True
        elif not after.cell and self.knowledge.places.find(after) is not place:
            device.corrected_place = place.id

    def _review(self, situation: Situation, now: float) -> Trigger | None:
        self._check_clock(now)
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
        context = infer(evidence)
        focused = context.attention.value == Attention.DEEP_FOCUS
        if situation.desk:
            self._learn(evidence, context, focused)
        self._tell_bridge(evidence, context, focused)
        trigger = bridge.advance(now, focused)

        journey, settings = self.device.journey, self.settings.ambient
        arrival = max(journey.commuting_until(settings), journey.traveling_until(settings))
        self.deadline = min(bridge.deadline, arrival if now < arrival else NEVER)
        self._review_at = min(self.deadline, now + REVIEW_EVERY)
        return trigger

    def _check_clock(self, now: float) -> None:
        if now < self._reviewed_at - MINUTE:
            self.bridge.lapse("The clock was set back.", now)
            self._reset()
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
        if fingerprint is not self._whereabouts and fingerprint.can_show_a_move:
            if fingerprint.is_elsewhere(self._whereabouts):
                self._moved_at = self._arrived_at = now
            elif self._whereabouts == Fingerprint() and fingerprint.is_elsewhere(self.knowledge.places.last_seen()):
                self._arrived_at = now  # The move came while Lull was not running.
            self._whereabouts = fingerprint

    def _learn(self, evidence: Evidence, context: AmbientContext, focused: bool) -> None:
        now, device, knowledge = evidence.now, evidence.device, self.knowledge
        if self._input_at > self._counted_at and RHYTHM not in knowledge.forgotten:
            # A rate tells of the last minute. Without one, the minute had at least one interaction.
            minutes = (now - self._counted_at) / MINUTE
            knowledge.rhythm.count((device.rate or 1) * (minutes if minutes < 2 else 1), evidence.local)
            self._counted_at = now
        is_moving = context.place.value == Place.TRANSIT or context.mobility.value == Mobility.COMMUTING
        if not (is_moving or device.corrected_place) and now - self._resumed_at >= SIGNALS_SETTLE:
            knowledge.places.observe(device.fingerprint, device.name, focused, now, self.settings.ambient)

    def _tell_bridge(self, evidence: Evidence, context: AmbientContext, focused: bool) -> None:
        now, bridge, place = evidence.now, self.bridge, context.place
        if place.value == Place.TRANSIT:
            self._moved_at = self._arrived_at = now
        # After an absence, the signs of a move may come a moment later than the user.
        if now - max(self._moved_at, self._resumed_at) < ARRIVING:
            bridge.watch(ChangeKind.PLACE, place, now)
        else:
            bridge.accept(ChangeKind.PLACE, place.value, now)
        if evidence.device.heard_at > LONG_AGO:
            self._list_visit(evidence, place.value)
        bridge.watch(ChangeKind.ATTENTION, context.attention, now)
        bridge.watch(ChangeKind.ENERGY, context.energy, now)
        # Most long stretches pass in deep focus, where the drop in energy is suppressed. This waits it out.
        tired = evidence.stretch >= self.settings.ambient.tired_after
        if tired and not focused and bridge.is_open_to(ChangeKind.LONG_STRETCH, now):
            bridge.notice(AmbientEvent(ChangeKind.LONG_STRETCH, now, context.energy.explanation))

    def _list_visit(self, evidence: Evidence, label: str) -> None:
        """Only a move adds a visit. A correction, or what is learned of the place, renames the one under way."""
        knowledge, device = self.knowledge, evidence.device
        arrived_at = max(self._arrived_at, device.zone_changed_at)
        if self._was_corrected and knowledge.visits:
            knowledge.rename_visit(label, arrived_at)
        elif evidence.now - arrived_at < ARRIVING or not knowledge.visits:
            knowledge.visit(label, evidence.now)
        elif device.fingerprint.can_show_a_move and learned_place(evidence):
            knowledge.rename_visit(label, arrived_at)
        self._was_corrected = False

    def _evidence(self, now: float) -> Evidence:
        return Evidence(
            now,
            self._clock.at(now, self.device.zone or self.settings.zone),
            self._situation,
            self.device,
            self.here(),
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
