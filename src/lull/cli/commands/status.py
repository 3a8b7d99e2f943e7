"""The state, in words or for a bar."""

import os
import sys
from typing import Annotated, Any

import typer

from lull.cli.holding import describe_block, describe_mode, say_left
from lull.cli.output import AsJson, clock_time, print_json, say
from lull.cli.quick.status import FORMATS, print_status
from lull.client.api import Client
from lull.client.reports import read_problem, say_counts
from lull.core.vocabulary import State
from lull.errors import BadInput, Forbidden
from lull.glossary import meanings
from lull.settings.home import Home
from lull.text import count, one_line, shorten

app = typer.Typer()


@app.command()
def status(
    as_json: AsJson = False,
    format: Annotated[str | None, typer.Option(metavar="|".join(FORMATS), help="For a prompt or a bar.")] = None,
) -> None:
    """Say what Lull thinks you are doing, and what it is holding.

    \b
    Examples:
      lull status
      lull status --format tmux
    """
    if format is not None:
        if as_json:
            raise BadInput("Choose either --json or --format")
        print_status(format)
        return
    # A server on another machine cannot know of it, and one on this machine reports it below.
    if os.environ.get("LULL_URL") and (problem := read_problem(Home.find())):
        print(f"lull: {one_line(problem)}", file=sys.stderr)
    client = Client.find()
    try:
        state = client.get("/api/observer/state")
    except Forbidden:
        state = client.get("/api/availability")  # All that an agent's token may see.
    if as_json:
        print_json(state)
    elif "good_time" in state:
        say(state["reason"])
    else:
        _describe(state)


def _describe(state: dict[str, Any]) -> None:
    mode, until = state["interruption_mode"], state["focus_until"]
    say(f"{state['user_state'].replace('_', ' ').capitalize()}. {state['cause']}")
    if until or state["user_state"] == State.DEEP_WORK:
        _explain(describe_block(until) if until else meanings(state["cause"]))
    left = say_left(mode, state["attention_budget_remaining"])
    say(f"Mode: {mode}{left}. Holding {count(state['held'], 'message')}.")
    _explain(describe_mode(mode))
    if unread := state.get("unread"):
        say(f"{unread:,} unread: see `lull inbox --unread`.")
    if agents := say_counts(state):
        say(f"Agents: {agents}. `lull go` takes you to the next.")
    for event in state["upcoming_events"]:
        say(f"Next: {clock_time(event['start'])}  {shorten(event['title'], 70)}")
    if state["recent_git_activity"]:
        say(f"Git: {state['recent_git_activity']}")
    if not state["sees_desktop"]:
        say("No sensor sees the desktop (which app is in front), so the clock and the calendar decide.")
    for source in state["sources"]:
        if source["level"] == "problem":
            say(f"Problem with {source['name']}: {source['detail']}")
            _explain(meanings(source["name"], source["detail"]))


def _explain(lines: list[str]) -> None:
    for line in lines:
        say(f"  {line}")
