"""The guided set-up."""

from typing import Annotated, Literal

from fastapi import APIRouter, Request
from pydantic import Field, StringConstraints

from lull import limits
from lull.features.setup.service import StepView
from lull.web.request import Body, is_local, lull_of

router = APIRouter(prefix="/api/setup", tags=["setup"])

_Typed = Annotated[str, StringConstraints(max_length=limits.URL_CHARS, pattern=r"^[^\x00]*$")]


class SetupBody(Body):
    step: Literal["send_test", "seen", "missed", "finish"]


class AnswersBody(Body):
    chosen: list[_Typed] | None = Field(None, description="Values of its `choices`. Left out, those that are on.")
    typed: dict[_Typed, _Typed] = Field({}, description="By the names of its `entries`. One left out keeps its value.")


@router.post("", status_code=204)
async def set_up(request: Request, body: SetupBody) -> None:
    """Sends the test message, takes the answer to "did you see it?", or takes the list of steps off Now."""
    setup = lull_of(request).setup
    if body.step == "send_test":
        await setup.send_test()
    elif body.step == "finish":
        setup.hide()
    else:
        await setup.answer_test(body.step)


@router.get("")
async def read_steps(request: Request) -> dict[str, list[StepView]]:
    """Each step in its order, with what was found for it on Lull's machine."""
    return {"steps": await lull_of(request).setup.steps(is_local(request))}


@router.get("/steps/{name}")
async def read_step(request: Request, name: str) -> StepView:
    return await lull_of(request).setup.step(name, is_local(request))


@router.post("/steps/{name}")
async def run_step(request: Request, name: str, body: AnswersBody) -> StepView:
    """Its `progress` and `detail` say what came of it. A wrong answer gives 422, and an unavailable step 403."""
    return await lull_of(request).setup.run_step(name, body.chosen, body.typed, is_local(request))


@router.post("/steps/{name}/skip", status_code=204)
async def skip_step(request: Request, name: str) -> None:
    """It is not offered again unless it is asked for."""
    lull_of(request).setup.skip(name)
