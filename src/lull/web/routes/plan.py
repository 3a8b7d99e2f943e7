"""What the user does on the page for the day. A key is `goal-ID` or `task-ID`."""

from typing import Annotated

from fastapi import APIRouter, Path, Request
from pydantic import Field

from lull import limits
from lull.core.days import say_time
from lull.settings.fields import DAY, Interval
from lull.text import say_duration
from lull.web.request import Body, lull_of

router = APIRouter(prefix="/api/plan", tags=["plan"])

Key = Annotated[str, Path(max_length=2 * limits.NAME_CHARS, examples=["goal-3"])]


class PickBody(Body):
    duration: Annotated[Interval, Field(le=DAY)] | None = Field(None, description="How long it will take: an hour.")


@router.put("/picks/{key}")
async def pick(request: Request, key: Key, body: PickBody) -> dict[str, str | bool]:
    """Pick it for today, as one of three at most."""
    plan = lull_of(request).scheduler.day.pick(key, body.duration)
    warning = f"That makes {say_duration(plan.planned)}, which is more than today has free."
    return {"result": warning if plan.cannot_fit else "Picked for today.", "fits": not plan.cannot_fit}


@router.delete("/picks/{key}", status_code=204)
async def drop_pick(request: Request, key: Key) -> None:
    lull_of(request).scheduler.day.drop(key)


@router.put("/block/{key}")
async def book_block(request: Request, key: Key) -> dict[str, str]:
    """A focus block for it in the next gap. It starts by itself."""
    lull = lull_of(request)
    block = await lull.scheduler.day.book_block(key)
    start, end = (say_time(at, block.start, lull.hub.settings.zone) for at in (block.start, block.end))
    return {"result": f"Focus block from {start} to {end}."}


@router.delete("/block", status_code=204)
async def cancel_block(request: Request) -> None:
    """One that has begun is ended by DELETE /api/focus."""
    lull_of(request).scheduler.day.cancel_block()


@router.post("/open/{key}", status_code=204)
async def open_task(request: Request, key: Key) -> None:
    """Open a task's file with its usual program, on the machine that Lull runs on."""
    await lull_of(request).scheduler.day.open_task(key)
