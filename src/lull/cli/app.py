"""Gathers the commands."""

import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from lull.errors import BadInput

MODULES = (
    "agenda",
    "agents",
    "apps",
    "attention",
    "calendar",
    "data",
    "demo",
    "desktop",
    "doctor",
    "goal",
    "importing",
    "jobs",
    "knows",
    "memory",
    "messages",
    "model",
    "open",
    "phone",
    "remind",
    "replay",
    "scripts",
    "sensor",
    "serve",
    "service",
    "setup",
    "status",
    "tasks",
    "timing",
    "token",
)
"""Those of cli/commands/, by name, so that a command imports only its own."""

SECTIONS = {
    "Every day": "status open inbox why focus mode remind notify run go",
    "Setting up": "setup serve demo doctor service apps calendar phone model gnome-extension token sensor",
    "Messages": "read snooze rate ack",
    "Agents and scripts": "agents ask answer wait hook mcp",
    "Thinking ahead": "briefing review goal tasks agenda remember memory soul jobs",
    "Your data": "pause knows timing replay import export backup restore forget",
}
"""`lull --help` describes the commands of the first, and only names the others."""

_ASIDES = {
    "sensor": "for a Lull elsewhere",
    "ack": "stop the phone repeating",
    "soul": "about you",
    "pause": "stop watching",
    "knows": "what Lull has learned",
}
"""For the names that a newcomer could not guess."""


class _Sectioned(TyperGroup):
    def format_help_text(self, ctx: Any, formatter: Any) -> None:
        super().format_help_text(ctx, formatter)
        (heading, daily), *others = SECTIONS.items()
        with formatter.section(heading):
            formatter.write_dl([(name, self.commands[name].get_short_help_str(200)) for name in daily.split()])
        with formatter.section("More (`lull COMMAND --help` explains each)"):
            formatter.write_dl([(heading, ", ".join(map(_with_aside, names.split()))) for heading, names in others])

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        """Click would list them here, after the options."""


def _with_aside(name: str) -> str:
    return f"{name} ({_ASIDES[name]})" if name in _ASIDES else name


def build(only: str | None = None) -> typer.Typer:
    """With `only` the name of a module of commands, the others are not even imported."""
    app = typer.Typer(
        name="lull",
        cls=_Sectioned,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback()(_lull)
    for name in [only] if only in MODULES else MODULES:
        app.add_typer(import_module(f"lull.cli.commands.{name}").app)
    return app


def main(arguments: list[str]) -> None:
    app = build(arguments[0] if arguments else None)
    try:
        status = app(arguments or ["--help"], prog_name="lull", standalone_mode=False)
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        if "\n\n" in (message := error.format_message()):  # A group that was given no command shows its help.
            print(message)
            sys.exit(2)
        raise BadInput(f"{message.rstrip('.')}. See --help") from error
    if isinstance(status, int) and status:
        sys.exit(status)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"Lull {version('lull-guardian')}")
        raise typer.Exit


def _lull(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Lull holds what can wait, and delivers it at a break in your work.

    New here? `lull setup` gets you going, and `lull demo` shows a day with it.
    """
