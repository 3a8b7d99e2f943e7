"""Chat, and answering the changes to goals that it proposes."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request
from starlette.responses import StreamingResponse

from lull import limits
from lull.app import Lull
from lull.core.days import iso
from lull.core.draft import Text
from lull.errors import LullError
from lull.features.assistant.chat import store as chat
from lull.features.assistant.chat.store import ChatMessage, Proposal
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.topics import Topic
from lull.web.request import Body, lull_of

router = APIRouter(prefix="/api/chat", tags=["chat"])


class Said(Body):
    text: Text


class ProposalAnswer(Body):
    confirm: bool


@router.get("")
async def read_chat(
    request: Request,
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_MESSAGES)] = 50,
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
) -> dict[str, Any]:
    """The latest messages, oldest first."""
    hub = lull_of(request).hub
    return {"messages": [_view(hub, message) for message in chat.latest_messages(hub.db, limit, before)]}


@router.post("", response_class=StreamingResponse, responses={200: {"content": {"application/x-ndjson": {}}}})
async def say(request: Request, body: Said) -> StreamingResponse:
    """Streams JSON Lines. Each `{"text", "afresh"}` adds to the reply or, with `afresh`, begins it again.

    The last line is `{"message"}` or `{"error"}`. Closing the connection stops the model.
    """
    lull = lull_of(request)
    question = lull.assistant.conversation.hear(body.text)
    lull.hub.note_interaction()
    lull.hub.announce(Topic.CHAT)
    lines = (json.dumps(event) + "\n" async for event in _reply(lull, question))
    return StreamingResponse(lines, media_type="application/x-ndjson")


@router.delete("")
async def clear_chat(request: Request) -> dict[str, Any]:
    """Memories that were made from it stay."""
    lull_of(request).assistant.clear_chat()
    return {"messages": []}


@router.post("/proposals/{id}")
async def settle_proposal(
    request: Request, id: Annotated[int, Path(ge=1, lt=2**63)], body: ProposalAnswer
) -> dict[str, Any]:
    lull = lull_of(request)
    proposal = lull.assistant.goal_changes.settle(id, body.confirm)
    lull.hub.note_interaction()
    lull.hub.announce(Topic.CHAT)
    return _proposal_view(proposal)


async def _reply(lull: Lull, question: ChatMessage) -> AsyncIterator[dict[str, Any]]:
    events: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        events.put_nowait({"text": text.removeprefix(shown), "afresh": not text.startswith(shown)})
        shown = text

    async def answer() -> None:
        try:
            events.put_nowait({"message": _view(lull.hub, await lull.assistant.conversation.answer(question, show))})
        except LullError as error:
            events.put_nowait({"error": str(error)})
        finally:
            events.put_nowait(None)
            lull.hub.announce(Topic.CHAT)

    task = lull.hub.spawn(Part.CHAT, answer())
    try:
        while event := await events.get():
            yield event
    finally:
        task.cancel()


def _view(hub: Hub, message: ChatMessage) -> dict[str, Any]:
    return {
        "id": message.id,
        "at": iso(message.at, hub.settings.zone),
        "role": message.role,
        "text": message.text,
        "proposals": [_proposal_view(proposal) for proposal in chat.proposals_of(hub.db, message.id)],
    }


def _proposal_view(proposal: Proposal) -> dict[str, Any]:
    return {"id": proposal.id, "summary": proposal.summary, "status": proposal.status}
