"""Reading and editing config.toml."""

import re
import tomllib
from collections.abc import Callable, MutableMapping
from typing import Any

import tzlocal
from pydantic import ValidationError

from lull import limits
from lull.errors import BadInput, LullError, TooLarge
from lull.settings.comments import keep_comments
from lull.settings.fields import explain
from lull.settings.home import Home, write_private
from lull.settings.retention import SHORTEST, too_short
from lull.settings.schema import Settings
from lull.text import decode

_NEW_FILE = """\
# Lull's settings. This file has only what you changed, and an edit takes effect within seconds.
# The usual ones are under Settings in `lull open`, and docs/settings.md in Lull's manual lists them all.

"""


def load_settings(home: Home) -> Settings:
    return _parse(home, _read(home))


def edit_settings(home: Home, change: Callable[[MutableMapping[str, Any]], object]) -> Settings:
    """Apply `change` to the file's document, keeping its comments. A wrong result is not saved."""
    import tomlkit

    def change_text(text: str, _: Settings) -> str:
        change(document := tomlkit.parse(text))
        return tomlkit.dumps(document)

    return edit_settings_text(home, change_text)


def edit_settings_text(home: Home, change: Callable[[str, Settings], str]) -> Settings:
    """The same, for a `change` that is given the file's text and what it says, and returns the new text."""
    before = _read(home)
    try:
        old = _parse(home, before)
    except BadInput as error:
        raise BadInput(f"Nothing was saved, as the settings file has a mistake in it. {error}") from error
    after = change(before, old)
    settings = _parse(home, after)
    for key, kept in settings.retentions.items():
        if kept < SHORTEST and kept != old.retentions[key]:  # One that is there already must not block other changes.
            raise BadInput(too_short(key, kept))
    after = keep_comments(before, after) if home.config.exists() else _NEW_FILE + after
    try:
        home.create()
        write_private(home.config, after.encode())
    except OSError as error:
        raise LullError(f"Cannot write {home.config}: {error.strerror}") from error
    return settings


def _read(home: Home) -> str:
    try:
        with home.config.open("rb") as file:
            data = file.read(limits.SETTINGS_BYTES + 1)
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise BadInput(f"Cannot read {home.config}: {error.strerror}") from error
    if len(data) > limits.SETTINGS_BYTES:
        raise TooLarge(f"{home.config} is past the limit of {limits.SETTINGS_BYTES:,} bytes")
    return re.sub(r"\r+\n?", "\n", decode(data)).rstrip("\0\x1a")


def _parse(home: Home, text: str) -> Settings:
    try:
        values = tomllib.loads(text)
        if "timezone" not in values:
            values["timezone"] = _system_zone(home)
        return Settings.model_validate(values)
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{home.config}: {error}{_syntax_hint(text, error)}") from error
    except RecursionError as error:
        raise BadInput(f"{home.config}: its values are nested too deeply") from error
    except ValidationError as error:
        raise BadInput(f"{home.config}: {explain(error)}") from error


def _syntax_hint(text: str, error: tomllib.TOMLDecodeError) -> str:
    number = re.search(r"line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1 if number else -1]
    # Only the key is repeated, as the value may be a secret address.
    key = re.match(r"\s*([\w.-]+)\s*[=:]", line)
    where = f", in {key[1]}" if key else ""
    if re.search("[“”‘’„]", line):
        return f"{where}: use straight quotes"
    if "\xa0" in line:
        return f"{where}: replace the no-break space with a plain one"
    if "\\" in line:
        return f"{where}: put a path with backslashes in 'single quotes'"
    return where


def _system_zone(home: Home) -> str:
    try:
        tzlocal.reload_localzone()
        return tzlocal.get_localzone_name() or "UTC"
    except (KeyError, ValueError, OSError) as error:
        raise BadInput(f"{home.config}: timezone: set it, as the system's is unclear ({error})") from error
