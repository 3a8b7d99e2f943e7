"""Which way of starting at login this machine has."""

import sys
from pathlib import Path
from typing import Protocol

from lull.features.setup.login import launchd, systemd, windows
from lull.features.setup.login.launch import Launch
from lull.settings.home import Home


class System(Protocol):
    def install(self, launch: Launch) -> list[str]:
        """Start Lull now and at each login. Returns what the user should know."""

    def uninstall(self, home: Home) -> list[str]: ...

    def entry(self, home: Home) -> Path:
        """The file that is there while Lull is installed."""


def this_system() -> System:
    systems: dict[str, System] = {"darwin": launchd, "win32": windows}
    return systems.get(sys.platform, systemd)
