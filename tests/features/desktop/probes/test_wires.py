"""Whatever comes over Wayland's or PulseAudio's socket, the probe sees something or names a problem."""

import asyncio
import struct
from contextlib import aclosing, closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lull.errors import LullError
from lull.features.desktop.probes import pulse, wayland
from lull.features.desktop.probes.microphone import watch_microphone
from lull.features.desktop.probes.wlroots import watch_windows
from tests.support.desktops import login


def event(target, opcode, *arguments):
    body = b"".join(map(wayland._encode, arguments))
    return struct.pack("=II", target, (8 + len(body)) << 16 | opcode) + body


def reply(*values):
    body = b"".join(map(pulse._encode, (2, 0, *values)))
    return struct.pack(">Ii12x", len(body), -1) + body


COMPOSITOR = [
    event(2, 0, 1, "zwlr_foreign_toplevel_manager_v1", 3) + event(3, 0, 0),
    event(4, 0, 99) + event(99, 1, "code") + event(99, 0, "gate.py") + event(99, 4, 4, 2) + event(5, 0, 0),
]
SOUND_SERVER = [
    reply(19),
    reply(1),
    reply(),
    reply(0, "call", 0, 0, 7, 0, 0, 0, 0, None, "driver", {"application.name": "Zoom"}, 0),
    reply(7, "mic"),
]


def first_reading(watch, answers):
    async def answer(reader, writer):
        with closing(writer), suppress(ConnectionError):
            for each in answers:
                await reader.read(4096)
                writer.write(each)

    async def look(path):
        async with await asyncio.start_unix_server(answer, path), aclosing(watch(1)) as readings:
            return await anext(readings)

    with login() as session:
        for name in ("WAYLAND_DISPLAY", "PULSE_SERVER"):
            session.set(name, str(session.folder / "socket"))
        return asyncio.run(look(session.folder / "socket"))


def test_whole_answers_are_understood():
    assert first_reading(watch_windows, COMPOSITOR).title == "gate.py"
    assert first_reading(watch_microphone, SOUND_SERVER).microphone_users == (("Zoom",),)


@pytest.mark.parametrize(("watch", "answers"), [(watch_windows, COMPOSITOR), (watch_microphone, SOUND_SERVER)])
@given(data=st.data())
def test_damaged_answers_cause_nothing_but_a_notice(watch, answers, data):
    *before, spoilt = map(bytearray, answers[: data.draw(st.integers(1, len(answers)))])
    for place, byte in data.draw(st.lists(st.tuples(st.integers(0, len(spoilt) - 1), st.integers(0, 255)), max_size=3)):
        spoilt[place] = byte
    try:
        assert isinstance(first_reading(watch, [*before, spoilt]).app, str | None)
    except LullError as error:
        assert "compositor" in str(error) or "sound server" in str(error)  # noqa: PT017
