"""Learning what each place is to the user.

The heuristic goes by the clock, so learning never looks at the clock or at the heuristic's guess. Home is
where a sleep-long absence begins and ends. Work is where long stays are spent and nobody sleeps.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2s

from lull import limits
from lull.core.ambient.dimensions import Estimate, Place
from lull.settings.ambient import AmbientSettings
from lull.text import count

FADE_AT_OBSERVATIONS = 2000
"""The evidence is halved at this count, so that a place can come to mean something else."""
WORKING_DAYS_PER_NIGHT = 4
"""One night outweighs this many long stays: those happen at home too."""
FOCUSED_SHARE = 1 / 3

_SPEEDS = {"slow-2g", "2g", "3g", "4g", "5g", "unknown", "other"}
_KINDS = {"wifi", "ethernet", "cellular", "bluetooth", "wimax", "mixed", "none"}


@dataclass(frozen=True)
class Fingerprint:
    network: str | None = None
    timezone: str | None = None
    charging: bool | None = None
    cell: str | None = None

    @cached_property
    def link(self) -> str | None:
        """`wifi` of `wifi:3fa9`. Desktop browsers tell only the speed, which says nothing of the place."""
        return None if self.network is None or self.network in _SPEEDS else self.network.partition(":")[0]

    @cached_property
    def names_network(self) -> bool:
        return self.link not in (None, "cellular") and self.network not in _KINDS

    @cached_property
    def router(self) -> str:
        """The same for cable and Wi-Fi, so that docking does not count as a move."""
        return (self.network or "").replace("ethernet:", "wifi:")

    @cached_property
    def id(self) -> str:
        """From the most precise signal available. The battery counts only where nothing else tells places apart."""
        if self.names_network:
            return _digest(self.router)
        return _digest(self.cell) if self.cell else _digest(self.link, self.timezone, self.charging)

    @cached_property
    def is_learnable(self) -> bool:
        if self.cell or self.link:
            return bool(self.cell) or self.link not in ("cellular", "none")
        return self.charging is not None

    @property
    def can_show_a_move(self) -> bool:
        return bool(self.cell) or self.link not in (None, "none")

    def is_elsewhere(self, other: "Fingerprint") -> bool:
        """Whether a signal has changed. One that only appears or goes missing does not count."""
        if self.names_network and other.names_network:
            return self.router != other.router
        if self.cell and other.cell:
            return self.cell != other.cell
        links = {self.link, other.link}
        return len(links) == 2 and links.isdisjoint((None, "none"))


@dataclass(slots=True)
class KnownPlace:
    id: str
    network: str | None = None
    timezone: str | None = None
    cell: str | None = None
    device: str = ""
    """The one that was last used here."""
    correction: str | None = None
    observations: int = 0
    charging: int = 0
    on_battery: int = 0
    focused: int = 0
    nights: int = 0
    working_days: int = 0
    stays: int = 0
    stay_observations: int = 0
    first_seen: float = 0.0
    observed_at: float = 0.0
    seen_at: float = 0.0

    def fade(self) -> None:
        for tally in ("observations", "charging", "on_battery", "focused", "nights", "working_days", "stays"):
            setattr(self, tally, getattr(self, tally) // 2)


class Places:
    def __init__(self, known: Iterable[KnownPlace], forgotten: set[str]) -> None:
        self.known = {place.id: place for place in known}
        self._forgotten = forgotten
        self._index()

    def find(self, fingerprint: Fingerprint) -> KnownPlace | None:
        place = self.known.get(fingerprint.id)
        if place is None and fingerprint.cell and not fingerprint.names_network:
            return self._by_cell.get(fingerprint.cell)
        return place

    def latest(self) -> KnownPlace | None:
        return max(self.known.values(), key=lambda place: place.seen_at, default=None)

    def last_seen(self) -> Fingerprint:
        """The signals of the place where the user last was."""
        place = self.latest()
        return Fingerprint(place.network, place.timezone, None, place.cell) if place else Fingerprint()

    def read(self, place: KnownPlace, settings: AmbientSettings, charging: bool | None = None) -> Estimate | None:
        """What the place is, or None while the evidence does not say."""
        if place.correction:
            return Estimate(place.correction, 1.0, "You said so.")
        if place.observations < settings.learn_after:
            return None
        if _is_slept_at(place):
            label, support, why = Place.HOME, place.nights, f"You have spent {count(place.nights, 'night')} here."
        elif place.working_days and (self._knows_home or place.focused >= FOCUSED_SHARE * place.observations):
            label, support = Place.WORK, place.working_days
            why = f"You have spent {count(support, 'working day')} here, and hardly a night."
        elif self._knows_home:
            label, support = Place.OUT, place.stays
            why = f"You have been here {count(support, 'time')}, never for a night or a working day."
        else:
            return None
        confidence = 0.65 + 0.3 * support / (support + 3)
        as_now, otherwise = (place.charging, place.on_battery) if charging else (place.on_battery, place.charging)
        if charging is not None and as_now * 9 < otherwise:
            return Estimate(label, confidence - 0.1, f"{why} The battery is not as it usually is here.")
        return Estimate(label, confidence, why)

    def observe(
        self, fingerprint: Fingerprint, device: str, focused: bool, now: float, settings: AmbientSettings
    ) -> None:
        """Note that the user is here now."""
        place = self.find(fingerprint)
        if place is None:
            if not fingerprint.is_learnable or self._was_forgotten(fingerprint):
                return
            place = self._add(fingerprint, now)
        absence = now - place.seen_at
        if absence >= settings.shortest_night:
            place.nights += absence <= settings.longest_night and not self._left(place, device)
            place.stays += 1
            place.stay_observations = 0
        place.seen_at, place.device = now, device
        if not 0 <= now - place.observed_at < settings.observe_every:
            place.observed_at = now
            self._tally(place, fingerprint, focused, settings)
            self._index()

    def correct(self, place: KnownPlace, label: Place | None) -> None:
        place.correction = label
        self._index()

    def locate(self, place: KnownPlace, fingerprint: Fingerprint) -> None:
        """A corrected place that had no location turns out to lie in this fingerprint's cell."""
        if (learned := self.find(fingerprint)) and not learned.correction:
            learned.correction = place.correction
        place.cell = fingerprint.cell
        self._index()

    def find_or_add(self, fingerprint: Fingerprint, now: float) -> KnownPlace:
        place = self.find(fingerprint) or self._add(fingerprint, now)
        place.seen_at = max(place.seen_at, now)
        return place

    def forget(self, place: KnownPlace) -> None:
        self._forgotten.add(place.id)
        if place.cell:
            self._forgotten.add(_digest(place.cell))
        self.remove([place])

    def remove(self, places: Iterable[KnownPlace]) -> None:
        for place in places:
            del self.known[place.id]
        self._index()

    def _was_forgotten(self, fingerprint: Fingerprint) -> bool:
        return fingerprint.id in self._forgotten or _digest(fingerprint.cell) in self._forgotten

    def _left(self, place: KnownPlace, device: str) -> bool:
        """Whether the device has been somewhere else since it was last here."""
        return any(other.device == device and other.seen_at > place.seen_at for other in self.known.values())

    def _add(self, fingerprint: Fingerprint, now: float) -> KnownPlace:
        if len(self.known) >= limits.PLACES:
            self.remove([min(self.known.values(), key=lambda p: (bool(p.correction), p.observations, p.seen_at))])
        network = fingerprint.network if fingerprint.link else None
        place = KnownPlace(fingerprint.id, network, fingerprint.timezone, fingerprint.cell, first_seen=now)
        self.known[place.id] = place
        return place

    def _tally(self, place: KnownPlace, seen: Fingerprint, focused: bool, settings: AmbientSettings) -> None:
        place.cell = seen.cell or place.cell
        place.observations += 1
        place.charging += seen.charging is True
        place.on_battery += seen.charging is False
        place.focused += focused
        place.stay_observations += 1
        place.working_days += place.stay_observations == settings.working_day // settings.observe_every + 1
        if place.observations >= max(FADE_AT_OBSERVATIONS, 2 * settings.learn_after):
            place.fade()

    def _index(self) -> None:
        places = sorted(self.known.values(), key=lambda place: place.observations)
        self._by_cell = {place.cell: place for place in places if place.cell}
        self._knows_home = any(
            place.correction == Place.HOME if place.correction else _is_slept_at(place) for place in places
        )


def _is_slept_at(place: KnownPlace) -> bool:
    return place.nights > 0 and place.nights * WORKING_DAYS_PER_NIGHT >= place.working_days


def _digest(*signals: object) -> str:
    return blake2s(repr(signals).encode(), digest_size=6).hexdigest()
