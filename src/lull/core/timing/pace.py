"""The bar that a seam must clear, and how it follows the user's own supply of breaks.

One bar for everyone would keep a steady worker waiting for the full hour, and would spend a poor seam on
someone who gets up every ten minutes anyway. So the bar drifts until the mean wait is what the dial asks for.
No message is needed for that: the mean time since the last chance equals the mean time to the next.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from lull.settings.fields import HOUR, MINUTE


class Notch(NamedTuple):
    name: str
    wait: float
    """The mean wait to steer for. Breaks that the detector never hears of make the real one shorter."""
    tolerance: float
    """The risk of cutting in that a new message accepts, before anything is learned."""
    stretch: float = 1.0
    """Multiplies urgency 3's longest wait. Within the hour, holding out for more only meets the deadline more often."""


DIAL = {
    1: Notch("soonest", 6 * MINUTE, 0.55),
    2: Notch("sooner", 13 * MINUTE, 0.40),
    3: Notch("balanced", 20 * MINUTE, 0.29),
    4: Notch("quieter", 28 * MINUTE, 0.24, stretch=1.5),
    5: Notch("quietest", 42 * MINUTE, 0.18, stretch=3.0),
}

IMPATIENCE = 0.1
"""How much more risk a message accepts at its deadline than an hour before it."""
CAUTION, CAUTION_LASTS = 0.5, 1.5
"""How much less risk is accepted right after a pop-up, and over how many of the notch's waits that fades."""
PILE_WEIGHT, MOST_PILE = 0.05, 0.3
"""How much more risk is accepted for each of the notch's waits that the rest of a pile has waited, and at most."""
GAIN = 0.3
MOST_DRIFT = 0.2
FIRST_MEMORY, LONGEST_MEMORY = HOUR, 20 * HOUR
RELUCTANCE_STEP, MOST_RELUCTANCE = 0.1, 0.5
TOLERANCE_PER_RELUCTANCE = 0.15


def impatience(time_left: float) -> float:
    return IMPATIENCE * min(1.0, max(0.0, 1 - time_left / HOUR))


def pile_pressure(notch: Notch, waiting: int, oldest_waited: float) -> float:
    """How much more risk a pile of messages accepts than its oldest would alone."""
    others_waited = (waiting - 1) * oldest_waited / 2
    # Squared, because both a pile's size and its age grow with the notch's wait.
    return min(MOST_PILE, PILE_WEIGHT * others_waited * DIAL[3].wait / notch.wait**2)


def caution(notch: Notch, since_popup: float) -> float:
    """How much less risk a busy day accepts soon after a pop-up: evenly spaced bundles give the shortest waits."""
    return CAUTION * max(0.0, 1 - since_popup / (CAUTION_LASTS * notch.wait))


@dataclass(slots=True)
class Pace:
    drift: float = 0.0
    reluctance: float = 0.0
    """From "not now": the share by which the user would rather wait longer."""
    watched: float = 0.0
    since_chance: float = 0.0

    def tolerance(self, notch: Notch) -> float:
        return notch.tolerance + self.drift - TOLERANCE_PER_RELUCTANCE * self.reluctance

    def pass_time(self, seconds: float, notch: Notch) -> None:
        """Count time at the desk in which there was no chance to deliver."""
        longest = HOUR * notch.stretch
        growing = max(0.0, min(seconds, longest - self.since_chance))
        waiting = growing * (self.since_chance + growing / 2) + (seconds - growing) * longest
        self.since_chance += growing
        self.watched += seconds
        excess = waiting / (notch.wait * (1 + self.reluctance)) - seconds
        drift = self.drift + GAIN * excess / min(FIRST_MEMORY + self.watched, LONGEST_MEMORY)
        self.drift = min(MOST_DRIFT, max(-MOST_DRIFT, drift))

    def offer(self, risk: float, notch: Notch) -> None:
        """A seam is a chance if the average message since the last one would have taken it."""
        if risk < self.tolerance(notch) + impatience(HOUR * notch.stretch - self.since_chance / 2):
            self.since_chance = 0.0

    def set_reluctance(self, were_too_soon: Iterable[bool]) -> None:
        """From the rated pop-ups, oldest first: "not now" adds a step, and "helpful" takes half a step off."""
        self.reluctance = 0.0
        for too_soon in were_too_soon:
            step = RELUCTANCE_STEP if too_soon else -RELUCTANCE_STEP / 2
            self.reluctance = min(MOST_RELUCTANCE, max(0.0, self.reluctance + step))
