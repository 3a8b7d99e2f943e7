"""As much of Wayland's wire protocol as it takes to bind a global and hear its events."""

import asyncio
import itertools
import os
import struct
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from lull.errors import LullError

Listener = Callable[[int, bytes], object]
"""Takes an event's opcode and its arguments."""

_HEADER = struct.Struct("=II")
_DISPLAY = 1
_SYNC, _GET_REGISTRY = 0, 1
_ERROR = _GLOBAL = _BIND = 0


def read_number(data: bytes, at: int = 0) -> int:
    return int(struct.unpack_from("=I", data, at)[0])


def read_array(data: bytes, at: int = 0) -> bytes:
    return data[at + 4 : at + 4 + read_number(data, at)]


def read_string(data: bytes, at: int = 0) -> str:
    return read_array(data, at)[:-1].decode(errors="replace")


def _encode(argument: int | str) -> bytes:
    if isinstance(argument, int):
        return struct.pack("=I", argument)
    text = argument.encode() + b"\0"
    return _encode(len(text)) + text + bytes(-len(text) % 4)


class Compositor:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._unread = b""
        self._ids = itertools.count(_DISPLAY + 1)
        self._globals: dict[str, tuple[int, int]] = {}
        self.listeners: dict[int, Listener] = {_DISPLAY: self._on_display}
        self._registry = self.create(self._on_registry)
        self.send(_DISPLAY, _GET_REGISTRY, self._registry)

    def create(self, listener: Listener | None = None) -> int:
        new = next(self._ids)
        if listener:
            self.listeners[new] = listener
        return new

    def send(self, target: int, opcode: int, *arguments: int | str) -> None:
        body = b"".join(map(_encode, arguments))
        self._writer.write(_HEADER.pack(target, (_HEADER.size + len(body)) << 16 | opcode) + body)

    def version(self, interface: str) -> int:
        """Zero for what the compositor does not offer."""
        return self._globals.get(interface, (0, 0))[1]

    def bind(self, interface: str, version: int, listener: Listener | None = None) -> int:
        name, offered = self._globals[interface]
        new = self.create(listener)
        self.send(self._registry, _BIND, name, interface, min(version, offered), new)
        return new

    async def catch_up(self) -> None:
        """Handle all pending events, which also shows that the compositor is alive."""
        done = self.create(lambda *_: self.listeners.pop(done))
        self.send(_DISPLAY, _SYNC, done)
        while done in self.listeners:
            await self._hear()

    async def wait(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._hear()
        await self.catch_up()

    async def _hear(self) -> None:
        if not (data := await self._reader.read(1 << 16)):
            raise ConnectionResetError
        self._unread += data
        while len(self._unread) >= _HEADER.size:
            target, word = _HEADER.unpack_from(self._unread)
            size, opcode = max(word >> 16, _HEADER.size), word & 0xFFFF
            if len(self._unread) < size:
                return
            body, self._unread = self._unread[_HEADER.size : size], self._unread[size:]
            if listener := self.listeners.get(target):
                try:
                    listener(opcode, body)
                except (struct.error, TypeError) as error:
                    raise LullError("the compositor's answers make no sense. Check WAYLAND_DISPLAY.") from error

    def _on_display(self, opcode: int, body: bytes) -> None:
        if opcode == _ERROR:
            raise LullError(f"the compositor refused a request: {read_string(body, 8)}")

    def _on_registry(self, opcode: int, body: bytes) -> None:
        if opcode == _GLOBAL:
            self._globals.setdefault(read_string(body, 4), (read_number(body), read_number(body[-4:])))


@asynccontextmanager
async def connect() -> AsyncIterator[Compositor]:
    path = Path(os.environ.get("XDG_RUNTIME_DIR", ""), os.environ.get("WAYLAND_DISPLAY") or "wayland-0")
    try:
        reader, writer = await asyncio.open_unix_connection(path)
        with closing(writer):
            compositor = Compositor(reader, writer)
            await compositor.catch_up()
            yield compositor
    except OSError as error:
        raise LullError(f"no compositor answers at {path}. Check WAYLAND_DISPLAY.") from error
