"""As much of PulseAudio's protocol, which PipeWire speaks too, as it takes to ask who records.

libpulse with its codecs would be a tenth of the idle server's memory.
"""

import asyncio
import io
import os
import socket
import struct
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

GET_SOURCE, LIST_RECORDINGS, SUBSCRIBE = 23, 32, 35
_ERROR, _REPLY, _AUTHENTICATE, _NAME_CLIENT = 0, 2, 8, 9
_VERSION = 19  # The first that tells whether a recording is paused. Servers answer in the version asked for.
_FRAME = struct.Struct(">Ii12x")
_COMMANDS = -1
_LARGEST_FRAME = 1 << 24
_FIXED_SIZES = {b"B": 1, b"L": 4, b"V": 4, b"a": 6, b"R": 8, b"r": 8, b"T": 8, b"U": 8}
_CONSTANTS = {b"N": None, b"0": False, b"1": True}

Value = int | str | bytes | dict[str, str] | None


def _encode(value: Value) -> bytes:
    if value is None:
        return b"N"
    if isinstance(value, int):
        return b"L" + value.to_bytes(4)
    if isinstance(value, str):
        return b"t" + value.encode() + b"\0"
    if isinstance(value, bytes):
        return b"x" + len(value).to_bytes(4) + value
    texts = {key: text.encode() + b"\0" for key, text in value.items()}
    return b"P" + b"".join(_encode(key) + _encode(len(text)) + _encode(text) for key, text in texts.items()) + b"N"


def _decode(data: io.BytesIO) -> Any:
    """Every value begins with a letter that says what it is."""
    match tag := data.read(1):
        case b"t":
            return b"".join(iter(lambda: data.read(1).strip(b"\0"), b"")).decode(errors="replace")
        case b"x":
            return data.read(int.from_bytes(data.read(4)))
        case b"m" | b"v":  # A position, or a volume, for each channel.
            return data.read(data.read(1)[0] * (1 if tag == b"m" else 4))
        case b"P":
            properties = {}
            while (key := _decode(data)) is not None:
                _, text = _decode(data), _decode(data)
                properties[key] = text.rstrip(b"\0").decode(errors="replace")
            return properties
    return _CONSTANTS[tag] if tag in _CONSTANTS else int.from_bytes(data.read(_FIXED_SIZES[tag]))


class SoundServer:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._has_news = False

    async def ask(self, command: int, *arguments: Value) -> list[Any] | None:
        """None if the server refuses."""
        payload = b"".join(map(_encode, (command, 0, *arguments)))
        self._writer.write(_FRAME.pack(len(payload), _COMMANDS) + payload)
        while True:
            kind, _, *values = await self._receive(await self._reader.readexactly(_FRAME.size))
            if kind in (_REPLY, _ERROR):
                return values if kind == _REPLY else None
            self._has_news = True

    async def wait(self, seconds: float) -> None:
        """Waits for an event that was subscribed to."""
        if not self._has_news:
            try:
                header = await asyncio.wait_for(self._reader.readexactly(_FRAME.size), seconds)
            except TimeoutError:
                return
            await self._receive(header)
        self._has_news = False

    async def _receive(self, header: bytes) -> list[Any]:
        size, _ = _FRAME.unpack(header)
        if size > _LARGEST_FRAME:
            raise ValueError(f"a frame of {size} bytes")
        data, values = io.BytesIO(await self._reader.readexactly(size)), []
        while data.tell() < size:
            values.append(_decode(data))
        return values


@asynccontextmanager
async def connect() -> AsyncIterator[SoundServer]:
    """Raises OSError or EOFError when there is no server, or it goes away."""
    usual = Path(os.environ.get("XDG_RUNTIME_DIR", "/run"), "pulse/native")
    named = os.environ.get("PULSE_SERVER", "").removeprefix("unix:")
    reader, writer = await asyncio.open_unix_connection(named if named.startswith("/") else usual)
    with closing(writer):
        # With these credentials, a server that runs as the same user asks for no cookie.
        writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        server = SoundServer(reader, writer)
        if await server.ask(_AUTHENTICATE, _VERSION, bytes(256)) is None:
            raise PermissionError
        await server.ask(_NAME_CLIENT, {"application.name": "Lull"})
        yield server
