"""The rules that read the six dimensions from the evidence. Each adds confidence for each signal it has."""

from dataclasses import dataclass
from datetime import datetime

from lull.core.ambient.activity import RecentWindows
from lull.core.ambient.devices import DeviceContext
from lull.core.ambient.dimensions import AmbientContext, Attention, Energy, Estimate, Mobility, Place, Tempo
from lull.core.ambient.knowledge import Knowledge
from lull.core.ambient.places import KnownPlace
from lull.core.days import is_working_hours, time_of_day
from lull.core.vocabulary import LONG_AGO, Situation, State
from lull.settings.fields import DAY
from lull.settings.schema import Settings
from lull.text import count, say_duration

_LOWER: dict[str, Energy] = {Energy.HIGH: Energy.MODERATE, Energy.MODERATE: Energy.LOW, Energy.LOW: Energy.LOW}


@dataclass(slots=True)
class Evidence:
    now: float
    local: datetime
    situation: Situation
    device: DeviceContext
    """The one with the latest input."""
    here: KnownPlace | None
    windows: RecentWindows
    input_at: float
    stretch: float
    """Seconds since the last rest."""
    just_moved: bool
    knowledge: Knowledge
    settings: Settings


def infer(evidence: Evidence) -> AmbientContext:
    mobility = _mobility(evidence)
    place = learned_place(evidence) or _guess_place(evidence, mobility)
    attention = _attention(evidence)
    scene = _device_context(evidence, place, attention, mobility)
    return AmbientContext(place, attention, _energy(evidence), mobility, _tempo(evidence), scene)


def _mobility(evidence: Evidence) -> Estimate:
    now, device, settings = evidence.now, evidence.device, evidence.settings.ambient
    journey = device.journey
    if now < journey.traveling_until(settings):
        return Estimate(Mobility.TRAVELING, 0.9, f"You moved {journey.far_hop_metres / 1000:,.0f} km at once.")
    if now < journey.commuting_until(settings):
        confidence = min(0.9, 0.6 + 0.05 * journey.hops)
        return Estimate(Mobility.COMMUTING, confidence, f"Your location changed {journey.hops} times in a row.")
    if device.fingerprint.cell:
        if now - journey.hopped_at < settings.commuting_lasts:
            return Estimate(Mobility.STATIONARY, 0.5, "Your location changed once, which is not yet a journey.")
        return Estimate(Mobility.STATIONARY, 0.9, "Your location has not changed.")
    if now - device.zone_changed_at < settings.traveling_lasts:
        return Estimate(Mobility.TRAVELING, 0.5, "Your device has changed its time zone.")
    if device.fingerprint.names_network or device.fingerprint.link in ("wifi", "ethernet"):
        return Estimate(Mobility.STATIONARY, 0.7, "You are on a fixed network.")
    return Estimate(Mobility.STATIONARY, 0.3, "Nothing says that you are moving.")


def learned_place(evidence: Evidence) -> Estimate | None:
    here, charging = evidence.here, evidence.device.fingerprint.charging
    return evidence.knowledge.places.read(here, evidence.settings.ambient, charging) if here else None


def _guess_place(evidence: Evidence, mobility: Estimate) -> Estimate:
    device, settings, local = evidence.device, evidence.settings, evidence.local
    fingerprint = device.fingerprint
    if mobility.value != Mobility.STATIONARY and fingerprint.cell:
        return Estimate(Place.TRANSIT, mobility.confidence, mobility.explanation)
    if fingerprint.link == "cellular":
        if fingerprint.charging is False:
            return Estimate(Place.OUT, 0.7, "You are on a mobile network, and on battery.")
        return Estimate(Place.OUT, 0.6, "You are on a mobile network.")
    if evidence.now - device.zone_changed_at < DAY and fingerprint.timezone != settings.timezone:
        return Estimate(Place.OUT, 0.55, "Your device has left your usual time zone.")

    if is_working_hours(settings, local):
        place, why = Place.WORK, "A guess: these are your working hours."
    else:
        place, why = Place.HOME, "A guess: these are not your working hours."
    confidence = 0.3
    if fingerprint.link not in (None, "none"):
        confidence, why = confidence + 0.15, f"{why} You are on a fixed network."
    if fingerprint.charging:
        confidence, why = confidence + 0.1, f"{why} The device is plugged in."
    if evidence.just_moved:
        confidence, why = confidence + 0.2, f"{why} You have just arrived."
    return Estimate(place, confidence, why)


def _attention(evidence: Evidence) -> Estimate:
    """It follows the state wherever that tells, so that the two never disagree."""
    situation, settings = evidence.situation, evidence.settings.ambient
    state = situation.state
    if state is State.AWAY:
        return Estimate(Attention.AWAY, 0.95, situation.cause)
    if state is State.IN_MEETING:
        live = situation.in_call or situation.presenting
        return Estimate(Attention.DEEP_FOCUS, 0.9 if live else 0.7, "A meeting has your attention.")
    if situation.in_block:
        return Estimate(Attention.DEEP_FOCUS, 0.95, "You are in a focus block.")
    if situation.blind and state is not State.DEEP_WORK:
        if situation.desk:
            return Estimate(Attention.CASUAL, 0.5, "You are using the cockpit, and Lull sees nothing else.")
        return Estimate(Attention.CASUAL, 0.2, "Lull cannot see the desktop, and the tab alone says little.")
    if situation.desk is None:
        return Estimate(Attention.CASUAL, 0.5, "You have stepped away from the keyboard.")

    windows = evidence.windows.count_since(evidence.now - settings.window_memory)
    steady = _is_steady(evidence)
    if state is State.DEEP_WORK:
        if steady:
            return Estimate(Attention.DEEP_FOCUS, 0.9, f"You are in deep work, in {count(windows, 'window')}.")
        return Estimate(Attention.DEEP_FOCUS, 0.7, "You are in deep work, across many windows.")
    if state is State.WINDING_DOWN and steady and _works_on(evidence):
        return Estimate(Attention.DEEP_FOCUS, 0.7, f"You are working steadily in {count(windows, 'window')}.")
    if windows >= settings.scattered_windows and (apps := evidence.windows.count_apps()) >= settings.scattered_apps:
        confidence = min(0.9, 0.65 * windows / settings.scattered_windows)
        return Estimate(Attention.DISTRACTED, confidence, f"You have been through {windows} windows in {apps} apps.")
    return Estimate(Attention.CASUAL, 0.7 if windows else 0.5, "You are at the desk, and not settled into one thing.")


def _is_steady(evidence: Evidence) -> bool:
    settings = evidence.settings.ambient
    return 0 < evidence.windows.count_since(evidence.now - settings.window_memory) <= settings.steady_windows


def _works_on(evidence: Evidence) -> bool:
    """Quiet hours outrank deep work as a state, so there the input has to show it."""
    states, rate = evidence.settings.states, evidence.device.rate
    busy = rate > 0 if evidence.device.rate_is_sensed and rate is not None else True
    return busy and evidence.stretch >= states.deep_in_any_app_after


def _energy(evidence: Evidence) -> Estimate:
    settings, rhythm, local = evidence.settings.ambient, evidence.knowledge.rhythm, evidence.local
    if rhythm.is_learned(settings):
        share = rhythm.by_hour[local.hour] / max(rhythm.by_hour)
        high, low = share >= settings.high_energy_share, share < settings.low_energy_share
        confidence = 0.55 + 0.3 * rhythm.days / (rhythm.days + 2 * settings.rhythm_days)
        why = f"This is usually a {'busy' if high else 'quiet' if low else 'middling'} hour for you."
    else:
        moment, high_hours, low_hours = local.time(), settings.high_energy_hours, settings.low_energy_hours
        high, low = bool(high_hours and high_hours.covers(moment)), bool(low_hours and low_hours.covers(moment))
        confidence, why = 0.4, "A guess from the hour, until your own rhythm is learned."
    level = Energy.HIGH if high else Energy.LOW if low else Energy.MODERATE
    if evidence.stretch >= settings.tired_after:
        why = f"You have gone {say_duration(evidence.stretch)} without a rest."
        return Estimate(_LOWER[level], min(0.9, confidence + 0.3), why)
    return Estimate(level, confidence, why)


def _tempo(evidence: Evidence) -> Estimate:
    device, settings = evidence.device, evidence.settings.ambient
    rate, silence = device.rate, evidence.now - evidence.input_at
    sees_desktop = not evidence.situation.blind
    if evidence.input_at == LONG_AGO and rate is None:
        return Estimate(Tempo.RELAXED, 0.1, "No input has been reported.")
    if silence > settings.reflective_over and (sees_desktop or device.visible is not False):
        return Estimate(Tempo.REFLECTIVE, 0.8 if sees_desktop else 0.5, "There has been no input for a while.")
    if not rate or silence > evidence.settings.states.silent_after:
        return Estimate(Tempo.RELAXED, 0.5 if sees_desktop else 0.3, "Nothing says that you are hurrying.")

    gap = 60 / rate
    confidence, source = (0.8, "desktop") if device.rate_is_sensed else (0.6, "cockpit")
    if gap > settings.reflective_over and sees_desktop and not device.rate_is_sensed:
        return Estimate(Tempo.RELAXED, 0.5, "The cockpit sees little input, but the desktop sees some.")
    # To a sensor all typing is quick, so it is hurry only if it is spread over many windows.
    if gap < settings.rushed_under and device.rate_is_sensed and _is_steady(evidence):
        return Estimate(Tempo.RELAXED, 0.7, "Your input is steady, and stays in a few windows.")
    slow = Tempo.REFLECTIVE if gap > settings.reflective_over else Tempo.RELAXED
    tempo = Tempo.RUSHED if gap < settings.rushed_under else slow
    return Estimate(tempo, confidence, f"The {source} sees input about every {say_duration(max(2.0, gap))}.")


def _device_context(evidence: Evidence, place: Estimate, attention: Estimate, mobility: Estimate) -> Estimate:
    device, part = evidence.device, time_of_day(evidence.local.hour)
    handheld = device.device_class in ("phone", "tablet")
    if mobility.value == Mobility.COMMUTING:
        scene = f"{part} commute"
    elif mobility.value == Mobility.TRAVELING:
        scene = f"{part} journey"
    elif evidence.situation.state is State.IN_MEETING:
        scene = f"{part} meeting"
    elif attention.value == Attention.AWAY:
        scene = f"{part} away from the desk"
    elif handheld:
        at_bedtime = part == "night" and place.value == Place.HOME
        scene = f"{'bedtime' if at_bedtime else part} check on the {device.device_class}"
    elif attention.value == Attention.DEEP_FOCUS or place.value == Place.WORK:
        scene = f"{part} work session"
    else:
        scene = f"{part} session at the computer"

    level = device.battery_level
    if level is not None and level < evidence.settings.ambient.low_battery and not device.fingerprint.charging:
        scene += ", low on battery"
    confidence = 0.2 + 0.3 * bool(device.device_class) + 0.1 * bool(device.zone) + 0.3 * place.confidence
    where = f"on a {device.device_class}" if device.device_class else "on an unknown kind of device"
    return Estimate(scene, confidence, f"It is {part} where you are, {where}.")
