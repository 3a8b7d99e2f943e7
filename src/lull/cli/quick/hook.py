"""`lull hook claude-code` and `lull hook codex`.

What a hook prints, and how it exits, steer the agent. So this prints nothing, exits 0 and waits for nothing long,
whatever happens. A failure is left in the home, where the cockpit and `lull status` find it.
"""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from lull import limits
from lull.client import reports
from lull.client.api import Client, Unreachable
from lull.client.hooks import read_report
from lull.errors import BadInput, LullError, TooLarge
from lull.settings.home import Home

TIMEOUT_SECONDS = 1.5
"""For the agent's input, and again for the server."""
LARGEST_INPUT = 64 * limits.MB


def main(arguments: list[str]) -> None:
    try:
        _run(arguments)
    except BaseException as error:  # noqa: BLE001
        cause = str(error) if isinstance(error, LullError | OSError) else f"{type(error).__name__}, a bug in Lull"
        with suppress(OSError):  # With no server and no home to write in, there is nobody left to tell.
            reports.note_problem(Home.find(), cause)
    sys.exit(0)


def _run(arguments: list[str]) -> None:
    agent, *rest = arguments
    if rest[:1] == ["--home"] and len(rest) > 1:
        _, os.environ["LULL_HOME"], *rest = rest
    if agent not in reports.AGENT_NAMES:
        raise BadInput(f"there is none for {agent!r}, only for {' and '.join(reports.AGENT_NAMES)}")
    try:
        _report(agent, os.fsencode(rest[-1]) if rest else _read_input())
    finally:
        if rest[:1] == ["--then"]:
            _pass_on(rest[1:])


def _report(agent: str, data: bytes) -> None:
    report, home = read_report(agent, data), Home.find()
    if report is None:
        return
    try:
        _with_timeout(lambda: reports.send_report(Client.find(), home, report), Unreachable("Lull is slow"))
    except LullError as error:
        reports.keep_report(home, report)
        if not isinstance(error, Unreachable) or os.environ.get("LULL_URL"):
            raise
    else:
        reports.clear_problem(home, older_than=reports.PROBLEM_STANDS_FOR)


def _read_input() -> bytes:
    data = bytearray()

    def read() -> None:
        while chunk := os.read(0, limits.MB):
            data.extend(chunk)
            if len(data) > LARGEST_INPUT:
                raise TooLarge(f"what it was given is past the limit of {LARGEST_INPUT:,} bytes")

    with suppress(TimeoutError):  # The input was left open. What has come may be whole all the same.
        _with_timeout(read, TimeoutError())
    return bytes(data)


def _with_timeout(work: Callable[[], None], otherwise: Exception) -> None:
    """A socket's timeout bounds neither a look-up of a name nor an answer that trickles."""
    outcome: list[Exception | None] = []

    def attempt() -> None:
        try:
            work()
        except Exception as error:  # noqa: BLE001
            outcome.append(error)
        else:
            outcome.append(None)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(TIMEOUT_SECONDS)
    if failure := (outcome[0] if outcome else otherwise):
        raise failure


def _pass_on(command: list[str]) -> None:
    """Codex runs one `notify` program, so Lull's starts the one that the user had before."""
    import subprocess

    nowhere = subprocess.DEVNULL
    subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=sys.platform != "win32")
