"""Everything lasting that ambient awareness knows of the user. Each part can be deleted for good."""

import re
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

from lull.core.ambient.places import KnownPlace, Places
from lull.core.ambient.rhythm import Rhythm

RECENT_PLACES = 12
RHYTHM = "rhythm"

_LOCALE = re.compile(r"(?P<language>[a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_](?P<region>[a-z]{2}|\d{3}))?(?:$|[-_.@])")
_FROM_LOCALE = {"language": 0.4, "region": 0.3}
"""Many people keep a browser in a language, and more still a region, that is not theirs."""


class Trait(NamedTuple):
    key: str
    value: str
    confidence: float
    source: str


class PlaceVisit(NamedTuple):
    at: float
    place: str


class Knowledge:
    def __init__(
        self,
        traits: Iterable[Trait] = (),
        places: Iterable[KnownPlace] = (),
        rhythm: Rhythm | None = None,
        visits: Iterable[PlaceVisit] = (),
        forgotten: Iterable[str] = (),
    ) -> None:
        self.forgotten = set(forgotten)
        """What the user deleted: a trait's key, a place's id, or RHYTHM."""
        self.traits = {trait.key: trait for trait in traits}
        self.places = Places(places, self.forgotten)
        self.rhythm = rhythm or Rhythm()
        self.visits = deque(visits, RECENT_PLACES)
        self._place = self.visits[-1].place if self.visits else None
        self.has_news = False
        """There is a new trait or visit. The tallies change all the time, and do not count."""

    def seed_traits(self, locale: str) -> None:
        match = _LOCALE.match(locale.lower())
        if not match or match["language"] == "und":
            return
        for key, value in (("language", match["language"]), ("region", (match["region"] or "").upper())):
            if value and key not in self.traits and key not in self.forgotten:
                self.traits[key] = Trait(key, value, _FROM_LOCALE[key], "browser locale")
                self.has_news = True

    def visit(self, place: str, now: float) -> None:
        if place != self._place:
            self._place = place
            self.visits.append(PlaceVisit(now, place))
            self.has_news = True

    def rename_visit(self, place: str, arrived_at: float) -> None:
        """Give the visit under way another label. There must be a visit."""
        visits = self.visits
        if visits[-1].place == place:
            return
        # A move between two places that were guessed alike has not been listed, so it is added now.
        began = visits.pop().at if visits[-1].at >= arrived_at else arrived_at
        if not visits or visits[-1].place != place:
            visits.append(PlaceVisit(began, place))
        self._place, self.has_news = place, True

    def places_seen_only_between(self, start: float, end: float) -> list[KnownPlace]:
        return [place for place in self.places.known.values() if start <= place.first_seen and place.seen_at <= end]

    def places_unseen_since(self, instant: float) -> list[KnownPlace]:
        """One that the user named is kept for good."""
        return [place for place in self.places.known.values() if place.seen_at < instant and not place.correction]

    def forget_period(self, start: float, end: float) -> None:
        """The visits made then, and the places seen only then. Tallies cannot be told apart by date."""
        self.visits = deque((visit for visit in self.visits if not start <= visit.at < end), RECENT_PLACES)
        self.places.remove(self.places_seen_only_between(start, end))
        for place in self.places.known.values():
            if start <= place.first_seen < end:
                place.first_seen = end

    def prune(self, before: float) -> None:
        self.visits = deque((visit for visit in self.visits if visit.at >= before), RECENT_PLACES)
        self.places.remove(self.places_unseen_since(before))

    def forget_trait(self, key: str) -> None:
        del self.traits[key]
        self.forgotten.add(key)

    def forget_rhythm(self) -> None:
        self.rhythm = Rhythm()
        self.forgotten.add(RHYTHM)
