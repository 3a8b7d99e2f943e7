"""The chance that a message would cut in now: a logistic regression on a few signs."""

from math import exp
from operator import mul
from typing import NamedTuple

from lull.core.timing.scoring import SETTLED


class Signs(NamedTuple):
    expected_overlap: float
    """How much of the last five minutes' apps the next five should share, by the user's habits."""
    goes_on: float
    """How often the work has gone on after this move before."""
    holds: float
    """How much of the next five minutes the front window has kept before."""
    window_share: float
    """The front window's share of the last five minutes."""
    recent_overlap: float
    """How alike the windows of the last 30 seconds and of the last five minutes are."""
    long_overlap: float
    """How alike the windows of the last five minutes and of the 25 before them are."""
    variety: float
    """The logarithm of the number of apps in the last five minutes."""
    from_work_app: float
    """1 if those minutes were mostly in an IDE or terminal, which people tend to go back to."""


class Model(NamedTuple):
    bias: float
    weights: Signs

    def risk(self, signs: Signs) -> float:
        return _logistic(self.bias + sum(map(mul, self.weights, signs)))


def went_on(overlap: float) -> float:
    """The training label: near 1 if a message would have cut in, and 0.5 at an overlap of SETTLED."""
    return _logistic(15 * (overlap - SETTLED))


def _logistic(x: float) -> float:
    return 1 / (1 + exp(-x))
