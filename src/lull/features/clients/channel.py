"""A connected client as a channel: it is sent a delivery, and acknowledges it."""

import asyncio
from typing import Any

from lull.runtime.popup import Popup

UNREAD_LIMIT = 256


class ClientChannel:
    def __init__(self) -> None:
        self.outgoing: asyncio.Queue[dict[str, Any]] = asyncio.Queue(UNREAD_LIMIT)
        self.stalled = asyncio.Event()
        """Set when the client has stopped reading, and must be cut off."""
        self.left_unconfirmed = False
        """Whether its latest delivery has gone without an acknowledgement."""
        self._acks: dict[str, asyncio.Event] = {}
        self._shown: dict[str, None] = {}

    def send(self, message: dict[str, Any]) -> None:
        if self.outgoing.full():
            self.stalled.set()
        else:
            self.outgoing.put_nowait(message)

    def acknowledge(self, delivery_id: str) -> bool:
        """False if no such delivery was awaited."""
        if ack := self._acks.get(delivery_id):
            self.left_unconfirmed = False
            ack.set()
        return ack is not None

    async def show(self, popup: Popup) -> None:
        self._acks[popup.delivery_id] = ack = asyncio.Event()
        self._shown = dict.fromkeys([*self._shown, *(item.id for item in popup.items)][-UNREAD_LIMIT // 2 :])
        self.left_unconfirmed = True
        self.send(popup.to_wire())
        try:
            await ack.wait()
        finally:
            del self._acks[popup.delivery_id]

    def retract(self, message_id: str) -> None:
        if message_id in self._shown:
            del self._shown[message_id]
            self.send({"type": "retract", "id": message_id})
