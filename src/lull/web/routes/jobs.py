"""The scheduled jobs, and the briefing and the review on demand."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Path, Request
from pydantic import BaseModel, Field

from lull.core.ticket import ReportKind
from lull.errors import BadInput, NotFound
from lull.settings.jobs import JOB_NAMES, JobName, Model
from lull.web.request import Body, lull_of
from lull.web.routes.messages import MessageView

router = APIRouter(prefix="/api", tags=["jobs"])


class JobView(BaseModel):
    name: JobName
    enabled: bool
    at: str | None = Field(description="The time of day, for a daily job.")
    every: float | None
    model: Model | None
    running: bool
    last_run: datetime | None
    last_result: str | None
    failed: bool
    next_run: datetime | None


class JobList(BaseModel):
    jobs: list[JobView]


class Proposed(BaseModel):
    messages: list[MessageView]
    job: JobView


class ReportBody(Body):
    narrative: bool = Field(False, description="Have the model add one, which takes a call.")
    week: bool = Field(False, description="Review the last seven days.")
    markdown: bool = Field(False, description="The review as a stand-up to paste, which has no narrative.")


class ReportView(BaseModel):
    content: str = Field(description="The facts.")
    narrative: str | None
    has_model: bool


@router.get("/jobs", response_model=JobList)
async def list_jobs(request: Request) -> Any:
    return {"jobs": [lull_of(request).scheduler.view(name) for name in JOB_NAMES]}


@router.post("/jobs/{name}/run", response_model=Proposed)
async def run_job(request: Request, name: Annotated[str, Path(examples=list(JOB_NAMES))]) -> Any:
    """Runs it even if it is switched off or has run today, and answers when it is done."""
    if name not in JOB_NAMES:
        raise NotFound(f"There is no job {name!r}. There are {', '.join(JOB_NAMES)}")
    lull = lull_of(request)
    messages = await lull.scheduler.run_job(name)
    return {"messages": [lull.inbox.view(message) for message in messages], "job": lull.scheduler.view(name)}


@router.post("/reports/{kind}")
async def write_report(request: Request, kind: ReportKind, body: ReportBody) -> ReportView:
    """The briefing or the review as of now. No message is sent."""
    lull = lull_of(request)
    reporter = lull.scheduler.jobs.reporter
    lull.hub.note_interaction()
    if kind != "review" and (body.week or body.markdown):
        raise BadInput("week and markdown are only for the review")
    await reporter.freshen()
    if body.markdown:
        return ReportView(content=reporter.write_standup(body.week), narrative=None, has_model=lull.assistant.has_model)
    report = reporter.write_week() if body.week else reporter.write(kind)
    narrative = await reporter.narrate(kind, report, asked=True) if body.narrative else None
    return ReportView(content=report.text, narrative=narrative, has_model=lull.assistant.has_model)
