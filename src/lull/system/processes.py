"""Running another program to its end without blocking, and saying why it failed."""

import asyncio
import os
import signal
import subprocess
import sys
from asyncio.subprocess import Process
from collections.abc import Mapping, Sequence
from contextlib import suppress

from lull.errors import LullError
from lull.text import printable, say_duration, shorten

NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_PIPES_CLOSE_WITHIN = 1.0


class NotInstalled(LullError):
    pass


async def run_program(
    command: Sequence[str],
    given: bytes = b"",
    *,
    timeout: float,
    name: str = "",
    env: Mapping[str, str] | None = None,
) -> bytes:
    """What the program prints. It is ended if it takes too long, or if the caller is cancelled."""
    name = name or command[0]
    pipe = subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env={**os.environ, **(env or {})},
            creationflags=NO_CONSOLE,
            start_new_session=True,
        )
    except FileNotFoundError as error:
        raise NotInstalled(f"{name} is not installed") from error
    except OSError as error:
        raise LullError(f"{name} cannot be started: {error.strerror}") from error
    printed, complaints = await finish(process, given, timeout=timeout, name=name)
    if process.returncode:
        raise LullError(f"{name} failed: {last_line(complaints) or f'status {process.returncode}'}")
    return printed


async def finish(process: Process, given: bytes | None = None, *, timeout: float, name: str) -> tuple[bytes, bytes]:
    """`communicate`, for a process in a session of its own, which is ended whole if that does not return."""
    try:
        async with asyncio.timeout(timeout):
            return await process.communicate(given)
    except BaseException as error:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that holds only zombies.
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)  # Whatever it started would keep its pipes open.
        with suppress(TimeoutError):  # Pipes close only once they are read to their end.
            await asyncio.wait_for(process.communicate(), _PIPES_CLOSE_WITHIN)
        await process.wait()
        if isinstance(error, TimeoutError):
            raise LullError(f"{name} did not finish within {say_duration(timeout)}") from error
        raise


def last_line(output: bytes) -> str:
    return shorten(printable(output.decode(errors="replace")).strip().rpartition("\n")[2], 300)


async def run_module(module: str, given: bytes, *, timeout: float, name: str) -> bytes:
    """One of Lull's own modules. -P keeps those of the current folder out."""
    return await run_program([sys.executable, "-P", "-m", module], given, timeout=timeout, name=name)
