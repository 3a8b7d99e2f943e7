"""The freedesktop.org notification service.

desktop-notifier is not used here: it does not escape markup, and keeps the cause of a refusal to itself.
"""

import html
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from dbus_fast import Message, Variant

from lull.features.desktop.popups.notifier import OPEN, OWN_HINT, OWN_MARK, DesktopNotification, Notifier, OnPress
from lull.system.dbus import DAEMON, NOTIFICATIONS, Bus, BusRefused, connect

_NORMAL, _CRITICAL = Variant("y", 1), Variant("y", 2)
_UNTIL_DISMISSED, _SERVICE_DECIDES = 0, -1
_CLICK = "default"


@asynccontextmanager
async def open_notifier(on_press: OnPress) -> AsyncIterator[Notifier]:
    async with connect() as bus:
        notifier = _Notifier(bus, on_press)
        await bus.listen(notifier.hear, interface=NOTIFICATIONS.interface)
        await bus.follow(NOTIFICATIONS.name, lambda _: notifier.shown.clear())
        yield notifier


class _Notifier:
    method = None

    def __init__(self, bus: Bus, on_press: OnPress) -> None:
        self._bus = bus
        self._on_press = on_press
        self.shown: dict[int, str] = {}
        """The service's number for each pop-up that is open."""

    async def check(self) -> str | None:
        name, bus = NOTIFICATIONS.name, self._bus
        if name not in await bus.running() and name not in await bus.call(DAEMON, "ListActivatableNames"):
            return "no notification service is running. Start one, such as dunst or mako."
        return None

    async def show(self, notification: DesktopNotification) -> None:
        await self._notify(notification, await self._bus.call(NOTIFICATIONS, "GetCapabilities"), replaces=0)

    async def update(self, notification: DesktopNotification) -> bool:
        abilities = await self._bus.call(NOTIFICATIONS, "GetCapabilities")
        # Looked up last, because replacing a pop-up that has closed shows a new one.
        number = next((number for number, id in self.shown.items() if id == notification.id), None)
        if number is not None:
            await self._notify(notification, abilities, replaces=number)
        return number is not None

    async def _notify(self, notification: DesktopNotification, abilities: list[str], replaces: int) -> None:
        body = html.escape(notification.body, quote=False) if "body-markup" in abilities else notification.body
        # Most services draw no button for a click, so Open is offered both ways.
        buttons = [*notification.buttons, (_CLICK, "")] if "actions" in abilities else []
        actions = [part for button in buttons for part in button]
        hints = {"urgency": _CRITICAL if notification.urgent else _NORMAL, OWN_HINT: Variant("s", OWN_MARK)}
        lasts = _UNTIL_DISMISSED if notification.urgent else _SERVICE_DECIDES
        arguments = ("Lull", replaces, "", notification.title, body, actions, hints, lasts)
        self.shown[await self._bus.call(NOTIFICATIONS, "Notify", "susssasa{sv}i", *arguments)] = notification.id

    async def close(self, notification_id: str) -> None:
        for number in [number for number, shown in self.shown.items() if shown == notification_id]:
            self.shown.pop(number, None)
            with suppress(BusRefused):  # It has just closed by itself.
                await self._bus.call(NOTIFICATIONS, "CloseNotification", "u", number)

    async def wait(self) -> None:
        await self._bus.wait(None)

    def hear(self, signal: Message) -> None:
        if signal.member == "NotificationClosed":
            self.shown.pop(signal.body[0], None)
        elif signal.member == "ActionInvoked" and (notification_id := self.shown.get(signal.body[0])):
            self._on_press(notification_id, OPEN if signal.body[1] == _CLICK else signal.body[1])
