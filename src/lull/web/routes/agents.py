"""What agents tell Lull, and the little that Lull tells them."""

from fastapi import APIRouter, Request
from pydantic import BaseModel

from lull.core.days import iso
from lull.core.requests import AwaitBreak
from lull.features.agents.service import AgentReport
from lull.features.agents.store import RunState
from lull.features.on_state.service import AvailabilityView, describe_availability
from lull.web.access import is_owner
from lull.web.request import caller_of, lull_of

router = APIRouter(prefix="/api", tags=["agents"])


class RunView(BaseModel):
    sender: str
    run: str
    agent: str
    project: str
    state: RunState
    since: str
    message_id: str | None


@router.post("/agents", status_code=204)
async def report_run(request: Request, report: AgentReport) -> None:
    """What `lull hook` sends. "blocked" and "finished" become the run's message, and "running" withdraws it."""
    caller = caller_of(request)
    await lull_of(request).agents.hear(report, report.agent if is_owner(caller) else caller.name)


@router.get("/agents")
async def read_runs(request: Request) -> dict[str, list[RunView]]:
    """The runs of the last day, the blocked ones first."""
    lull = lull_of(request)
    zone = lull.hub.settings.zone
    return {"agents": [RunView(**run._asdict() | {"since": iso(run.since, zone)}) for run in lull.agents.runs()]}


@router.get("/availability")
async def read_availability(request: Request) -> AvailabilityView:
    """The bare state: it names no app, window or meeting."""
    hub = lull_of(request).hub
    hub.tell(AwaitBreak())
    return describe_availability(hub)
