"""Other apps' notifications: which apps were seen, what to do with each, and a sensor's link."""

import asyncio
import sys
from functools import partial
from typing import TYPE_CHECKING, Any

from fastapi import APIRouter, Request, WebSocket, WebSocketDisconnect
from pydantic import ValidationError

from lull.core.days import iso
from lull.core.draft import Name
from lull.errors import BadInput, LullError
from lull.features.apps.service import ONLY_ON_LINUX, Treatment
from lull.runtime.health import Part
from lull.web.request import Body, device_of, lull_of

if TYPE_CHECKING:
    from lull.features.apps.relay import Relay

router = APIRouter(prefix="/api/apps", tags=["apps"])

_REFUSED = 1008


class TreatmentBody(Body):
    app: Name
    treatment: Treatment


@router.get("", response_model=None)
async def read_apps(request: Request) -> dict[str, Any]:
    """Whether the feature works, and the apps that it has seen or that you have made a choice for."""
    lull = lull_of(request)
    condition, zone = lull.hub.health.get(Part.APPS), lull.hub.settings.zone
    apps = [
        {
            "sender": seen.sender,
            "treatment": treatment,
            "notifications": seen.notifications,
            "last_at": seen.last_at and iso(seen.last_at, zone),
        }
        for seen, treatment in lull.apps.listed()
    ]
    return {
        "enabled": lull.hub.settings.apps.enabled,
        "working": condition is not None and condition.level == "ok",
        "detail": condition.detail if condition else "Starting.",
        "apps": apps,
    }


@router.put("", status_code=204)
async def choose_treatment(request: Request, body: TreatmentBody) -> None:
    """Lets an app through, holds its notifications, or keeps them for the briefing and the review."""
    lull_of(request).apps.choose(body.app, body.treatment)


@router.post("/test", status_code=204)
async def send_test() -> None:
    """Sends a notification on Lull's own desktop as any app would, and fails unless the gate took it."""
    if sys.platform != "linux":
        raise BadInput(ONLY_ON_LINUX)
    from lull.features.apps.setup import prove

    try:
        await prove()
    except LullError as error:
        raise BadInput(str(error)) from error


@router.websocket("/link")
async def link(websocket: WebSocket) -> None:
    from lull.features.apps.relay import Relay, RelayFrame, perform_at_gate

    await websocket.accept()
    relay = Relay()
    try:
        device = device_of(websocket, websocket.query_params.get("device"))
        with lull_of(websocket).apps.attached(relay, device) as gate:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(_keep_sending(relay, websocket))
                while True:
                    frame = RelayFrame.model_validate_json(await websocket.receive_text())
                    tasks.create_task(relay.hear(frame, partial(perform_at_gate, gate)))
    except* WebSocketDisconnect:
        pass  # An ordinary end: its desktop shows notifications as usual until it is back.
    except* (LullError, ValidationError, KeyError):  # The last is for a binary frame.
        await websocket.close(_REFUSED, "That is not this token's device, or not a frame of this link.")
    finally:
        relay.hang_up()


async def _keep_sending(relay: "Relay", websocket: WebSocket) -> None:
    while True:
        await websocket.send_text((await relay.outgoing.get()).model_dump_json())
