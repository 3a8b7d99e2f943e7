"""One look at the last few minutes: whether they rule a seam out, and the signs that the model weighs."""

from math import log

from lull.core.context.apps import is_work_app
from lull.core.timing.habits import Habits, Move
from lull.core.timing.model import Signs
from lull.core.timing.trail import BACKGROUND, SPAN, Trail, Window, shared

GLANCE = 20.0
"""A shorter time away from the work is never a seam."""
JUST_NOW = 30.0
MOVED = 60.0
"""After this long away, it is no longer a glance that ran over."""
SETTLED_SHARE, STEADY_SHARE, FAMILIAR_SHARE = 0.5, 0.8, 0.1
FEW_DETOURS = 0.1
ROUNDING = 0.001


class RecentWork:
    """The work is the app that the last five minutes were mostly in. IDEs and terminals count as one."""

    def __init__(self, trail: Trail, front: Window, now: float) -> None:
        self._trail, self._now = trail, now
        self.front, self.before = front, trail.mix(now - SPAN, now)
        self._seen = seen = sum(self.before.apps.values())
        self._shares = {app: seconds / seen for app, seconds in self.before.apps.items()}
        origin = max(self._shares, key=self._shares.__getitem__, default=front[0])
        self._work = self._same_work_apps(origin)
        self._time_away = now - trail.last_in(self._work) + ROUNDING
        self.move = Move(origin, front[0], lasted=self._time_away >= MOVED)

    @property
    def is_settled(self) -> bool:
        """The app in front has become the work, which stays true until the next switch."""
        return not self._seen or self._share_of(self._same_work_apps(self.move.app)) > SETTLED_SHARE

    @property
    def is_typical(self) -> bool:
        """Just after a return little overlaps whatever the user does, so there is nothing to learn."""
        return self._seen > STEADY_SHARE * SPAN

    @property
    def is_glance(self) -> bool:
        """The user has only just looked away, or too little has been seen to say from what."""
        return self._seen < MOVED or (self.move.app not in self._work and self._time_away < GLANCE)

    def is_plain_move(self, habits: Habits) -> bool:
        """Steady work was left for an app that had no part in it, and that is not known for detours."""
        if not self.move.lasted or self._share_of(self._work) < SETTLED_SHARE:
            return False
        left_at = self._now - self._time_away
        earlier = self._trail.mix(left_at - 2 * SPAN, left_at).apps
        total = sum(earlier.values())
        return (
            sum(earlier.get(app, 0.0) for app in self._work) > STEADY_SHARE * total
            and earlier.get(self.move.app, 0.0) < FAMILIAR_SHARE * total
            and habits.detours_through(self.move.app) <= FEW_DETOURS
        )

    def signs(self, habits: Habits) -> Signs:
        now, seen, windows = self._now, self._seen, self.before.windows
        return Signs(
            expected_overlap=habits.expected_overlap(self.move.app, self._shares),
            goes_on=habits.goes_on(self.move),
            holds=habits.holds(self.front),
            window_share=windows.get(self.front, 0.0) / seen,
            recent_overlap=shared(self._trail.mix(now - JUST_NOW, now).windows, windows, JUST_NOW / seen) / JUST_NOW,
            long_overlap=shared(windows, self._trail.background(now).windows, seen / BACKGROUND) / seen,
            variety=log(len(self._shares)),
            from_work_app=is_work_app(self.move.origin),
        )

    def explain(self, habits: Habits) -> str:
        """Names no app, because a sender may read the reasons for its own messages."""
        if habits.is_known_seam(self.move):
            return "You had made a switch that, for you, usually ends a piece of work."
        if self._share_of(self._work) > SETTLED_SHARE:
            return "You had left what you were working on for something else."
        if len(self._shares) > 3:
            return "You were moving between several apps, and had not settled into one."
        return "The windows you were using had changed, as they do between tasks."

    def _same_work_apps(self, app: str) -> list[str]:
        return [other for other in self._shares if is_work_app(other)] if is_work_app(app) else [app]

    def _share_of(self, apps: list[str]) -> float:
        return sum([self._shares.get(app, 0.0) for app in apps])
