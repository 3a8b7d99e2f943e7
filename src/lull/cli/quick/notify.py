"""`lull notify`."""

import json
import sys
from typing import Any

from lull import limits
from lull.cli.quick.arguments import Parser
from lull.client import outbox
from lull.client.api import Unreachable
from lull.errors import TooLarge
from lull.glossary import meanings
from lull.text import decode, one_line, parse_duration


def parser() -> Parser:
    parser = Parser("notify")
    parser.add_argument("content", metavar="TEXT")
    parser.add_argument("--urgency", "-u", type=int)
    for flag in ("--sender", "--key", "--title", "--url", "--expires-in", "--max-wait"):
        parser.add_argument(flag)
    parser.add_argument("--requested", action="store_true")
    parser.add_argument("--json", action="store_true", dest="as_json")
    return parser


def main(arguments: list[str]) -> None:
    notify(**vars(parser().parse_args(arguments)))


def notify(content: str, as_json: bool, **options: Any) -> None:
    message = {name: value for name, value in options.items() if value is not None}
    message["content"] = _read_input() if content == "-" else content
    for name in {"expires_in", "max_wait"} & message.keys():
        message[name] = parse_duration(message[name])
    answer = send_or_keep(message)
    if as_json:
        print(json.dumps(answer))
    elif "history" in answer:
        print(one_line(f"{answer['id']}  {answer['status']}: {answer['reason']}"))
        for meaning in meanings(answer["reason"]) if sys.stdout.isatty() else ():
            print(f"  {meaning}")


def send_or_keep(message: dict[str, Any], timeout: float = 10.0) -> Any:
    try:
        return outbox.send(message, timeout)
    except Unreachable as cause:
        outbox.check(message)
        outbox.keep(message, cause)
        reason = f"{cause}. The message is kept for the next start."
        print(f"lull: {reason}", file=sys.stderr)
        return {**message, "status": "held", "reason": reason}


def _read_input() -> str:
    most = 4 * limits.CONTENT_CHARS
    data = sys.stdin.buffer.read(most + 1)
    if len(data) > most:
        raise TooLarge(f"content: it is past the limit of {limits.CONTENT_CHARS:,} characters")
    return decode(data).replace("\r\n", "\n").rstrip()
