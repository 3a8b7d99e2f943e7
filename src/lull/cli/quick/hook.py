"""`lull hook claude-code`, `codex` and `gemini`.

What a hook prints, and how it exits, steer the agent. So this exits 0 whatever happens and, unless it was installed
with --approve, says nothing and waits for nothing long. A failure is left in the home, where the cockpit and
`lull status` find it. Most calls follow a tool call and have nothing to report, so the client is imported late.
"""

import json
import os
import sys
from contextlib import suppress

from lull import limits
from lull.client.running_marks import is_old_news, note_event
from lull.client.timeouts import run_within
from lull.errors import BadInput, LullError, TooLarge

INPUT_TIMEOUT = 1.5
LARGEST_INPUT = 64 * limits.MB
AGENTS = ("claude-code", "codex", "gemini")


def main(arguments: list[str]) -> None:
    try:
        _run(arguments)
    except BaseException as error:  # noqa: BLE001
        from lull.client.reports import note_problem
        from lull.settings.home import Home

        cause = str(error) if isinstance(error, LullError | OSError) else f"{type(error).__name__}, a bug in Lull"
        if not isinstance(error, KeyboardInterrupt):
            with suppress(OSError):  # With no server and no home to write in, there is nobody left to tell.
                note_problem(Home.find(), cause)
    if arguments[0] == "gemini":
        print("{}")  # It wants JSON, and this asks nothing of it.
    sys.exit(0)


def _run(arguments: list[str]) -> None:
    agent, *rest = arguments
    if rest[:1] == ["--home"] and len(rest) > 1:
        _, os.environ["LULL_HOME"], *rest = rest
    if may_answer := rest[:1] == ["--approve"]:
        rest = rest[1:]
    if agent not in AGENTS:
        raise BadInput(f"there is none for {agent!r}, only for {', '.join(AGENTS)}")
    try:
        data = os.fsencode(rest[-1]) if rest else _read_input()
        if not is_old_news(event := _peek(data)):
            _report(agent, data, event, may_answer)
    finally:
        if rest[:1] == ["--then"]:
            _pass_on(rest[1:])


def _peek(data: bytes) -> dict[str, object]:
    """Empty for anything but a JSON object. `read_report` says what is wrong with that."""
    try:
        event = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return event if isinstance(event, dict) else {}


def _report(agent: str, data: bytes, event: dict[str, object], may_answer: bool) -> None:
    from lull.client.hooks import read_report
    from lull.client.origin import find_origin
    from lull.client.reports import ask_for_decision, send_or_keep

    if (report := read_report(agent, data)) is None:
        return
    note_event(event)
    if origin := find_origin(agent, event.get("cwd"), event.get("transcript_path")):
        report["origin"] = origin
    if not (may_answer and report.get("approval")):
        send_or_keep(report)
    elif behavior := ask_for_decision(report):
        reason = {"message": "The user denied this."} if behavior == "deny" else {}
        answer = {"hookEventName": "PermissionRequest", "decision": {"behavior": behavior, **reason}}
        print(json.dumps({"hookSpecificOutput": answer}))


def _read_input() -> bytes:
    data = bytearray()

    def read() -> None:
        while chunk := os.read(0, limits.MB):
            data.extend(chunk)
            if len(data) > LARGEST_INPUT:
                raise TooLarge(f"what it was given is past the limit of {LARGEST_INPUT:,} bytes")

    with suppress(TimeoutError):  # The input was left open. What has come may be whole all the same.
        run_within(INPUT_TIMEOUT, read, TimeoutError())
    return bytes(data)


def _pass_on(command: list[str]) -> None:
    """Codex runs one `notify` program, so Lull's starts the one that the user had before."""
    import subprocess

    nowhere = subprocess.DEVNULL
    subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=sys.platform != "win32")
