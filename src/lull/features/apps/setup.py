"""`lull apps on` and `off`: what they change on this desktop, and the test notification."""

import asyncio
import os
import secrets
import shlex
import signal
import subprocess
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lull.errors import LullError
from lull.features.apps.backends.plasma_edits import has_edits, set_critical_hidden, set_exempt, tell_plasma
from lull.features.apps.backends.protocol import BACKEND, GATE, NOTIFY_SIGNATURE
from lull.features.apps.desktops import (
    WRAPPED,
    WRITTEN_BY_LULL,
    NotificationServer,
    find_server,
    is_ours,
    plasma_entry,
    service_file,
    what_is_missing,
    what_is_wrong,
)
from lull.features.apps.notification import TEST_APP
from lull.features.desktop.probes import gnome
from lull.features.desktop.probes.plasma_settings import settings_file
from lull.system.dbus import DAEMON, NOTIFICATIONS, Bus, BusRefused, connect
from lull.text import sentence

_WAIT = 20.0
_TEST_WAIT = 5.0
_NOT_RUNNING = "Lull is not watching this desktop. Start `lull serve` or `lull sensor` here"


class SetUpResult(NamedTuple):
    lines: list[str]
    """What the user should know, and has still to do."""
    is_ready: bool = True


async def set_up() -> SetUpResult:
    """Put a back end in place."""
    async with connect() as bus:
        server = await find_server(bus, may_start=True)
        if server.is_gnome:
            return await _set_up_gnome(server)
        if server.is_plasma:
            return SetUpResult(await _set_up_plasma(bus))
        if server.is_wrapped:
            return SetUpResult([f"{server.name} runs behind Lull already."])
        if server.name in WRAPPED:
            return SetUpResult(await wrap_daemon(bus, server))
    problem = sentence(what_is_missing(server) or "")
    if server.name:
        raise LullError(problem)
    return SetUpResult([problem, "`lull apps on` then sends a test notification."], is_ready=False)


async def undo() -> list[str]:
    """Take back all that `set_up` did. The files go first, as there may be no desktop to talk to."""
    for path in (service_file(), plasma_entry()):
        if is_ours(path):
            path.unlink()
    set_exempt(False)
    set_critical_hidden(False)
    if (gnome.extension_folder() / gnome.ONLY_FOR_APPS).exists():
        await gnome.remove_extension()
    try:
        async with connect() as bus:
            await bus.call(DAEMON, "ReloadConfig")
            tell_plasma(bus)
            if not (server := await find_server(bus)).is_wrapped:
                return []
            line = server.launch_line
            await bus.call(BACKEND, "Leave")
            await _until(lambda: _runs_plainly(bus), f"{server.name} did not start again. Start it yourself")
    except LullError:
        if not os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
            return []  # Not in a desktop session. A wrapper in one passes everything from now on.
        raise
    return [f"{server.name} runs by itself again. If your login has `{line}`, take the first four words off."]


async def changes() -> list[str]:
    """What `undo` would take back, but for GNOME's extension."""
    found = [str(path) for path in (service_file(), plasma_entry()) if is_ours(path)]
    if has_edits():
        found.append(f"its lines in {settings_file()}")
    with suppress(LullError):  # With no desktop to ask, only the files can go.
        async with connect() as bus:
            if (server := await find_server(bus)).is_wrapped:
                found.append(f"the process that {server.name} runs behind")
    return found


async def examine() -> str | None:
    """What keeps this desktop's notifications from the gate. It shows and starts nothing."""
    async with connect() as bus:
        if GATE.name not in await bus.running():
            return f"{_NOT_RUNNING}. Until then notifications show as usual."
        return what_is_wrong(await find_server(bus))


async def prove(wait: float = 0) -> None:
    """Send a notification as any app would, see that Lull took it, and close it. `wait` is for Lull to get ready."""
    if wait:
        with suppress(LullError):  # The cause is named below.
            await _until(_is_ready, "", wait)
    if problem := await examine():
        raise LullError(sentence(problem))
    text = f"A test from `lull apps on`. If it pops up, Lull did not catch it. ({secrets.token_hex(3)})"
    async with connect() as bus:

        async def was_taken() -> bool:
            return bool(await bus.call(GATE, "LastTest") == text)

        id = await bus.call(NOTIFICATIONS, "Notify", NOTIFY_SIGNATURE, TEST_APP, 0, "", TEST_APP, text, [], {}, -1)
        try:
            failure = "Lull did not get the test notification. End any `lull pause` or do-not-disturb, and try again"
            await _until(was_taken, failure, _TEST_WAIT)
        finally:
            with suppress(BusRefused):  # It has closed by itself.
                await bus.call(NOTIFICATIONS, "CloseNotification", "u", id)


async def _is_ready() -> bool:
    return await examine() is None


async def _runs_plainly(bus: Bus) -> bool:
    running = await bus.running()
    return NOTIFICATIONS.name in running and BACKEND.name not in running


async def wrap_daemon(bus: Bus, server: NotificationServer) -> list[str]:
    """The wrapper queues for the daemon's name first, so that no notification falls into a gap."""
    if not (command := server.command):
        raise LullError(f"Cannot tell how {server.name} was started. Start it as `{server.launch_line}`")
    wrapper = [sys.executable, "-P", "-m", "lull", "apps", "wrap", "--", *command]

    async def is_queued() -> bool:
        return BACKEND.name in await bus.running()

    async def has_taken_over() -> bool:
        return (await find_server(bus)).is_wrapped

    if not server.has_backend:
        await asyncio.to_thread(_start_detached, wrapper, Path(f"/proc/{server.pid}/cwd").resolve())
    await _until(is_queued, f"The wrapper did not start. `{server.launch_line}` says why")
    os.kill(server.pid, signal.SIGTERM)
    await _until(has_taken_over, f"{server.name} did not give way. End it, and run `{server.launch_line}`")
    if is_ours(path := service_file()) or not path.exists():
        # The daemon must start even if Lull is uninstalled.
        line = shlex.join(["/bin/sh", "-c", f"{shlex.join(wrapper)} || exec {shlex.join(command)}"])
        _write(path, f"[D-BUS Service]\nName={NOTIFICATIONS.name}\nExec={line.replace(chr(92), chr(92) * 2)}\n")
        await bus.call(DAEMON, "ReloadConfig")
    return [
        f"{server.name} now runs behind Lull, and will after each login.",
        f"If your own configuration starts it, you can spare it a restart there with `{server.launch_line}`.",
    ]


def _start_detached(command: list[str], folder: Path) -> None:
    quiet = subprocess.DEVNULL
    subprocess.run(["setsid", "--fork", *command], cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet, check=False)


async def _set_up_gnome(server: NotificationServer) -> SetUpResult:
    folder = await gnome.install_extension(only_for_apps=True)
    if server.is_gated:
        return SetUpResult(["GNOME has loaded Lull's extension."])
    then = "Log out and in again, and GNOME will load it. `lull apps on` then sends a test notification."
    return SetUpResult([f"Installed Lull's extension in {folder}.", then], is_ready=False)


async def _set_up_plasma(bus: Bus) -> list[str]:
    _write(plasma_entry(), "[Desktop Entry]\nType=Application\nName=Lull\nExec=true\nNoDisplay=true\n")
    set_exempt(True)
    tell_plasma(bus)
    await bus.call(DAEMON, "GetId")  # The signal has gone out by the time that this is answered.
    return ["Plasma shows its do-not-disturb icon while Lull stands in front."]


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(WRITTEN_BY_LULL + text)


async def _until(is_done: Callable[[], Awaitable[bool]], failure: str, wait: float = _WAIT) -> None:
    try:
        async with asyncio.timeout(wait):
            while not await is_done():
                await asyncio.sleep(0.1)
    except TimeoutError:
        raise LullError(failure) from None
