"""What a way of delivering costs on a recorded day: how often it speaks, how often it cuts in, and the waits."""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from lull.core.timing.scoring import DeliveryScorer
from lull.core.vocabulary import NEVER
from lull.settings.fields import HOUR

LATE = 2 * HOUR


class Interruptions(NamedTuple):
    """For each hour at the desk."""

    popups: float
    cut_ins: float


class Waits(NamedTuple):
    """In seconds at the desk. The late messages are in `late` alone."""

    mean: float
    longest: float
    late: float
    """The share not seen within two hours at the desk."""


def count_interruptions(scorer: DeliveryScorer, popups: Iterable[float]) -> Interruptions:
    """All that pops up while the user is gone is one interruption, on their return."""
    seen = {scorer.next_at_desk(at) for at in popups}
    seen = {at for at in seen if scorer.was_at_desk(at)}
    hours = scorer.time_at_desk / HOUR
    return Interruptions(len(seen) / hours, sum(map(scorer.cuts_in, seen)) / hours)


def measure_waits(scorer: DeliveryScorer, messages: Iterable[tuple[float, float | None]]) -> Waits | None:
    """From each message's arrival and delivery. One that the recording's end cut short counts only if it was late."""
    timely, late = [], 0
    for arrived_at, delivered_at in messages:
        wait = scorer.wait(arrived_at, NEVER if delivered_at is None else delivered_at)
        if wait > LATE:
            late += 1
        elif delivered_at is not None:
            timely.append(wait)
    if not (timely or late):
        return None
    return Waits(fmean(timely or [LATE]), max(timely, default=LATE), late / (late + len(timely)))
