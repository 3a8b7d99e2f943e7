"""A thin layer over D-Bus, for the Linux probes and pop-ups."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from dbus_fast import AuthError, BusType, InvalidAddressError, Message, MessageFlag, MessageType, Variant
from dbus_fast.aio import MessageBus

from lull.errors import LullError

PROPERTIES = "org.freedesktop.DBus.Properties"


class BusRefused(LullError):
    """The service is absent, or answered with an error."""


class BusService(NamedTuple):
    name: str
    path: str
    interface: str

    @classmethod
    def named(cls, name: str) -> "BusService":
        """A service whose path and interface follow from its name, as most do."""
        return cls(name, "/" + name.replace(".", "/"), name)


DAEMON = BusService.named("org.freedesktop.DBus")
NOTIFICATIONS = BusService.named("org.freedesktop.Notifications")


class Bus:
    def __init__(self, connection: MessageBus) -> None:
        self.connection = connection
        self.news = asyncio.Event()
        """Set when a signal passed to `listen` arrives, or the bus disconnects."""
        self._is_listening = True
        # The first handler, so that a true answer keeps the message from all others.
        connection.add_message_handler(lambda message: not self._is_listening and not message.reply_serial)

    def stop_listening(self) -> None:
        """Ignore calls and signals from now on. dbus-fast hands over what it has read even after a disconnection."""
        self._is_listening = False

    async def call(self, service: BusService, method: str, signature: str = "", *arguments: Any) -> Any:
        """Call a method, and return the first value of its reply."""
        reply = await self.exchange(Message(*service, method, signature=signature, body=list(arguments)))
        if reply.message_type is MessageType.ERROR:
            raise BusRefused(f"{service.name}: {reply.body[0] if reply.body else reply.error_name}")
        value = reply.body[0] if reply.body else None
        return value.value if isinstance(value, Variant) else value

    async def exchange(self, message: Message) -> Message:
        """Send a call, and return its reply or its error as it is."""
        try:
            if not self.connection.connected:
                raise EOFError
            return await self.connection.call(message)
        except (EOFError, OSError) as error:
            raise LullError("D-Bus has gone away. If your session has ended, start Lull in the new one.") from error

    def send(self, service: BusService, method: str, signature: str = "", *arguments: Any) -> None:
        """Call a method, if the service is there, and want no reply."""
        flags = MessageFlag.NO_REPLY_EXPECTED | MessageFlag.NO_AUTOSTART
        self.post(Message(*service, method, flags=flags, signature=signature, body=list(arguments)))

    def reply(self, call: Message, signature: str = "", *values: Any) -> None:
        if not call.flags & MessageFlag.NO_REPLY_EXPECTED:
            self.post(Message.new_method_return(call, signature, list(values)))

    def post(self, message: Message) -> None:
        """Send without waiting. If the bus has gone, the next `call` reports that."""
        if self.connection.connected:
            self.connection.send(message).add_done_callback(lambda sent: sent.cancelled() or sent.exception())

    async def get(self, service: BusService, name: str) -> Any:
        return await self.call(service._replace(interface=PROPERTIES), "Get", "ss", service.interface, name)

    async def running(self) -> set[str]:
        """The names of the running services. Check here first, as calling a service may start it."""
        return set(await self.call(DAEMON, "ListNames"))

    async def listen(self, callback: Callable[[Message], object] | None = None, **match: str) -> None:
        def handle(message: Message) -> None:
            if message.message_type is MessageType.SIGNAL and _matches(message, match):
                self.news.set()
                if callback:
                    callback(message)

        self.connection.add_message_handler(handle)
        rule = ",".join(f"{key}='{value}'" for key, value in {"type": "signal", **match}.items())
        await self.call(DAEMON, "AddMatch", "s", rule)

    async def follow(self, name: str, callback: Callable[[Message], object] | None = None) -> None:
        """Listen for the service `name` starting or stopping."""
        await self.listen(callback, member="NameOwnerChanged", arg0=name)

    async def wait(self, seconds: float | None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.news.wait()
        self.news.clear()


class _PatientSocket(NamedTuple):
    """dbus-fast drops the connection when a burst fills the socket's buffer. After a short write it waits instead."""

    real: socket.socket

    def send(self, data: memoryview) -> int:
        try:
            return self.real.send(data)
        except BlockingIOError:
            return 0


def _matches(message: Message, match: dict[str, str]) -> bool:
    first = message.body[0] if message.body else None
    return all(value == (first if key == "arg0" else getattr(message, key)) for key, value in match.items())


@asynccontextmanager
async def connect(*, system: bool = False, address: str | None = None) -> AsyncIterator[Bus]:
    try:
        kind = BusType.SYSTEM if system else BusType.SESSION
        connection = await MessageBus(None if system else address or _session_address(), kind).connect()
    except (AuthError, EOFError, InvalidAddressError, OSError) as error:
        bus_name = "system" if system else "session"
        raise LullError(
            f"D-Bus's {bus_name} bus does not answer. "
            f"Start Lull from your desktop, or set DBUS_{bus_name.upper()}_BUS_ADDRESS."
        ) from error
    writer: Any = connection._writer
    writer.sock = _PatientSocket(writer.sock)
    bus = Bus(connection)

    def wake(closed: asyncio.Future[Any]) -> None:
        # The next call reports the disconnection. Retrieve the exception here so that asyncio does not log it.
        if not closed.cancelled():
            closed.exception()
        bus.news.set()

    closed = asyncio.ensure_future(connection.wait_for_disconnect())  # type: ignore[no-untyped-call]
    closed.add_done_callback(wake)
    try:
        yield bus
    finally:
        bus.stop_listening()
        if connection.connected:
            connection.disconnect()


def _session_address() -> str | None:
    if address := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
        return address
    folder = os.environ.get("XDG_RUNTIME_DIR")
    return f"unix:path={folder}/bus" if folder and Path(folder, "bus").exists() else None
