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

    It keeps only idle time and lock, on every device, and still delivers messages. To hold those, use `lull focus`.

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
    say(f"Paused until {clock_time(until)}: Lull knows only idle time and lock." if until else "Not paused.")


@app.command()
def gnome_extension() -> None:
    """Install the Shell extension through which GNOME on Wayland names the window in front.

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
