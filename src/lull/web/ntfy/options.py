"""Reads what ntfy's clients send. docs/api.md lists what is taken and what is ignored."""

import codecs
import json
import re
from collections.abc import Iterable, Mapping
from datetime import tzinfo
from typing import Any

from pydantic import ValidationError

from lull import limits
from lull.core.draft import Draft
from lull.errors import BadInput, TooLarge
from lull.settings.fields import explain
from lull.text import decode, shorten
from lull.web.ntfy.actions import view_links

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
    "actions": "actions action",
    "template": "template tpl",
}
_FILE_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"%PDF-")
_PRIORITIES = {"min": 1, "low": 2, "default": 3, "high": 4, "max": 5, "urgent": 5, "0": 3}
_PRIORITIES |= {str(number): number for number in range(1, 6)}
_HTTP_PRIORITY = re.compile(r"u=\d(, *i)?|i")
"""Browsers and proxies send a Priority header of their own (RFC 9218)."""
_ENCODED_WORD = re.compile(r"(?i)(=\?(?!punycode|idna)[\w-]{1,40}\?[bq]\?[^?]*\?=)(?:\s+(?==\?))?")
"""Python has those two as encodings, and they take quadratic time."""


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
    given = _load_json(body)
    if not isinstance(given, dict):
        raise BadInput('The body for / is a JSON object, such as {"topic": "cron", "message": "Backup done"}')
    fields = {name.lower(): value for name, value in given.items()}  # As Go reads JSON.
    names = [name for name in ("topic", *_SPELLINGS) if name != "template"]
    return {name: text for name in names if (text := _json_text(name, fields.get(name)))}


def with_body(options: Options, body: bytes) -> Options:
    """The body is the message, the values for a template or, beside a file's name, an attachment."""
    if options.get("template", "no").lower() not in ("no", "0", "false"):
        return _with_template(options, body)
    is_utf16 = body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    is_binary = (b"\0" in body and not is_utf16) or body.startswith(_FILE_SIGNATURES)
    if is_binary:
        name = shorten(options.get("filename", "the attachment"), limits.NAME_CHARS)
        text = f"(Lull keeps no files, so {name} was left out.)"
    else:
        text = decode(body).replace("\r\n", "\n").strip()
    is_attachment = is_binary or "filename" in options or len(text) > limits.CONTENT_CHARS
    caption = options.get("message") if is_attachment or not text else None
    return {**options, "message": "\n\n".join(filter(None, (caption, text)))}


def _with_template(options: Options, body: bytes) -> Options:
    from lull.web.ntfy.templates import fill
    from lull.web.ntfy.webhooks import BUILT_IN

    if len(body) > limits.REQUEST_BYTES:
        raise TooLarge(f"template: the body is past the limit of {limits.REQUEST_BYTES:,} bytes")
    name, values = options["template"].lower(), _load_json(body)
    if name not in ("yes", "1", "true", *BUILT_IN):
        raise BadInput(f"template: it is yes, or one of {', '.join(BUILT_IN)}")
    if values is None:
        raise BadInput("template: the body must be JSON")
    if name in BUILT_IN:
        title, lines = BUILT_IN[name](values)
        return {**options, "title": title.strip(), "message": "\n".join(lines)}
    try:
        filled = {key: fill(options[key], values).strip() for key in ("message", "title", "priority") if key in options}
    except RecursionError:
        raise BadInput("template: the body is nested too deeply") from None
    return {key: value for key, value in (options | filled).items() if value}


def _load_json(body: bytes) -> Any:
    try:
        return json.loads(decode(body))
    except (ValueError, RecursionError):
        return None


def to_draft(options: Options) -> Draft:
    """What is too long is cut or left out, since a sender's script cannot try again with less."""
    priority = _PRIORITIES.get(options.get("priority", "default").strip().lower())
    if priority is None:
        raise BadInput("priority: it is 1 to 5, or min, low, default, high, max or urgent")
    views = view_links(options.get("actions", ""))
    addresses = [options.get("click"), options.get("attach"), *(address for _, address in views)]
    url = next((address for address in addresses if address and len(address) <= limits.URL_CHARS), None)
    other_links = "\n".join(f"{label}: {address}" for label, address in views if address != url)
    title = options.get("title")
    try:
        return Draft(
            content=_cut(f"{options.get('message', '').strip() or 'triggered'}\n\n{other_links}".rstrip()),
            title=shorten(title, limits.TITLE_CHARS) if title and len(title) > limits.TITLE_CHARS else title,
            urgency=priority,
            sender=options["topic"],
            key=options.get("sequence_id"),
            url=url,
        )
    except ValidationError as error:
        raise BadInput(explain(error)) from error


def _cut(text: str) -> str:
    """Keeps the start and the end, where a log has its error."""
    if len(text) <= limits.CONTENT_CHARS:
        return text
    end = limits.CONTENT_CHARS // 4
    start = limits.CONTENT_CHARS - end - 100
    return f"{text[:start]}\n\n(Lull cut {len(text) - start - end:,} characters here.)\n\n{text[-end:]}"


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

    return _ENCODED_WORD.sub(word, decode(value).strip())


def _json_text(name: str, value: Any) -> str | None:
    if name == "tags" and isinstance(value, list):
        return ",".join(map(str, value))
    if name == "actions":
        return json.dumps(value) if isinstance(value, list) else None
    if name in ("priority", "delay") and type(value) is int:
        return str(value)
    if value is not None and not isinstance(value, str):
        raise BadInput(f"{name}: it must be a string{' or a whole number' if name == 'priority' else ''}")
    return value
