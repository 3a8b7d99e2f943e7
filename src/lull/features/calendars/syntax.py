"""iCalendar's lines and components, read as a stream and as leniently as real files need.

Whole-file parsers take ten times the time and memory, and give up on a calendar for one bad line.
"""

import io
import quopri
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import BinaryIO, NamedTuple

from lull.errors import BadInput
from lull.text import decode, printable

_LINE = re.compile(r"[\s\ufeff]*([\w-]+)\s*([;:].*)", re.S)
_PARAMETERS = re.compile(r'(?:[^":]+|"[^"]*")*+(?=:)')
_PARAMETER = re.compile(r'(?:;|^:)\s*([\w-]+)\s*=\s*(?:"([^"]*)"|((?:\\;|[^;])*))')
_ESCAPE = re.compile(r'\\([\\;,:nN"])')
_COMPONENT = re.compile("[A-Z][A-Z0-9-]*")
OBSERVANCES = ("STANDARD", "DAYLIGHT")
_NEVER_NESTED = {"VEVENT", "VTODO", "VJOURNAL", "VFREEBUSY", "VTIMEZONE"}


class Property(NamedTuple):
    parameters: dict[str, str]
    value: str


@dataclass(slots=True)
class Component:
    name: str
    lines: dict[str, list[str]] = field(default_factory=dict)
    """The text after each property's name, by name. Most are never needed, so they are parsed on use."""
    children: list["Component"] = field(default_factory=list)
    closed: bool = True

    def properties(self, name: str) -> list[Property]:
        return [_split(line) for line in self.lines.get(name, ())]

    def value(self, name: str) -> str:
        lines = self.lines.get(name)
        if not lines:
            return ""
        return lines[0][1:].strip() if lines[0][0] == ":" else _split(lines[0]).value

    def text(self, name: str) -> str:
        value = self.value(name)
        if "=" in value and self.properties(name)[0].parameters.get("ENCODING", "").upper() == "QUOTED-PRINTABLE":
            value = decode(quopri.decodestring(value.encode(errors="surrogateescape")))
        return unescape(value)


def components(file: BinaryIO) -> Iterator[Component]:
    """Yield each top-level component (event, time zone) as it ends, and then the VCALENDAR that held them."""
    calendar: Component | None = None
    inside: list[Component] = []
    for line in filter(None, map(_LINE.match, _unfold(_text_lines(file)))):
        name, rest = line[1].upper(), line[2]
        if name not in ("BEGIN", "END"):
            if holder := inside[-1] if inside else calendar:
                holder.lines.setdefault(name, []).append(rest)
            continue
        kind = rest[1:].strip(" \t\0\x1a").upper()
        if not _COMPONENT.fullmatch(kind) or (name, kind, len(inside)) == ("END", "VALARM", 1):
            continue  # Such as "End: 5 pm" in notes that were not folded, or one END too many.
        if kind in _NEVER_NESTED or kind == "VCALENDAR" or (name == "END" and len(inside) == 1):
            yield from inside[:1]
            inside = []
        if kind == "VCALENDAR":
            if calendar:
                yield calendar
            calendar = Component(kind) if name == "BEGIN" else None
        elif name == "END":
            del inside[-1:]
        elif calendar or inside or kind in _NEVER_NESTED:
            calendar = calendar or Component("VCALENDAR")
            if kind in OBSERVANCES:
                del inside[1:]  # The one before may lack its END.
            inside.append(Component(kind))
            if len(inside) > 1:
                inside[-2].children.append(inside[-1])
    if inside:
        raise BadInput(f"it is cut off in the middle of a {inside[0].name[:20]}. Save or download it again")
    if calendar:
        calendar.closed = False
        yield calendar


def unescape(value: str) -> str:
    if not value.isascii():
        value = decode(value.encode(errors="surrogateescape"))
    if "\\" in value:
        value = _ESCAPE.sub(lambda found: "\n" if found[1] in "nN" else found[1], value)
    return printable(value).strip()


def _text_lines(file: BinaryIO) -> Iterable[str]:
    is_utf16 = b"\0" in file.read(4)
    file.seek(0)
    if is_utf16:
        file = io.BytesIO(decode(file.read()).encode(errors="replace"))
    # Bytes that are not UTF-8 are kept until a value is whole: a fold may split a character.
    return io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape")


def _unfold(lines: Iterable[str]) -> Iterator[str]:
    pieces: list[str] = []
    margin = ""
    for ended_line in lines:
        line = ended_line.rstrip("\n").removeprefix(margin)
        if not line:
            continue
        if not pieces:
            # A calendar pasted from a page may be indented as a whole.
            margin = line[: len(line) - len(line.lstrip())] if line.strip() else ""
            pieces = line.lstrip().splitlines()
        elif pieces[-1][-1:] == "=" and "=QUOTED-PRINTABLE" in pieces[0][:100]:
            pieces[-1:] = [pieces[-1][:-1], line]
        elif line[0] in " \t":
            pieces.append(line[1:])
        else:
            yield "".join(pieces)
            pieces = [line]
    yield "".join(pieces)


def _split(line: str) -> Property:
    balanced = _PARAMETERS.match(line)
    head = balanced[0] if balanced else line.partition(":")[0]
    return Property(parameters_in(head), line[len(head) + 1 :].strip())


def parameters_in(head: str) -> dict[str, str]:
    return {name.upper(): (quoted or bare).strip() for name, quoted, bare in _PARAMETER.findall(head)}
