"""Runs a command so that its input, output, signals and exit status are what they would be without Lull."""

import errno
import os
import signal
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_PASSED_ON = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM")
_SENT_BY_THE_KERNEL = 0x80


class Ending(NamedTuple):
    """How the command ended."""

    status: int
    """Negative for the signal that ended it."""
    interrupted: bool = False
    """By a key at the terminal."""
    not_started: str | None = None


def run_wrapped(command: list[str]) -> Ending:
    try:
        return _run(command)
    except OSError as error:
        missing = error.errno == errno.ENOENT
        return Ending(127 if missing else 126, not_started="no such command" if missing else error.strerror)


def end_likewise(ending: Ending) -> None:
    """Exit as the command did. After Ctrl+C, a shell stops its loop only if the child died by the signal."""
    if ending.status < 0 and sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -ending.status != signal.SIGKILL:
            signal.signal(-ending.status, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-ending.status])
        signal.raise_signal(-ending.status)
    sys.exit(ending.status)


if sys.platform == "win32":

    def _run(command: list[str]) -> Ending:
        import shutil
        import subprocess

        child = subprocess.Popen([shutil.which(command[0]) or command[0], *command[1:]])
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # The console gives Ctrl+C to the command too.
        return Ending(child.wait())

else:

    def _run(command: list[str]) -> Ending:
        """The signals stay blocked afterwards, so that a second Ctrl+C cannot cost the exit status."""
        watched = {signal.SIGCHLD, *(signal.Signals[name] for name in _PASSED_ON)}
        signal.signal(signal.SIGCHLD, lambda *_: None)  # Some systems discard a signal that has no handler.
        child = _spawn(command, signal.pthread_sigmask(signal.SIG_BLOCK, watched))
        interrupted = False
        while True:
            number, typed = _next_signal(watched)
            if number == signal.SIGCHLD:
                ended, status = os.waitpid(child, os.WNOHANG)
                if ended:
                    return Ending(os.waitstatus_to_exitcode(status), interrupted)
            elif typed:
                interrupted = True  # The terminal has sent it to the command too, so it is not passed on.
            else:
                with suppress(PermissionError):  # It has become another user's, as under sudo.
                    os.kill(child, number)

    def _spawn(command: list[str], mask: Collection[int]) -> int:
        ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
        if not command[0]:
            raise FileNotFoundError(errno.ENOENT, "")
        try:
            return os.posix_spawnp(command[0], command, _environment(), setsigmask=mask, setsigdef=ignored_by_python)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            return _spawn(["/bin/sh", "-c", 'exec "$@"', "sh", *command], mask)  # A script with no #! line.

    def _environment() -> dict[str, str]:
        """Where there is no locale, as under cron, Python sets LC_CTYPE for itself."""
        environment = dict(os.environ)
        with suppress(OSError):  # Only Linux tells what the environment was at the start.
            if b"\0LC_CTYPE=" not in b"\0" + Path("/proc/self/environ").read_bytes():
                environment.pop("LC_CTYPE", None)
        return environment

    def _next_signal(watched: Collection[int]) -> tuple[int, bool]:
        """The signal, and whether a key at the terminal sent it."""
        if sys.platform == "linux":
            details = signal.sigwaitinfo(watched)
            number, from_terminal = details.si_signo, details.si_code == _SENT_BY_THE_KERNEL
        else:
            number, from_terminal = signal.sigwait(watched), _is_in_foreground()
        return number, from_terminal and number in (signal.SIGINT, signal.SIGQUIT)

    def _is_in_foreground() -> bool:
        try:
            with Path("/dev/tty").open("rb", buffering=0) as terminal:
                return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
        except OSError:
            return False  # There is no terminal.
