"""What a hook reports, what that makes of a run's state, and the message that the user gets."""

from hashlib import sha256
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from lull.client.reports import AGENT_NAMES
from lull.core.draft import Draft, Name, Text
from lull.features.agents.origin import Origin
from lull.features.agents.store import AgentRun, RunState
from lull.settings.schema import Settings

BLOCKED_WAITS = 10.0
"""For a break, or for the user to get to the terminal by themselves."""
LATE_TOOL_CALL = 5.0
"""The report of a turn's last tool call can follow that of its end by this much."""

Happening = Literal[
    "running", "prompted", "tool_done", "helper_running", "delegated", "blocked", "still_blocked", "finished", "idle",
    "interrupted", "closed", "exited",
]  # fmt: skip

_ANY: tuple[RunState | None, ...] = (None, "running", "blocked", "finished")
_NEXT_STATE: dict[Happening, dict[RunState | None, RunState]] = {
    # What a report makes of each state. It changes nothing in a state that its row leaves out.
    "running": dict.fromkeys(_ANY, "running"),
    "prompted": dict.fromkeys(_ANY, "running"),
    "tool_done": dict.fromkeys(_ANY, "running"),
    # A subagent may go on in the background, which says nothing of whether the user has read the result.
    "helper_running": {None: "running", "running": "running", "blocked": "running"},
    # The turn has ended, but its subagents are still working.
    "delegated": dict.fromkeys(_ANY, "running"),
    "blocked": dict.fromkeys(_ANY, "blocked"),
    # It follows "blocked" by six seconds and names no command, so it is news only where that never came.
    "still_blocked": {None: "blocked", "running": "blocked", "finished": "blocked"},
    "finished": dict.fromkeys(_ANY, "finished"),
    # It follows "finished" by a minute, and is news only where that never came.
    "idle": {None: "finished", "running": "finished"},
    # The user stopped the turn, or closed the session, and so has seen its last words.
    "interrupted": {"running": "finished", "blocked": "finished"},
    "closed": dict.fromkeys(("running", "blocked", "finished"), "finished"),
    # It ended by itself, so its result is still news.
    "exited": {"running": "finished", "blocked": "finished"},
}
NEWS: tuple[Happening, ...] = ("blocked", "still_blocked", "finished", "idle")
ANSWERED = "You answered the agent, so it no longer needs you."
WITHDRAWN_AS = {
    "interrupted": "You stopped the agent's turn.",
    "closed": "You closed the agent's session.",
    "exited": "The agent's session ended.",
}


class Approval(BaseModel):
    model_config = ConfigDict(extra="forbid")

    command: Text | None = Field(None, description="The command, if running it is all that is asked.")


class AgentReport(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    agent: Name = Field(description="The program, such as claude-code. It is the sender, unless the token has one.")
    run: Name = Field(description="The agent's own id for the session. It is the message's key.")
    event: Happening
    project: Name | None = None
    task: Name | None = Field(None, description="What the run is called.")
    text: Text | None = None
    at: Annotated[float, Field(ge=0, le=2**40)] | None = Field(None, description="Unix time, to tell a late report.")
    subagent: Name | None = Field(None, description="The id of the subagent that it is about.")
    approval: Approval | None = Field(None, description="The request is one that the hook can allow or deny.")
    origin: Origin | None = Field(None, description="Its terminal. Believed only from the owner, on Lull's machine.")


def after_report(before: AgentRun | None, report: AgentReport, sender: str, now: float) -> AgentRun | None:
    """The run as the report leaves it, still with no message. None if the report changes nothing."""
    is_subagents = report.event == "tool_done" and report.subagent
    state = _NEXT_STATE["helper_running" if is_subagents else report.event].get(before.state if before else None)
    if state is None or (before and _is_beside_the_point(report, before)):
        return None
    before = before or AgentRun(sender, report.run, report.agent, "", state, now, 0.0, None)
    keeps_working = before.state == state == "running"
    return before._replace(
        project=report.project or before.project,
        task=report.task or before.task,
        state=state,
        since=before.since if keeps_working and report.event != "prompted" else now,
        reported_at=report.at or 0.0,
        message_id=None,
        asker=(report.subagent or "") if report.event == "blocked" else None,
        has_delegated=report.event == "delegated" or (before.has_delegated and state != "finished"),
        origin=report.origin or before.origin,
    )


def _is_beside_the_point(report: AgentReport, run: AgentRun) -> bool:
    if report.at is not None and report.at <= run.reported_at:
        return True
    if report.event == "idle":
        return run.has_delegated
    if report.event in ("tool_done", "delegated") and run.asker is not None:
        return run.asker != (report.subagent or "")  # Subagents work side by side, and only the asker's work answers.
    is_soon = report.at is not None and report.at < run.reported_at + LATE_TOOL_CALL
    return report.event == "tool_done" and run.state == "finished" and is_soon


def name_run(run: AgentRun) -> str:
    who = AGENT_NAMES.get(run.agent, run.agent) + (f" in {run.project}" if run.project else "")
    return f"“{run.task}” ({who})" if run.task else who


def title_for(run: AgentRun) -> str:
    return f"{name_run(run)} {'is blocked on you' if run.state == 'blocked' else 'finished'}"


def draft_for(run: AgentRun, report: AgentReport, settings: Settings) -> Draft:
    text, at = (report.text or "").strip(), report.at
    draft = Draft(
        content=text or "It has finished its turn.",
        title=title_for(run),
        sender=run.sender,
        key=run.run,
        requested=True,
        # A report that was kept after a lost answer comes twice.
        id=None if at is None else sha256(repr((run.sender, run.run, at)).encode()).hexdigest()[:12],
    )
    if run.state == "blocked":
        draft.content = text or "It is waiting for your answer."
        draft.urgency, draft.max_wait = 4, BLOCKED_WAITS
    elif settings.agents.finished_to_phone:
        draft.urgency, draft.max_wait = 4, settings.gate.requested_wait  # The phone gets only what is urgent.
    return draft
