"""Asking tmux and the desktop is most of what a waiting agent costs, and is of no use while another app is in front."""

from collections.abc import Iterable

from lull.core.vocabulary import LONG_AGO
from lull.errors import LullError
from lull.features.agents.origin import Origin
from lull.features.agents.terminals import TerminalFinder, Windows, is_terminal

TRUSTED_FOR = 60.0
"""The user may attach tmux in their editor meanwhile."""


class Elsewhere:
    """Remembers that the app in front holds none of the watched terminals."""

    def __init__(self, windows: Windows) -> None:
        self._windows = windows
        self._app: str | None = None
        self._found_at = LONG_AGO

    def is_known(self, app: str | None, now: float) -> bool:
        return app == self._app and 0 <= now - self._found_at < TRUSTED_FOR

    def has_left(self, app: str | None) -> bool:
        return self._found_at > LONG_AGO and app != self._app

    def forget(self) -> None:
        self._app, self._found_at = None, LONG_AGO

    async def find_out(self, origins: Iterable[Origin], app: str | None, now: float) -> None:
        self.forget()
        if not app or is_terminal(app):
            return
        try:
            is_elsewhere = await TerminalFinder(self._windows).are_in_other_apps(origins)
        except LullError:  # Looks go on then, and they show the failure.
            return
        if is_elsewhere:
            self._app, self._found_at = app, now
