"""Lull's side of the session bus, as both `lull serve` and `lull sensor` run it."""

import asyncio
import logging
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from dbus_fast import Message, MessageType
from pydantic import ValidationError

from lull.errors import LullError
from lull.features.apps.backends.base import ANSWER_WITHIN, until_done
from lull.features.apps.backends.protocol import BACKEND, GATE, own_name
from lull.features.apps.desktops import NotificationServer, find_server, plasma_is_set_up, what_is_wrong
from lull.features.apps.ends import GateEnd
from lull.features.apps.launcher import launch
from lull.features.apps.notification import TEST_APP, AppKey, Notification
from lull.features.desktop.popups.notifier import OWN_HINT, OWN_MARK
from lull.system.dbus import NOTIFICATIONS, Bus, BusRefused, connect
from lull.system.processes import last_line, module_command
from lull.system.threads import in_thread

log = logging.getLogger("lull")

_RETRY = 5.0
_WRAPPED_AGAIN_AFTER = 600.0
"""Or a wrapper that keeps failing would have the daemon restarted without end."""


class BusLink:
    """Passes a back end's offers to Lull, and Lull's clicks to the back end."""

    def __init__(self, gate: GateEnd, notice: Callable[[str | None], object]) -> None:
        """`notice` takes what keeps notifications from the gate, or None once they reach it."""
        self._gate = gate
        self._notice = notice
        self._bus: Bus | None = None
        self._last_test = ""
        self._may_wrap_at = 0.0
        self._offers: dict[str, asyncio.Task[None]] = {}

    async def run(self) -> None:
        while True:
            try:
                async with connect() as bus, until_done(bus) as tasks:
                    await self._serve(bus, tasks)
            except LullError as error:
                self._notice(str(error))
            finally:
                self._bus = None
            await asyncio.sleep(_RETRY)

    async def click(self, ref: str) -> bool:
        with suppress(BusRefused, TimeoutError):  # No back end listens, so the caller opens the app instead.
            async with asyncio.timeout(ANSWER_WITHIN):
                return self._bus is not None and await self._bus.call(BACKEND, "Click", "s", ref) is True
        return False

    async def launch(self, key: AppKey, name: str) -> bool:
        return await launch(key.target, name)

    def settle(self, ref: str) -> None:
        if self._bus:
            self._bus.send(BACKEND, "Settle", "s", ref)

    def close(self, ref: str) -> None:
        if self._bus:
            self._bus.send(BACKEND, "Close", "s", ref)

    async def _serve(self, bus: Bus, tasks: asyncio.TaskGroup) -> None:
        bus.connection.add_message_handler(lambda message: self._hear(message, bus, tasks))
        await bus.follow(BACKEND.name)
        await bus.follow(NOTIFICATIONS.name)
        if not await own_name(bus, GATE.name):
            raise LullError("another Lull has this desktop's notifications. Stop it, or turn [apps] off in one.")
        self._bus, plasma = bus, None
        while True:
            server = await find_server(bus)
            if server.is_plasma and plasma_is_set_up() and (plasma is None or plasma.done()):
                plasma = tasks.create_task(_run_plasma_backend())
            if server.has_slipped_out and time.monotonic() >= self._may_wrap_at:
                await self._wrap_again(bus, server)
                continue
            self._notice(what_is_wrong(server))
            await bus.wait(None if server.is_gated else _RETRY)

    async def _wrap_again(self, bus: Bus, server: NotificationServer) -> None:
        """As after a login at which the user's own configuration started the daemon."""
        from lull.features.apps.setup import wrap_daemon

        self._may_wrap_at = time.monotonic() + _WRAPPED_AGAIN_AFTER
        try:
            await wrap_daemon(bus, server)
        except (LullError, OSError) as error:  # The notice that follows says what to do.
            log.warning("%s could not be put behind Lull: %s", server.name, error)

    def _hear(self, message: Message, bus: Bus, tasks: asyncio.TaskGroup) -> bool:
        if message.message_type is not MessageType.METHOD_CALL or message.interface != GATE.interface:
            return False
        match message.member, message.body:
            case "Offer", [str(text)]:
                self._start_offer(text, message, bus, tasks)
            case "Closed", [str(ref)]:
                tasks.create_task(self._closed(ref))
                bus.reply(message)
            case "Ping", []:
                tasks.create_task(self._answer_ping(message, bus))
            case "LastTest", []:
                bus.reply(message, "s", self._last_test)
            case _:
                return False
        return True

    def _start_offer(self, text: str, message: Message, bus: Bus, tasks: asyncio.TaskGroup) -> None:
        async def offer(notification: Notification) -> None:
            try:
                taken = notification.hint(OWN_HINT) != OWN_MARK and await self._gate.offer(notification)
            finally:
                if self._offers.get(notification.ref) is asyncio.current_task():
                    del self._offers[notification.ref]
            if taken and notification.app == TEST_APP:
                self._last_test = notification.body
            bus.reply(message, "b", taken)

        try:
            notification = Notification.model_validate_json(text)
        except ValidationError:
            log.warning("An app's notification could not be read, so the desktop shows it.")
            bus.reply(message, "b", False)
        else:
            self._offers[notification.ref] = tasks.create_task(offer(notification))

    async def _answer_ping(self, message: Message, bus: Bus) -> None:
        bus.reply(message, "b", await self._gate.can_deliver())

    async def _closed(self, ref: str) -> None:
        if offer := self._offers.get(ref):  # After a hang, both arrive together.
            await asyncio.wait([offer])
        await self._gate.closed(ref)


async def _run_plasma_backend() -> None:
    """It is never killed: it ends by itself when Lull leaves the bus, once it has shown what it held."""
    command = module_command("lull.features.apps.backends.plasma")
    # Not asyncio's subprocess, which kills its child when this process exits.
    run = partial(subprocess.run, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, start_new_session=True)
    ended: subprocess.CompletedProcess[Any] = await in_thread(run, command)
    if ended.returncode:
        raise LullError(
            f"Plasma's back end failed: {last_line(ended.stderr) or ended.returncode}. Lull will try again."
        )
