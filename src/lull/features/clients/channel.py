"""A connected client as a channel: it is sent a delivery, and acknowledges it."""

import asyncio
from collections.abc import Sequence
from typing import Any

from lull.runtime.popup import OnSeen, Popup

BACKLOG_LIMIT = 256
_UPDATES_REMEMBERED = 5


class ClientChannel:
    def __init__(self) -> None:
        self.outgoing: asyncio.Queue[dict[str, Any]] = asyncio.Queue(BACKLOG_LIMIT)
        self.stalled = asyncio.Event()
        """Set when the client has stopped reading, and must be cut off."""
        self.left_unconfirmed = False
        """Whether its latest delivery has gone without an acknowledgement."""
        self._acks: dict[str, asyncio.Future[Sequence[str] | None]] = {}
        self._shown: dict[str, None] = {}
        self._updates: dict[str, tuple[Popup, OnSeen]] = {}
        """The latest update of each delivery."""

    def send(self, message: dict[str, Any]) -> None:
        if self.outgoing.full():
            self.stalled.set()
        else:
            self.outgoing.put_nowait(message)

    def acknowledge(self, delivery_id: str, seen: Sequence[str] | None) -> bool:
        """False if no such delivery was awaited."""
        if ack := self._acks.get(delivery_id):
            self.left_unconfirmed = False
            if not ack.done():
                ack.set_result(seen)
        return ack is not None

    async def show(self, popup: Popup) -> list[str] | None:
        self._acks[popup.delivery_id] = ack = asyncio.get_running_loop().create_future()
        self._remember(popup)
        self.left_unconfirmed = True
        self.send(popup.to_wire())
        try:
            seen = await ack
        finally:
            del self._acks[popup.delivery_id]
        return None if seen is None else _among(popup, seen)

    def update(self, popup: Popup, on_seen: OnSeen) -> None:
        self._remember(popup)
        self._updates = dict(list(self._updates.items())[-_UPDATES_REMEMBERED:]) | {popup.delivery_id: (popup, on_seen)}
        # Nested, because released clients take any frame with a `delivery_id` for a new pop-up.
        self.send({"type": "update", "popup": popup.to_wire()})

    def updated(self, delivery_id: str, seen: Sequence[str]) -> None:
        if delivery_id in self._updates:
            popup, on_seen = self._updates[delivery_id]
            on_seen(_among(popup, seen))

    def retract(self, message_id: str) -> None:
        if message_id in self._shown:
            del self._shown[message_id]
            self.send({"type": "retract", "id": message_id})

    def _remember(self, popup: Popup) -> None:
        self._shown = dict.fromkeys([*self._shown, *(item.id for item in popup.items)][-BACKLOG_LIMIT // 2 :])


def _among(popup: Popup, ids: Sequence[str]) -> list[str]:
    """A client can have shown only what it was sent."""
    return [item.id for item in popup.items if item.id in ids]
