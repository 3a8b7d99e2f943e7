"""Coding agents."""

import asyncio
import json
import secrets

from lull.client.reports import AGENT_NAMES, clear_problem, read_problem
from lull.errors import BadInput, LullError
from lull.features.agents import hook_files, mcp_registration
from lull.features.agents.runs import AgentReport
from lull.features.agents.service import FILES_CHECKED_EVERY, AgentService
from lull.features.setup.steps.base import Answers, Choice, DoesNotApply, Finding, Host, Outcome, SetupStep, listed
from lull.system.processes import run_program
from lull.system.threads import in_thread
from lull.text import sentence

_MCP = "mcp"
_HEARD_WITHIN = FILES_CHECKED_EVERY + 2
"""On a slow machine a hook gives up, and leaves its report in the home."""


class AgentsStep(SetupStep):
    name = "agents"
    title = "Coding agents"
    about = (
        "An agent tells you when it is blocked or has finished, so you need not watch its terminal. Lull adds a hook, "
        "a command that the agent runs, to the agent's settings. What you have there stays."
    )
    action = "Connect"
    command = "lull hook install"

    def __init__(self, host: Host, agents: AgentService) -> None:
        super().__init__(host)
        self._agents = agents

    async def find(self) -> Finding:
        return await in_thread(_find)

    async def run(self, answers: Answers) -> Outcome:
        chosen = [agent for agent in hook_files.AGENTS if agent in answers.chosen]
        if not chosen:
            raise BadInput("Choose at least one agent, or skip this step")
        clear_problem(self._host.home)
        heard, failures = [], []
        for agent in chosen:
            try:
                await in_thread(_install, agent)
                await self._prove(agent)
                heard.append(agent)
                if _MCP in answers.chosen and mcp_registration.can_register(agent):
                    await in_thread(mcp_registration.register, agent)
            except (LullError, OSError) as error:
                failures.append(f"{AGENT_NAMES[agent]}: {sentence(str(error))}")
        said = [f"Lull ran the hook of {_names(heard)}, and heard it. Restart any that is open."] if heard else []
        if "codex" in heard:
            said.append("To hear of Codex's permission prompts too, approve Lull's hooks with /hooks in Codex.")
        for agent in hook_files.AGENTS:
            if agent not in chosen and await in_thread(_is_connected, agent):
                said.append(f"{AGENT_NAMES[agent]} stays connected, until `lull hook uninstall {agent}`.")
        return Outcome(" ".join([*failures, *said]), "failed" if failures else "done")

    async def _prove(self, agent: str) -> None:
        """Runs what is now in the agent's settings. The end of a session that never began leaves no trace."""
        run, heard = f"setup-{secrets.token_hex(6)}", asyncio.Event()

        def hear(report: AgentReport) -> None:
            if report.run == run:
                heard.set()

        event = {"hook_event_name": "SessionEnd", "session_id": run}
        command = hook_files.installed_command(agent, event["hook_event_name"])
        self._agents.on_report.append(hear)
        try:
            await run_program(command, json.dumps(event).encode(), timeout=hook_files.TIMEOUT_SECONDS, name="its hook")
            if not heard.is_set() and (problem := read_problem(self._host.home)):
                raise LullError(problem)
            await asyncio.wait_for(heard.wait(), _HEARD_WITHIN)
        except TimeoutError:
            raise LullError("its hook ran, but did not reach this Lull. Check that LULL_URL is not set") from None
        finally:
            self._agents.on_report.remove(hear)


def _find() -> Finding:
    present = [agent for agent in hook_files.AGENTS if hook_files.is_present(agent)]
    if not present:
        raise DoesNotApply("Found no Claude Code, Codex or Gemini CLI")
    choices = [Choice(agent, AGENT_NAMES[agent]) for agent in present]
    if any(mcp_registration.can_register(agent) and not mcp_registration.is_registered(agent) for agent in present):
        choices.append(Choice(_MCP, "Also let them notify you and ask you things, over MCP", is_on=False))
    if not (connected := list(filter(_is_connected, present))):
        return Finding("to_do", f"Found {_names(present)}.", choices)
    others = [agent for agent in present if agent not in connected]
    return Finding("done", f"Connected: {_names(connected)}." + f" Not yet: {_names(others)}." * bool(others), choices)


def _is_connected(agent: str) -> bool:
    try:
        return not hook_files.plan(agent, installing=True, approve=hook_files.can_approve(agent))
    except (BadInput, OSError):
        return False  # Connecting it says what is wrong with its file.


def _install(agent: str) -> None:
    for change in hook_files.plan(agent, installing=True, approve=hook_files.can_approve(agent)):
        hook_files.install(change)


def _names(agents: list[str]) -> str:
    return listed([AGENT_NAMES[agent] for agent in agents])
