"""One desktop's tray icon, as both `lull serve` and `lull sensor` run it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from lull.errors import LullError
from lull.features.tray.view import MenuAction, TrayView
from lull.runtime.health import Condition, Part
from lull.runtime.retry import say_failure
from lull.text import sentence

GATHERS_FOR = 0.25
NOTHING_DELIVERED = "Not delivered: snoozed, or pop-ups are off"


class NoPanel(LullError):
    """Not a fault: this desktop has nowhere to put an icon."""


class Tray:
    """Stands between a Lull and a platform's icon. It reads the view only while an icon asks for it."""

    def __init__(
        self,
        read: Callable[[], Awaitable[TrayView]],
        choose: Callable[[MenuAction], object],
        report: Callable[[Condition], object],
    ) -> None:
        self.choose = choose
        self._read = read
        self._report = report
        self._stale = asyncio.Event()
        self._note: tuple[str, TrayView] | None = None

    def refresh(self) -> None:
        self._stale.set()

    async def note(self, text: str) -> None:
        """Add a line on how a choice went, which stays until the view changes."""
        self._note = text, await self._read()
        self.refresh()

    async def views(self) -> AsyncIterator[TrayView]:
        """The present view, and then each change."""
        shown = None
        while True:
            self._stale.clear()
            view = await self._read()
            if self._note and self._note[1] == view:
                view = view._replace(lines=(*view.lines, self._note[0]))
            else:
                self._note = None
            if view != shown:
                yield (shown := view)
            await self._stale.wait()
            await asyncio.sleep(GATHERS_FOR)

    def report(self, trouble: Exception | None) -> None:
        """None says that the icon is on a panel."""
        self._report(condition_of(trouble, "Shown."))


def condition_of(trouble: Exception | None, otherwise: str) -> Condition:
    if trouble is None:
        return Condition(Part.TRAY.label, "ok", otherwise)
    return Condition(
        Part.TRAY.label, "off" if isinstance(trouble, NoPanel) else "problem", sentence(say_failure(trouble))
    )
