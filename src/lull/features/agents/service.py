"""Turns what coding agents' hooks report into one message a run, and keeps the list of runs."""

import asyncio
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lull.client.reports import AGENT_NAMES, kept_reports, read_problem
from lull.core.draft import Draft, Name, Text
from lull.errors import LullError
from lull.features.agents.store import AgentRun, RunState, find_run, forget_runs, runs_since, save_run
from lull.runtime.checks import Check, Checkup, NotSetUp, attempt
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenPeriod, Plan, counted
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import DAY, MINUTE, explain
from lull.settings.home import Home
from lull.store.messages import ids_with_key
from lull.store.rows import Rows

BLOCKED_WAITS = 2 * MINUTE
LISTED_FOR = DAY
MOST_LISTED = 50
FILES_CHECKED_EVERY = 10.0

Happening = Literal["running", "helper_running", "blocked", "finished", "idle", "closed", "exited"]

_NEXT_STATE: dict[Happening, dict[RunState | None, RunState]] = {
    # What a report makes of each state. It changes nothing in a state that its row leaves out.
    "running": {None: "running", "blocked": "running", "finished": "running"},
    # A subagent may go on in the background, which says nothing of whether the user has read the result.
    "helper_running": {None: "running", "blocked": "running"},
    "blocked": dict.fromkeys((None, "running", "blocked", "finished"), "blocked"),
    "finished": dict.fromkeys((None, "running", "blocked", "finished"), "finished"),
    # It follows "finished" by a minute, and is news only where that never came.
    "idle": {None: "finished", "running": "finished"},
    # The user closed it, and so has seen its last words.
    "closed": dict.fromkeys(("running", "blocked", "finished"), "finished"),
    # It ended by itself, so its result is still news.
    "exited": {"running": "finished", "blocked": "finished"},
}
ANSWERED = "You answered the agent, so it no longer needs you."
_WITHDRAWN_AS = {"closed": "You closed the agent's session.", "exited": "The agent's session ended."}


class AgentReport(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    agent: Name = Field(description="The program, such as claude-code. It is the sender, unless the token has one.")
    run: Name = Field(description="The agent's own id for the session. It is the message's key.")
    event: Happening
    project: Name | None = None
    text: Text | None = None
    at: Annotated[float, Field(ge=0, le=2**40)] | None = Field(None, description="Unix time, to tell a late report.")


class AgentService(Service):
    """Keeps each run's state, and one message for it while it is blocked or finished."""

    part = Part.AGENT_HOOKS
    checks_this_machine = True

    def __init__(self, hub: Hub, inbox: Inbox) -> None:
        self._hub = hub
        self._inbox = inbox
        self._one_at_a_time = asyncio.Lock()

    def runs(self) -> list[AgentRun]:
        return runs_since(self._hub.db, self._hub.now() - LISTED_FOR, MOST_LISTED)

    async def hear(self, report: AgentReport, sender: str, was_kept: bool = False) -> None:
        hub = self._hub
        async with self._one_at_a_time:
            before = find_run(hub.db, sender, report.run)
            state = _NEXT_STATE[report.event].get(before.state if before else None)
            if state is None or (before and report.at is not None and report.at <= before.reported_at):
                return
            project = report.project or (before.project if before else "")
            message_id = None
            if report.event in ("blocked", "finished", "idle"):
                sent_at = report.at if was_kept else None
                message_id = (await self._inbox.submit(_draft(report, sender, project), sent_at=sent_at)).id
            earlier = (id for id in ids_with_key(hub.db, sender, report.run) if id != message_id)
            await self._inbox.withdraw(*earlier, reason=_WITHDRAWN_AS.get(report.event, ANSWERED))
            run = AgentRun(sender, report.run, report.agent, project, state, hub.now(), report.at or 0.0, message_id)
            save_run(hub.db, run)
            hub.announce(Topic.AGENTS)

    async def run(self) -> None:
        """Take up what hooks left in the home, as they can print nothing."""
        hub, pruned_at = self._hub, 0.0
        while True:
            await self._hear_kept_reports()
            if problem := read_problem(hub.home):
                hub.health.problem(self.part, problem)
            else:
                hub.health.clear(self.part)
            if hub.now() - pruned_at > LISTED_FOR / 24:
                pruned_at = hub.now()
                forget_runs(hub.db, 0.0, hub.retention.now() - LISTED_FOR)
            await asyncio.sleep(FILES_CHECKED_EVERY)

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        yield attempt(cls.part, partial(_check_hooks, checkup.home))

    def forget(self, what: Forgotten) -> Plan:
        if isinstance(what, ForgottenPeriod):
            runs = Rows.between(self._hub.db, "agent_runs", "since", what.start, what.end)
            yield Erasure(counted(runs.size(), "run", "of coding agents"), runs.delete)

    async def _hear_kept_reports(self) -> None:
        for path, data in kept_reports(self._hub.home):
            try:
                report = AgentReport.model_validate_json(data)
            except ValidationError as error:
                aside = path.replace(path.with_suffix(".refused"))
                self._hub.health.problem(Part.OUTBOX, f"An agent's report was refused ({explain(error)}). See {aside}.")
            else:
                await self.hear(report, report.agent, was_kept=True)
                path.unlink(missing_ok=True)


def _draft(report: AgentReport, sender: str, project: str) -> Draft:
    is_blocked = report.event == "blocked"
    who = AGENT_NAMES.get(report.agent, report.agent) + (f" in {project}" if project else "")
    text = (report.text or "").strip()
    return Draft(
        content=text or ("It is waiting for your answer." if is_blocked else "It has finished its turn."),
        title=f"{who} is blocked on you" if is_blocked else f"{who} finished",
        urgency=4 if is_blocked else 3,
        sender=sender,
        key=report.run,
        max_wait=BLOCKED_WAITS if is_blocked else None,
        requested=True,
        # A report that was kept after a lost answer comes twice.
        id=None if report.at is None else sha256(repr((sender, report.run, report.at)).encode()).hexdigest()[:12],
    )


def _check_hooks(home: Home) -> str:
    from lull.features.agents import hook_files

    if problem := read_problem(home):
        raise LullError(problem)
    present = [agent for agent in ("claude-code", "codex") if hook_files.is_present(agent)]
    missing = [agent for agent in present if hook_files.plan(agent, installing=True)]
    if missing or not present:
        names = " and ".join(AGENT_NAMES[agent] for agent in missing) or "Claude Code and Codex"
        raise NotSetUp(f"`lull hook install` has {names} report to Lull")
    return f"In place for {' and '.join(AGENT_NAMES[agent] for agent in present)}."
