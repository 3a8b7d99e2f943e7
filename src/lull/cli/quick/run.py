"""`lull run`: runs a command as if Lull were not there, and then says how it went."""

import shlex
import signal
import sys
import time
from pathlib import Path
from typing import Any

from lull import limits
from lull.cli.quick.arguments import Parser
from lull.client import outbox
from lull.client.api import Unreachable
from lull.client.origin import find_origin
from lull.client.senders import usual_sender
from lull.client.wrapped import Ending, end_likewise, run_wrapped
from lull.errors import BadInput, LullError
from lull.text import one_line, parse_duration, say_duration, shorten

TIMEOUT_SECONDS = 3.0


def parser() -> Parser:
    parser = Parser("run")
    for flag in ("--sender", "--key", "--title", "--longer-than"):
        parser.add_argument(flag)
    parser.add_argument("--only-failure", action="store_true")
    parser.add_argument("command", nargs="...")
    return parser


def main(arguments: list[str]) -> None:
    options = vars(parser().parse_args(arguments))
    command = options.pop("command")
    run(command[1:] if command[:1] == ["--"] else command, **options)


def run(
    command: list[str],
    sender: str | None,
    key: str | None,
    title: str | None,
    longer_than: str | None,
    only_failure: bool,
) -> None:
    if not command:
        raise BadInput("Name a command, as in `lull run -- make test`")
    for flag, value in {"--sender": sender, "--key": key}.items():
        if value is not None and not 0 < len(value) <= limits.NAME_CHARS:
            raise BadInput(f"{flag}: it is 1 to {limits.NAME_CHARS} characters")
    shortest = parse_duration(longer_than or "0")
    began = time.time()  # Not the monotonic clock, which stops while the machine sleeps.
    ending = run_wrapped(command)
    if ending.not_started:
        print(one_line(f"lull: {command[0]}: {ending.not_started}"), file=sys.stderr)
    seconds = max(0.0, time.time() - began)
    if ending.status or not (only_failure or seconds < shortest):
        names = {"sender": sender or usual_sender("run"), "key": key}
        message = _message(title or shlex.join(command), ending, seconds)
        _send(message | {field: one_line(name) for field, name in names.items() if name})
    end_likewise(ending)


def _message(name: str, ending: Ending, seconds: float) -> dict[str, Any]:
    took = say_duration(seconds) if seconds >= 1 else "less than a second"
    if ending.not_started:
        verdict, result = "Failed", f"could not be started: {ending.not_started}"
    elif ending.status < 0:
        verdict, result = "Stopped", f"was ended by {_signal_name(-ending.status)} after {took}"
    elif ending.status:
        verdict, result = "Failed", f"failed with exit status {ending.status} after {took}"
    else:
        verdict, result = "Done", f"succeeded in {took}"
    return {
        "title": f"{verdict}{_place()}",
        "content": f"{one_line(shorten(name, 200))} {result}.",
        # Whoever pressed Ctrl+C knows already.
        "urgency": 1 if ending.interrupted and ending.status else 4 if ending.status else 3,
        "requested": True,
    }


def _place() -> str:
    try:
        return f" in {one_line(name)}" if (name := Path.cwd().name) else ""
    except OSError:
        return ""  # The command removed its own folder.


def _signal_name(number: int) -> str:
    return next((known.name for known in signal.Signals if known == number), f"signal {number}")


def _send(message: dict[str, Any]) -> None:
    """No trouble of Lull's may change the command's exit status, and only a lost message adds to its output."""
    try:
        try:
            outbox.send(message, TIMEOUT_SECONDS, find_origin())
        except Unreachable as cause:
            outbox.keep(message, cause)
            if sys.stderr and sys.stderr.isatty():
                print(f"lull: {cause}. The result is kept for the next start.", file=sys.stderr)
    except (LullError, OSError) as error:
        print(f"lull: the result was not sent: {one_line(str(error))}", file=sys.stderr)
