"""Runs a command from config.toml. It may start programs of its own, and leave them running."""

import asyncio
import os
import subprocess
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile

from lull import limits
from lull.errors import LullError
from lull.system.processes import NO_CONSOLE, finish, last_line

TIMEOUT_SECONDS = 30.0


async def run_command(command: str | Sequence[str], given: bytes, variables: Mapping[str, str], folder: Path) -> None:
    # Files, not pipes: a pipe stays open for as long as anything that the command started.
    with TemporaryFile() as stdin, TemporaryFile() as stderr:
        stdin.write(given)
        stdin.seek(0)
        shell, program = asyncio.create_subprocess_shell, asyncio.create_subprocess_exec
        start = partial(shell, command) if isinstance(command, str) else partial(program, *command)
        try:
            process = await start(
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                cwd=folder,
                env={**os.environ, **variables},
                creationflags=NO_CONSOLE,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise LullError(f"The command cannot be started: {error}") from error
        await finish(process, timeout=TIMEOUT_SECONDS, name="The command")
        if process.returncode:
            stderr.seek(max(0, stderr.seek(0, os.SEEK_END) - limits.KB))
            complaint = last_line(stderr.read())
            raise LullError(f"The command ended with status {process.returncode}{complaint and f': {complaint}'}")
