"""Changes to config.toml that a plain patch cannot say."""

from collections.abc import MutableMapping
from math import ceil
from typing import Any

from fastapi import APIRouter, Request

from lull.core.days import iso
from lull.core.draft import Name
from lull.errors import NotFound
from lull.settings.fields import Duration
from lull.settings.patch import apply_patch
from lull.times.instants import moment_at
from lull.web.request import Body, lull_of

router = APIRouter(prefix="/api", tags=["settings"])


class SenderBody(Body):
    sender: Name


class MuteBody(SenderBody):
    duration: Duration


@router.post("/senders", status_code=204)
async def add_sender(request: Request, body: SenderBody) -> None:
    """Gives that sender an empty rule. A rule or a mute that it has already is left as it is."""
    hub = lull_of(request).hub
    hub.edit_settings(lambda document: apply_patch(document, {"senders": {body.sender: {}}}))
    hub.note_interaction()


@router.post("/mutes")
async def mute_sender(request: Request, body: MuteBody) -> dict[str, str | None]:
    """Holds that sender's messages for the duration. Zero ends the mute."""
    hub = lull_of(request).hub
    zone = hub.settings.zone
    until = moment_at(ceil(hub.now() + body.duration), zone) if body.duration else None
    hub.edit_settings(lambda document: apply_patch(document, {"senders": {body.sender: {"muted_until": until}}}))
    hub.note_interaction()
    return {"muted_until": iso(until.timestamp(), zone) if until else None}


@router.delete("/on-state/{number}", status_code=204)
async def remove_listener(request: Request, number: int) -> None:
    """Removes an [[on_state]] by its place, from 1, so that no page has to hold its address."""

    def remove(document: MutableMapping[str, Any]) -> None:
        if not 1 <= number <= len(document.get("on_state", ())):
            raise NotFound(f"config.toml has no [[on_state]] number {number}")
        del document["on_state"][number - 1]
        if not document["on_state"]:
            del document["on_state"]

    lull_of(request).hub.edit_settings(remove)
