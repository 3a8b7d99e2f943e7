"""Changes to `[[rules]]`. A rule is addressed by what it says, so a page that is out of date cannot hit another one."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import Field, PositiveInt

from lull.errors import BadInput
from lull.settings import rule_edits
from lull.settings.file import edit_settings_text
from lull.settings.schema import Settings
from lull.web.request import Body, lull_of
from lull.web.rule_form import RuleForm, place_of

router = APIRouter(prefix="/api/rules", tags=["settings"])

Place = Annotated[PositiveInt, Field(description="From 1. Past the end means last.")]


class NewRuleBody(RuleForm):
    place: Place = 1


class MoveBody(Body):
    place: Place


@router.post("", status_code=204)
async def add_rule(request: Request, body: NewRuleBody) -> None:
    """Adds a rule on text, by default before all others."""
    _edit(request, lambda text, now: rule_edits.add_rule(text, min(body.place - 1, len(now.rules)), body.rule()))


@router.put("/{id}", status_code=204)
async def change_rule(request: Request, id: str, body: RuleForm) -> None:
    _edit(request, lambda text, now: rule_edits.change_rule(text, place_of(id, now.rules), body.rule()))


@router.post("/{id}/move", status_code=204)
async def move_rule(request: Request, id: str, body: MoveBody) -> None:
    def move(text: str, now: Settings) -> str:
        return rule_edits.move_rule(text, place_of(id, now.rules), min(body.place, len(now.rules)) - 1)

    _edit(request, move)


@router.delete("/{id}", status_code=204)
async def remove_rule(request: Request, id: str) -> None:
    _edit(request, lambda text, now: rule_edits.remove_rule(text, place_of(id, now.rules)))


def _edit(request: Request, change: Callable[[str, Settings], str]) -> None:
    hub = lull_of(request).hub
    try:
        hub.reconfigure(edit_settings_text(hub.home, change))
    except BadInput as error:
        raise type(error)(str(error).removeprefix(f"{hub.home.config}: ")) from error
    hub.note_interaction()
