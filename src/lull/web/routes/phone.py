"""Setting up the phone, and the replies of its buttons."""

from typing import Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from lull.app import Lull
from lull.core.draft import Name, Url
from lull.errors import BadInput
from lull.features.phone.service import MUST_BE_AWAKE
from lull.settings.outbound import WebAddress
from lull.web.request import Body, caller_of, lull_of

router = APIRouter(prefix="/api/phone", tags=["phone"])


class PhoneBody(Body):
    """An absent or null field keeps its value, and an empty address is forgotten."""

    url: Url | None = Field(None, description="An Apprise address. It is kept as a secret, and never given back.")
    heartbeat_url: WebAddress | None = Field(None, description="A monitor's address, kept in the same way.")
    lull_url: WebAddress | None = None
    without_text: bool | None = None
    briefing: bool | None = None


class PhoneView(BaseModel):
    service: str | None
    heartbeat: bool
    lull_url: str
    without_text: bool
    briefing: bool
    note: str = MUST_BE_AWAKE


class ReplyBody(Body):
    choice: Name | None = None
    until: float | None = Field(None, description="Unix time of the notification. What came later goes on repeating.")


@router.get("")
async def read_phone(request: Request) -> PhoneView:
    return _view(lull_of(request))


@router.patch("")
async def set_up_phone(request: Request, body: PhoneBody) -> PhoneView:
    lull = lull_of(request)
    if body.url is not None:
        await lull.phone.set_up(body.url.strip() or None)
    if body.heartbeat_url is not None:
        lull.phone.set_heartbeat(body.heartbeat_url or None)
    current = lull.hub.settings.phone
    given: dict[str, Any] = body.model_dump(exclude_none=True, exclude={"url", "heartbeat_url"})
    if changes := {name: value for name, value in given.items() if value != getattr(current, name)}:
        lull.hub.edit_settings(lambda document: document.setdefault("phone", {}).update(changes))
    return _view(lull)


@router.post("/test", status_code=204)
async def test_phone(request: Request) -> None:
    """Sends a notification now, past the gate."""
    await lull_of(request).phone.test()


@router.post("/reply")
async def reply(request: Request, body: ReplyBody | None = None) -> dict[str, int]:
    """Stops all that repeats on the phone or, with a choice, answers the question that the button was on."""
    lull, caller = lull_of(request), caller_of(request)
    question = caller.name if caller.scope == "reply" else ""
    if bool(question) != bool(body and body.choice):
        raise BadInput("choice: the buttons of a question give one, and nothing else does")
    if body and body.choice:
        await lull.inbox.answer(question, body.choice)
        return {"acknowledged": 1}
    return {"acknowledged": await lull.phone.acknowledge(body.until if body else None)}


def _view(lull: Lull) -> PhoneView:
    settings = lull.hub.settings.phone.model_dump(include={"lull_url", "without_text", "briefing"})
    return PhoneView(service=lull.phone.service, heartbeat=lull.phone.has_heartbeat, **settings)
