"""Windows toasts and macOS's Notification Center, through desktop-notifier."""

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from desktop_notifier import Button, DesktopNotifier, Notification, Urgency
from desktop_notifier.backends.dummy import DummyNotificationCenter
from desktop_notifier.main import get_backend_class

from lull.errors import LullError
from lull.features.desktop.popups.notifier import MAC_APP_ID, OPEN, DesktopNotification, Notifier, OnPress

_MOST_BUTTONS = 5  # Windows refuses a toast with more.
_CHECK_EVERY = 60.0
_PRESS_DELAY = 0.5


@asynccontextmanager
async def open_notifier(on_press: OnPress) -> AsyncIterator[Notifier]:
    if sys.platform == "darwin" and not _runs_in_lull_app():
        yield AppleScript()
    elif get_backend_class() is DummyNotificationCenter:  # It would confirm everything and show nothing.
        raise LullError("this system has no notification service that Lull knows. Keep the cockpit open.")
    else:
        yield _Native(on_press)


def _runs_in_lull_app() -> bool:
    """Homebrew's Python has a bundle too, but macOS takes no pop-up from one that is unsigned."""
    from Foundation import NSBundle

    return bool(NSBundle.mainBundle().bundleIdentifier() == MAC_APP_ID)


class _Native:
    def __init__(self, on_press: OnPress) -> None:
        self._on_press = on_press
        self._service = DesktopNotifier("Lull", app_icon=None)
        self._has_shown = False

    async def check(self) -> str | None:
        if not await self._service.request_authorisation():  # The system asks the user only once.
            return "notifications are turned off for Lull. Allow them in the system's settings."
        return None

    async def show(self, notification: DesktopNotification) -> None:
        if problem := await self.check():  # On macOS the library confirms even a pop-up that was refused.
            raise LullError(problem)
        taken = asyncio.Event()
        loop = asyncio.get_running_loop()

        def press(action: str) -> None:
            loop.call_soon_threadsafe(
                self._on_press, notification.id, action
            )  # It may come on the system's own thread.

        # macOS keeps the first identifiers that it was given for a row of labels, so they must never vary.
        buttons = tuple(
            Button(label, partial(press, action), identifier=f"button-{place}")
            for place, (action, label) in enumerate(notification.buttons[:_MOST_BUTTONS])
        )
        toast = Notification(
            notification.title,
            notification.body,
            Urgency.Critical if notification.urgent else Urgency.Normal,
            buttons=buttons,
            on_dispatched=taken.set,
            on_clicked=partial(press, OPEN),
            identifier=notification.id,
        )
        await self._service.send_notification(toast)
        if not taken.is_set():
            raise LullError("the notification service refused the pop-up. Lull's log has its reason.")
        self._has_shown = True

    async def update(self, notification: DesktopNotification) -> bool:
        return False

    async def close(self, notification_id: str) -> None:
        await self._service.clear(notification_id)

    async def wait(self) -> None:
        if sys.platform != "darwin":
            await asyncio.sleep(_CHECK_EVERY)
            return
        from Foundation import NSDate, NSRunLoop

        # macOS hands presses to the main thread's run loop, which nothing else turns.
        for _ in range(round(_CHECK_EVERY / _PRESS_DELAY)):
            await asyncio.sleep(_PRESS_DELAY)
            if self._has_shown:
                NSRunLoop.mainRunLoop().runUntilDate_(NSDate.date())


class AppleScript:
    """Outside Lull.app, macOS shows pop-ups only this way: without buttons, and with no way to close one."""

    # The text goes in as arguments, never as part of the script.
    _SCRIPT = "on run texts\ndisplay notification (item 2 of texts) with title (item 1 of texts)\nend run"

    async def check(self) -> str | None:
        return None

    async def show(self, notification: DesktopNotification) -> None:
        command = ("osascript", "-e", self._SCRIPT, "--", notification.title, notification.body)
        try:
            process = await asyncio.create_subprocess_exec(*command, stderr=asyncio.subprocess.PIPE)
        except OSError as error:
            raise LullError(f"osascript does not run ({error.strerror}). Run `lull service install`.") from error
        _, complaint = await process.communicate()
        if process.returncode:
            raise LullError(f"osascript failed: {complaint.decode(errors='replace').strip()}")

    async def update(self, notification: DesktopNotification) -> bool:
        return False

    async def close(self, notification_id: str) -> None:
        pass

    async def wait(self) -> None:
        await asyncio.Event().wait()
