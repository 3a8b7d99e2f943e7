"""Finds seams in the work. It looks only backwards, and never reads the words of a title.

A switch of app starts a short series of looks, unless that app is the work already. Each look gives the
risk that a message would cut in, and five minutes later what really followed becomes a lesson.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from lull.core.timing.fitted import FITTED
from lull.core.timing.habits import Habits, Move
from lull.core.timing.model import Signs
from lull.core.timing.pace import DIAL, Pace, impatience
from lull.core.timing.recent_work import RecentWork
from lull.core.timing.trail import SPAN, Mix, Trail, Window
from lull.core.vocabulary import NEVER
from lull.settings.timing import TimingSettings

LOOKS = (10.0, 20.0, 40.0, 60.0)
"""Seconds after a switch of app. Any later, and a message would cut into the new work."""
LONGEST_FLURRY = 30.0
MOST_OFFERS_KEPT = 500
CERTAIN = -1.0
"""The risk of a plain move to other work, which clears every bar."""

_NO_HABITS = Habits()


class Seam(NamedTuple):
    reason: str
    excess: float
    """By how much the risk of cutting in exceeds what a new message accepts."""
    unlearned_excess: Callable[[], float]
    """The same with nothing learned, so that learning never delays what is urgent."""

    def opens(self, waited: float, timeout: float, urgency: int, allowance: float = 0.0) -> bool:
        excess = min(self.excess, self.unlearned_excess()) if urgency >= 4 else self.excess
        return excess < impatience(timeout - waited) + allowance


@dataclass(slots=True)
class Learned:
    habits: Habits = field(default_factory=Habits)
    pace: Pace = field(default_factory=Pace)

    def adopt(self, other: "Learned") -> None:
        """Merge: of two versions, keep the one with more evidence. Merging twice changes nothing."""
        self.habits.adopt(other.habits)
        if other.pace.watched > self.pace.watched:
            self.pace.drift, self.pace.watched = other.pace.drift, other.pace.watched


class Lesson(NamedTuple):
    at: float
    move: Move
    window: Window
    before: Mix


class SeamDetector:
    """Follows the window in front. After a switch of app, `look` scores the moment as a place to deliver."""

    def __init__(self, settings: TimingSettings) -> None:
        self.risk: Callable[[Signs], float] = FITTED.risk
        self.learned = Learned()
        self.trail = Trail()
        self.next_look = NEVER
        self._switched_at = self._paced_until = 0.0
        self._look_by = NEVER
        self._studied = (NEVER, False)
        self._lessons: deque[Lesson] = deque()
        self._offered: deque[tuple[float, Move]] = deque(maxlen=MOST_OFFERS_KEPT)
        self.reconfigure(settings)

    def reconfigure(self, settings: TimingSettings) -> None:
        self.notch, self._adapts = DIAL[settings.dial], settings.adapt

    def see(self, now: float, app: str, title: str | None) -> None:
        front = self.trail.front
        if front == (app, title):
            return
        self.trail.switch(now, (app, title))
        if front is None:
            self._paced_until = now
            self.learned.pace.since_chance = 0.0  # Coming back is a break.
        if front is None or front[0] != app:
            self._switched_at = now
            # A flurry of switches must not put the look off for ever.
            self._look_by = min(self._look_by, now + LONGEST_FLURRY)
            self.next_look = min(now + LOOKS[0], self._look_by)

    def leave(self, now: float) -> None:
        if self.trail.front:
            self._catch_up(now)
            self.trail.switch(now, None)
            self.next_look = self._look_by = NEVER

    def look(self, now: float, wanted: bool) -> Seam | None:
        self.next_look = self._look_by = NEVER
        self._catch_up(now)
        work = self.trail.front and RecentWork(self.trail, self.trail.front, now)
        if not work or work.is_settled:
            return None
        self.next_look = next((at for after in LOOKS if (at := self._switched_at + after) > now), NEVER)
        if self._adapts and work.is_typical and self._studied != (self._switched_at, work.move.lasted):
            self._studied = (self._switched_at, work.move.lasted)
            self._lessons.append(Lesson(now, work.move, work.front, work.before))
        if work.is_glance or not (wanted or self._adapts):
            return None

        habits, pace, notch = self.learned.habits, self.learned.pace, self.notch
        risk = self._risk(work, habits)
        pace.offer(risk, notch)
        if not wanted:
            return None
        self._offered.append((now, work.move))
        excess = risk - pace.tolerance(notch)
        return Seam(work.explain(habits), excess, lambda: self._risk(work, _NO_HABITS) - notch.tolerance)

    def hear_not_now(self, popup_at: float) -> None:
        """Count the switch before that pop-up as one after which the work went on."""
        for at, move in self._offered:
            if 0 <= popup_at - at < LOOKS[0]:
                self.learned.habits.learn_not_now(move, popup_at)

    def forget_recent_windows(self) -> None:
        """Drop the recent windows, and with them all that has yet to be learned from them."""
        self.trail = Trail()
        self.next_look = self._look_by = NEVER
        self._lessons.clear()
        self._offered.clear()

    def _risk(self, work: RecentWork, habits: Habits) -> float:
        return CERTAIN if work.is_plain_move(habits) else self.risk(work.signs(habits))

    def _catch_up(self, now: float) -> None:
        if self._adapts:
            self.learned.pace.pass_time(max(0.0, now - self._paced_until), self.notch)
        self._paced_until = now
        lessons, habits = self._lessons, self.learned.habits
        while lessons and lessons[-1].at > now:  # The clock was set back.
            lessons.pop()
        while lessons and lessons[0].at + SPAN <= now:
            at, move, window, before = lessons.popleft()
            habits.learn(move, window, before, self.trail.mix(at, at + SPAN))
