"""Opening an app or a site, for a click that the app no longer listens for."""

import asyncio
from subprocess import DEVNULL

from lull.errors import LullError
from lull.features.desktop.desktop_entries import find_entry
from lull.features.desktop.session import open_page


async def launch(target: str, name: str) -> bool:
    """Only an installed app is ever started, whatever a notification says of itself."""
    if target.startswith(("http://", "https://")):
        await open_page(target)
        return True
    if (entry := find_entry(target, name)) is None:
        return False
    try:
        # No pipes, as the app would inherit them, and outlives Lull.
        gio = await asyncio.create_subprocess_exec(
            "gio", "launch", entry, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
        )
    except FileNotFoundError as error:
        raise LullError("Opening an app needs `gio`. Install GLib's tools (libglib2.0-bin on Debian).") from error
    if await gio.wait():
        raise LullError(f"{name} did not start. `gio launch {entry}` says why.")
    return True
