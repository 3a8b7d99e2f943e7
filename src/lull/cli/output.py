"""What commands share in printing."""

import json
from datetime import UTC, datetime
from typing import Annotated

import typer

from lull.core.days import say_time
from lull.text import one_line, printable

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def say(*lines: str) -> None:
    """Print each as exactly one line, whatever outside text it holds."""
    print(*map(one_line, lines), sep="\n")


def say_text(text: str, indent: str = "") -> None:
    """Print a text that has lines of its own. Among other output, indent it so that they cannot pass for Lull's."""
    lines = printable(text).replace("\u2028", "\n").replace("\u2029", "\n").split("\n")
    print(*(indent + line for line in lines), sep="\n")


def confirm(question: str) -> None:
    """Ask before erasing. No, Ctrl-C and Ctrl-D each stop the command, and it says so."""
    try:
        if typer.confirm(question):
            return
    except typer.Abort:
        print()
    say("Nothing was erased.")
    raise typer.Abort


def clock_time(iso: str) -> str:
    """A time from the API, which gives it in the user's zone."""
    moment = datetime.fromisoformat(iso)
    return say_time(moment.timestamp(), datetime.now(UTC).timestamp(), moment.tzinfo or UTC)
