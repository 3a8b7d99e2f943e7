"""/ws: deliveries, the presence and news of changes go out; hellos and acknowledgements come in."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, WebSocket, WebSocketDisconnect
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from lull.core.draft import Name
from lull.core.requests import ChannelKind
from lull.errors import LullError
from lull.features.clients.service import Connection
from lull.runtime.confirmations import PopupMethod
from lull.settings.fields import explain
from lull.store.credentials import is_revoked
from lull.web.access import is_owner
from lull.web.request import caller_of, device_of, lull_of

router = APIRouter()


class Hello(BaseModel):
    """May be said again, whenever what the client can do changes."""

    type: Literal["hello"]
    device: Name | None = None
    can_show: bool = False
    in_front: bool = False
    desktop: bool = False
    changes: bool = False
    method: PopupMethod | None = None
    """How a sensor shows pop-ups, if it cannot tell whether they appear."""
    problem: str | None = None
    """What keeps a sensor from showing them."""

    @property
    def kind(self) -> ChannelKind | None:
        if not self.can_show:
            return None
        if self.in_front:
            return ChannelKind.CLIENT_IN_FRONT
        return ChannelKind.DESKTOP if self.desktop else ChannelKind.CLIENT


class Ack(BaseModel):
    type: Literal["ack"]
    delivery_id: str
    seen: list[str] | None = None
    """The messages to which the client gave a line. Left out, it showed `summary`."""


class Updated(BaseModel):
    """The client has changed a pop-up that was still on screen."""

    type: Literal["updated"]
    delivery_id: str
    seen: list[str]


_Incoming: TypeAdapter[Hello | Ack | Updated] = TypeAdapter(
    Annotated[Hello | Ack | Updated, Field(discriminator="type")]
)


@router.websocket("/ws")
async def socket(websocket: WebSocket) -> None:
    clients = lull_of(websocket).clients
    await websocket.accept()
    connection = clients.connect(sees_all=is_owner(caller_of(websocket)))
    if connection.sees_all:
        lull_of(websocket).ambient.connected()
    jobs = (_listen(websocket, connection), _talk(websocket, connection), connection.channel.stalled.wait())
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        clients.disconnect(connection)
        for task in tasks:
            task.cancel()


async def _listen(websocket: WebSocket, connection: Connection) -> None:
    while (frame := await websocket.receive())["type"] == "websocket.receive":
        try:
            message = _Incoming.validate_json(frame.get("text") or frame.get("bytes") or "")
            if isinstance(message, Ack):
                lull_of(websocket).clients.acknowledge(connection, message.delivery_id, message.seen)
            elif isinstance(message, Updated):
                connection.channel.updated(message.delivery_id, message.seen)
            else:
                connection.wants_changes = message.changes
                connection.method, connection.problem = message.method, message.problem
                lull_of(websocket).clients.hello(connection, device_of(websocket, message.device), message.kind)
        except ValidationError as error:
            connection.channel.send({"type": "error", "detail": explain(error)})
        except LullError as error:
            connection.channel.send({"type": "error", "detail": str(error)})


async def _talk(websocket: WebSocket, connection: Connection) -> None:
    caller, db = caller_of(websocket), lull_of(websocket).hub.db
    try:
        while True:
            message = await connection.channel.outgoing.get()
            if caller.digest and is_revoked(db, caller.digest):
                return await websocket.close(1008, "This token or session was revoked.")
            await websocket.send_json(message)
    except WebSocketDisconnect:
        return None  # An ordinary end: what it had not acknowledged is still held.
