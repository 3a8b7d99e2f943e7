"""Which way of starting at login this machine has."""

import sys
from pathlib import Path
from typing import Protocol

from lull.features.setup.login.launch import Launch
from lull.settings.home import Home


class System(Protocol):
    def install(self, launch: Launch, start_now: bool = True) -> list[str]:
        """Returns what the user should know. Without `start_now`, a running Lull is neither stopped nor doubled."""

    def can_start_now(self) -> bool:
        """False where `install` takes effect only at the next login."""

    def uninstall(self, home: Home) -> list[str]: ...

    def places(self, home: Home) -> list[str]:
        """What `uninstall` removes."""

    def entry(self, home: Home) -> Path:
        """The file that is there while Lull is installed."""


def this_system() -> System:
    if sys.platform == "darwin":
        from lull.features.setup.login import launchd as system
    elif sys.platform == "win32":
        from lull.features.setup.login import windows as system
    else:
        from lull.features.setup.login import systemd as system
    return system
