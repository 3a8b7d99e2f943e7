"""Coding agents: their hooks, their list, and the MCP server."""

from enum import StrEnum
from typing import Annotated

import typer

from lull.cli.output import AsJson, clock_time, print_json, say
from lull.client import reports
from lull.client.api import Client
from lull.client.senders import usual_sender
from lull.errors import BadInput, LullError
from lull.settings.home import Home
from lull.text import shorten

app = typer.Typer()
hook = typer.Typer(no_args_is_help=True, help="Have Claude Code and Codex report to Lull.")
app.add_typer(hook, name="hook")


class Agent(StrEnum):
    CLAUDE_CODE = "claude-code"
    CODEX = "codex"


ChosenAgents = Annotated[list[Agent] | None, typer.Argument(help="Left out, all that are on this machine.")]


@hook.command()
def install(agents: ChosenAgents = None) -> None:
    """Add Lull's hooks to the agents' settings.

    What you have there stays, and each file is backed up first.

    \b
    Examples:
      lull hook install
      lull hook install claude-code
    """
    from lull.features.agents import hook_files

    chosen = agents or [agent for agent in Agent if hook_files.is_present(agent)]
    if not chosen:
        raise BadInput("Found neither Claude Code nor Codex. Name one, as in `lull hook install claude-code`")
    for agent, changes in {agent: hook_files.plan(agent, installing=True) for agent in chosen}.items():
        for change in changes:
            hook_files.install(change)
            say(f"Added to {change.path}" + (f" (backup: {change.backup.name})" if change.backup.exists() else ""))
        say(f"{reports.AGENT_NAMES[agent]} reports to Lull{' from its next start' if changes else ' already'}.")
        if changes and agent == Agent.CODEX:
            say("To hear of its permission prompts too, approve Lull's hooks with /hooks in Codex.")
    reports.clear_problem(Home.find())
    say("`lull hook uninstall` undoes this.")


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
    for run in answer["agents"]:
        name = reports.AGENT_NAMES.get(run["agent"], run["agent"])
        say(
            f"{run['state']:8}  since {clock_time(run['since'])}  {shorten(name, 20):11}  {shorten(run['project'], 50)}"
        )
    if not answer["agents"]:
        say("No agent has reported in the last day. `lull hook install` sets that up.")


@app.command()
def mcp(
    sender: Annotated[str | None, typer.Option(help="Who its messages are from; `agent` if left out.")] = None,
) -> None:
    """Serve Lull's tools to an agent over MCP: notify, withdraw, availability and ask.

    \b
    Example:
      claude mcp add lull -- lull mcp --sender claude-code
    """
    try:
        from lull.cli.mcp_server import build
    except ModuleNotFoundError as error:
        raise LullError(f"`lull mcp` needs {error.name}. Install Lull with its extra: lull-guardian[mcp]") from error
    build(sender or usual_sender("agent")).run()
