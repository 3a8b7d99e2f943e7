"""Adds, changes, moves and removes `[[rules]]` in the text of config.toml.

This works on lines because tomlkit counts the comment above a header to the table before it, and would leave it behind
when its rule moves. Places count from 0.
"""

import re
import tomllib
from collections.abc import Callable
from typing import Any

from lull.settings.comments import lines_and_comments
from lull.settings.patch import apply_patch, inline
from lull.settings.rules import TextRule

_HEADER = re.compile(r"""\s*\[\[\s*["']?rules["']?\s*\]\]""")


def add_rule(text: str, place: int, rule: TextRule) -> str:
    import tomlkit

    values = _values(rule)
    if _is_inline(text):
        return _edit_inline(text, lambda rules: rules.insert(place, inline(values)))
    gaps, blocks = _split(text)
    block = f"[[rules]]\n{tomlkit.dumps(values)}"
    if place < len(blocks):
        blocks[place] = f"{block}\n{blocks[place]}"
    elif blocks:
        blocks[-1] += f"\n{block}"
    else:
        return f"{text.rstrip()}\n\n{block}".lstrip()
    return _join(gaps, blocks)


def change_rule(text: str, place: int, rule: TextRule) -> str:
    import tomlkit

    values = _values(rule)
    if _is_inline(text):
        return _edit_inline(text, lambda rules: rules.__setitem__(place, inline(values)))
    gaps, blocks = _split(text)
    lines = [line for line, _ in lines_and_comments(blocks[place])]
    start = next(number for number, line in enumerate(lines, 1) if _HEADER.match(line))
    body = tomlkit.parse("".join(lines[start:]))
    apply_patch(body, {key: values.get(key) for key in TextRule.model_fields if values.get(key) != body.get(key)})
    blocks[place] = "".join(lines[:start]) + tomlkit.dumps(body)
    return _join(gaps, blocks)


def move_rule(text: str, place: int, to: int) -> str:
    if _is_inline(text):
        return _edit_inline(text, lambda rules: rules.insert(to, rules.pop(place)))
    gaps, blocks = _split(text)
    blocks.insert(to, blocks.pop(place))
    return _join(gaps, blocks)


def remove_rule(text: str, place: int) -> str:
    if _is_inline(text):
        return _edit_inline(text, lambda rules: rules.pop(place))
    gaps, blocks = _split(text)
    # Its comments stay, and then the blank line keeps them apart from the next rule.
    if not any(comment for _, comment in lines_and_comments(blocks[place])):
        side = place + 1 if gaps[place + 1] == "\n" else place
        gaps[side] = gaps[side][:-1] if f"\n{gaps[side]}".endswith("\n\n") else gaps[side]
    blocks[place] = ""
    return _join(gaps, blocks)


def _values(rule: TextRule) -> dict[str, Any]:
    return rule.model_dump(mode="json", exclude_defaults=True)


def _is_inline(text: str) -> bool:
    """Whether the file says `rules = [...]`."""
    return "rules" in tomllib.loads(text) and not _split(text)[1]


def _edit_inline(text: str, change: Callable[[Any], object]) -> str:
    import tomlkit

    document = tomlkit.parse(text)
    change(document["rules"])
    return tomlkit.dumps(document)


def _split(text: str) -> tuple[list[str], list[str]]:
    """The text before, between and after the rules, and each rule's own, which includes the comment right above it."""
    lines = [line for line, _ in lines_and_comments(text)]
    gaps, blocks, end = [], [], 0
    for header in (number for number, line in enumerate(lines) if _HEADER.match(line)):
        start = header
        while start > end and lines[start - 1].lstrip().startswith("#"):
            start -= 1
        gaps.append("".join(lines[end:start]))
        end = header + 1
        for number in range(end, len(lines)):
            if (first := lines[number].lstrip()[:1]) == "[":
                break
            if first not in ("", "#"):
                end = number + 1
        blocks.append("".join(lines[start:end]))
    return [*gaps, "".join(lines[end:])], blocks


def _join(gaps: list[str], blocks: list[str]) -> str:
    return "".join(gap + block for gap, block in zip(gaps, [*blocks, ""], strict=True))
