"""The notification service as apps see it, in front of a daemon that runs on a bus of its own."""

import asyncio
import sys
from contextlib import suppress
from itertools import count

from dbus_fast import Message, MessageFlag, MessageType

from lull.features.apps.backends.base import Backend, NotifyCall, Original
from lull.features.apps.backends.protocol import BACKEND, NOTIFY_SIGNATURE, own_name
from lull.system.dbus import DAEMON, NOTIFICATIONS, Bus, BusRefused

_FIRST_ID = 2**30
"""Above any that a daemon gives out, or that a script picks for itself."""
_DISMISSED, _CLOSED_BY_APP = 2, 3
_SIGNALS_WITH_ID = ("ActionInvoked", "ActivationToken", "NotificationClosed", "NotificationReplied")
_SWAYNC_CONTROL = "org.erikreider.swaync.cc"
_XFCONF, _DCONF = "org.xfce.Xfconf", "ca.desrt.dconf"
"""The session's settings services, in which xfce4-notifyd and swaync keep their do-not-disturb."""


class Proxy(Backend):
    """Answers each Notify at once, with an id of its own, and forwards all else between the two buses."""

    def __init__(self, bus: Bus, private: Bus, tasks: asyncio.TaskGroup) -> None:
        super().__init__(bus, tasks)
        self._private = private
        self._ids = count(_FIRST_ID)
        self._daemons_ids: dict[int, int] = {}
        self._our_ids: dict[int, int] = {}

    async def serve_daemon(self) -> None:
        """Call this before the daemon starts, so that it finds the settings services."""
        self._private.connection.add_message_handler(self._hear_daemon)
        await self._private.call(DAEMON, "AddMatch", "s", "type='signal'")
        for name, interface in ((_XFCONF, _XFCONF), (_DCONF, f"{_DCONF}.Writer")):
            await own_name(self._private, name)
            await self.bus.listen(lambda signal: _repeat(signal, self._private), interface=interface)

    async def serve_apps(self) -> bool:
        """False if another daemon has the name, which then passes to this one when that ends."""
        self.has_markup = "body-markup" in await self._private.call(NOTIFICATIONS, "GetCapabilities")
        self.bus.connection.add_message_handler(self._hear_app)
        is_first = await own_name(self.bus, NOTIFICATIONS.name, queue=True)
        if "Sway" in await self._private.call(NOTIFICATIONS, "GetServerInformation"):
            await own_name(self.bus, _SWAYNC_CONTROL, queue=True)
        await self.start()
        return is_first

    def is_on_screen(self, original: Original) -> bool:
        return original.id in self._daemons_ids

    async def show(self, original: Original) -> None:
        id = original.id
        call = original.call._replace(replaces=self._daemons_ids.get(id, id if id < _FIRST_ID else 0))
        try:
            shown_as = await self._private.call(NOTIFICATIONS, "Notify", NOTIFY_SIGNATURE, *call)
        except BusRefused as error:
            print(f"lull: The daemon refused a notification: {error}", file=sys.stderr)
        else:
            self._our_ids.pop(self._daemons_ids.get(id, 0), None)
            self._daemons_ids[id], self._our_ids[shown_as] = shown_as, id

    async def hide(self, original: Original) -> None:
        """The daemon has never heard of it."""

    async def click(self, original: Original) -> None:
        self._signal(original, "ActionInvoked", "us", "default")

    async def close(self, original: Original, reason: int = _DISMISSED) -> None:
        self._signal(original, "NotificationClosed", "uu", reason)
        if (shown_as := self._daemons_ids.pop(original.id, None)) is not None:
            self._our_ids.pop(shown_as, None)
            with suppress(BusRefused):  # It has just closed by itself.
                await self._private.call(NOTIFICATIONS, "CloseNotification", "u", shown_as)

    def _signal(self, original: Original, member: str, signature: str, value: object) -> None:
        _, path, interface = NOTIFICATIONS
        body = [original.id, value]
        self.bus.post(
            Message(original.sender, path, interface, member, MessageType.SIGNAL, signature=signature, body=body)
        )

    def _hear_app(self, message: Message) -> bool:
        if message.message_type is not MessageType.METHOD_CALL or message.interface == BACKEND.interface:
            return False
        method = (message.member, message.signature) if message.path == NOTIFICATIONS.path else None
        if method == ("Notify", NOTIFY_SIGNATURE):
            call = NotifyCall(*message.body)
            id = call.replaces or next(self._ids)
            self.arrive(id, call, message.sender)
            self.bus.reply(message, "u", id)
        elif method == ("CloseNotification", "u") and (original := self.originals.get(message.body[0])):
            self.in_turn(original, self._close_for_app)
            self.bus.reply(message)
        else:
            self.tasks.create_task(_forward(message, self.bus, self._private, NOTIFICATIONS.name))
        return True

    async def _close_for_app(self, original: Original) -> None:
        self.closed_by_app(original)
        await self.close(original, _CLOSED_BY_APP)

    def _hear_daemon(self, message: Message) -> bool:
        if message.message_type is MessageType.METHOD_CALL:
            service = _DCONF if message.destination == _DCONF else _XFCONF
            self.tasks.create_task(_forward(message, self._private, self.bus, service))
            return True
        is_daemons = message.sender not in (DAEMON.name, self._private.connection.unique_name)
        if message.message_type is MessageType.SIGNAL and is_daemons:
            # As a task, it runs after the `show` whose reply came just before it.
            self.tasks.create_task(self._repeat_signal(message))
        return False

    async def _repeat_signal(self, signal: Message) -> None:
        if signal.interface != NOTIFICATIONS.interface or signal.member not in _SIGNALS_WITH_ID:
            return _repeat(signal, self.bus)
        if (id := self._our_ids.get(signal.body[0])) is None:
            return None
        original = self.originals.get(id)
        if signal.member == "NotificationClosed":
            self._daemons_ids.pop(self._our_ids.pop(signal.body[0]), None)
            self.originals.pop(id, None)
        signal.body[0] = id
        return _repeat(signal, self.bus, original.sender if original and signal.destination else None)


def _repeat(signal: Message, bus: Bus, to: str | None = None) -> None:
    address = (to, signal.path, signal.interface, signal.member)
    bus.post(Message(*address, MessageType.SIGNAL, signature=signal.signature, body=signal.body))


async def _forward(call: Message, source: Bus, target: Bus, name: str) -> None:
    reply = await target.exchange(
        Message(name, call.path, call.interface, call.member, signature=call.signature, body=call.body)
    )
    if not call.flags & MessageFlag.NO_REPLY_EXPECTED:
        source.post(
            Message(
                call.sender,
                message_type=reply.message_type,
                error_name=reply.error_name,
                reply_serial=call.serial,
                signature=reply.signature,
                body=reply.body,
            )
        )
