"""Pausing the sensors, and helping them see."""

from typing import Annotated

import typer

from lull.cli.output import clock_time, say
from lull.client.api import Client
from lull.errors import LullError
from lull.text import parse_duration

app = typer.Typer()


@app.command()
def pause(
    duration: Annotated[str | None, typer.Argument(metavar="DURATION|off", help="How long, or off.")] = None,
) -> None:
    """Stop Lull from seeing your windows, screen and microphone for a while.

    On every device, it then knows only whether you are idle or the screen is locked. It still delivers messages: to
    hold those, use `lull focus`.

    \b
    Examples:
      lull pause 1h
      lull pause off
    """
    if duration is None:
        method, body = "GET", None
    elif duration.strip().lower() == "off":
        method, body = "DELETE", None
    else:
        method, body = "PUT", {"duration": parse_duration(duration)}
    until = Client.find().request(method, "/api/pause", body)["paused_until"]
    knows = "Lull knows only whether you are idle or the screen is locked"
    say(f"Paused until {clock_time(until)}: {knows}." if until else "Not paused.")


@app.command()
def gnome_extension() -> None:
    """Install the extension that lets Lull see which window is in front on GNOME with Wayland.

    \b
    Example:
      lull gnome-extension
    """
    import asyncio
    import sys

    if sys.platform != "linux":
        raise LullError("GNOME's extension is needed only on Linux")
    from lull.features.desktop.probes.gnome import install_extension

    say(f"Installed in {asyncio.run(install_extension())}. Log out and in again, and GNOME will load it.")
