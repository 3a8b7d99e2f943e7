"""Reads what ntfy's clients send. docs/ntfy.md lists what is taken and what is ignored."""

import codecs
import json
import re
from collections.abc import Iterable, Mapping
from datetime import tzinfo
from typing import Any

from pydantic import ValidationError

from lull import limits
from lull.core.draft import Draft
from lull.errors import BadInput
from lull.settings.fields import explain
from lull.text import decode

Options = dict[str, str]

_SPELLINGS = {
    "message": "message m",
    "title": "title t",
    "priority": "priority prio p",
    "tags": "tags tag ta",
    "click": "click",
    "delay": "delay at in",
    "sequence_id": "sequence-id sid",
    "attach": "attach a",
    "filename": "filename file f",
}
_PRIORITIES = {"min": 1, "low": 2, "default": 3, "high": 4, "max": 5, "urgent": 5, "0": 3}
_PRIORITIES |= {str(number): number for number in range(1, 6)}
_HTTP_PRIORITY = re.compile(r"u=\d(, *i)?|i")
"""Browsers and proxies send a Priority header of their own (RFC 9218)."""


def read_options(headers: Iterable[tuple[bytes, bytes]], query: Mapping[str, str]) -> Options:
    """A header goes before a query parameter."""
    in_headers = {name.decode("latin-1"): value for name, value in headers if value.strip()}
    if _HTTP_PRIORITY.fullmatch(in_headers.get("priority", b"").decode("latin-1")):
        del in_headers["priority"]
    in_query = {name.lower(): value.strip() for name, value in query.items()}
    options = {}
    for option, spellings in _SPELLINGS.items():
        names = [f"{prefix}{name}" for name in spellings.split() for prefix in ("x-", "")]
        given = [_header_text(in_headers[name]) for name in names if name in in_headers]
        if value := next(filter(None, [*given, *map(in_query.get, names)]), None):
            options[option] = value.replace("\\n", "\n") if option == "message" else value
    return options


def read_json(body: bytes) -> Options:
    try:
        fields = json.loads(decode(body))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise BadInput('The body for / is a JSON object, such as {"topic": "cron", "message": "Backup done"}')
    return {name: text for name in ("topic", *_SPELLINGS) if (text := _json_text(name, fields.get(name)))}


def with_body(options: Options, body: bytes) -> Options:
    """The body is the message or, beside a file's name, an attachment. Only text is kept of one."""
    is_binary = b"\0" in body and not body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    if is_binary or ("filename" in options and len(body) > limits.CONTENT_CHARS - len(options.get("message", "")) - 2):
        text = f"(Lull keeps no files, so {options.get('filename', 'the attachment')} was left out.)"
    else:
        text = decode(body).replace("\r\n", "\n").strip()
    caption = options.get("message") if is_binary or "filename" in options or not text else None
    return {**options, "message": "\n\n".join(filter(None, (caption, text)))}


def to_draft(options: Options) -> Draft:
    priority = _PRIORITIES.get(options.get("priority", "default").strip().lower())
    if priority is None:
        raise BadInput("priority: it is 1 to 5, or min, low, default, high, max or urgent")
    try:
        return Draft(
            content=options.get("message", "").strip() or "triggered",
            title=options.get("title"),
            urgency=priority,
            sender=options["topic"],
            key=options.get("sequence_id"),
            url=options.get("click") or options.get("attach"),
        )
    except ValidationError as error:
        raise BadInput(explain(error)) from error


async def read_delay(text: str, now: float, zone: tzinfo) -> float:
    """The instant in `30m`, a number of seconds, a Unix time, an ISO time, `8:30am` or `tomorrow, 10am`."""
    from lull.times.reading import Purpose
    from lull.times.worker import read_in_worker

    typed = text.strip()
    if re.fullmatch(r"\d{9,20}", typed):
        instant = float(typed)
    else:
        is_seconds = re.fullmatch(r"(?i)(?:in )?\d{1,9}(?:\.\d{1,9})?", typed)
        try:
            instant = await read_in_worker(f"{typed}s" if is_seconds else typed, now, zone, Purpose.DELAY)
        except BadInput as error:
            raise BadInput(f"delay: {error}") from None
    if instant > now + limits.DURATION_SECONDS:
        raise BadInput(f"delay: it is past the limit of {limits.DURATION_SECONDS // 86400:,} days")
    return instant


def _header_text(value: bytes) -> str:
    """Raw UTF-8, or RFC 2047."""
    from email.errors import HeaderParseError
    from email.header import decode_header

    def word(match: re.Match[str]) -> str:
        try:
            ((data, charset),) = decode_header(match[1])
            return data.decode(charset or "ascii", errors="replace") if isinstance(data, bytes) else match[0]
        except (HeaderParseError, LookupError, ValueError):
            return match[0]  # It only looked encoded.

    return re.sub(r"(=\?[\w-]+\?[bBqQ]\?[^?]*\?=)(?:\s+(?==\?))?", word, decode(value).strip())


def _json_text(name: str, value: Any) -> str | None:
    if name == "tags" and isinstance(value, list):
        return ",".join(map(str, value))
    if name in ("priority", "delay") and type(value) is int:
        return str(value)
    if value is not None and not isinstance(value, str):
        raise BadInput(f"{name}: it must be a string{' or a whole number' if name == 'priority' else ''}")
    return value
