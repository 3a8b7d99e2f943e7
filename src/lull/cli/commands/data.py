"""The user's data: taking it out, keeping it safe, and making Lull forget it."""

import os
import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lull.cli.output import confirm, say
from lull.client.api import Client
from lull.client.claim import claim, is_claimed
from lull.errors import BadInput
from lull.settings.home import Home
from lull.text import decode

if TYPE_CHECKING:
    from lull.forgetting import Forgetting

app = typer.Typer()


@app.command()
def export(file: Annotated[Path | None, typer.Argument(help="Left out, standard output.")] = None) -> None:
    """Write everything that Lull has stored as JSON.

    \b
    Example:
      lull export my-lull.json
    """
    from lull.settings.file import load_settings
    from lull.store.backup import require_database, write_whole
    from lull.store.export import export

    home = Home.find()
    require_database(home)
    soul = decode(home.soul.read_bytes()) if home.soul.exists() else None
    pieces = (piece.encode() for piece in export(home.database, load_settings(home).zone, {"soul": soul}))
    if file is None:
        sys.stdout.buffer.writelines(pieces)
        return
    _clean_up_if_stopped()
    write_whole(home, _new_file(file), pieces)
    say(f"Wrote {file}.")


@app.command()
def backup(file: Annotated[Path | None, typer.Argument(help="Left out, lull-DATE-TIME.zip here.")] = None) -> None:
    """Save the database, config.toml and soul.md in one zip file. Lull may be running.

    \b
    Example:
      lull backup ~/lull.zip
    """
    from lull.store.backup import back_up

    file = file or Path()
    target = _new_file(file / f"lull-{_stamp()}.zip" if file.is_dir() else file)
    _clean_up_if_stopped()
    back_up(Home.find(), target)
    say(f"Wrote {target}. It holds no token and no secret of a calendar, model or phone.")


@app.command()
def restore(file: Annotated[Path, typer.Argument(help="A file from `lull backup`.")]) -> None:
    """Put a backup in place. Stop Lull first. What was there is moved aside, not deleted.

    \b
    Example:
      lull restore ~/lull.zip
    """
    from lull.store.backup import restore, review_access

    _clean_up_if_stopped()
    with claim(home := Home.find()):
        aside = restore(home, file, _stamp())
        tokens = review_access(home)
    say(f"Restored {file}. What was there is in {aside}: delete that when you no longer need it.")
    if tokens:
        say(f"The tokens of {', '.join(tokens)} work as they did then. If you revoked one since, revoke it again.")


@app.command()
def forget(
    since: Annotated[str | None, typer.Option(metavar="TIME", help="A date, a date and time, or how long ago.")] = None,
    before: Annotated[str | None, typer.Option(metavar="TIME", help="The period's end, which is not in it.")] = None,
    app: Annotated[str | None, typer.Option(help="An app, as the timeline names it.")] = None,
    everything: Annotated[bool, typer.Option("--everything", help="All of the past.")] = False,
    titles: Annotated[bool, typer.Option("--titles", help="Every stored window title.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Erase a period or an app from Lull's files, for good.

    It lists what will go and what will stay, and then asks. Reports that quoted it are kept, with the quote redacted.
    Backups that you made are not touched.

    \b
    Examples:
      lull forget --since 2h
      lull forget --since 2026-03-01 --before 2026-03-08
      lull forget --app Signal
    """
    from pydantic import ValidationError

    from lull.forgetting import Forgetting
    from lull.settings.fields import explain

    try:
        what = Forgetting(since=since, before=before, app=app, everything=everything, titles=titles)
    except ValidationError as error:
        raise BadInput(f"{explain(error)}. See --help") from error
    if not yes:
        plan = _ask("/api/forget/preview", what)
        listing, _, question = plan["question"].rpartition("\n")
        for line in listing.split("\n"):
            say(line)
        if not sys.stdin.isatty():
            raise BadInput("This cannot be undone. Add --yes to go ahead")
        confirm(question)
        what = Forgetting(**plan["request"])
    answer = _ask("/api/forget", what)
    say(answer["done"])
    for kept in answer.get("keeps", ()) if yes else ():
        say(f"Kept {kept}.")


def _ask(route: str, what: "Forgetting") -> Any:
    """Send the request to the running server or, with none, run it on the files."""
    from lull import forgetting

    home = Home.find()
    if os.environ.get("LULL_URL") or is_claimed(home):
        return Client.find(timeout=600).request("POST", route, what.model_dump(exclude_defaults=True))
    return forgetting.without_server(home, forgetting.preview if "preview" in route else forgetting.forget, what)


def _clean_up_if_stopped() -> None:
    """Being terminated, or the terminal closing, then removes unfinished files as Ctrl-C does."""
    for stop in signal.Signals:
        if stop.name in ("SIGTERM", "SIGHUP"):
            signal.signal(stop, signal.default_int_handler)


def _new_file(path: Path) -> Path:
    if path.exists():
        raise BadInput(f"{path} exists already. Choose another name")
    if not path.absolute().parent.is_dir():
        raise BadInput(f"There is no folder {path.parent}")
    return path


def _stamp() -> str:
    return time.strftime("%Y%m%d-%H%M%S")
