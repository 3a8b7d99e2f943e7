"""Sending messages, listing them and acting on them."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, BeforeValidator, Field, PositiveInt
from starlette.responses import JSONResponse, Response

from lull import limits
from lull.core.draft import Draft, InterventionType, Name
from lull.core.vocabulary import Status
from lull.errors import Forbidden, NotFound
from lull.settings.fields import Interval
from lull.store.gate import went_to
from lull.store.messages import Message, find_message, list_messages
from lull.store.unread import Selection
from lull.text import count
from lull.web.request import Body, caller_of, lull_of

router = APIRouter(prefix="/api", tags=["messages"])

USUAL_PAGE = 100
_BLANK_IS_ABSENT = BeforeValidator(lambda value: value or None)
Age = Annotated[float, Query(ge=0, le=limits.DURATION_SECONDS, description="Seconds that the sender had to keep it.")]


class HistoryEntry(BaseModel):
    at: datetime
    status: Status
    reason: str


class MessageView(BaseModel):
    id: str
    content: str
    title: str | None
    urgency: int
    sender: str
    key: str | None
    url: str | None
    intervention_type: InterventionType
    reasoning: str | None
    requested: bool
    scheduled: str | None
    choices: list[str]
    answer: str | None
    count: int
    status: Status
    reason: str
    rule: str | None = Field(description="The rule on text that applied. Always null for a scoped token.")
    created_at: datetime
    delivered_at: datetime | None
    delivery_id: str | None
    expires_at: datetime | None
    read_at: datetime | None
    unread: bool
    prompt: str | None
    tried: bool = Field(description="A desktop took it that counts only once a test pop-up is confirmed.")
    history: list[HistoryEntry]


class MessagePage(BaseModel):
    messages: list[MessageView]
    next: str | None


class SnoozeBody(Body):
    duration: Interval | None = Field(None, description="The setting gate.snooze, if left out.")
    after_meeting: bool = False


class ReadBody(Body):
    """Each field narrows what is marked."""

    ids: list[Name] | None = Field(None, max_length=limits.PAGE_MESSAGES)
    sender: Name | None = None
    through: Name | None = Field(None, description="A message's id. Those that arrived after it are left.")
    held: bool | None = Field(None, description="Only those that are held, or only the others.")


class AnswerBody(Body):
    choice: Name


@router.post("/messages", response_model=MessageView)
async def send_message(request: Request, draft: Draft, age: Age = 0) -> Response:
    """Answers once the message is on disk. Sending an `id` again returns the first message."""
    return JSONResponse(_as_seen(request, await submit_as_caller(request, draft, age)))


@router.get("/messages", response_model=MessagePage)
async def read_messages(
    request: Request,
    status: Annotated[Status | None, _BLANK_IS_ABSENT, Query()] = None,
    limit: Annotated[PositiveInt | None, _BLANK_IS_ABSENT, Query()] = None,
    cursor: Annotated[str, Query(pattern=r"^[0-9]{0,18}$")] = "",
    unread: Annotated[bool | None, _BLANK_IS_ABSENT, Query()] = None,
) -> Response:
    """Newest first. Listing marks nothing as read. A page holds 1,000 at most, and `next` leads to the rest."""
    lull, limit = lull_of(request), min(limit or USUAL_PAGE, limits.PAGE_MESSAGES)
    before = int(cursor) if cursor else None
    found = list_messages(lull.hub.db, limit + 1, status, _bound_sender(request), before, unread)
    following = str(found[limit - 1].seq) if len(found) > limit else None
    return JSONResponse({"messages": [_as_seen(request, message) for message in found[:limit]], "next": following})


@router.get("/messages/{id}", response_model=MessageView)
async def read_message(request: Request, id: str) -> Response:
    return _view(request, id)


@router.delete("/messages/{id}", response_model=MessageView)
async def withdraw_message(request: Request, id: str) -> Response:
    """Withdraws a held message. One that was delivered stays so, and its pop-up closes."""
    await lull_of(request).inbox.withdraw(visible_message(request, id).id)
    return _view(request, id)


@router.post("/messages/{id}/read", response_model=MessageView)
async def mark_read(request: Request, id: str) -> Response:
    """A held message counts as delivered, and never pops up. One that repeats on the phone stops."""
    await lull_of(request).inbox.mark_read(visible_message(request, id).id)
    return _view(request, id)


@router.post("/messages/{id}/open")
async def open_message(request: Request, id: str) -> dict[str, bool | str]:
    """Does what a click on another app's notification would have done, or else opens that app, and marks it read."""
    opened = await lull_of(request).inbox.open(visible_message(request, id).id)
    return {"opened": opened, "note": "" if opened else "Lull cannot reach or find its app. Open that yourself."}


@router.post("/messages/{id}/dismiss", response_model=MessageView)
async def dismiss(request: Request, id: str) -> Response:
    await lull_of(request).inbox.dismiss(visible_message(request, id).id)
    return _view(request, id)


@router.delete("/messages/{id}/dismiss", response_model=MessageView)
async def undo_dismissal(request: Request, id: str) -> Response:
    """Holds a dismissed message again."""
    await lull_of(request).inbox.undismiss(visible_message(request, id).id)
    return _view(request, id)


@router.post("/messages/{id}/snooze", response_model=MessageView)
async def snooze(request: Request, id: str, body: SnoozeBody | None = None) -> Response:
    """Holds a held or delivered message, and pops it up when the time is over."""
    body, id = body or SnoozeBody(), visible_message(request, id).id
    await lull_of(request).inbox.snooze([id], body.duration, body.after_meeting)
    return JSONResponse(_as_seen(request, lull_of(request).inbox.get(id)))


@router.post("/messages/{id}/answer", response_model=MessageView)
async def answer(request: Request, id: str, body: AnswerBody) -> Response:
    """Picks one of the message's `choices`."""
    await lull_of(request).inbox.answer(visible_message(request, id).id, body.choice)
    return _view(request, id)


@router.post("/inbox/read")
async def mark_all_read(request: Request, body: ReadBody | None = None) -> dict[str, Any]:
    """Marks all that is unread as read. Held messages never pop up, but for reminders, snoozed and delayed ones."""
    inbox, body = lull_of(request).inbox, body or ReadBody()
    through = inbox.get(body.through).seq if body.through else None
    marked = await inbox.mark_all_read(Selection(body.ids, body.sender, through, body.held))
    return {"read": marked, "note": f"Marked {count(marked, 'message')} as read." if marked else "Nothing was unread."}


@router.post("/inbox/undo")
async def undo_mark_all_read(request: Request) -> dict[str, Any]:
    """Takes back the latest POST /api/inbox/read of the last ten minutes. What was held is held again."""
    restored = await lull_of(request).inbox.undo_mark_all_read()
    return {"unread": restored, "note": f"{count(restored, 'message')} unread again."}


@router.post("/deliveries/{id}/read", status_code=204)
async def mark_delivery_read(request: Request, id: str) -> None:
    await lull_of(request).inbox.mark_read(*visible_delivery(request, id))


@router.post("/deliveries/{id}/snooze", status_code=204)
async def snooze_delivery(request: Request, id: str, body: SnoozeBody | None = None) -> None:
    body = body or SnoozeBody()
    await lull_of(request).inbox.snooze(visible_delivery(request, id), body.duration, body.after_meeting)


@router.post("/show-everything")
async def show_everything(request: Request) -> dict[str, Any]:
    """Pops up all that is held and not snoozed, whatever the state, at no cost to the budget."""
    lull = lull_of(request)
    sent = await lull.inbox.show_everything()
    stays = len(lull.hub.engine.held) > sent
    return {"sent": sent, "note": "What is snoozed, or has no channel to show it, stays held." if stays else ""}


async def submit_as_caller(request: Request, draft: Draft, age: float = 0) -> Message:
    """A scoped token sends under its own name."""
    if sender := _bound_sender(request):
        if draft.sender not in (None, sender):
            raise Forbidden(f"This token sends as {sender!r}, and as nobody else")
        if draft.choices and caller_of(request).scope == "send":
            raise Forbidden("A token with the scope `send` cannot ask: make one with `--scope agent`")
        draft.sender = sender
    lull = lull_of(request)
    return await lull.inbox.submit(draft, sent_at=lull.hub.now() - age if age else None)


def visible_message(request: Request, id: str) -> Message:
    lull, sender = lull_of(request), _bound_sender(request)
    message = lull.inbox.locate(sender, id)[1] if sender else find_message(lull.hub.db, id)
    if (
        message is None
        or sender not in (None, message.sender)
        or not _was_shown_to_caller(request, message.delivery_id)
    ):
        raise NotFound(f"There is no message {id!r}. `lull inbox` lists them")
    return message


def visible_delivery(request: Request, id: str) -> list[str]:
    """The ids of its messages."""
    if not _was_shown_to_caller(request, id):
        raise NotFound(f"No message stands delivered by {id!r}")
    return lull_of(request).inbox.in_delivery(id)


def _was_shown_to_caller(request: Request, delivery_id: str | None) -> bool:
    caller = caller_of(request)
    return caller.scope != "device" or went_to(lull_of(request).hub.db, delivery_id, caller.name)


def _as_seen(request: Request, message: Message) -> dict[str, Any]:
    return lull_of(request).inbox.view(message, for_owner=caller_of(request).scope in ("owner", "session"))


def _view(request: Request, id: str) -> Response:
    return JSONResponse(_as_seen(request, visible_message(request, id)))


def _bound_sender(request: Request) -> str | None:
    caller = caller_of(request)
    return caller.name if caller.scope in ("send", "agent") else None
