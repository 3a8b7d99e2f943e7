"""Inferring deep work from how long the user stays with one app."""

from lull.core.context.apps import is_work_app
from lull.core.vocabulary import NEVER
from lull.settings.gate import StateSettings

_ANY_WORK_APP = "\0work"


class Streak:
    """A stay in one app, or among IDEs and terminals. A brief look at another app does not end it."""

    def __init__(self, settings: StateSettings) -> None:
        self.settings = settings
        self.deadline = NEVER
        self._anchor: str | None = None
        self._cause = ""
        self._deep_at = NEVER
        self._left_at = NEVER
        self._front: str | None = None
        self._front_since = 0.0

    def follow(self, app: str | None, now: float, listed_work_app: str | None = None) -> str | None:
        """Why this is deep work, or None. `app` is None when the user is at no desk."""
        if app is None:
            self._anchor = self._front = None
            self.deadline = NEVER
            return None
        front = _ANY_WORK_APP if app == listed_work_app or is_work_app(app, self.settings.work_apps) else app
        if front != self._front:
            self._front, self._front_since = front, now
        if self._anchor is None or now >= self._left_at + self.settings.glance:
            self._settle(front, app)
        elif front != self._anchor:
            self._left_at = min(self._left_at, now)
        elif self._left_at != NEVER:
            if self._left_at < self._deep_at:
                self._deep_at += now - self._left_at
            self._left_at = NEVER

        deep = min(now, self._left_at) >= self._deep_at
        if self._left_at != NEVER:
            self.deadline = self._left_at + self.settings.glance
        else:
            self.deadline = NEVER if deep else self._deep_at
        return self._cause if deep else None

    def _settle(self, front: str, app: str) -> None:
        self._anchor, self._left_at = front, NEVER
        if front == _ANY_WORK_APP:
            self._deep_at = self._front_since + self.settings.deep_in_tool_after
            self._cause = "You are working in an IDE or terminal."
        else:
            self._deep_at = self._front_since + self.settings.deep_in_any_app_after
            self._cause = f"You are working steadily in {app}."
