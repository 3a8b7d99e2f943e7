"""Which notification service this desktop has, and what it takes to put the gate in front of it."""

import asyncio
import os
import shlex
from pathlib import Path
from typing import NamedTuple

from lull.errors import LullError
from lull.features.apps.backends.plasma_edits import EXEMPT_ENTRY, is_exempt
from lull.features.apps.backends.protocol import BACKEND
from lull.system.dbus import DAEMON, NOTIFICATIONS, Bus, BusRefused

WRAPPED = ("dunst", "mako", "SwayNotificationCenter", "Xfce Notify Daemon")
"""By the names that they give themselves."""
WRITTEN_BY_LULL = "# Written by `lull apps on`, and removed by `lull apps off`.\n"
_ANSWERS_WITHIN = 10.0


class NotificationServer(NamedTuple):
    name: str = ""
    """Empty if none runs or can be started."""
    pid: int = 0
    has_backend: bool = False
    is_wrapped: bool = False
    command: tuple[str, ...] = ()
    """The daemon's own launch line."""

    @property
    def is_gnome(self) -> bool:
        return self.name == "gnome-shell"

    @property
    def is_plasma(self) -> bool:
        return self.name == "Plasma"

    @property
    def is_gated(self) -> bool:
        return self.is_wrapped or (self.has_backend and (self.is_gnome or self.is_plasma))

    @property
    def will_be_gated(self) -> bool:
        """None runs yet, and the first notification starts one behind Lull."""
        return not self.name and is_ours(service_file())

    @property
    def has_slipped_out(self) -> bool:
        """The user had it wrapped, and something has since started it plainly."""
        return self.name in WRAPPED and not self.is_wrapped and is_ours(service_file())

    @property
    def launch_line(self) -> str:
        return shlex.join(["lull", "apps", "wrap", "--", *(self.command or ["dunst"])])


async def find_server(bus: Bus, *, may_start: bool = False) -> NotificationServer:
    """With `may_start`, a daemon that the bus starts on demand is started."""
    running = await bus.running()
    if not may_start and NOTIFICATIONS.name not in running:
        return NotificationServer()
    try:
        async with asyncio.timeout(_ANSWERS_WITHIN):
            name = await bus.call(NOTIFICATIONS, "GetServerInformation")
        pid = await _pid_of(bus, NOTIFICATIONS.name)
        has_backend = BACKEND.name in await bus.running()
        is_wrapped = has_backend and name not in ("gnome-shell", "Plasma") and pid == await _pid_of(bus, BACKEND.name)
    except BusRefused:
        return NotificationServer()
    except TimeoutError as error:
        raise LullError("the notification service does not answer. Restart it, or log in again.") from error
    return NotificationServer(name, pid, has_backend, is_wrapped, _command_of(pid, is_wrapped))


def what_is_wrong(server: NotificationServer) -> str | None:
    """For a check that has started no daemon, to which one that starts on demand is no fault."""
    return None if server.will_be_gated else what_is_missing(server)


def what_is_missing(server: NotificationServer) -> str | None:
    """With the exact line that fixes it."""
    if server.is_gated:
        return None
    if server.is_gnome:
        return "GNOME has not loaded Lull's extension. Run `lull apps on`, then log out and in again."
    if server.is_plasma:
        return "Lull has not reached Plasma yet." if plasma_is_set_up() else "Plasma is not set up. Run `lull apps on`."
    if not server.name:
        return f"no notification service is running. Start yours behind Lull, as in `{server.launch_line}`."
    if server.name in WRAPPED:
        return f"{server.name} runs without Lull in front. Run `lull apps on`, or start it as `{server.launch_line}`."
    return f"Lull cannot hold {server.name}'s banners. It knows GNOME, Plasma, dunst, mako, swaync and xfce4-notifyd."


def plasma_is_set_up() -> bool:
    """Without the exemption, the inhibition would hide even what must pass."""
    return is_exempt() and plasma_entry().exists()


def plasma_entry() -> Path:
    return data_folder() / f"applications/{EXEMPT_ENTRY}.desktop"


def service_file() -> Path:
    return data_folder() / f"dbus-1/services/{NOTIFICATIONS.name}.service"


def is_ours(path: Path) -> bool:
    return path.is_file() and path.read_text(errors="replace").startswith(WRITTEN_BY_LULL)


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")


def _command_of(pid: int, is_wrapped: bool) -> tuple[str, ...]:
    try:
        words = os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")[:-1]
    except OSError:  # It has just ended, or runs outside this container.
        return ()
    if is_wrapped and "wrap" in words:
        words = words[words.index("wrap") + 1 :]
    return tuple(words[1:] if words[:1] == ["--"] else words)


async def _pid_of(bus: Bus, name: str) -> int:
    return int(await bus.call(DAEMON, "GetConnectionUnixProcessID", "s", name))
