"""What commands share in printing."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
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


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Shown only on a terminal. Gives a function to call with the share that is done. Until then the bar pulses."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(label, total=None)
        yield lambda share: progress.update(task, total=1, completed=share)
