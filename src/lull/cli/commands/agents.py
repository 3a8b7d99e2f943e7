"""Coding agents: their hooks, their list, and the MCP server."""

import os
import shlex
import sys
from enum import StrEnum
from typing import Annotated

import typer

from lull.cli.output import AsJson, clock_time, print_json, say
from lull.client import reports
from lull.client.api import Client
from lull.client.senders import usual_sender
from lull.errors import BadInput
from lull.settings.home import Home
from lull.text import shorten

app = typer.Typer()
hook = typer.Typer(no_args_is_help=True, help="Have Claude Code, Codex and Gemini CLI report to Lull.")
app.add_typer(hook, name="hook")


class Agent(StrEnum):
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"
    GEMINI = "gemini"


ChosenAgents = Annotated[list[Agent] | None, typer.Argument(help="Left out, all that are on this machine.")]


@hook.command()
def install(
    agents: ChosenAgents = None,
    approve: Annotated[
        bool, typer.Option("--approve", help="Let you allow or deny a request from a pop-up, the browser or the phone.")
    ] = False,
    mcp: Annotated[
        bool | None, typer.Option("--mcp/--no-mcp", help="Register Lull's MCP server too. Left out, it asks.")
    ] = None,
) -> None:
    """Add Lull's hooks to the agents' settings, or upgrade them.

    What you have there stays, and each file is backed up first.

    \b
    Examples:
      lull hook install
      lull hook install claude-code --approve
    """
    from lull.features.agents import hook_files

    chosen = agents or [agent for agent in Agent if hook_files.is_present(agent)]
    if not chosen:
        raise BadInput("Found no Claude Code, Codex or Gemini CLI. Name one, as in `lull hook install claude-code`")
    for agent, changes in {agent: hook_files.plan(agent, True, approve) for agent in chosen}.items():
        verb = "Upgraded in" if hook_files.has_hooks(agent) else "Added to"
        if hook_files.can_approve(agent) and not approve:
            say(f"Lull no longer offers Allow and Deny for {reports.AGENT_NAMES[agent]}. --approve brings them back.")
        for change in changes:
            hook_files.install(change)
            say(f"{verb} {change.path}" + (f" (backup: {change.backup.name})" if change.backup.exists() else ""))
        say(f"{reports.AGENT_NAMES[agent]} reports to Lull{' from its next start' if changes else ' already'}.")
        if changes and agent == Agent.CODEX:
            say("To hear of its permission prompts too, approve Lull's hooks with /hooks in Codex.")
        if approve and agent == Agent.GEMINI:
            say("Gemini CLI takes no answer from a hook, so you answer it in its terminal.")
    reports.clear_problem(Home.find())
    say("`lull hook uninstall` undoes this.")
    if mcp is not False:
        for agent in chosen:
            _offer_mcp(agent, is_wanted=bool(mcp))


def _offer_mcp(agent: str, is_wanted: bool) -> None:
    from lull.features.agents import mcp_registration

    name = reports.AGENT_NAMES[agent]
    if not is_wanted and (mcp_registration.is_registered(agent) or not mcp_registration.can_register(agent)):
        return
    if is_wanted or (sys.stdin.isatty() and typer.confirm(f"Also let {name} notify you and ask you things, over MCP?")):
        mcp_registration.register(agent)
        say(f"{name} has Lull's MCP server. `{shlex.join(mcp_registration.removal(agent))}` undoes that.")
    elif not sys.stdin.isatty():
        say(f"`lull hook install {agent} --mcp` also gives {name} Lull's MCP server.")


@hook.command()
def uninstall(agents: ChosenAgents = None) -> None:
    """Take Lull's hooks out again, and nothing else.

    \b
    Example:
      lull hook uninstall codex
    """
    from lull.features.agents import hook_files

    changes = [change for agent in agents or Agent for change in hook_files.plan(agent, installing=False)]
    for change in changes:
        hook_files.uninstall(change)
        say(f"Removed from {change.path}")
    if not changes:
        say("Lull's hooks were not installed.")
    reports.clear_problem(Home.find())


@hook.command("claude-code")
def claude_code() -> None:
    """The hook that Claude Code runs.

    It takes an event as JSON on standard input. It prints nothing and exits 0.

    \b
    Example:
      echo '{"hook_event_name": "Stop", "session_id": "try"}' | lull hook claude-code
    """
    raise BadInput("Claude Code runs this itself, once `lull hook install` has set it up")


@hook.command()
def codex() -> None:
    """The hook that Codex runs.

    It takes an event as JSON, in the last argument or on standard input. It prints nothing and exits 0.

    \b
    Example:
      lull hook codex '{"type": "agent-turn-complete", "thread-id": "try"}'
    """
    raise BadInput("Codex runs this itself, once `lull hook install` has set it up")


@hook.command()
def gemini() -> None:
    """The hook that Gemini CLI runs.

    It takes an event as JSON on standard input. It prints {} and exits 0.

    \b
    Example:
      echo '{"hook_event_name": "AfterAgent", "session_id": "try"}' | lull hook gemini
    """
    raise BadInput("Gemini CLI runs this itself, once `lull hook install` has set it up")


@app.command()
def go(
    id: Annotated[str | None, typer.Argument(help="A message's id, or a run's as `lull agents` shows it.")] = None,
) -> None:
    """Go to the terminal of the coding agent that is waiting for you.

    With no id: the agent that has been blocked longest, or else the oldest finished one that you have not seen.
    Exits 1 if there is none, or if Lull is not sure which terminal it is.

    \b
    Example:
      lull go
    """
    socket = os.environ.get("TMUX", "").rsplit(",", 2)[0]
    say(Client.find().request("POST", "/api/go", {"id": id, "tmux": socket or None})["note"])


@app.command("agents")
def list_agents(as_json: AsJson = False) -> None:
    """List the last day's coding agents as running, blocked or finished.

    \b
    Example:
      lull agents
    """
    answer = Client.find().get("/api/agents")
    if as_json:
        print_json(answer)
        return
    ids = [run["run"] for run in answer["agents"]]
    for run in answer["agents"]:
        name = shorten(reports.AGENT_NAMES.get(run["agent"], run["agent"]), 20)
        work = shorten(": ".join(filter(None, (run["project"], run.get("task")))), 80)
        say(f"{run['state']:8}  {_short_id(run['run'], ids):8}  since {clock_time(run['since'])}  {name:11}  {work}")
    if not answer["agents"]:
        say("No agent has reported in the last day. `lull hook install` sets that up.")


def _short_id(id: str, ids: list[str]) -> str:
    """Eight characters, or as many as tell it from the others. Codex's ids begin with the time."""
    beginnings = (id[:length] for length in range(8, len(id)))
    return next((start for start in beginnings if sum(other.startswith(start) for other in ids) == 1), id)


@app.command()
def mcp(
    sender: Annotated[str | None, typer.Option(help="Who its messages are from; `agent` if left out.")] = None,
) -> None:
    """Serve Lull's tools to an agent over MCP: notify, withdraw, availability and ask.

    \b
    Example:
      claude mcp add lull -- lull mcp --sender claude-code
    """
    from lull.cli.mcp_server import build

    build(sender or usual_sender("agent")).run()
