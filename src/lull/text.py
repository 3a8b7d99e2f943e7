"""Text as people type and read it: durations, counts, and strings from outside."""

import codecs
import re

from lull import limits
from lull.errors import BadInput

_UNIT_SECONDS = {
    name: seconds
    for seconds, names in {
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86400: "d day days",
        7 * 86400: "w week weeks",
    }.items()
    for name in names.split()
}
_NUMBER = r"\d{1,12}(?:\.\d+)?"
_AMOUNT = re.compile(rf"({_NUMBER})\s*([a-z]+)\s*")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LINE_BREAK = re.compile("\r\n|[\t-\r\x1c-\x1e\x85\u2028\u2029]")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def parse_duration(text: str) -> float:
    """Seconds in `90`, `90s`, `10m` or `1h 30m`."""
    typed = text.strip().lower()
    if len(typed) > limits.NAME_CHARS:
        raise BadInput(f"{shorten(text, 40)!r} is not a duration: it is longer than {limits.NAME_CHARS} characters")
    amounts = [(typed, "s")] if re.fullmatch(_NUMBER, typed) else _AMOUNT.findall(typed)
    leftover = _AMOUNT.sub("", typed) if amounts != [(typed, "s")] else ""
    if not amounts or leftover or any(unit not in _UNIT_SECONDS for _, unit in amounts):
        raise BadInput(f"{shorten(text, 40)!r} is not a duration: write one like 90s, 10m or 2h")
    seconds = sum(float(number) * _UNIT_SECONDS[unit] for number, unit in amounts)
    if seconds > limits.DURATION_SECONDS:
        raise BadInput(f"{text!r} is past the limit of {say_duration(limits.DURATION_SECONDS)}")
    return seconds


def say_duration(seconds: float) -> str:
    if round(seconds) < 60:
        return count(round(seconds), "second")
    hours, minutes = divmod(round(seconds / 60), 60)
    if hours >= 48:
        return count(round(hours / 24), "day")
    parts = [count(amount, unit) for amount, unit in ((hours, "hour"), (minutes, "minute")) if amount]
    return " ".join(parts)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def sentence(text: str) -> str:
    """With a full stop, and a capital unless it starts with a path or a host."""
    first, _, rest = text.rstrip(". ").partition(" ")
    return f"{first.capitalize() if first.isalpha() and first.islower() else first} {rest}".rstrip() + "."


def shorten(text: str, width: int) -> str:
    """One line of at most `width` characters."""
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def fold_case(text: str) -> str:
    """For comparing in any letter case. Turkish dotted and dotless I both count as i, unlike with `casefold`."""
    return text.casefold().replace("i\u0307", "i").replace("\u0131", "i")


def has_lone_surrogate(text: str) -> bool:
    return not text.isascii() and _SURROGATE.search(text) is not None


def printable(text: str) -> str:
    """Text that can be stored, and shown without steering a terminal."""
    return text if text.isprintable() else _CONTROL.sub("", _SURROGATE.sub("\ufffd", text))


def one_line(text: str) -> str:
    """Printable text with spaces for its line breaks and tabs, so that it cannot pass for a line of Lull's own."""
    return printable(_LINE_BREAK.sub(" ", text))


def decode(data: bytes) -> str:
    """A text file as editors save it: UTF-8 or UTF-16, with or without a byte order mark, or else Windows-1252.

    These are rules and not a detector's guess, because a guess goes wrong on texts as short as a message.
    """
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    if b"\0" in data[:2]:
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
