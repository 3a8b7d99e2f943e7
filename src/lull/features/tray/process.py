"""The icon on macOS and Windows: worker.py in its own process, as it needs a main thread and an imaging library."""

import asyncio
import json
from asyncio.subprocess import Process
from collections.abc import Sequence
from contextlib import suppress
from importlib.util import find_spec

from lull.errors import LullError
from lull.features.tray.tray import Tray
from lull.features.tray.view import OPEN_COCKPIT, MenuAction, TrayView
from lull.system.processes import finish, last_line, module_command, start_program

WORKER = module_command("lull.features.tray.worker")
ENDS_WITHIN = 1.0

_NAME = "The tray's process"
_TURN_OFF = "Lull runs on, and will try again. To do without the icon, set tray = false under [desktop]"


async def show_icon(tray: Tray, command: Sequence[str] = WORKER) -> None:
    """Raises LullError once the process has ended."""
    process = await start_program(command, name=_NAME)
    assert process.stdout
    assert process.stderr
    try:
        async with asyncio.TaskGroup() as tasks:
            sending = tasks.create_task(_send_views(tray, process))
            errors = tasks.create_task(process.stderr.read())
            async for line in process.stdout:
                if action := json.loads(line):
                    tray.choose(MenuAction(*action))
                else:
                    tray.report(None)
            sending.cancel()
    finally:
        await _end(process)
    cause = last_line(errors.result()) or f"status {process.returncode}"
    raise LullError(f"{_NAME} ended ({cause}). {_TURN_OFF}")


async def examine() -> None:
    if not find_spec("pystray"):
        raise LullError("pystray is missing. Install Lull again, or set tray = false under [desktop]")


def encode(view: TrayView) -> bytes:
    fields = {"face": view.face, "lines": view.lines, "menu": view.menu, "default": OPEN_COCKPIT}
    return json.dumps(fields).encode() + b"\n"


async def _send_views(tray: Tray, process: Process) -> None:
    assert process.stdin
    with suppress(ConnectionError):  # It has ended, which `show_icon` reports.
        async for view in tray.views():
            process.stdin.write(encode(view))
            await process.stdin.drain()


async def _end(process: Process) -> None:
    """Let it take its icon down first: Windows goes on showing that of a process that was killed."""
    assert process.stdin
    process.stdin.close()
    with suppress(LullError):  # It hung, and has been killed.
        await finish(process, timeout=ENDS_WITHIN, name=_NAME)
