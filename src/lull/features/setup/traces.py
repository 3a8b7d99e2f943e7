"""What Lull has put outside its home, found by looking: set-up and the single commands keep no list of it."""

import asyncio
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lull.client.reports import AGENT_NAMES
from lull.client.running_marks import marks_folder
from lull.features.agents import hook_files, mcp_registration, mcp_removal
from lull.features.setup.login.systems import this_system
from lull.settings.file import edit_settings, load_settings
from lull.settings.home import Home
from lull.settings.patch import apply_patch

_TOAST_KEY = r"Software\Classes\AppUserModelId\Lull"


class Trace(NamedTuple):
    description: str
    remove: Callable[[], Iterable[str] | None]
    """Returns what the user should know afterwards."""
    stops_lull: bool = False


Search = Callable[[], Iterable[Trace]]


def searches(home: Home) -> list[Search]:
    """In the order of removal. Each can fail alone."""
    return [
        # First, so that a file that holds both can then be put back to the byte.
        *(partial(_mcp_server, agent) for agent in hook_files.AGENTS),
        *(partial(_hooks, agent) for agent in hook_files.AGENTS),
        partial(_marks_of_agents, home),
        partial(_apps_setting, home),
        _notification_service,
        _gnome_extension,
        partial(_login, home),
        _toast_sender,
    ]


def _mcp_server(agent: str) -> Iterator[Trace]:
    for place in mcp_removal.registrations(agent):
        description = f"Lull's MCP server in {AGENT_NAMES[agent]}'s {mcp_registration.settings_file(agent)}"
        yield Trace(description + f", for {place}" * bool(place), partial(mcp_removal.unregister, agent, place))


def _hooks(agent: str) -> Iterator[Trace]:
    for path in hook_files.files_of(agent):
        backup = hook_files.backup_of(path)
        if hook_files.mentions_lull(path):
            and_backup = ", and its backup of that file" * backup.exists()
            yield Trace(f"Lull's hooks in {AGENT_NAMES[agent]}'s {path}{and_backup}", partial(_unhook, agent, path))
        elif backup.exists() and path.exists():
            yield Trace(f"Lull's backup {backup}", backup.unlink)


def _unhook(agent: str, path: Path) -> None:
    for change in hook_files.plan(agent, installing=False, only=path):
        hook_files.uninstall(change)
    hook_files.backup_of(path).unlink(missing_ok=True)


def _marks_of_agents(home: Home) -> Iterator[Trace]:
    if (folder := Path(marks_folder())).is_dir() and not folder.is_relative_to(home.data_dir):
        yield Trace(f"The hooks' cache {folder}", partial(shutil.rmtree, folder))


def _apps_setting(home: Home) -> Iterator[Trace]:
    def switch_off() -> None:
        edit_settings(home, lambda document: apply_patch(document, {"apps": {"enabled": None}}))

    if load_settings(home).apps.enabled:
        yield Trace("The setting that holds other apps' notifications", switch_off)


def _notification_service() -> Iterator[Trace]:
    if sys.platform == "linux":
        from lull.features.apps import setup

        if changes := asyncio.run(setup.changes()):
            yield Trace(f"Lull's hold on notifications: {', '.join(changes)}", lambda: asyncio.run(setup.undo()))


def _gnome_extension() -> Iterator[Trace]:
    if sys.platform == "linux":
        from lull.features.desktop.probes.gnome import extension_folder, remove_extension

        def remove() -> None:
            if extension_folder().exists():  # It may have gone with the hold on notifications.
                asyncio.run(remove_extension())

        if extension_folder().exists():
            yield Trace(f"The GNOME extension {extension_folder()}", remove)


def _login(home: Home) -> Iterator[Trace]:
    system = this_system()
    if system.entry(home).exists():
        places = ", ".join(system.places(home))
        yield Trace(f"Starting at login: {places}", partial(system.uninstall, home), stops_lull=True)


def _toast_sender() -> Iterator[Trace]:
    if sys.platform == "win32":
        import winreg

        try:
            winreg.OpenKey(winreg.HKEY_CURRENT_USER, _TOAST_KEY).Close()
        except FileNotFoundError:
            return
        removal = partial(winreg.DeleteKey, winreg.HKEY_CURRENT_USER, _TOAST_KEY)
        yield Trace(f"Lull's name for its pop-ups, in the registry at HKCU\\{_TOAST_KEY}", removal)
    yield from ()
