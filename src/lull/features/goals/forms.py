"""A goal, a change to one and a step of progress, as the API takes them."""

import re
from datetime import date, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from lull import limits
from lull.core.draft import NotBlank, NotBoolean, Title, WholeText
from lull.features.goals.store import GoalStatus, Level, Repeat
from lull.text import printable

FIRST_YEAR, LAST_YEAR = 1971, 2999
_STATUS_SYNONYMS = {"completed": "done", "abandoned": "dropped"}


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _written_date(value: object) -> date:
    """Of a date with a time, the date as it is written."""
    if isinstance(value, str) and re.match(r"\s*\d{4}-\d\d-\d\d", value):
        try:
            value = datetime.fromisoformat(value.strip()).date()
        except ValueError:
            raise ValueError("there is no such date") from None
    if not isinstance(value, date):
        raise ValueError("write a date like 2026-03-31")
    if not FIRST_YEAR <= value.year <= LAST_YEAR:
        raise ValueError(f"the year must be from {FIRST_YEAR} to {LAST_YEAR}")
    return value


def _usual_status(value: object) -> object:
    return _STATUS_SYNONYMS.get(value, value) if isinstance(value, str) else value


GoalId = Annotated[int, Field(ge=1, lt=2**53), NotBoolean]
GoalIds = Annotated[list[GoalId], Field(max_length=limits.GOAL_LINKS)]
GoalTitle = Annotated[Title, AfterValidator(_one_line), NotBlank]
Unit = Annotated[str, Field(max_length=limits.NAME_CHARS), WholeText, AfterValidator(_one_line)]
Day = Annotated[date, BeforeValidator(_written_date)]
Target = Annotated[float, Field(ge=0.001, le=limits.GOAL_AMOUNT), NotBoolean]
Progress = Annotated[float, Field(ge=0, le=limits.GOAL_AMOUNT), NotBoolean]
Amount = Annotated[float, Field(ge=-limits.GOAL_AMOUNT, le=limits.GOAL_AMOUNT), NotBoolean]


class _Form(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _GoalFields(_Form):
    level: Level | None = Field(None, description="By default it follows from the due date or the parent.")
    parent_id: GoalId | None = None
    start_date: Day | None = Field(None, description="By default, time counts from when the goal was added.")
    due_date: Day | None = None
    target: Target | None = Field(None, description="Without one, progress is a percentage.")
    unit: Unit | None = Field(None, description="What the target counts, such as `km`.")
    progress: Progress | None = Field(None, description="The total so far; of a repeating goal, in this period.")
    status: Annotated[GoalStatus, BeforeValidator(_usual_status)] | None = None
    repeat: Repeat | None = Field(None, description="The target starts afresh each day, week or month.")
    blocks: GoalIds | None = Field(None, description="The goals that have to wait for this one.")


class NewGoal(_GoalFields):
    title: GoalTitle


class GoalChange(_GoalFields):
    """An absent field keeps its value, and null clears one that a goal can do without."""

    title: GoalTitle | None = None


class ProgressStep(_Form):
    amount: Amount = Field(1, description="Negative to take progress back.")
    on: Day | None = Field(None, description="The day on which it was done, if not today.")


class EntryChange(_Form):
    """An absent field keeps its value."""

    amount: Amount | None = Field(None, description="Zero removes the entry.")
    on: Day | None = Field(None, description="The day on which it was done.")
