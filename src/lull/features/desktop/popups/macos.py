"""macOS: the Notification Center inside Lull.app, and osascript wherever that is not to be had."""

import asyncio
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from lull.features.desktop.popups.notifier import LSREGISTER, MAC_APP_ID, DesktopNotification, Notifier, OnPress
from lull.runtime.confirmations import PopupMethod
from lull.system.processes import run_program

if TYPE_CHECKING:
    from lull.features.desktop.popups.native import NativeNotifier

log = logging.getLogger("lull")

ANSWERS_WITHIN = 2.0
_TIMEOUT_SECONDS = 8.0
_PRESS_DELAY, _TURNS_PER_CHECK = 0.5, 20
_OPEN_THE_CENTER = "import desktop_notifier; desktop_notifier.DesktopNotifier()"


@asynccontextmanager
async def open_notifier(on_press: OnPress) -> AsyncIterator[Notifier]:
    try:
        native = await _open_native(on_press)
    except Exception:
        log.warning("Lull.app cannot use the Notification Center, so pop-ups go through osascript", exc_info=True)
        native = None
    yield LullApp(native) if native else AppleScript()


async def _open_native(on_press: OnPress) -> "NativeNotifier | None":
    from Foundation import NSBundle

    bundle = NSBundle.mainBundle()
    if bundle.bundleIdentifier() != MAC_APP_ID:  # Homebrew's Python has a bundle too, but an unsigned one.
        return None
    # macOS aborts a process that opens the center from a bundle unknown to Launch Services, so a child goes first.
    await run_program([LSREGISTER, "-f", str(bundle.bundlePath())], timeout=_TIMEOUT_SECONDS)
    trial = [str(bundle.executablePath()), "-P", "-c", _OPEN_THE_CENTER]
    await run_program(trial, timeout=_TIMEOUT_SECONDS, env={"__PYVENV_LAUNCHER__": sys.executable})
    from lull.features.desktop.popups.native import NativeNotifier

    return NativeNotifier(on_press, "lull-app")


class LullApp:
    """Uses the Notification Center while macOS allows that, and osascript while it refuses or is still asking."""

    def __init__(self, native: "NativeNotifier") -> None:
        self._native = native
        self._active: Notifier = AppleScript()
        self._asking: asyncio.Task[str | None] | None = None

    @property
    def method(self) -> PopupMethod | None:
        return self._active.method

    async def check(self) -> str | None:
        # The first answer comes only once the user has dealt with the system's prompt.
        self._asking = asking = self._asking or asyncio.create_task(self._native.check())
        await asyncio.wait([asking], timeout=ANSWERS_WITHIN)
        if asking.done():
            self._asking = None
            self._active = AppleScript() if asking.result() else self._native
        return None

    async def show(self, notification: DesktopNotification) -> None:
        await self._active.show(notification)

    async def update(self, notification: DesktopNotification) -> bool:
        return False

    async def close(self, notification_id: str) -> None:
        await self._native.close(notification_id)

    async def wait(self) -> None:
        from Foundation import NSDate, NSRunLoop

        # macOS hands presses to the main thread's run loop, which nothing else turns.
        for _ in range(_TURNS_PER_CHECK):
            await asyncio.sleep(_PRESS_DELAY)
            if self._asking and self._asking.done():
                return
            if self._native.awaits_presses:
                NSRunLoop.mainRunLoop().runUntilDate_(NSDate.date())


class AppleScript:
    """Plain text that cannot be closed. osascript succeeds even when Script Editor may not notify."""

    method: PopupMethod | None = "osascript"
    # The text goes in as arguments, never as part of the script.
    _SCRIPT = "on run texts\ndisplay notification (item 2 of texts) with title (item 1 of texts)\nend run"

    async def check(self) -> str | None:
        return None

    async def show(self, notification: DesktopNotification) -> None:
        command = ("osascript", "-e", self._SCRIPT, "--", notification.title, notification.body)
        await run_program(command, timeout=_TIMEOUT_SECONDS)

    async def update(self, notification: DesktopNotification) -> bool:
        return False

    async def close(self, notification_id: str) -> None:
        pass

    async def wait(self) -> None:
        await asyncio.Event().wait()
