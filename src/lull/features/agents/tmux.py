"""Asking a tmux server about its panes and clients, and showing a pane."""

import re
from typing import NamedTuple

from lull.errors import LullError
from lull.features.agents.origin import Terminal
from lull.system.processes import NotInstalled, run_program

TIMEOUT_SECONDS = 1.0
_PANE = "pane\t#{pane_id}\t#{pid}\t#{session_id}\t#{pane_title}"
_CLIENT = (
    "client\t#{client_name}\t#{client_pid}\t#{session_id}\t#{pane_id}\t#{client_activity}\t#{client_flags}"
    "\t#{focus-events}\t#{client_termfeatures}"
)


class Pane(NamedTuple):
    id: str
    server: int
    session: str
    title: str


class TmuxClient(NamedTuple):
    name: str
    pid: int
    session: str
    pane: str
    """The active one."""
    active_at: float
    has_focus: bool | None
    """Known only with tmux's option `focus-events`."""


class TmuxServer(NamedTuple):
    socket: str
    panes: list[Pane]
    clients: list[TmuxClient]
    """The most recently used first."""

    def pane_of(self, terminal: Terminal) -> Pane | None:
        """A server that was started again uses the same ids for other panes."""
        return next((pane for pane in self.panes if pane.id == terminal.pane and pane.server in terminal.pids), None)

    async def show(self, pane: Pane, client: TmuxClient | None) -> None:
        switch = (";", "switch-client", "-c", client.name, "-t", pane.id) if client else ()
        await _tmux(self.socket, "select-window", "-t", pane.id, ";", "select-pane", "-t", pane.id, *switch)


async def read_server(socket: str) -> TmuxServer:
    try:
        printed = await _tmux(socket, "list-panes", "-a", "-F", _PANE, ";", "list-clients", "-F", _CLIENT)
    except NotInstalled as error:
        raise LullError("tmux is not on the PATH that Lull was started with") from error
    except LullError as error:
        if not re.search("no server running|error connecting|server exited", str(error)):
            raise
        printed = ""
    panes, clients = [], []
    for line in printed.splitlines():
        match line.split("\t"):
            case ["pane", id, server, session, *title]:
                panes.append(Pane(id, int(server), session, " ".join(title)))
            case ["client", name, pid, session, pane, active_at, flags, hears_of_focus, features]:
                is_known = hears_of_focus in ("1", "on") and "focus" in features.split(",")
                has_focus = "focused" in flags.split(",") if is_known else None
                clients.append(TmuxClient(name, int(pid), session, pane, float(active_at), has_focus))
    return TmuxServer(socket, panes, sorted(clients, key=lambda client: -client.active_at))


async def _tmux(socket: str, *command: str) -> str:
    printed = await run_program(("tmux", "-u", "-S", socket, *command), timeout=TIMEOUT_SECONDS)
    return printed.decode(errors="replace")
