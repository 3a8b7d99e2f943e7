"""The mode, and focus blocks."""

import sys
from typing import Annotated

import typer

from lull.cli.holding import BLOCK_ENDS, FOCUS_MODE_ENDS, describe_block, describe_mode, say_left
from lull.cli.output import clock_time, say
from lull.client.api import Client
from lull.core.vocabulary import Mode
from lull.glossary import PAST_FOCUS_BLOCK
from lull.text import parse_duration

app = typer.Typer()


@app.command()
def mode(
    mode: Annotated[Mode | None, typer.Argument(case_sensitive=False, help="The mode to switch to.")] = None,
) -> None:
    """Show or set how freely Lull interrupts: focus, balanced or active.

    Balanced waits for a break in your work. Active delivers at once, outside deep work, meetings and quiet hours.
    Focus holds everything but the morning briefing and the evening review, even urgent messages.

    A mode stays until you choose another. To hold everything for a set time instead, use `lull focus`.

    \b
    Examples:
      lull mode
      lull mode active
    """
    client, path = Client.find(), "/api/settings/interruption-mode"
    answer = client.request("PUT", path, {"mode": mode}) if mode else client.get(path)
    say(answer["mode"] + say_left(answer["mode"], answer["attention_budget_remaining"]))
    if mode or sys.stdout.isatty():  # A script may compare the whole of $(lull mode).
        say(*describe_mode(answer["mode"]))
        if answer["focus_until"]:
            say(*describe_block(answer["focus_until"]))


@app.command()
def focus(duration: Annotated[str, typer.Argument(metavar="DURATION|off", help="How long, or off.")]) -> None:
    """Hold everything for a set time: a focus block.

    Urgent messages, reminders and the briefing wait too. Only senders that you let through, under Settings, get past.

    It ends by itself, and your mode stays as it was. `lull mode focus` is different: that has no end time, and lets
    the briefing and the review through.

    \b
    Examples:
      lull focus 50m
      lull focus off
    """
    if duration.strip().lower() == "off":
        answer = Client.find().request("DELETE", "/api/focus")
        say(answer["cause"])
    else:
        body = {"duration": parse_duration(duration)}
        answer = Client.find().request("PUT", "/api/focus", body)
        if until := answer["focus_until"]:
            say(f"Holding everything until {clock_time(until)}.", PAST_FOCUS_BLOCK, BLOCK_ENDS)
        else:
            say("That block is over already.")
    if answer["mode"] == Mode.FOCUS:
        say(f"Focus mode is separate, and goes on holding messages. {FOCUS_MODE_ENDS}")
