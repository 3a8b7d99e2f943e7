import getpass
import sys
from dataclasses import replace
from pathlib import Path
from time import time
from typing import Annotated

import typer

from lull.cli.adding_calendar import add_calendar, ask_for_calendar
from lull.cli.commands.agenda import show_events
from lull.cli.output import AsJson, print_json, say
from lull.errors import BadInput
from lull.features.calendars.source import Source
from lull.settings.home import Home

app = typer.Typer()
group = typer.Typer(no_args_is_help=True, help="Add, list and remove calendars.\n\n\b\nExample:\n  lull calendar add")
app.add_typer(group, name="calendar")


@group.command()
def add(
    address: Annotated[
        str,
        typer.Argument(help="A file, a feed, a CalDAV server or a Google calendar's id. If omitted, Lull asks."),
    ] = "",
    name: Annotated[str, typer.Option(help="What to call it.")] = "",
    username: Annotated[
        str, typer.Option(help="Your name on a CalDAV server. The password is asked for, or read from standard input.")
    ] = "",
    google: Annotated[
        Path | None, typer.Option(metavar="CLIENT.json", help="Sign in to Google with your own OAuth client.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--replace", help="Replace the calendar that has this name.")] = False,
) -> None:
    """Add a calendar, and show its next events.

    Feed addresses and passwords are kept with the secrets, not in config.toml.

    \b
    Examples:
      lull calendar add
      lull calendar add ~/work.ics
      lull calendar add https://caldav.icloud.com --username kim@example.com
      lull calendar add --google client_secret.json --name Work
    """
    from lull.features.calendars.reading import merge
    from lull.settings.file import load_settings

    settings = load_settings(home := Home.find())
    if google:
        typed = Source(name, address or "primary", "google")
    elif username:
        typed = Source(name, address or _ask("Server"), "caldav", username, _ask("Password", secret=True))
    else:
        typed = Source(name, address) if address else replace(ask_for_calendar(_ask), name=name)
    source, reading = add_calendar(typed, _ask, google, overwrite=overwrite)

    say(f"Added {source.name}. A running Lull picks it up automatically.")
    for warning in reading.warnings:
        say(warning)
    if coming := [event for event in merge([reading]) if event.end > time()]:
        show_events(coming[:5], settings.zone)
    else:
        say("It holds no event in the next two weeks. Is it the right one?")
    if not settings.me and source.type != "google":
        say(f'To let Lull see what you declined, put me = ["your address"] at the top of {home.config}.')


@group.command("list")
def list_calendars(as_json: AsJson = False) -> None:
    """List your calendars. `lull doctor` checks that each can be read.

    \b
    Example:
      lull calendar list
    """
    from lull.features.calendars.setup import configured
    from lull.settings.file import load_settings

    sources = configured(home := Home.find(), load_settings(home))
    if as_json:
        print_json([{"name": source.name, "type": source.type, "where": source.where} for source in sources])
    elif not sources:
        say("Lull has no calendar yet. Add one with `lull calendar add`.")
    else:
        width = max(len(source.name) for source in sources)
        for source in sources:
            say(f"{source.name:{width}}  {source.type:6}  {source.where}")


@group.command()
def remove(name: Annotated[str, typer.Argument(help="As `lull calendar list` shows it.")]) -> None:
    """Remove a calendar, and forget its address or password.

    \b
    Example:
      lull calendar remove work.ics
    """
    from lull.features.calendars import setup

    setup.remove(Home.find(), name)
    say(f"Removed {name}.")


def _ask(question: str, *, secret: bool = False) -> str:
    try:
        if not sys.stdin.isatty():
            return input().strip()
        return (getpass.getpass if secret else input)(f"{question}: ").strip()
    except EOFError:
        raise BadInput(f"{question}: no answer was given. See `lull calendar add --help`") from None
