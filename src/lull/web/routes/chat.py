"""Chat, and answering the changes to goals that it proposes."""

import asyncio
import json
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request
from starlette.responses import StreamingResponse

from lull import limits
from lull.core.days import iso
from lull.core.draft import Text
from lull.errors import BadInput, LullError
from lull.features.assistant.chat import store as chat
from lull.features.assistant.chat.store import ChatMessage, Proposal
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.topics import Topic
from lull.web.failures import error_text
from lull.web.request import Body, lull_of

router = APIRouter(prefix="/api/chat", tags=["chat"])


class ChatBody(Body):
    text: Text


class ProposalAnswer(Body):
    confirm: bool


@router.get("")
async def read_chat(
    request: Request,
    limit: Annotated[int, Query(ge=1, le=limits.PAGE_MESSAGES)] = 50,
    before: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
) -> dict[str, Any]:
    """The latest messages, oldest first. `failure` says why a reply was cut off, or why a question got none."""
    lull = lull_of(request)
    return {"messages": [_view(lull.hub, message) for message in lull.assistant.conversation.messages(limit, before)]}


@router.post("", response_class=StreamingResponse, responses={200: {"content": {"application/x-ndjson": {}}}})
async def say(request: Request, body: ChatBody) -> StreamingResponse:
    """Streams JSON Lines. Each `{"text", "afresh"}` adds to the reply or, with `afresh`, begins it again.

    The last line is `{"message"}` or `{"error"}`. Closing the connection stops the model.
    """
    return _stream(request, lull_of(request).assistant.conversation.add_question(body.text))


@router.post("/retry", response_class=StreamingResponse, responses={200: {"content": {"application/x-ndjson": {}}}})
async def retry(request: Request) -> StreamingResponse:
    """Asks the last question again, if its reply failed or was cut off. It streams as `POST /api/chat` does."""
    if (question := lull_of(request).assistant.conversation.failed_question()) is None:
        raise BadInput("There is no failed reply to try again")
    return _stream(request, question)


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


def _stream(request: Request, question: ChatMessage) -> StreamingResponse:
    lull_of(request).hub.note_interaction()
    lines = (json.dumps(event) + "\n" async for event in _reply(request, question))
    return StreamingResponse(lines, media_type="application/x-ndjson")


async def _reply(request: Request, question: ChatMessage) -> AsyncIterator[dict[str, Any]]:
    lull = lull_of(request)
    events: asyncio.Queue[dict[str, Any] | None] = asyncio.Queue()
    shown = ""

    def show(text: str) -> None:
        nonlocal shown
        events.put_nowait({"text": text.removeprefix(shown), "afresh": not text.startswith(shown)})
        shown = text

    async def answer() -> None:
        lull.hub.announce(Topic.CHAT)
        try:
            events.put_nowait({"message": _view(lull.hub, await lull.assistant.conversation.answer(question, show))})
        except LullError as error:
            events.put_nowait({"error": error_text(error, request)})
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
        "failure": message.failure,
        "proposals": [_proposal_view(proposal) for proposal in chat.proposals_of(hub.db, message.id)],
    }


def _proposal_view(proposal: Proposal) -> dict[str, Any]:
    return {"id": proposal.id, "summary": proposal.summary, "status": proposal.status}
