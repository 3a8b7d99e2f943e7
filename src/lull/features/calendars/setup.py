"""The user's calendars in config.toml, and their secrets beside it."""

from collections.abc import Container, MutableMapping
from dataclasses import replace
from itertools import count
from os.path import expanduser
from pathlib import Path
from typing import Any

from lull import limits
from lull.errors import BadInput, NotFound
from lull.features.calendars.source import Source, is_url, name_for
from lull.settings.file import edit_settings, load_settings
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.settings.secrets import read_secret, write_secret
from lull.text import printable


def configured(home: Home, settings: Settings) -> list[Source]:
    """The calendars in the order of config.toml. Repeated names get a number."""
    sources: dict[str, Source] = {}
    for entry in settings.calendars:
        address = entry.url.strip()
        secret = ""
        if entry.type != "ics" or not address:
            secret = read_secret(home, _secret_name(entry.name)) or ""
        if entry.type == "ics":
            address, secret = _resolved(address, home.config_dir) if address else secret, ""
        name = _unused(entry.name or name_for(address), sources)
        sources[name] = Source(name, address, entry.type, entry.username, secret)
    return list(sources.values())


class NameInUse(BadInput):
    def __init__(self, name: str) -> None:
        super().__init__(f"You already have a calendar named {name!r}. Choose another name, or replace that one")


def prepare(home: Home, source: Source, folder: Path, *, overwrite: bool) -> Source:
    """Tidy, check and name a calendar that the user is adding. A relative path is resolved against `folder`."""
    address = source.address.strip().strip("<>\"'")
    if not address:
        raise BadInput("Give the calendar's address, or the path of its file")
    if source.type == "ics":
        address, source = _resolved(address, folder), replace(source, username="", secret="")
    elif source.type == "caldav":
        address = address if is_url(address) else f"https://{address}"
        if "@" in address.split("/")[2] or not (source.username.strip() and source.secret):
            raise BadInput("A CalDAV server needs a user name and a password, given apart from its address")
    source = replace(source, address=address, username=source.username.strip())
    existing = _on_disk(home)
    name = printable(" ".join(source.name.split()))[: limits.NAME_CHARS]
    if not name:
        same = (each.name for each in existing.values() if _is_same(each, source, overwrite=overwrite))
        name = next(same, _unused("Google" if source.type == "google" else name_for(address), existing))
    source = replace(source, name=name)
    _check_name(existing, source, overwrite=overwrite)
    return source


def save(home: Home, source: Source, *, overwrite: bool) -> Settings:
    """Write the calendar and its secret. Another calendar of the same name is replaced only with `overwrite`."""
    import tomlkit

    is_feed = source.type == "ics" and is_url(source.address)
    fields = {"name": source.name, "type": source.type, "url": source.address, "username": source.username}
    entry = {key: value for key, value in fields.items() if value and not (is_feed and key == "url")}
    existing = _on_disk(home)
    _check_name(existing, source, overwrite=overwrite)  # Again: the name may have been taken since `prepare`.
    names = list(existing)

    def change(document: MutableMapping[str, Any]) -> None:
        calendars = document.setdefault("calendars", tomlkit.aot())
        if source.name in names:
            del calendars[names.index(source.name)]
        calendars.append(entry)

    write_secret(home, _secret_name(source.name), source.address if is_feed else source.secret or None)
    return edit_settings(home, change)


def remove(home: Home, name: str) -> Settings:
    names = list(_on_disk(home))
    if name not in names:
        raise NotFound(f"There is no calendar {name!r}. `lull calendar list` shows their names")
    edited = edit_settings(home, lambda document: document["calendars"].pop(names.index(name)))
    write_secret(home, _secret_name(name), None)
    return edited


def _on_disk(home: Home) -> dict[str, Source]:
    """The calendars by name, read afresh: config.toml may have been edited since it was loaded."""
    return {source.name: source for source in configured(home, load_settings(home))}


def _check_name(existing: dict[str, Source], source: Source, *, overwrite: bool) -> None:
    if source.name in existing and not (overwrite or _is_same(existing[source.name], source)):
        raise NameInUse(source.name)


def _is_same(old: Source, new: Source, *, overwrite: bool = False) -> bool:
    """Adding the same calendar again only renews its password, so nothing is lost."""
    if new.type == "google" and new.address == "primary" and not overwrite:
        return False  # Every Google account has a "primary".
    return (old.type, old.address, old.username) == (new.type, new.address, new.username)


def _resolved(address: str, folder: Path) -> str:
    return address if is_url(address) else str(folder / expanduser(address))  # noqa: PTH111 (pathlib's may raise)


def _secret_name(name: str) -> str:
    return f"calendar:{name}"


def _unused(name: str, taken: Container[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return name if name not in taken else next(each for each in numbered if each not in taken)
