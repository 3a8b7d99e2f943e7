"""A JSON merge patch, applied to config.toml's document."""

import tomllib
from collections.abc import Callable, Mapping, MutableMapping
from contextlib import suppress
from difflib import SequenceMatcher
from typing import Any

from lull.errors import BadInput
from lull.text import has_lone_surrogate

DEEPEST = 6

Style = Callable[[Any], Any]


def apply_patch(document: MutableMapping[str, Any], patch: Mapping[str, Any]) -> None:
    """Null returns a key to its default. `{"$add": item}` and `{"$remove": item}` change a list."""
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    _check(patch, DEEPEST)
    before = tomlkit.dumps(document)
    wanted = tomllib.loads(before)
    _merge(wanted, patch, _as_it_is)
    # Among dotted keys, tomlkit puts a new table's header where it swallows the lines after it. So try first.
    for style in (_as_it_is, inline):
        with suppress(ValueError, TOMLKitError):
            _merge(trial := tomlkit.parse(before), patch, style)
            if _without_empty(tomllib.loads(tomlkit.dumps(trial))) == _without_empty(wanted):
                return _merge(document, patch, style)
    raise BadInput("That change does not fit into config.toml as it is written. Make it in the file itself")


def _check(value: object, depth: int) -> None:
    if depth < 0:
        raise BadInput("No setting is nested that deeply")
    if isinstance(value, str) and has_lone_surrogate(value):
        raise BadInput("A setting cannot hold a lone surrogate, which is not valid Unicode")
    if isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(part, depth - 1)


def _merge(table: MutableMapping[str, Any], patch: Mapping[str, Any], style: Style) -> None:
    for key, value in patch.items():
        if value is None:
            table.pop(key, None)
        elif _is_list_of_text(value) and _is_list_of_text(table.get(key)):
            _edit_list(table[key], value)
        elif not isinstance(value, dict):
            table[key] = style(_without_nulls(value))
        elif "$add" in value or "$remove" in value:
            _change_list(table, key, value, style)
        elif isinstance(table.get(key), MutableMapping):
            _merge(table[key], value, style)
        else:
            # Filled before it is put in, as tomlkit loses what is added to a new table of a scattered one.
            _merge(new := dict[str, Any](), value, _as_it_is)
            table[key] = style(new)


def _is_list_of_text(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, str) for item in value)


def _edit_list(items: list[str], wanted: list[str]) -> None:
    """Item by item, so that those that stay keep their lines and the comments beside them."""
    changes = SequenceMatcher(None, list(map(str, items)), wanted).get_opcodes()
    for change, start, end, first, last in reversed(changes):
        if change != "equal":
            for item in reversed(wanted[first:last]):
                items.insert(end, item)
            for index in reversed(range(start, end)):
                del items[index]


def _change_list(table: MutableMapping[str, Any], key: str, change: Mapping[str, Any], style: Style) -> None:
    if key in table and not isinstance(table[key], list):
        table[key] = [table[key]]  # A list of one may be written bare.
    if (removed := change.get("$remove")) is not None and removed in table.get(key, ()):
        del table[key][table[key].index(removed)]
        if not table[key]:
            del table[key]
    if (added := _without_nulls(change.get("$add"))) is None:
        return
    if not table.get(key):
        table[key] = style([added])
    elif added not in table[key]:
        table[key].append(added)


def _as_it_is(value: Any) -> Any:
    return value


def inline(value: Any) -> Any:
    """On one line, under no header."""
    import tomlkit

    holder = tomlkit.inline_table()
    holder["value"] = value
    return holder.item("value")


def _without_nulls(value: Any) -> Any:
    """TOML has no null."""
    if isinstance(value, dict):
        return {key: _without_nulls(part) for key, part in value.items() if part is not None}
    return [_without_nulls(part) for part in value if part is not None] if isinstance(value, list) else value


def _without_empty(table: dict[str, Any]) -> dict[str, Any]:
    """A table of dotted keys vanishes with its last key."""
    pruned = {key: _without_empty(part) if isinstance(part, dict) else part for key, part in table.items()}
    return {key: part for key, part in pruned.items() if part != {}}
