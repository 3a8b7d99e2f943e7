"""Asking tmux and the desktop is most of what a waiting agent costs, and is of no use while another app is in front."""

from collections.abc import Iterable
from contextlib import suppress

from lull.core.vocabulary import LONG_AGO
from lull.errors import LullError
from lull.features.agents.origin import Origin
from lull.features.agents.terminals import TerminalFinder, Windows, is_terminal_program

TRUSTED_FOR = 60.0
"""The user may attach tmux in their editor meanwhile."""


class Elsewhere:
    """Remembers whether the app in front holds none of the watched terminals."""

    def __init__(self, windows: Windows) -> None:
        self._windows = windows
        self._app: str | None = None
        self._asked_at, self._is_elsewhere = LONG_AGO, False

    def is_known(self, app: str | None, now: float) -> bool:
        return self._is_elsewhere and self._has_answer(app, now)

    def has_left(self, app: str | None) -> bool:
        return self._is_elsewhere and app != self._app

    def forget(self) -> None:
        self._asked_at, self._is_elsewhere = LONG_AGO, False

    async def find_out(self, origins: Iterable[Origin], app: str | None, now: float) -> None:
        if self._has_answer(app, now):
            return
        self._app, self._asked_at, self._is_elsewhere = app, now, False
        if app and not _is_terminal(app):
            with suppress(LullError):  # Looks go on then, and they show the failure.
                self._is_elsewhere = await TerminalFinder(self._windows).are_in_other_apps(origins)

    def _has_answer(self, app: str | None, now: float) -> bool:
        return app == self._app and 0 <= now - self._asked_at < TRUSTED_FOR


def _is_terminal(app: str) -> bool:
    """An app's name may be one like `org.kde.konsole`."""
    name = app.lower().rpartition(".")[2]
    return is_terminal_program(name) or name in ("terminal", "console")
