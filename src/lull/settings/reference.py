"""Describes every setting from its definition, for docs/settings.md and the cockpit's forms."""

import ast
import inspect
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple, TypeGuard, get_args, get_origin

from pydantic.fields import FieldInfo

from lull.settings.fields import Mark, Section
from lull.settings.schema import Settings


class Setting(NamedTuple):
    table: str
    """Its header in config.toml, such as `[gate]`. Empty at the top level."""
    key: str
    """Dotted, such as `gate.snooze`."""
    section: type[Section]

    @property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @property
    def field(self) -> FieldInfo:
        return self.section.model_fields[self.name]

    @property
    def meaning(self) -> str:
        return _docstrings(self.section)[self.name]

    @property
    def is_advanced(self) -> bool:
        return Mark.ADVANCED in self.field.metadata

    @property
    def is_duration(self) -> bool:
        return Mark.DURATION in self.field.metadata


@cache
def all_settings() -> dict[str, Setting]:
    """By key, with those of one table together."""
    return {setting.key: setting for setting in _settings_in(Settings, "", "")}


def _settings_in(section: type[Section], prefix: str, table: str) -> Iterator[Setting]:
    below: list[Setting] = []
    for name, field in section.model_fields.items():
        if inner := next(filter(_is_section, (field.annotation, *get_args(field.annotation))), None):
            headers: dict[object, str] = {tuple: "[[{}]]", dict: "[{}.NAME]"}
            header = headers.get(get_origin(field.annotation), "[{}]").format(prefix + name)
            below += _settings_in(inner, f"{prefix}{name}.", header)
        else:
            yield Setting(table, prefix + name, section)
    yield from below


def _is_section(kind: object) -> TypeGuard[type[Section]]:
    return get_origin(kind) is None and inspect.isclass(kind) and issubclass(kind, Section)


@cache
def _docstrings(section: type[Section]) -> dict[str, str]:
    """Pydantic can collect these too, but it would parse the source at every start."""
    found = {}
    for kind in filter(_is_section, reversed(section.__mro__)):
        (definition,) = ast.parse(inspect.getsource(kind)).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    found[name] = " ".join(text.split())
    return found
