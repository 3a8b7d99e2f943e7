"""Plasma's back end. It inhibits all pop-ups, and sends those that pass again under an entry that is exempt.

It runs as a process of its own, as a hung Lull would keep its inhibition for ever.
"""

import asyncio
import os
import signal
import sys
from contextlib import suppress

from dbus_fast import Message, Variant

from lull.errors import LullError
from lull.features.apps.backends.base import Backend, NotifyCall, Original, until_done
from lull.features.apps.backends.plasma_edits import EXEMPT_ENTRY, set_critical_hidden, tell_plasma, user_hides_critical
from lull.features.apps.backends.protocol import NOTIFY_SIGNATURE
from lull.features.desktop.probes.plasma_settings import read_group, user_wants_quiet
from lull.system.dbus import NOTIFICATIONS, Bus, BusRefused, connect

_MANAGER = NOTIFICATIONS._replace(interface="org.kde.NotificationManager")
_WATCHER = "org.kde.NotificationWatcher"
_REPEAT = "x-lull-repeat"
_NEVER_EXPIRES = 0
_CLOSED_BY_APP = 3
_SAME_AS_THE_LAST = "ExcessNotificationGeneration"
_CRITICAL = Variant("y", 2)


class Plasma(Backend):
    def __init__(self, bus: Bus, tasks: asyncio.TaskGroup) -> None:
        super().__init__(bus, tasks)
        self._mark = Variant("s", os.urandom(8).hex())

    async def run(self) -> None:
        """Returns when Lull or Plasma has gone."""
        bus = self.bus
        await self.start()
        await bus.follow(NOTIFICATIONS.name, lambda _: self.leave())
        await bus.listen(self._hear_closed, interface=NOTIFICATIONS.interface, member="NotificationClosed")
        bus.connection.add_message_handler(self._hear_plasma)
        await bus.call(_MANAGER, "RegisterWatcher")
        try:
            set_critical_hidden(True)
            tell_plasma(bus)
            await self._inhibit()
        finally:
            set_critical_hidden(False)
            tell_plasma(bus)

    def leave(self) -> None:
        self.follow_lull(False)
        self.bus.news.set()

    async def _inhibit(self) -> None:
        bus = self.bus
        reason = "Notifications wait for a break."
        cookie = await bus.call(NOTIFICATIONS, "Inhibit", "ssa{sv}", EXEMPT_ENTRY, reason, {})
        while self.lull_runs and bus.connection.connected:
            await bus.wait(None)
        await self.finish()
        with suppress(BusRefused):  # Plasma has gone.
            # All that is still open would pop up now, even what Lull has delivered.
            for original in list(self.originals.values()):
                if original.is_taken and original.is_hidden:
                    await self.close(original)
            await bus.call(NOTIFICATIONS, "UnInhibit", "u", cookie)
            await bus.get(NOTIFICATIONS, "Inhibited")

    async def show(self, original: Original) -> None:
        call, was_hidden, original.is_hidden = original.call, original.is_hidden, False
        entry = call.hints.get("desktop-entry")
        wishes = read_group(f"Applications][{entry.value}") if entry else {}
        is_critical = call.hints.get("urgency") == _CRITICAL and not user_hides_critical()
        if wishes.get("ShowPopups") != "false" and (is_critical or not user_wants_quiet()):
            name = {"x-kde-display-appname": Variant("s", call.app)} if call.app else {}
            exempt = {"desktop-entry": Variant("s", EXEMPT_ENTRY)}
            await self._repeat(original, call._replace(hints=name | call.hints | exempt))
        elif was_hidden:
            await self._repeat(original, call)

    async def hide(self, original: Original) -> None:
        """Left alone, it would expire and its click would die. Plasma refuses a repeat with the very same text."""
        original.is_hidden = True
        call = original.call
        await self._repeat(original, call._replace(body=f"{call.body}\N{ZERO WIDTH SPACE}", timeout=_NEVER_EXPIRES))

    async def click(self, original: Original) -> None:
        with suppress(BusRefused):  # It has just been closed.
            await self.bus.call(_MANAGER, "InvokeAction", "us", original.id, "default")

    async def close(self, original: Original) -> None:
        with suppress(BusRefused):
            await self.bus.call(NOTIFICATIONS, "CloseNotification", "u", original.id)

    async def _repeat(self, original: Original, call: NotifyCall) -> None:
        """Any other refusal ends this process, and so the inhibition."""
        call = call._replace(replaces=original.id, hints=call.hints | {_REPEAT: self._mark})
        reply = await self.bus.exchange(Message(*NOTIFICATIONS, "Notify", signature=NOTIFY_SIGNATURE, body=list(call)))
        if reply.error_name and not reply.error_name.endswith(_SAME_AS_THE_LAST):
            raise LullError(f"Plasma refused a notification ({reply.error_name})")

    def _hear_plasma(self, message: Message) -> bool:
        if message.interface != _WATCHER:
            return False
        if message.member == "Notify":
            id, call = message.body[0], NotifyCall(*message.body[1:])
            if call.hints.get(_REPEAT) != self._mark:
                self.arrive(id, call)
        self.bus.reply(message)
        return True

    def _hear_closed(self, closed: Message) -> None:
        id, reason = closed.body

        async def follow(original: Original) -> None:
            if reason == _CLOSED_BY_APP:
                self.closed_by_app(original)
            self.originals.pop(id, None)

        if original := self.originals.get(id):
            self.in_turn(original, follow)


async def _main() -> None:
    async with connect() as bus, until_done(bus) as tasks:
        plasma = Plasma(bus, tasks)
        for number in (signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, plasma.leave)
        await plasma.run()


if __name__ == "__main__":
    try:
        asyncio.run(_main())
    except LullError as error:
        sys.exit(str(error))
