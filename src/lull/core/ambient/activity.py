"""The shape of the user's recent work: which windows it is in, and how long it has gone on."""

from lull.core.vocabulary import LONG_AGO

Window = tuple[str | None, str | None]
MOST_WINDOWS = 64


class RecentWindows:
    """The different windows that were lately in front. Held in memory only."""

    def __init__(self) -> None:
        self.front: Window = (None, None)
        self._left_at: dict[Window, float] = {}
        """Oldest first, and without the one in front."""

    def switch(self, window: Window, now: float) -> None:
        left_at = self._left_at
        if self.front[0] is not None:
            left_at[self.front] = now
        left_at.pop(window, None)
        if len(left_at) > MOST_WINDOWS:
            del left_at[next(iter(left_at))]
        self.front = window

    def count_since(self, since: float) -> int:
        left_at = self._left_at
        while left_at and left_at[oldest := next(iter(left_at))] < since:
            del left_at[oldest]
        return len(left_at) + (self.front[0] is not None)

    def count_apps(self) -> int:
        """Among the windows that were last counted."""
        return len({app for app, _ in self._left_at} | {self.front[0]})


class Stretch:
    """A run of activity with no long gap in it."""

    def __init__(self) -> None:
        self.since = self.until = LONG_AGO

    def extend(self, instant: float, gap: float) -> None:
        if instant - self.until >= gap:
            self.since = instant
        self.until = max(self.until, instant)

    def length(self, now: float, gap: float) -> float:
        return self.until - self.since if now - self.until < gap else 0.0
