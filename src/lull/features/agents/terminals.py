"""Finds a terminal on the screen, to tell whether the user is looking at it and to bring it to the front.

A terminal is a tmux pane, a window, or a pane within a window. The window is one of those that the nearest ancestor
with any windows owns. tmux hides the ancestry, so there the search starts again from a tmux client. Wherever more than
one answer remains, nothing counts as seen and nothing is moved.
"""

import re
import sys
import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

from lull.client.process_table import ProcessTable, environment_of
from lull.errors import LullError
from lull.features.agents.origin import Origin, Terminal
from lull.features.agents.store import MessageSource
from lull.features.agents.tmux import TmuxClient, TmuxServer, read_server
from lull.system.processes import run_program

_TERMINAL_PROGRAMS = (
    *("alacritty", "foot", "ghostty", "gnome-terminal", "kgx", "kitty", "konsole", "lxterminal", "mate-terminal"),
    *("ptyxis", "qterminal", "terminator", "tilix", "urxvt", "wezterm", "xfce4-terminal", "xterm"),
)
"""How their names begin. An editor's window can be in front with its terminal hidden."""


class CannotGo(LullError):
    http_status = 409


class TerminalGone(CannotGo):
    """There is no such terminal to go to, as opposed to several that it may be."""


class Window(NamedTuple):
    id: str
    pid: int
    title: str
    is_in_front: bool


class Windows(Protocol):
    async def all(self) -> Sequence[Window]:
        """Empty on a desktop that Lull cannot ask. Raises LullError if it could, and that fails."""

    async def activate(self, window: Window) -> None: ...


class NoWindows:
    async def all(self) -> Sequence[Window]:
        return ()

    async def activate(self, window: Window) -> None:
        raise CannotGo("Lull sees no desktop")


class TerminalFinder:
    """One look at the screen. It asks tmux and the desktop at most once each, so make a new one for each look."""

    def __init__(self, desktop: Windows) -> None:
        self._desktop = desktop
        self._windows: Sequence[Window] | None = None
        self._servers: dict[str, TmuxServer] = {}

    async def is_in_front(self, source: MessageSource, used_within: float) -> bool:
        """True only where that is certain. Without windows, a tmux client must have been used within that time."""
        terminal = await self._choose(source)
        if terminal is None:
            return False
        if not terminal.tmux:
            return await self._fills_front_window(terminal, source.task)
        server = await self._server(terminal)
        if (pane := server.pane_of(terminal)) is None:
            return False
        for client in server.clients:
            if client.pane != pane.id or client.has_focus is False:
                continue
            outer = self._terminal_of(client)
            if not (windows := await self._windows_of(outer, source.task)):
                if client.has_focus and time.time() - client.active_at < used_within:
                    return True
            elif (client.has_focus and any(window.is_in_front for window in windows)) or await self._fills_front_window(
                outer, source.task
            ):
                return True
        return False

    async def are_in_other_apps(self, origins: Iterable[Origin]) -> bool:
        """True only where it is certain that the user must leave the app in front to see any of them."""
        in_front = {window.pid for window in await self._all_windows() if window.is_in_front}
        holders: set[int] = set()
        for terminal in (terminal for origin in origins for terminal in origin.terminals):
            clients = (await self._server(terminal)).clients if terminal.tmux else ()
            holders.update(terminal.pids, *(self._terminal_of(client).pids for client in clients))
        return bool(in_front) and in_front.isdisjoint(holders)

    async def go(self, source: MessageSource, from_tmux: str | None = None) -> str:
        """Returns what was done. `from_tmux` is the socket of the tmux that the user asks from."""
        terminal = await self._choose(source)
        if terminal is None:
            raise CannotGo("Lull is not sure which terminal is this run's, so it moved nothing")
        if not terminal.tmux:
            if not await self._raise(terminal, await self._only_window(terminal, source.task)):
                raise TerminalGone("Lull finds no window for that terminal. It has closed, or is not on this desktop")
            return "Its app is in front." if sys.platform == "darwin" else "Its window is in front."
        server = await self._server(terminal)
        if (pane := server.pane_of(terminal)) is None:
            raise TerminalGone("Its tmux pane has closed")
        if not server.clients:
            await server.show(pane, None)
            raise CannotGo(f"No terminal is attached to its tmux. `tmux attach -t {pane.id}` shows it")
        client = next((each for each in server.clients if each.session == pane.session), server.clients[0])
        outer = self._terminal_of(client).model_copy(update={"app": terminal.app})
        is_users_own = from_tmux == server.socket and client is server.clients[0]
        window = None if is_users_own else await self._only_window(outer, source.task)
        await server.show(pane, client)
        if is_users_own or await self._raise(outer, window):
            return "Its pane is in front."
        return "tmux shows its pane, but Lull finds no window for that tmux."

    async def _choose(self, source: MessageSource) -> Terminal | None:
        """Under its daemon, Codex's hooks cannot tell one Codex from another. Each puts its task in its title."""
        terminals = source.origin.terminals if source.origin.is_here else []
        if len(terminals) > 1 and source.task:
            titled = [each for each in terminals if _names(await self._title(each), source.task)]
            terminals = titled or terminals
        if len(terminals) > 1:
            terminals = [each for each in terminals if not each.is_elsewhere]
        return terminals[0] if len(terminals) == 1 else None

    async def _title(self, terminal: Terminal) -> str:
        if terminal.tmux:
            pane = (await self._server(terminal)).pane_of(terminal)
            return pane.title if pane else ""
        windows = await self._windows_of(terminal, "")
        return windows[0].title if len(windows) == 1 else ""

    async def _fills_front_window(self, terminal: Terminal, task: str) -> bool:
        windows = await self._windows_of(terminal, task)
        if len(windows) != 1 or not windows[0].is_in_front:
            return False
        (window,) = windows
        if _names(window.title, task):
            return True
        # With more terminals than windows there are tabs, and this one may be behind another.
        owner = self._processes.get(window.pid)
        if owner is None or not is_terminal_program(owner.name):
            return False
        ttys = {each.tty for each in self._processes.all() if each.parent == owner.pid} - {"", owner.tty}
        return len(ttys) == sum(each.pid == owner.pid for each in await self._all_windows())

    async def _only_window(self, terminal: Terminal, task: str) -> Window | None:
        windows = await self._windows_of(terminal, task)
        if len(windows) > 1:
            raise CannotGo(f"Lull is not sure which of {len(windows)} windows has that terminal, so it moved nothing")
        return windows[0] if windows else None

    async def _raise(self, terminal: Terminal, window: Window | None) -> bool:
        if window:
            await self._desktop.activate(window)
        elif sys.platform == "darwin" and terminal.app:
            await run_program(("open", "-b", terminal.app), timeout=10)
        else:
            return False
        return True

    async def _windows_of(self, terminal: Terminal, task: str) -> list[Window]:
        """Those that may hold it."""
        everything = await self._all_windows()
        owners = {window.pid for window in everything}
        owner = next((pid for pid in terminal.pids if pid in owners), None)
        owned = [window for window in everything if window.pid == owner]
        by_id = [window for window in owned if window.id == terminal.window]
        return by_id or [window for window in owned if _names(window.title, task)] or owned

    def _terminal_of(self, client: TmuxClient) -> Terminal:
        pids = [process.pid for process in self._processes.lineage(client.pid)]
        return Terminal.model_construct(pids=pids, window=environment_of(client.pid).get("WINDOWID", ""))

    async def _all_windows(self) -> Sequence[Window]:
        if self._windows is None:
            self._windows = await self._desktop.all()
        return self._windows

    async def _server(self, terminal: Terminal) -> TmuxServer:
        if terminal.tmux not in self._servers:
            self._servers[terminal.tmux] = await read_server(terminal.tmux)
        return self._servers[terminal.tmux]

    @cached_property
    def _processes(self) -> ProcessTable:
        return ProcessTable()


def is_terminal_program(name: str) -> bool:
    return name.startswith(_TERMINAL_PROGRAMS) or name == "st"


def _names(title: str, task: str) -> bool:
    """Whether the task is a whole part of the title, as in "✳ Fix tests" or "Working | Fix tests | api"."""
    return bool(task) and any(re.sub(r"^\W+", "", part).strip() == task for part in re.split(r" [|—–-] ", title))
