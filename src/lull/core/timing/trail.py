"""The windows that were lately in front, and how alike two stretches of them are."""

from collections import deque
from collections.abc import Container, Hashable, Iterable, Mapping
from typing import NamedTuple, TypeVar

from lull.core.vocabulary import NEVER

SPAN = 300.0
"""Work is compared five minutes at a time."""
BACKGROUND, BACKGROUND_STEP = 1500.0, 120.0
MOST_STAYS = 1000

Window = tuple[str, str | None]
Stay = tuple[float, float, Window]
Key = TypeVar("Key", bound=Hashable)


class Mix(NamedTuple):
    """Seconds spent in each window and app."""

    windows: dict[Window, float]
    apps: dict[str, float]

    @classmethod
    def of(cls, newest_first: Iterable[Stay], start: float, end: float) -> "Mix":
        windows: dict[Window, float] = {}
        for began, ended, window in newest_first:
            if ended <= start:
                break
            if began < end:
                seconds = (ended if ended < end else end) - (began if began > start else start)
                windows[window] = windows.get(window, 0.0) + seconds
        apps: dict[str, float] = {}
        for (app, _), seconds in windows.items():
            apps[app] = apps.get(app, 0.0) + seconds
        return cls(windows, apps)

    def overlap(self, other: "Mix") -> float:
        """The share of a span that two spans have in common, as the mean of that by window and by app."""
        return (shared(self.windows, other.windows) + shared(self.apps, other.apps)) / (2 * SPAN)


def shared(one: Mapping[Key, float], other: Mapping[Key, float], scale: float = 1.0) -> float:
    """What two tallies have in common, once the second is scaled."""
    return sum([min(amount, other[key] * scale) for key, amount in one.items() if key in other])


class Trail:
    """Titles are only ever compared for equality, and stay in memory."""

    def __init__(self) -> None:
        self.front: Window | None = None
        self._stays: deque[Stay] = deque(maxlen=MOST_STAYS)
        self._background = (NEVER, Mix({}, {}))

    def switch(self, now: float, window: Window | None) -> None:
        stays = self._stays
        while stays and stays[0][0] >= now:  # It had no length, or the clock was set back.
            stays.popleft()
        if stays and stays[0][1] > now:
            stays[0] = (stays[0][0], now, stays[0][2])
        if window:
            stays.appendleft((now, NEVER, window))
        self.front = window

    def mix(self, start: float, end: float) -> Mix:
        return Mix.of(self._stays, start, end)

    def background(self, now: float) -> Mix:
        """The 25 minutes before the last span. They change slowly, so they are added up only now and then."""
        if not 0 <= now - self._background[0] < BACKGROUND_STEP:
            self._background = (now, self.mix(now - SPAN - BACKGROUND, now - SPAN))
        return self._background[1]

    def last_in(self, apps: Container[str]) -> float:
        """When one of these apps left the front: NEVER if none has."""
        return next((ended for _, ended, window in self._stays if window[0] in apps), NEVER)

    def stays(self, now: float) -> list[Stay]:
        """Oldest first."""
        return [(began, min(ended, now), window) for began, ended, window in reversed(self._stays)]
