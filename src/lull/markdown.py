"""Markdown as plain text, for places that cannot show its formatting."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FENCE = re.compile(r"\s*(```+|~~~+)[^`]*")
_RULE = re.compile(r" {0,3}(?:-{3,}|\*{3,}|_{3,})\s*|\|(?: *:?-+:? *\|)+\s*")
_HEADING = re.compile(r" {0,3}#{1,6} .*\w")
_LINE_MARKS = re.compile(r"^ {0,3}(?:(?:> )+(?:#{1,6} +)?|#{1,6} +)")
_INLINE_MARKS = re.compile(r"[*_`]|~~|\]\(|<https?:")
_ADDRESS = re.compile(r"[/.:#]")


def plain(text: str, keep_asterisks: bool = False) -> str:
    """The text without its Markdown marks. Lines and lists stay as they are, and a link becomes its label.

    Most messages are not Markdown, so what only looks like it is kept: `2*3*4`, `__init__.py`, `C:\\.config`.
    `keep_asterisks` also keeps `*this*`, which in a command is a wildcard.
    """
    lines, fence = [], None
    for line in text.split("\n"):
        marker = _FENCE.fullmatch(line)
        if marker and (fence is None or marker[1].startswith(fence)):
            fence = None if fence else marker[1]
        elif fence:
            lines.append(line)
        elif not _RULE.fullmatch(line):
            # Without a colon, a heading runs into its text wherever the lines are joined.
            colon = ":" if _HEADING.fullmatch(line) and not text.rstrip().endswith(line) else ""
            lines.append(_plain_line(_LINE_MARKS.sub("", line), keep_asterisks) + colon)
    return result if (result := "\n".join(lines)).strip() else text


def _plain_line(line: str, keep_asterisks: bool) -> str:
    if not _INLINE_MARKS.search(line):
        return line
    (inline,) = _parser().parseInline(line)
    return "".join(_texts(inline.children or (), keep_asterisks))


def _texts(tokens: Sequence["Token"], keep_asterisks: bool) -> Iterator[str]:
    closers: list[str] = []
    for index, token in enumerate(tokens):
        if token.nesting == 1:
            before, inside = tokens[index - 1].content if index else "", tokens[index + 1].content
            is_wildcard = token.markup == "*" and (keep_asterisks or before[-1:] not in " ([\"'“")
            is_name = token.markup == "__" and inside.isidentifier()
            closers.append(token.markup if is_wildcard or is_name else "")
            yield closers[-1]
        elif token.nesting == -1:
            yield closers.pop()
        else:
            yield token.content


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class StrictLinkParser(MarkdownIt):
        def validateLink(self, url: str) -> bool:  # noqa: N802
            return bool(_ADDRESS.search(url))  # `rows[0](x)` is code.

    return StrictLinkParser("zero").enable(["emphasis", "strikethrough", "backticks", "link", "image", "autolink"])
