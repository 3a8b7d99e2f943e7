"""Goals and their progress."""

from datetime import date, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request
from pydantic import BaseModel, Field

from lull.core.days import instant_on, local_date
from lull.errors import NotFound
from lull.features.goals.forms import Day, EntryChange, GoalChange, NewGoal, ProgressStep
from lull.features.goals.pace import Pace
from lull.features.goals.service import ENTRIES_SHOWN, MOST_ENTRIES_SHOWN
from lull.features.goals.store import GoalStatus, Level, Repeat
from lull.web.request import lull_of

router = APIRouter(prefix="/api/goals", tags=["goals"])

IdInPath = Annotated[str, Path(examples=["1"])]
EntryId = Annotated[int, Path(ge=1, lt=2**53)]
EntryLimit = Annotated[int, Query(ge=1, le=MOST_ENTRIES_SHOWN, description="How much of its history to give.")]


class GoalView(BaseModel):
    id: int
    title: str
    level: Level
    parent_id: int | None
    start_date: date | None
    due_date: date | None
    target: float | None
    unit: str
    repeat: Repeat | None
    status: GoalStatus
    progress: float = Field(description="With what its sub-goals add. Without a target, a percentage.")
    percent: int
    expected: float | None = Field(description="The progress that an even pace would have made by now.")
    pace: Pace
    velocity: float = Field(description="Progress in the last seven days.")
    previous_velocity: float = Field(description="Progress in the seven days before those.")
    needed_velocity: float | None = Field(description="The progress a week that would finish it on time.")
    forecast: date | None = Field(description="When it will be done at its present velocity.")
    blocks: list[int]
    blocked_by: list[int] = Field(description="The open goals that it waits for.")
    created_at: datetime
    advanced_at: datetime | None
    closed_at: datetime | None
    summary: str
    left_out: str | None = Field(description="Says so if its progress does not add to its parent's.")


class Logged(BaseModel):
    id: int | None = Field(description="Null for what a sub-goal added, which is changed there.")
    at: datetime
    amount: float
    counted: float = Field(description="What is left of it after negative entries, which themselves count as 0.")


class GoalDetail(GoalView):
    history: list[Logged] = Field(description="The latest progress, newest first.")
    if_deleted: str = Field(description="What deleting the goal would take with it.")


class GoalList(BaseModel):
    goals: list[GoalView]
    today: date = Field(description="In the user's time zone.")


@router.get("", response_model=GoalList)
async def list_goals(request: Request, closed_since: Day | None = None) -> Any:
    """The open goals, and those that were closed in the last 30 days or since that date."""
    lull = lull_of(request)
    zone = lull.hub.settings.zone
    goals = lull.goals.views(instant_on(closed_since, zone) if closed_since else None)
    return {"goals": goals, "today": local_date(lull.hub.now(), zone)}


@router.post("", response_model=GoalView)
async def add_goal(request: Request, body: NewGoal) -> Any:
    return lull_of(request).goals.add(body)


@router.get("/{id}", response_model=GoalDetail)
async def read_goal(request: Request, id: IdInPath, entries: EntryLimit = ENTRIES_SHOWN) -> Any:
    return lull_of(request).goals.detail(_number(id), entries)


@router.patch("/{id}", response_model=GoalView)
async def change_goal(request: Request, id: IdInPath, body: GoalChange) -> Any:
    return lull_of(request).goals.change(_number(id), body)


@router.delete("/{id}", response_model=GoalView)
async def delete_goal(request: Request, id: IdInPath) -> Any:
    """Answers with the goal as it was. Its sub-goals move up to its parent."""
    goals = lull_of(request).goals
    view = goals.view(goals.assessment(_number(id)))
    goals.delete(view["id"])
    return view


@router.post("/{id}/progress", response_model=GoalView)
async def log_progress(request: Request, id: IdInPath, body: ProgressStep) -> Any:
    return lull_of(request).goals.log(_number(id), body.amount, body.on)


@router.patch("/{id}/progress/{entry}", response_model=GoalDetail)
async def change_entry(request: Request, id: IdInPath, entry: EntryId, body: EntryChange) -> Any:
    return lull_of(request).goals.change_entry(_number(id), entry, body)


@router.delete("/{id}/progress/{entry}", response_model=GoalDetail)
async def remove_entry(request: Request, id: IdInPath, entry: EntryId) -> Any:
    """Totals, velocity and pace become what they would be had it never been logged."""
    return lull_of(request).goals.change_entry(_number(id), entry, EntryChange(amount=0))


def _number(id: str) -> int:
    if not (id.isascii() and id.isdigit() and len(id) < 16):
        raise NotFound(f"There is no goal {id!r}. `lull goal` lists them")
    return int(id)
