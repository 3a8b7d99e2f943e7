"""An alarm on the X server's idle counter, from the SYNC extension that python-xlib lacks.

It tells that input has resumed without polling, and without Lull's ever seeing a key.
"""

import struct
from typing import Any

from Xlib.protocol import rq

_ALL_ATTRIBUTES = 0x3F
_ABSOLUTE = 0
_NEGATIVE_TRANSITION = 1


def _request(minor: int, *fields: rq.Field) -> rq.Struct:
    return rq.Struct(rq.Card8("opcode"), rq.Opcode(minor), rq.RequestLength(), *fields)


def _reply(*fields: rq.Field) -> rq.Struct:
    return rq.Struct(rq.ReplyCode(), rq.Pad(1), rq.Card16("sequence_number"), rq.ReplyLength(), *fields)


class _Initialize(rq.ReplyRequest):
    _request = _request(0, rq.Card8("major"), rq.Card8("minor"), rq.Pad(2))
    _reply = _reply(rq.Pad(24))


class _ListSystemCounters(rq.ReplyRequest):
    _request = _request(1)
    _reply = _reply(rq.Card32("count"), rq.Pad(20), rq.Binary("counters"))


class _CreateAlarm(rq.Request):
    _request = _request(8, rq.List("words", rq.Card32Obj))


def announce_input(display: Any, after: float) -> None:
    """Have the server send an event at each input that ends `after` idle seconds, if it can."""
    if not (extension := display.query_extension("SYNC")):
        return
    to_sync = {"display": display.display, "opcode": extension.major_opcode}
    _Initialize(**to_sync, major=3, minor=1)
    if counter := _idle_counter(_ListSystemCounters(**to_sync).counters):
        trigger = [counter, _ABSOLUTE, 0, round(after * 1000), _NEGATIVE_TRANSITION]
        no_step, send_events = [0, 0], 1
        alarm = display.display.allocate_resource_id()
        _CreateAlarm(**to_sync, words=[alarm, _ALL_ATTRIBUTES, *trigger, *no_step, send_events])


def _idle_counter(listing: bytes) -> int | None:
    head = struct.Struct("=I8xH")
    while len(listing) >= head.size:
        counter, length = head.unpack_from(listing)
        end = head.size + length
        if listing[head.size : end] == b"IDLETIME":
            return int(counter)
        listing = listing[end + -end % 4 :]
    return None
