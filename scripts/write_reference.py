"""Writes docs/settings.md and docs/commands.md from the code. A test fails when they are out of date."""

import ast
import inspect
import json
from collections.abc import Iterator
from datetime import time
from itertools import pairwise
from pathlib import Path
from typing import get_args, get_origin

import typer
from pydantic.fields import FieldInfo
from typer.core import TyperCommand, TyperGroup

from lull.cli.app import SECTIONS, build
from lull.settings.fields import Hours, Section
from lull.settings.schema import Settings

DOCS = Path(__file__).parent.parent / "docs"
SETTINGS_LEAD = """# Settings

<!-- Written by scripts/write_reference.py -->

`config.toml` is optional, and an edit takes effect within seconds. A wrong or unknown key stops `lull serve` with
exit status 2; while Lull runs, it is a notice, and the last good settings stay in force. The cockpit edits the same
file and keeps your comments.

| | `config.toml`, `soul.md` | `lull.db`, `token`, `secrets.json` |
| --- | --- | --- |
| With `LULL_HOME` set | That folder | That folder |
| Linux | `~/.config/lull` | `~/.local/share/lull` |
| macOS | `~/Library/Application Support/lull` | The same |
| Windows | `%LOCALAPPDATA%\\lull` | The same |

```toml
timezone = "Europe/Berlin"
quiet_hours = "22:00-07:30"
me = ["me@example.com"]
break_through = ["pager"]

[[calendars]]
url = "work.ics"

[git]
repos = ["~/code/app"]

[senders.newsletter]
digest_only = true
```

A duration is a number of seconds, or text like `"90s"`, `"10m"`, `"2h"` or `"7d"`. A relative path counts from the
file's folder. Commands find a Lull on another machine through `LULL_URL` and `LULL_TOKEN`, and a model's key may come
from `LULL_LLM_API_KEY`.
"""
COMMANDS_LEAD = """# Commands

<!-- Written by scripts/write_reference.py -->

Each has `--help`, with examples. The exit status is 0 on success, 2 for bad input and 1 for any other failure, with
one line on standard error. It is 130 when Ctrl-C interrupts a command. `lull --install-completion` sets up your shell.
"""


def settings_page() -> str:
    return SETTINGS_LEAD + "".join(_tables(Settings, "", "Top level"))


def _tables(section: type[Section], path: str, heading: str) -> list[str]:
    meanings, rows, below = _docstrings(section), [], []
    for name, field in section.model_fields.items():
        inner = next((kind for kind in (field.annotation, *get_args(field.annotation)) if _is_section(kind)), None)
        if inner:
            form = {tuple: "`[[{}]]`", dict: "`[{}.NAME]`"}.get(get_origin(field.annotation), "`[{}]`")
            below += _tables(inner, f"{path}{name}.", form.format(path + name))
        else:
            default = "" if name == "timezone" or field.is_required() else _default(field)
            rows.append(f"| `{name}` | {default} | {meanings[name]} |\n")
    table = [f"\n## {heading}\n\n| Key | Default | Meaning |\n| --- | --- | --- |\n", *rows]
    return (table if rows else []) + below


def _is_section(kind: object) -> bool:
    return get_origin(kind) is None and inspect.isclass(kind) and issubclass(kind, Section)


def _docstrings(section: type[Section]) -> dict[str, str]:
    found = {}
    for kind in filter(_is_section, reversed(section.__mro__)):
        for field, text in pairwise(ast.parse(inspect.getsource(kind)).body[0].body):
            if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr):
                found[field.target.id] = " ".join(text.value.value.split())
    return found


def _default(field: FieldInfo) -> str:
    value = field.get_default(call_default_factory=True)
    if isinstance(value, Hours | time):
        value = str(value) if isinstance(value, Hours) else f"{value:%H:%M}"
    elif "_parse_seconds" in repr(field.metadata) and value:
        units = {"d": 86400, "h": 3600, "m": 60, "s": 1}
        unit = next((unit for unit, size in units.items() if value % size == 0), "s")
        value = f"{value / units[unit]:g}{unit}"
    return "" if value is None else f"`{json.dumps(value, ensure_ascii=False)}`"


def commands_page() -> str:
    commands = typer.main.get_command(build()).commands
    page = COMMANDS_LEAD
    for heading, names in SECTIONS.items():
        page += f"\n## {heading}\n\n| Command | Does | Options |\n| --- | --- | --- |\n"
        page += "".join(row for name in names.split() for row in _rows(commands[name], f"lull {name}"))
    return page


def _rows(command: TyperCommand | TyperGroup, path: str) -> Iterator[str]:
    below = getattr(command, "commands", {})
    if not below or command.invoke_without_command:
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        words = [
            (p.metavar or p.name).upper() if p.required else f"[{(p.metavar or p.name).upper()}]" for p in arguments
        ]
        options = " ".join(f"`{p.opts[0]}`" for p in command.params if p not in arguments and not p.hidden)
        usage = " ".join([path, *words]).replace("|", "\\|")
        yield f"| `{usage}` | {command.get_short_help_str(200)} | {options} |\n"
    for name, inner in below.items():
        yield from _rows(inner, f"{path} {name}")


if __name__ == "__main__":
    (DOCS / "settings.md").write_text(settings_page())
    (DOCS / "commands.md").write_text(commands_page())
