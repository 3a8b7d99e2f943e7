"""Passing other apps' notifications through the gate."""

import sys
from typing import Annotated, Any

import typer

from lull.cli.output import AsJson, clock_time, print_json, say
from lull.client.api import Client, Unreachable
from lull.errors import Forbidden, LullError
from lull.text import count

app = typer.Typer()
app.add_typer(apps := typer.Typer(), name="apps")

_GETS_READY_WITHIN = 10.0


@apps.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: AsJson = False) -> None:
    """Say whether Lull holds other apps' notifications for a break, and which apps it has seen.

    \b
    Examples:
      lull apps
      lull apps on
    """
    if context.invoked_subcommand:
        return
    state: dict[str, Any] = _this_desktop() | {"apps": _seen_apps()}
    if as_json:
        print_json(state)
        return
    say(state["detail"])
    for each in state["apps"]:
        seen = count(each["notifications"], "notification")
        last = f", the last at {clock_time(each['last_at'])}" if each["last_at"] else ""
        say(f"  {each['sender']}: {each['treatment'].replace('_', ' ')}; {seen}{last}")


@apps.command()
def on() -> None:
    """Have other apps' notifications wait for a break, and prove it with a test.

    On GNOME it installs Lull's extension, and on Plasma it adds one entry to the notification settings. It restarts
    dunst, mako, swaync or xfce4-notifyd so that notifications reach Lull first.

    \b
    Example:
      lull apps on
    """
    import asyncio

    from lull.features.apps.service import ONLY_ON_LINUX, OWN_SOUNDS

    if sys.platform != "linux":
        raise LullError(ONLY_ON_LINUX)
    from lull.features.apps import setup

    result = asyncio.run(setup.set_up())
    _switch(True)
    say(*result.lines)
    if result.is_ready:
        asyncio.run(setup.prove(_GETS_READY_WITHIN))
        say("It works: a test notification went through Lull.")
    say(OWN_SOUNDS)


@apps.command()
def off() -> None:
    """Stop holding other apps' notifications, and leave the desktop as it was.

    \b
    Example:
      lull apps off
    """
    import asyncio

    _switch(False)
    if sys.platform == "linux":
        from lull.features.apps import setup

        for line in asyncio.run(setup.undo()):
            say(line)
    say("Other apps' notifications show as they did without Lull.")


@apps.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
def wrap(command: Annotated[list[str], typer.Argument(metavar="-- DAEMON [ARGS]", help="Its launch line.")]) -> None:
    """Start dunst, mako, swaync or xfce4-notifyd so that notifications reach Lull first.

    Use it in place of the line that starts it now.

    \b
    Example:
      lull apps wrap -- dunst -config ~/dunstrc
    """
    from lull.cli.quick.apps import main

    main(["wrap", "--", *command])


def _switch(is_on: bool) -> None:
    from lull.settings.file import edit_settings, load_settings
    from lull.settings.home import Home
    from lull.settings.patch import apply_patch

    if load_settings(home := Home.find()).apps.enabled != is_on:
        edit_settings(home, lambda document: apply_patch(document, {"apps": {"enabled": is_on}}))


def _this_desktop() -> dict[str, Any]:
    import asyncio

    from lull.features.apps.service import AppService
    from lull.runtime.checks import Checkup
    from lull.settings.file import load_settings
    from lull.settings.home import Home

    settings = load_settings(home := Home.find())
    (check,) = AppService.check(Checkup(home, settings, ()))
    (condition,) = asyncio.run(check)
    return {"enabled": settings.apps.enabled, "working": condition.level == "ok", "detail": condition.detail}


def _seen_apps() -> list[dict[str, Any]]:
    try:
        return list(Client.find().get("/api/apps")["apps"])
    except (Unreachable, Forbidden) as error:
        print(f"lull: The apps that were seen cannot be listed. {error}", file=sys.stderr)
        return []
