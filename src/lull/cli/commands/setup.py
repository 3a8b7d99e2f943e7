from enum import StrEnum, auto
from typing import Annotated

import typer

from lull.cli.output import say
from lull.errors import BadInput
from lull.settings.home import Home

app = typer.Typer()


class StepName(StrEnum):
    POPUP = auto()
    APPS = auto()
    AGENTS = auto()
    CALENDAR = auto()
    HOURS = auto()
    TASKS = auto()
    REPOSITORY = auto()
    LOGIN = auto()


@app.command()
def setup(
    step: Annotated[
        StepName | None, typer.Argument(metavar="STEP", help=f"Only this one: {', '.join(StepName)}.")
    ] = None,
    undo: Annotated[
        bool, typer.Option("--undo", help="Take Lull out of everything that it was put into. Your data stays.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --undo, do not ask first.")] = False,
) -> None:
    """Connect Lull to your apps, agents, calendar and tasks, one step at a time.

    Each step proves that it works, can be skipped, and can be run again. Exits 1 if one failed.

    \b
    Examples:
      lull setup
      lull setup calendar
      lull setup --undo
    """
    if undo:
        if step:
            raise BadInput("--undo takes no step. For one thing, see `lull apps`, `lull hook` or `lull service`")
        from lull.cli.undo import undo as take_out

        take_out(Home.find(), is_agreed=yes)
        return
    if yes:
        raise BadInput("--yes goes only with --undo, as some steps need your own answer")
    from lull.cli.guide import guide

    try:
        all_worked = guide(Home.find(), step)
    except KeyboardInterrupt:
        say("", "Stopped. What is done stays done, and `lull setup` goes on from here.")
        raise
    raise typer.Exit(0 if all_worked else 1)
