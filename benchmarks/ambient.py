"""How long ambient inference takes with everything learned. Run: python benchmarks/ambient.py"""

import sys
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import cycle
from statistics import quantiles
from time import perf_counter_ns

from lull import limits
from lull.core.ambient.geohash import ALPHABET
from lull.core.ambient.model import AmbientModel
from lull.core.events import Telemetry
from lull.core.vocabulary import Situation, State
from lull.settings.fields import DAY, HOUR, MINUTE
from lull.settings.schema import Settings

SAMPLES = 50_000
MEDIAN_TARGET_US, P99_TARGET_US = 25, 50


class User:
    def __init__(self) -> None:
        self.ambient = AmbientModel(Settings(timezone="Europe/Berlin"))
        self.now = datetime(2026, 1, 5, tzinfo=UTC).timestamp()
        self._windows = cycle((f"app {n % 7}", f"window {n}") for n in range(80))

    def switch_window(self, seconds: float, state: State = State.AVAILABLE) -> Situation:
        self.now += seconds
        app, title = next(self._windows)
        return Situation(state, "", desk="local", app=app, title=title, input_at=self.now)

    def stay(self, place: int, seconds: float) -> None:
        cell = f"u33d{ALPHABET[place // 32]}{ALPHABET[place % 32]}"
        for from_sensor in (True, False):
            report = Telemetry(
                "local", from_sensor, "desktop", "Europe/Berlin", "de-DE", f"wifi:{place}", 0.8, True, cell, True, 9
            )
            self.ambient.report(report, self.now)
        for _ in range(int(seconds // (5 * MINUTE))):
            self.ambient.follow(self.switch_window(5 * MINUTE), self.now)

    def live(self) -> None:
        """Fill every table: all the places that are kept, a learned rhythm, and a learned home."""
        for place in range(limits.PLACES):
            self.stay(place, 6 * HOUR)
            self.now += 8 * HOUR
            self.stay(place, 6 * HOUR)
            self.now += DAY - 20 * HOUR
        self.stay(0, 5 * HOUR)


def timed(call: Callable[..., object], *arguments: object) -> float:
    began = perf_counter_ns()
    call(*arguments)
    return (perf_counter_ns() - began) / 1000


def inferences(user: User) -> Iterator[float]:
    for state in cycle((State.AVAILABLE, State.DEEP_WORK, State.WINDING_DOWN)):
        for _ in range(100):
            user.ambient.follow(user.switch_window(3, state), user.now)
            yield timed(user.ambient.estimate, user.now)


def steps(user: User) -> Iterator[float]:
    while True:
        yield timed(user.ambient.follow, user.switch_window(5), user.now)


def report(name: str, samples: Iterator[float]) -> tuple[float, float]:
    percentiles = quantiles((next(samples) for _ in range(SAMPLES)), n=100)
    print(f"{name}: median {percentiles[49]:.1f} µs, p99 {percentiles[98]:.1f} µs")
    return percentiles[49], percentiles[98]


def main() -> int:
    user = User()
    user.live()
    knowledge = user.ambient.knowledge
    assert len(knowledge.places.known) == limits.PLACES
    assert knowledge.rhythm.is_learned(user.ambient.settings.ambient)
    assert "night" in user.ambient.estimate(user.now).place.explanation
    median, p99 = report("Inference of all six dimensions", inferences(user))
    report("Following one step of the engine", steps(user))
    return int(median > MEDIAN_TARGET_US or p99 > P99_TARGET_US)


if __name__ == "__main__":
    sys.exit(main())
