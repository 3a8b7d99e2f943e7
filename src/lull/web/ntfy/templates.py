"""The part of Go's template language that looks values up in a JSON body, such as `{{.title}}`.

It has conditions, loops over the body's own lists, and a few functions on text. It reaches nothing but the body, and
every step counts against a limit, so that no template can keep the server busy.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from lull import limits
from lull.errors import BadInput
from lull.text import shorten

Variables = dict[str, Any]
"""By name, with the current value under "." and the whole body under "$"."""

_DEEPEST = 20
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|`[^`]*`|\)[\w.]*|[(|]|[^\s()|"`]+|\S')
_DECLARATION = re.compile(r"(?:(\$\w+)\s*,\s*)?(\$\w+)\s*:=")


def look_up(value: Any, *path: Any) -> Any:
    for key in path:
        if isinstance(value, list) and type(key) is int:
            value = value[key] if 0 <= key < len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) and isinstance(key, str) else None
    return value


def _is_among(value: Any, *others: Any) -> bool:
    return not isinstance(value, list | dict) and value in others


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "index": look_up,
    "first": lambda items: look_up(items, 0),
    "last": lambda items: look_up(items, len(items) - 1),
    "len": len,
    "eq": _is_among,
    "ne": lambda value, other: not _is_among(value, other),
    "lt": lambda value, other: float(value) < float(other),
    "le": lambda value, other: float(value) <= float(other),
    "gt": lambda value, other: float(value) > float(other),
    "ge": lambda value, other: float(value) >= float(other),
    "not": lambda value: not value,
    "and": lambda *values: next((value for value in values if not value), values[-1]),
    "or": lambda *values: next((value for value in values if value), values[-1]),
    "default": lambda otherwise, value=None: value or otherwise,
    "trunc": lambda length, text: _text(text)[:length] if length >= 0 else _text(text)[length:],
    "trim": lambda text: _text(text).strip(),
    "upper": lambda text: _text(text).upper(),
    "lower": lambda text: _text(text).lower(),
    "title": lambda text: _text(text).title(),
}


@dataclass
class _Block:
    """An `if`, `with` or `range`. With no keyword, it prints its expression."""

    keyword: str
    expression: str
    body: list["_Block | str"] = field(default_factory=list)
    otherwise: list["_Block | str"] = field(default_factory=list)


def fill(template: str, body: Any) -> str:
    if len(template) > limits.TEMPLATE_CHARS:
        raise BadInput(f"template: it is past the limit of {limits.TEMPLATE_CHARS:,} characters")
    parts, ending = _parse(_pieces(template), 0)
    if ending:
        raise BadInput(f"template: {{{{{shorten(ending, 40)}}}}} belongs to no if, with or range")
    return "".join(_Filling().write(parts, {".": body, "$": body}))


def _pieces(template: str) -> Iterator[tuple[str, str]]:
    """Each stretch of text, and the action after it. A dash beside the braces takes the spaces on that side."""
    text, *rest = template.split("{{")
    for piece in rest:
        action, closed, following = piece.partition("}}")
        if not closed or not action.strip("- "):
            raise BadInput("template: a {{ is empty or has no }}")
        if re.match(r"-\s", action):
            text, action = text.rstrip(), action[1:]
        if re.fullmatch(r"\s-", action[-2:]):
            following, action = following.lstrip(), action[:-1]
        yield text, action.strip()
        text = following
    yield text, ""


def _parse(pieces: Iterator[tuple[str, str]], depth: int) -> tuple[list[_Block | str], str]:
    """The parts up to an `else` or `end`, and that action."""
    parts: list[_Block | str] = []
    for text, action in pieces:
        parts.append(text)
        keyword = action.split(maxsplit=1)[0] if action else ""
        if keyword in ("else", "end"):
            return parts, action
        if keyword in ("if", "with", "range"):
            parts.append(_parse_block(action, pieces, depth + 1))
        elif action and not action.startswith("/*"):
            parts.append(_Block("", action))
    return parts, ""


def _parse_block(action: str, pieces: Iterator[tuple[str, str]], depth: int) -> _Block:
    if depth > _DEEPEST:
        raise BadInput(f"template: it is nested more than {_DEEPEST} deep")
    keyword = action.split(maxsplit=1)[0]
    block = _Block(keyword, action.removeprefix(keyword).strip())
    block.body, ending = _parse(pieces, depth)
    if ending == "else":
        block.otherwise, ending = _parse(pieces, depth)
    elif re.match(r"else\s+(?:if|with)\s", ending):
        block.otherwise, ending = [_parse_block(ending.removeprefix("else").strip(), pieces, depth + 1)], "end"
    if ending != "end":
        raise BadInput(f"template: {{{{{shorten(action, 40)}}}}} has no {{{{end}}}}")
    return block


class _Filling:
    def __init__(self) -> None:
        self._steps = 0.0

    def write(self, parts: list[_Block | str], variables: Variables) -> Iterator[str]:
        for part in parts:
            if isinstance(part, str):
                self._count(part)
                yield part
                continue
            self._count(part.expression)
            declared = _DECLARATION.match(part.expression)
            value = self._evaluate(part.expression[declared.end() if declared else 0 :], variables)
            key_name, name = declared.groups("") if declared else ("", "")
            if name and part.keyword != "range":
                variables[name] = value
            if not part.keyword:
                yield "" if name else self._show(value)
            elif not value:
                yield from self.write(part.otherwise, variables)
            elif part.keyword == "range":
                for key, item in self._items(value):
                    yield from self.write(part.body, {**variables, ".": item, key_name: key, name: item})
            else:
                yield from self.write(part.body, {**variables, ".": value} if part.keyword == "with" else variables)

    def _count(self, value: Any) -> None:
        """Work on a long text, list or object counts for more."""
        self._steps += 1 + (len(value) / 100 if isinstance(value, str | list | dict) else 0)
        if self._steps > limits.TEMPLATE_STEPS:
            raise BadInput(f"template: it takes more than the limit of {limits.TEMPLATE_STEPS:,} steps")

    def _items(self, value: Any) -> list[tuple[Any, Any]]:
        if not isinstance(value, list | dict):
            raise BadInput("template: range takes a list or an object")
        return sorted(value.items()) if isinstance(value, dict) else list(enumerate(value))

    def _show(self, value: Any) -> str:
        """As Go prints it."""
        self._count(value)
        if isinstance(value, list):
            return f"[{' '.join(map(self._show, value))}]"
        if isinstance(value, dict):
            return f"map[{' '.join(f'{self._show(key)}:{self._show(item)}' for key, item in sorted(value.items()))}]"
        if isinstance(value, float) and value.is_integer():
            return f"{value:.0f}"
        return value if isinstance(value, str) else "<no value>" if value is None else json.dumps(value)

    def _evaluate(self, expression: str, variables: Variables) -> Any:
        try:
            return self._pipeline(iter(_TOKEN.findall(expression)), variables)
        except BadInput:
            raise
        except (TypeError, ValueError, LookupError, OverflowError, RecursionError):
            raise BadInput(f"template: {shorten(expression, 60)!r} does not fit this body") from None

    def _pipeline(self, tokens: Iterator[str], variables: Variables) -> Any:
        """Reads to the end or to a closing bracket. Each command's value is the next one's last argument."""
        command: list[Any] = []
        piped: list[Any] = []
        for token in tokens:
            if token.startswith(")"):
                return look_up(_call(command + piped), *filter(None, token[1:].split(".")))
            if token == "|":
                command, piped = [], [_call(command + piped)]
            else:
                command.append(self._pipeline(tokens, variables) if token == "(" else _term(token, variables))
            self._count((command or piped)[-1])
        return _call(command + piped)


def _term(token: str, variables: Variables) -> Any:
    if token[0] in ".$":
        name, *path = token.split(".")
        return look_up(variables[name or "."], *filter(None, path))
    if token[0] == "`":
        return token[1:-1]
    if token[0] in '"-0123456789' or token in ("true", "false"):
        return json.loads(token, strict=False)
    if token not in _FUNCTIONS:
        raise BadInput(f"template: Lull only looks values up, and has no {shorten(token, 40)!r}")
    return _FUNCTIONS[token]


def _call(command: list[Any]) -> Any:
    first, *arguments = command
    if any(map(callable, arguments)) or (arguments and not callable(first)):
        raise TypeError
    return first(*arguments) if callable(first) else first
