"""Running other programs with a time limit and a readable error, and stopping this one cleanly."""

import asyncio
import os
import platform
import signal
import subprocess
import sys
from asyncio.subprocess import Process
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from lull.errors import LullError
from lull.text import printable, say_duration, shorten

NO_CONSOLE = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_PIPE_DRAIN_SECONDS = 1.0
_OPENER_FAILS_WITHIN = 2.0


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
    """Return the program's output. It is killed if it takes too long, or if the caller is cancelled."""
    name = name or command[0]
    return await collect(await start_program(command, name=name, env=env), given, timeout=timeout, name=name)


async def start_program(command: Sequence[str], *, name: str, env: Mapping[str, str] | None = None) -> Process:
    """Start a program with pipes, in its own process group. Follow with `collect`."""
    pipe = subprocess.PIPE
    try:
        return await asyncio.create_subprocess_exec(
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


async def collect(process: Process, given: bytes = b"", *, timeout: float, name: str) -> bytes:
    """Wait for a program and return its output. If it fails, raise its last line on standard error."""
    output, errors = await finish(process, given, timeout=timeout, name=name)
    if process.returncode:
        raise LullError(f"{name} failed: {last_line(errors) or f'status {process.returncode}'}")
    return output


async def finish(process: Process, given: bytes | None = None, *, timeout: float, name: str) -> tuple[bytes, bytes]:
    """Like `communicate`, but kills the whole process group on a timeout or on cancellation."""
    try:
        async with asyncio.timeout(timeout):
            return await process.communicate(given)
    except BaseException as error:
        with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that holds only zombies.
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)  # Its children too, or they would keep the pipes open.
        with suppress(TimeoutError):  # Pipes close only once they are read to their end.
            await asyncio.wait_for(process.communicate(), _PIPE_DRAIN_SECONDS)
        await process.wait()
        if isinstance(error, TimeoutError):
            raise LullError(f"{name} did not finish within {say_duration(timeout)}") from error
        raise


async def open_with_its_program(path: Path) -> None:
    """As a double click would. Some openers last as long as the editor, so only an early failure is reported."""
    if sys.platform == "win32":
        os.startfile(path)
        return
    opener, nowhere = "open" if sys.platform == "darwin" else "xdg-open", subprocess.DEVNULL
    try:
        # Not an asyncio process, which is killed when the server stops.
        process = await asyncio.to_thread(
            lambda: subprocess.Popen(
                [opener, path.absolute()], stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True
            )
        )
    except OSError as error:
        raise LullError(f"{opener} cannot be started ({error.strerror}). The file is {path}") from error
    with suppress(subprocess.TimeoutExpired):
        if await asyncio.to_thread(process.wait, _OPENER_FAILS_WITHIN):
            raise LullError(f"{opener} found no program for it. The file is {path}")


def last_line(output: bytes) -> str:
    return shorten(printable(output.decode(errors="replace")).strip().rpartition("\n")[2], 300)


def module_command(module: str) -> list[str]:
    """The command that runs one of Lull's modules. -P keeps the current folder off the import path."""
    return [sys.executable, "-P", "-m", module]


async def run_module(module: str, given: bytes, *, timeout: float, name: str) -> bytes:
    return await run_program(module_command(module), given, timeout=timeout, name=name)


def stop_on_signals() -> asyncio.Event:
    """An event that SIGINT or SIGTERM sets, so that this process can stop cleanly."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop


def return_free_memory() -> None:
    """glibc keeps freed memory for the process, such as the megabytes that compiling the first page needed."""
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)
