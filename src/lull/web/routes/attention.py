"""The mode, declared blocks, and what sensors report."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, BeforeValidator, Field

from lull import limits
from lull.core.days import iso
from lull.core.draft import Name
from lull.core.events import Observed, SensorFailed, Tick
from lull.core.requests import ChooseMode, DeclareBlock, EndMeeting, ResumeMeeting
from lull.core.vocabulary import Mode, State
from lull.errors import NotFound
from lull.runtime.hub import Hub
from lull.runtime.topics import Topic
from lull.settings.fields import Interval
from lull.text import printable
from lull.web.request import Body, device_of, lull_of

router = APIRouter(tags=["attention"])


# Any page chooses its own title, and must not be able to blind the sensor with it: it is cleaned, not refused.
WindowText = Annotated[str, BeforeValidator(lambda text: printable(text) if isinstance(text, str) else text)]


class ModeBody(Body):
    mode: Mode


class FocusBody(Body):
    duration: Interval


class ContextBody(Body):
    active_window: WindowText | None = Field(None, description='"App — Title"')
    app: WindowText | None = None
    title: WindowText | None = None
    screen_context: WindowText | None = None
    idle_seconds: Annotated[float, Field(ge=0, le=limits.DURATION_SECONDS)] | None = None
    locked: bool | None = None
    in_call: bool | None = None
    presenting: bool | None = None
    do_not_disturb: bool | None = None
    is_work_app: bool = Field(False, description="The app is an IDE, an editor or a terminal, whatever its name.")
    blind: bool = Field(False, description="The sensor cannot see, which is not the user's leaving.")
    device: Name | None = None


MeetingId = Annotated[str | None, Query(max_length=limits.NAME_CHARS, description="One of `meetings`.")]


class BookedMeeting(BaseModel):
    id: str
    title: str
    until: str
    ended_early: bool


class AttentionView(BaseModel):
    mode: Mode
    attention_budget_remaining: int
    user_state: State
    cause: str
    focus_until: str | None
    meetings: list[BookedMeeting] = Field(description="Those that the calendar has for now.")


@router.get("/health")
@router.head("/health", include_in_schema=False)
async def health() -> dict[str, str]:
    return {"status": "ok"}


@router.get("/api/settings/interruption-mode")
async def read_mode(request: Request) -> AttentionView:
    hub = lull_of(request).hub
    hub.tell(Tick())
    return _attention(hub)


@router.put("/api/settings/interruption-mode")
async def choose_mode(request: Request, body: ModeBody) -> AttentionView:
    return await _declare(request, ChooseMode(body.mode))


@router.put("/api/focus")
async def start_focus(request: Request, body: FocusBody) -> AttentionView:
    return await _declare(request, DeclareBlock(body.duration))


@router.delete("/api/focus")
async def end_focus(request: Request) -> AttentionView:
    return await _declare(request, DeclareBlock(0))


@router.delete("/api/meeting")
async def end_meeting(request: Request, id: MeetingId = None) -> AttentionView:
    """This meeting has ended or, without an id, the meeting or call that the state names."""
    return await _correct_meeting(request, EndMeeting(id))


@router.put("/api/meeting")
async def resume_meeting(request: Request, id: MeetingId = None) -> AttentionView:
    """It is still on after all. Without an id, so is every meeting and call that was ended early."""
    return await _correct_meeting(request, ResumeMeeting(id))


@router.post("/api/observer/context")
async def report_context(request: Request, body: ContextBody) -> dict[str, State]:
    """An absent or null field keeps its value."""
    lull = lull_of(request)
    fields = body.model_dump(exclude_none=True, exclude={"active_window", "screen_context", "blind", "device"})
    if body.active_window is not None:
        app, _, title = body.active_window.partition(" — ")
        fields = {"app": app.strip(), "title": title.strip(), **fields}
    device = device_of(request, body.device)
    if body.blind:
        lull.hub.tell(SensorFailed(device))
    else:
        lull.desktop.observe(Observed(device, **fields), body.screen_context)
    return {"user_state": lull.hub.engine.situation.state}


@router.get("/api/observer/state")
async def read_state(request: Request) -> dict[str, Any]:
    lull = lull_of(request)
    lull.hub.tell(Tick())
    return lull.status.current_context()


async def _correct_meeting(request: Request, event: EndMeeting | ResumeMeeting) -> AttentionView:
    hub = lull_of(request).hub
    hub.tell(Tick())
    if event.id is not None and event.id not in hub.engine.booked_meetings():
        raise NotFound("That meeting is not on the calendar for now. It may be over, or have changed")
    view = await _declare(request, event)
    hub.announce(Topic.STATE)  # With two meetings at once, the state itself may be as it was.
    return view


async def _declare(request: Request, event: ChooseMode | DeclareBlock | EndMeeting | ResumeMeeting) -> AttentionView:
    hub = lull_of(request).hub
    hub.note_interaction()
    await hub.apply(event)
    return _attention(hub)


def _attention(hub: Hub) -> AttentionView:
    engine = hub.engine
    block_until = engine.block_until
    return AttentionView(
        mode=engine.mode,
        attention_budget_remaining=engine.budget_left,
        user_state=engine.situation.state,
        cause=engine.situation.cause,
        focus_until=iso(block_until, hub.settings.zone) if block_until > engine.now else None,
        meetings=[
            BookedMeeting(id=id, title=m.title, until=iso(m.end, hub.settings.zone), ended_early=engine.ended_early(m))
            for id, m in engine.booked_meetings().items()
        ],
    )
