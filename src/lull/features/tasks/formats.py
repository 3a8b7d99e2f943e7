"""Markdown checklists and todo.txt."""

import re
from collections.abc import Iterator
from datetime import date

from lull.features.tasks.task import Task, TaskReading, as_title
from lull.text import shorten

LINE_CHARS = 2000
"""The rest of a longer line is not looked at."""

_LINE_END = re.compile(r"\r\n|\r|\n")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_LIST_MARK = r"(?:[-*+]|\d{1,9}[.)])\s+"
_MARGIN = re.compile(r"[\s>\ufeff]*")
_ITEM = re.compile(rf"(?:{_LIST_MARK}(?:>\s*)*)+")
_CHECKBOX = re.compile(r"\[([\sxX/-])\]\s+(?=\S)")
_FENCE = re.compile(r"`{3,}(?!.*`)|~{3,}")
_CODE_SPAN = re.compile(r"`[^`]*`")
_COMMENT_ENDS = {"<!--": "-->", "%%": "%%"}
_COMMENT = re.compile(r"<!--.*?-->|%%.*?%%")
_SIGNS = {"📅": "due", "📆": "due", "🗓": "due", "✅": "done", "🛫": "start", "⏳": "scheduled", "➕": "created"}
_FIELD = re.compile(
    rf"(?P<sign>[{''.join(_SIGNS)}])\ufe0f?\s*(?:\[\[)?(?P<signed>\d[\d./-]+\d)(?:\]\])?(?:[T ]\d\d:\d\d(?::\d\d)?)?"
    r"|[\[(](?P<name>due|completion|start|scheduled|created|priority|repeat)::(?P<named>(?:\[\[.*?\]\]|[^\])])*)[\])]"
    r"|(?<!\S)due:(?P<bare>\d\S*)",
    re.I,
)
_OTHER_MARKS = re.compile(r"[🔺⏫🔼🔽⏬]\ufe0f?|🔁\ufe0f?[\w ,]*|\s\^[\w-]+\s*$")
_LINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]|\[([^\[\]]+)\]\([^()]*\)")
_EMPHASIS = re.compile(r"(`[^`]*`)|(?<![\w*=/])(\*{1,3}|==)(?=[^\s*=./])([^*=]*[^\s*=])\2(?![\w*=])")
"""Or a code span, in which there is none. Underscores stay, as `__init__` is likelier to be a name."""
_DATE = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]\d\d?:\d\d\S*)?")

_DAY = r"\d{4}-\d\d-\d\d"
_TODO = re.compile(
    rf"(?:(?P<done>x)\s+(?:\([A-Z]\)\s+)?(?:(?P<done_on>{_DAY})\s+)?)?(?:\((?P<priority>[A-Z])\)\s+)?(?:{_DAY}\s+)?"
)
_TODO_FIELD = re.compile(r"(?<!\S)(due|t|pri|rec|h):(\S+)", re.I)


class _Dates:
    """Reads a file's dates. One that could mean two days, such as 01/02/2027, is reported and not guessed."""

    def __init__(self, source: str) -> None:
        self._source = source
        self.problems: list[str] = []

    def read(self, text: str | None, line: int, *, matters: bool = True) -> date | None:
        if not text:
            return None
        try:
            written = _DATE.fullmatch(text.strip("[] .,;"))
            return date(*map(int, written.groups() if written else (0, 0, 0)))
        except ValueError:
            if matters:
                where = f"{self._source}, line {line}"
                self.problems.append(f"{where}: {shorten(text, 40)!r} is not a date. Write one like 2027-01-10.")
            return None


def read_markdown(text: str, source: str) -> TaskReading:
    """`[ ]` and `[/]` are open, `[x]` is done and `[-]` is cancelled. Dates are as Obsidian's plugins write them."""
    tasks, dates = [], _Dates(source)
    for number, item in _list_items(text) if "[" in text else ():
        if not (box := _CHECKBOX.match(item)) or box[1] == "-":
            continue
        words, is_done = _COMMENT.sub("", item[box.end() :]), box[1] in "xX"
        fields = dict(map(_field, _FIELD.finditer(words)))
        bare = _OTHER_MARKS.sub("", _FIELD.sub("", words))
        if title := as_title(_as_shown(bare)):
            task = Task(
                title,
                "markdown",
                source,
                due=dates.read(fields.get("due"), number, matters=not is_done),
                is_important="⏫" in words or "🔺" in words or fields.get("priority") in ("high", "highest"),
                hidden_until=dates.read(fields.get("start"), number, matters=not is_done),
                is_done=is_done,
                done_on=dates.read(fields.get("done") or fields.get("completion"), number, matters=False),
                line=number,
            )
            tasks.append(task)
    return TaskReading(tasks, dates.problems)


def read_todo_txt(text: str, source: str) -> TaskReading:
    """`+project` and `@context` stay in the title, as they are often words of its sentence."""
    tasks, dates = [], _Dates(source)
    for number, line in enumerate(_lines(text), 1):
        line = line.replace("\ufeff", "").strip()
        head = _TODO.match(line)
        assert head, "every part of it is optional"
        words, is_done = line[head.end() :], bool(head["done"])
        fields = {name.lower(): value for name, value in _TODO_FIELD.findall(words)}
        if (title := as_title(_TODO_FIELD.sub("", words))) and fields.get("h") != "1":
            task = Task(
                title,
                "todo.txt",
                source,
                due=dates.read(fields.get("due"), number, matters=not is_done),
                is_important=head["priority"] == "A",
                hidden_until=dates.read(fields.get("t"), number, matters=not is_done),
                is_done=is_done,
                done_on=dates.read(head["done_on"], number, matters=False),
                line=number,
            )
            tasks.append(task)
    return TaskReading(tasks, dates.problems)


def _lines(text: str) -> list[str]:
    return [line[:LINE_CHARS] for line in _LINE_END.split(_COLOUR.sub("", text).rstrip("\x1a\0"))]


def _list_items(text: str) -> Iterator[tuple[int, str]]:
    """The number and text of each list item outside code blocks and comments."""
    fence = comment_end = ""
    in_list = after_prose = False
    for number, line in enumerate(_lines(text), 1):
        content = _MARGIN.sub("", line, count=1).rstrip()
        if comment_end:
            comment_end = "" if comment_end in line else comment_end
        elif fence:
            fence = "" if content.startswith(fence) and not content.strip(fence[0]) else fence
        elif not content:
            after_prose = False
        elif in_list or after_prose or not line.expandtabs(4).startswith("    "):  # Or else it is indented code.
            mark = _ITEM.match(content)
            in_list = bool(mark) or (in_list and (line[0].isspace() or after_prose))
            after_prose, content = not content.startswith("#"), content[mark.end() if mark else 0 :]
            if opened := _FENCE.match(content):
                fence = opened[0]
                continue
            if content.startswith(tuple(_COMMENT_ENDS)):
                left = _COMMENT.sub("", _CODE_SPAN.sub("", content))
                comment_end = next((end for start, end in _COMMENT_ENDS.items() if start in left), "")
            if mark:
                yield number, content


def _as_shown(markdown: str) -> str:
    text = _LINK.sub(lambda link: link[1] or link[2] or "", markdown)
    return _EMPHASIS.sub(lambda found: found[1] or found[3], text)


def _field(found: re.Match[str]) -> tuple[str, str]:
    if found["sign"]:
        return _SIGNS[found["sign"]], found["signed"]
    return (found["name"].lower(), found["named"].strip()) if found["name"] else ("due", found["bare"])
