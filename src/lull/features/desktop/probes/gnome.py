"""GNOME on Wayland: idle time from Mutter, and windows from Lull's own Shell extension."""

import ast
import json
import os
import shutil
import time
from importlib.resources import files
from pathlib import Path

from lull.errors import LullError
from lull.features.desktop.probes.reading import PAUSE, ProbeReading, Readings, parse_window
from lull.system.dbus import BusRefused, BusService, connect
from lull.system.processes import run_program

EXTENSION_ID = "lull@lull-guardian"
ONLY_FOR_APPS = "only-for-apps"
"""A file in the extension's folder, if `lull apps on` installed it. Then `lull apps off` removes it again."""
SHELL = BusService.named("org.gnome.Shell")
EXTENSION = BusService(SHELL.name, "/org/gnome/Shell/Extensions/Lull", "org.gnome.Shell.Extensions.Lull")
_IDLE = BusService("org.gnome.Mutter.IdleMonitor", "/org/gnome/Mutter/IdleMonitor/Core", "org.gnome.Mutter.IdleMonitor")
_FIRST_WITH_MODULES = 45


async def watch_idle(every: float) -> Readings:
    async with connect() as bus:
        awaiting_input: set[int] = set()  # Mutter's watches fire once each.
        await bus.listen(lambda _: awaiting_input.clear(), interface=_IDLE.interface, member="WatchFired")
        try:
            while True:
                idle = await bus.call(_IDLE, "GetIdletime") / 1000
                if idle >= PAUSE and not awaiting_input:
                    awaiting_input.add(await bus.call(_IDLE, "AddUserActiveWatch"))
                    continue  # Input may have come before the watch was in place.
                yield ProbeReading(last_input=time.monotonic() - idle)
                await bus.wait(every)
        except BusRefused as error:
            raise LullError("GNOME Shell does not answer. Start Lull in your GNOME session.") from error


async def watch_windows(every: float) -> Readings:
    async with connect() as bus:
        await bus.listen(interface=EXTENSION.interface, member="Changed")
        while True:
            try:
                yield parse_window(await bus.call(EXTENSION, "Look"))
            except BusRefused:
                # GNOME also turns extensions off while the screen is locked.
                yield ProbeReading(blind_spot="GNOME names windows only to an extension. Run `lull gnome-extension`.")
            await bus.wait(every)


async def install_extension(*, only_for_apps: bool = False) -> Path:
    """Write the extension for the Shell that is running, and turn it on from the next login."""
    is_new = not extension_folder().exists()
    async with connect() as bus:
        try:
            version = int((await bus.get(SHELL, "ShellVersion")).split(".")[0])
        except BusRefused as error:
            raise LullError("GNOME Shell is not running: run this in your GNOME session") from error
    folder = _write_extension(version)
    if not only_for_apps:
        (folder / ONLY_FOR_APPS).unlink(missing_ok=True)
    elif is_new:
        (folder / ONLY_FOR_APPS).touch()
    await _set_enabled(True)
    return folder


async def remove_extension() -> None:
    await _set_enabled(False)
    shutil.rmtree(extension_folder())


def extension_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "gnome-shell/extensions", EXTENSION_ID)


def _write_extension(shell_version: int) -> Path:
    source = files(__package__) / "gnome_extension"
    entry = "entry-45.js" if shell_version >= _FIRST_WITH_MODULES else "entry-43.js"
    # The Shell refuses an extension that does not list its version, so the next few are listed too.
    last = shell_version + 6 if shell_version >= _FIRST_WITH_MODULES else _FIRST_WITH_MODULES - 1
    metadata = {
        "uuid": EXTENSION_ID,
        "name": "Lull",
        "description": "Tells Lull which window is in front and if the screen is shared, and lets it hold banners.",
        "shell-version": [str(version) for version in range(shell_version, last + 1)],
    }
    folder, parts = extension_folder(), (entry, "gate.js", "watcher.js")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "metadata.json").write_text(json.dumps(metadata, indent=2))
        (folder / "extension.js").write_bytes(b"\n".join((source / n).read_bytes() for n in parts))
    except OSError as error:
        raise LullError(f"Cannot write {folder}: {error.strerror}") from error
    return folder


async def _set_enabled(is_on: bool) -> None:
    # `gnome-extensions enable` refuses an extension that the running Shell has not loaded yet.
    key = ("org.gnome.shell", "enabled-extensions")
    listed = await run_program(("gsettings", "get", *key), timeout=10)
    enabled = ast.literal_eval(listed.decode().removeprefix("@as").strip())
    if (EXTENSION_ID in enabled) != is_on:
        wanted = [*enabled, EXTENSION_ID] if is_on else [id for id in enabled if id != EXTENSION_ID]
        await run_program(("gsettings", "set", *key, repr(wanted)), timeout=10)
