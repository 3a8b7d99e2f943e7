"""What agents tell Lull, the little that Lull tells them, and going to their terminals."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field
from starlette.responses import JSONResponse, Response

from lull.core.days import iso
from lull.core.draft import Draft, Name, Url
from lull.core.requests import AwaitBreak
from lull.errors import BadInput
from lull.features.agents.approvals import Decision
from lull.features.agents.origin import Origin
from lull.features.agents.runs import AgentReport
from lull.features.agents.store import RunState
from lull.features.on_state.service import AvailabilityView, describe_availability
from lull.web.access import is_owner
from lull.web.request import Body, caller_of, lull_of
from lull.web.routes.messages import MessageView

router = APIRouter(prefix="/api", tags=["agents"])


class RunView(BaseModel):
    sender: str
    run: str
    agent: str
    project: str
    task: str
    state: RunState
    since: str
    message_id: str | None


class DecisionView(BaseModel):
    decision: Decision | None


class TerminalMessageBody(Body):
    message: Draft
    origin: Origin


class GoBody(Body):
    id: Name | None = Field(None, description="A message's or a run's. Left out, the run that has waited longest.")
    tmux: Url | None = Field(None, description="The socket of the tmux that the user is typing in.")


@router.post("/agents", status_code=204)
async def report_run(request: Request, report: AgentReport) -> None:
    """What `lull hook` sends. "blocked" and "finished" become the run's message, and "running" withdraws it."""
    await lull_of(request).agents.hear(*_as_caller(request, report))


@router.post("/agents/approval")
async def ask_for_approval(request: Request, report: AgentReport) -> DecisionView:
    """A "blocked" report that stays open until the user allows or denies it. Null leaves the agent's own prompt."""
    if report.event != "blocked" or report.approval is None:
        raise BadInput('Only a report with the event "blocked" and an `approval` can be answered')
    # The body has been read, so all that can still come is the end of the connection.
    return DecisionView(decision=await lull_of(request).agents.ask(*_as_caller(request, report), request.receive()))


@router.get("/agents")
async def read_runs(request: Request) -> dict[str, list[RunView]]:
    """The runs of the last day, the blocked ones first."""
    lull = lull_of(request)
    zone = lull.hub.settings.zone
    return {"agents": [RunView(**run._asdict() | {"since": iso(run.since, zone)}) for run in lull.agents.runs()]}


@router.post("/terminal-messages", response_model=MessageView)
async def send_from_terminal(request: Request, body: TerminalMessageBody) -> Response:
    """What `lull run` sends: a message that counts as seen if the user is looking at its terminal."""
    lull = lull_of(request)
    return JSONResponse(lull.inbox.view(await lull.agents.submit_from(body.origin, body.message), for_owner=True))


@router.post("/go")
async def go_to_terminal(request: Request, body: GoBody) -> dict[str, str]:
    """Brings a terminal to the front on Lull's machine. Answers 409, with the cause, if it cannot."""
    return {"note": await lull_of(request).agents.go(body.id, body.tmux)}


@router.get("/availability")
async def read_availability(request: Request) -> AvailabilityView:
    """The bare state: it names no app, window or meeting."""
    hub = lull_of(request).hub
    hub.tell(AwaitBreak())
    return describe_availability(hub)


def _as_caller(request: Request, report: AgentReport) -> tuple[AgentReport, str]:
    """A token reports under its own name, and names no file or socket for Lull to open."""
    caller = caller_of(request)
    return (report, report.agent) if is_owner(caller) else (report.model_copy(update={"origin": None}), caller.name)
