"""Windows toasts and macOS's Notification Center, through desktop-notifier."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hashlib import blake2b

from desktop_notifier import Button, DesktopNotifier, Notification, Urgency
from desktop_notifier.backends.dummy import DummyNotificationCenter
from desktop_notifier.main import get_backend_class

from lull.errors import LullError
from lull.features.desktop.popups.notifier import OPEN, DesktopNotification, Notifier, OnPress
from lull.runtime.confirmations import PopupMethod

CHECK_EVERY = 10.0
_MOST_BUTTONS = 5  # Windows refuses a toast with more.
_REMEMBERED = 100


@asynccontextmanager
async def open_notifier(on_press: OnPress) -> AsyncIterator[Notifier]:
    yield NativeNotifier(on_press, "toast")


class NativeNotifier:
    """The library reports a pop-up as sent even if the system then drops it, so it needs the user's test."""

    def __init__(self, on_press: OnPress, method: PopupMethod) -> None:
        if get_backend_class() is DummyNotificationCenter:
            raise LullError("this system has no notification service that Lull knows. Keep the cockpit open.")
        self.method: PopupMethod | None = method
        self._on_press = on_press
        self._shown: dict[str, DesktopNotification] = {}
        self._loop = asyncio.get_running_loop()
        self._service = DesktopNotifier("Lull", app_icon=None)
        # Not each notification's own handlers: the library drops those when a toast moves to the notification centre.
        self._service.on_clicked = self._hear
        self._service.on_button_pressed = self._hear

    async def check(self) -> str | None:
        if not await self._service.request_authorisation():  # The system asks the user only once.
            return "notifications are turned off for Lull. Allow them in the system's settings."
        return None

    async def show(self, notification: DesktopNotification) -> None:
        if problem := await self.check():
            raise LullError(problem)
        taken, tag = asyncio.Event(), _tag(notification.id)
        self._shown = dict([*self._shown.items(), (tag, notification)][-_REMEMBERED:])
        labels = [button.label for button in notification.buttons[:_MOST_BUTTONS]]
        toast = Notification(
            notification.title,
            notification.body,
            Urgency.Critical if notification.urgent else Urgency.Normal,
            buttons=tuple(Button(label, identifier=_button_id(place)) for place, label in enumerate(labels)),
            on_dispatched=taken.set,
            identifier=tag,
        )
        await self._service.send_notification(toast)
        if not taken.is_set():
            raise LullError("the notification service refused the pop-up. Lull's log has its reason.")

    async def update(self, notification: DesktopNotification) -> bool:
        return False

    async def close(self, notification_id: str) -> None:
        if self._shown.pop(tag := _tag(notification_id), None):
            await self._service.clear(tag)

    async def wait(self) -> None:
        await asyncio.sleep(CHECK_EVERY)

    @property
    def awaits_presses(self) -> bool:
        return bool(self._shown)

    def _hear(self, tag: str, button_id: str | None = None) -> None:
        """It may be called on the system's own thread."""
        if (notification := self._shown.get(tag)) is None:
            return
        actions = {_button_id(place): button.action for place, button in enumerate(notification.buttons)}
        if action := OPEN if button_id is None else actions.get(button_id):
            self._loop.call_soon_threadsafe(self._on_press, notification.id, action)


def _tag(notification_id: str) -> str:
    """Windows refuses a tag of over 64 characters, and an id may hold a sender's."""
    return blake2b(notification_id.encode(), digest_size=8).hexdigest()


def _button_id(place: int) -> str:
    """macOS keeps the first identifiers that it was given for a row of labels, so they must never vary."""
    return f"button-{place}"
