"""Writes docs/settings.md and docs/commands.md from the code. A test fails when they are out of date."""

import json
from collections.abc import Iterable, Iterator
from datetime import time
from itertools import groupby
from pathlib import Path

import typer
from typer.core import TyperCommand, TyperGroup

from lull.cli.app import SECTIONS, build
from lull.settings.everyday import GROUPS
from lull.settings.fields import Hours
from lull.settings.reference import Setting, all_settings

DOCS = Path(__file__).parent.parent / "docs"
SETTINGS_LEAD = """# Settings

<!-- Written by scripts/write_reference.py -->

Change these under Settings in `lull open`, or in [the file](#the-file). [Other settings](#settings-by-table) follow,
and tuning constants are under [Advanced](#advanced).

## The twenty that people change
"""
THE_FILE = """
## The file

`config.toml` is optional, and an edit takes effect within seconds. A wrong or unknown key stops `lull serve` with
exit status 2; while Lull runs, it is a notice, and the last good settings stay in force. The Settings page edits the
same file and keeps your comments.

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

## Settings by table

A key such as `gate.snooze` is `snooze` under `[gate]`.
"""
ADVANCED_LEAD = """
## Advanced

Tuning constants, which few people need. They are under Settings → Advanced too. `[ambient]` is how Lull guesses your
place, attention and energy, `[bridge]` is when it acts on a change in those, and `[strategist]` is the language
model's unasked advice.
"""
COMMANDS_LEAD = """# Commands

<!-- Written by scripts/write_reference.py -->

Each has `--help`, with examples. The exit status is 0 on success, 2 for bad input and 1 for any other failure, with
one line on standard error. It is 130 when Ctrl-C interrupts a command. `lull --install-completion` sets up your shell.
"""


def settings_page() -> str:
    settings = all_settings()
    page = SETTINGS_LEAD
    for group in GROUPS:
        page += f"\n**{group.heading}**\n\n| On the page | Key | Default | Meaning |\n| --- | --- | --- | --- |\n"
        page += "".join(f"| {each.label} {_row(each.key, settings[each.key])}" for each in group.settings)
    page += THE_FILE + _tables(each for each in settings.values() if not each.is_advanced)
    return page + ADVANCED_LEAD + _tables(each for each in settings.values() if each.is_advanced)


def _tables(settings: Iterable[Setting]) -> str:
    text = ""
    for table, members in groupby(settings, lambda setting: setting.table):
        text += f"\n### {f'`{table}`' if table else 'Top level'}\n\n| Key | Default | Meaning |\n| --- | --- | --- |\n"
        text += "".join(_row(setting.name, setting) for setting in members)
    return text


def _row(key: str, setting: Setting) -> str:
    default = "" if setting.key == "timezone" or setting.field.is_required() else _default(setting)
    return f"| `{key}` | {default} | {setting.meaning} |\n"


def _default(setting: Setting) -> str:
    value = setting.field.get_default(call_default_factory=True)
    if isinstance(value, Hours | time):
        value = str(value) if isinstance(value, Hours) else f"{value:%H:%M}"
    elif setting.is_duration and value:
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
