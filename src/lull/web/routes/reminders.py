"""Reminders."""

from datetime import tzinfo

from fastapi import APIRouter, Request
from pydantic import Field
from starlette.responses import JSONResponse, Response

from lull import limits
from lull.core.days import say_time
from lull.core.draft import Draft, Name, Text
from lull.core.vocabulary import NEVER, State
from lull.errors import BadInput
from lull.store.messages import find_ticket
from lull.web.request import Body, lull_of

router = APIRouter(prefix="/api", tags=["cockpit"])


class ReminderBody(Body):
    content: Text | None = Field(None, description="Without `when`, it says when too: `call Sam at 15:00`.")
    message_id: Name | None = Field(None, description="A message to bring back, in place of `content`.")
    when: Name | None = Field(None, description="`15:00`, `tomorrow 9am`, `in 20m`, `after this meeting` or ISO 8601.")


@router.post("/reminders")
async def remind(request: Request, body: ReminderBody) -> Response:
    """Answers with the held message, and a `promise` that says when it will come."""
    lull = lull_of(request)
    content, zone = (body.content or "").strip(), lull.hub.settings.zone
    if bool(content) == bool(body.message_id):
        raise BadInput("content: say what to remind you of, or else give a message_id")
    try:
        content, at, is_timer = await _what_and_when(content, body.when, lull.hub.now(), zone)
    except BadInput as error:
        raise BadInput(f"when: {error}") from None
    now = lull.hub.now()
    if at is None and lull.hub.engine.situation.state != State.IN_MEETING:
        raise BadInput("when: Lull knows of no meeting or call that is on now. Give a time instead")

    if body.message_id:
        ticket = find_ticket(lull.hub.db, lull.inbox.get(body.message_id).id)
        if ticket and ticket.own_expiry and (expiry := ticket.expires_at or NEVER) <= (at or now):
            raise BadInput(f"when: this message is good only until {say_time(expiry, now, zone)}")
        await lull.inbox.snooze([body.message_id], at and max(at - now, 1), after_meeting=at is None, is_timer=is_timer)
        message = lull.inbox.get(body.message_id)
    else:
        draft = Draft(content=content, sender="reminder")
        message = await lull.inbox.submit(draft, not_before=at, after_meeting=at is None, is_timer=is_timer)
    lull.hub.note_interaction()
    promise = "after this meeting" if at is None else f"at {say_time(at, now, zone)}"
    return JSONResponse({**lull.inbox.view(message), "promise": f"Lull will remind you {promise}."})


async def _what_and_when(content: str, when: str | None, now: float, zone: tzinfo) -> tuple[str, float | None, bool]:
    """The text, the time (None for the end of the meeting), and whether that is counted from now."""
    from lull.times.reading import Purpose, is_length
    from lull.times.reminders import is_after_meeting
    from lull.times.worker import read_in_worker, split_in_worker

    if when is None:
        content, when, at = await split_in_worker(content, now, zone)
    else:
        at = None if is_after_meeting(when) else await read_in_worker(when, now, zone, Purpose.REMINDER)
    if at is not None and abs(at - now) > limits.DURATION_SECONDS:
        raise BadInput("that is more than ten years from now")
    if at is not None and at <= now:
        raise BadInput(f"{say_time(at, now, zone)} has passed")
    return content, at, is_length(when)
