"""Keeps config.toml's comments through an edit. tomlkit drops those of whatever is removed or replaced."""

import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher

# Strings are matched too, so that a # or a line break inside one is passed over.
_TOKEN = re.compile(
    r"""
    "{3}(?:\\.|[^\\])*?"{3,5} | '{3}.*?'{3,5} | "(?:\\.|[^"\\])*" | '[^']*'
    | (?P<comment>\#[^\n]*) | (?P<end>\n)
    """,
    re.DOTALL | re.VERBOSE,
)


def keep_comments(before: str, after: str) -> str:
    """`after`, with each comment that only `before` has put back, on a line of its own where it was."""
    old, new = lines_and_comments(before), lines_and_comments(after)
    lost = Counter(comment for _, comment in old if comment) - Counter(comment for _, comment in new)
    if not lost:
        return after
    put_before: dict[int, list[str]] = defaultdict(list)
    for change, start, end, position, _ in SequenceMatcher(None, old, new).get_opcodes():
        for _, comment in old[start:end] if change != "equal" else ():
            if lost[comment]:
                lost[comment] -= 1
                put_before[position].append(f"{comment}\n")
    return "".join("".join(put_before[number]) + line for number, (line, _) in enumerate([*new, ("", "")]))


def lines_and_comments(text: str) -> list[tuple[str, str]]:
    """Each line of valid TOML and its comment, if any. A string of many lines counts as part of one."""
    text += "" if text.endswith("\n") else "\n"
    lines, start, comment = [], 0, ""
    for token in _TOKEN.finditer(text):
        if token["comment"]:
            comment = token["comment"].rstrip()
        elif token["end"]:
            lines.append((text[start : token.end()], comment))
            start, comment = token.end(), ""
    return lines
