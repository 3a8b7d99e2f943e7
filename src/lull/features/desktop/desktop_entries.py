"""Linux's desktop entries: which apps are installed, and which of them are editors and terminals."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lull import limits
from lull.core.context.apps import bare_name, is_browser

_WORK_CATEGORIES = frozenset({"IDE", "TerminalEmulator", "TextEditor"})
_KEY = re.compile(r"^(Categories|Exec|Hidden|Name|StartupWMClass|Terminal)[ \t]*=(.*)", re.MULTILINE)
_PROGRAM = re.compile(r'(?:"([^"]+)"|(\S+))(?: +(?:--?[\w=-]+|%\w))*')
"""A command with nothing but options after it. In `python3 editor.py`, the program is not the app."""
_ENTRY_BYTES = 256 * limits.KB


def is_installed_work_app(app: str) -> bool:
    """Whether this machine has a desktop entry that calls the app an IDE, a terminal or a text editor."""
    return bool(app) and bare_name(app) in _work_apps(tuple(_folders())) and not is_browser(app)


def find_entry(id: str, name: str) -> Path | None:
    """The installed app with that id, or else the one with that name in any case."""
    files = _entries(tuple(_folders()))

    def is_called_so(file: Path) -> bool:
        return name.casefold() in (file.stem.casefold(), _read_entry(file).get("Name", "").casefold())

    return files.get(id) or next(filter(is_called_so, files.values()), None)


def _folders() -> Iterator[tuple[str, int, int]]:
    """The folders of entries, the user's first, each with numbers that change when an app is installed."""
    own = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")  # noqa: PTH111
    for base in (own, *(os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")):
        with suppress(OSError):  # Most of them do not exist.
            status = Path(folder := f"{base}/applications").stat()
            yield folder, status.st_ino, status.st_mtime_ns


@lru_cache(maxsize=1)
def _work_apps(folders: tuple[tuple[str, int, int], ...]) -> frozenset[str]:
    return frozenset(bare_name(name) for file in _entries(folders).values() for name in _window_names(file))


def _entries(folders: tuple[tuple[str, int, int], ...]) -> dict[str, Path]:
    """Of two entries with one name, the one in the earlier folder counts."""
    return {file.stem: file for folder, _, _ in reversed(folders) for file in Path(folder).rglob("*.desktop")}


def _window_names(file: Path) -> list[str]:
    """The names that the app's windows may have, or none if it is no work app."""
    entry = _read_entry(file)
    has_windows = "true" not in (entry.get("Hidden"), entry.get("Terminal"))
    if not has_windows or _WORK_CATEGORIES.isdisjoint(entry.get("Categories", "").split(";")):
        return []
    command = _PROGRAM.fullmatch(entry.get("Exec", ""))
    program = Path(command[1] or command[2]).name if command else ""
    return [name for name in (file.stem, entry.get("StartupWMClass"), program) if name]


def _read_entry(file: Path) -> dict[str, str]:
    try:
        if not file.is_file():
            return {}
        with file.open(encoding="utf-8-sig", errors="replace") as lines:
            text = lines.read(_ENTRY_BYTES)
    except OSError:  # The desktop's own menu leaves such an entry out too.
        return {}
    main_group = text.partition("[Desktop Entry]")[2].partition("\n[")[0]
    return {key: value.strip() for key, value in _KEY.findall(main_group)}
