"""Follows a running ActivityWatch, where Lull's own sensor cannot see the windows."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from lull.core.events import Observed, SensorFailed
from lull.errors import LullError
from lull.features.desktop.service import DesktopService
from lull.runtime.checks import Check, Checkup, NotSetUp, attempt
from lull.runtime.forgotten import Forgotten, Plan
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.service import PollingService
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.settings.secrets import read_secret, write_secret

if TYPE_CHECKING:
    from lull.features.activitywatch.server import ActivityWatchServer

SECRET = "activitywatch"


class ActivityWatchService(PollingService):
    """Polls ActivityWatch's server, and passes on what it sees as this desktop's reports."""

    part = Part.ACTIVITYWATCH

    def __init__(self, hub: Hub, desktop: DesktopService) -> None:
        super().__init__(hub)
        self._desktop = desktop
        self._reporting = False
        self._server: ActivityWatchServer | None = None

    @property
    def has_key(self) -> bool:
        return read_secret(self._hub.home, SECRET) is not None

    def set_key(self, key: str | None) -> None:
        write_secret(self._hub.home, SECRET, key)
        self.wake()

    def wake(self) -> None:
        self._server = None  # Its address or key may have changed.
        super().wake()

    async def poll(self) -> float | None:
        hub = self._hub
        if not hub.settings.activitywatch.enabled:
            self._stop_reporting()
            hub.health.off(self.part, "If you run it, turn it on in the cockpit or by activitywatch.enabled.")
            return None
        self._server = self._server or _connect(hub.home, hub.settings)
        try:
            hub.health.ok(self.part, await self._report(self._server))
        except LullError:
            self._stop_reporting()
            raise
        return self._interval

    def retry_after(self) -> float:
        return min(super().retry_after(), 4 * self._interval)

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        def look() -> str:
            if not checkup.settings.activitywatch.enabled:
                raise NotSetUp("If you run ActivityWatch, Lull can follow it: set enabled = true under [activitywatch]")
            _connect(checkup.home, checkup.settings).look(time.time())
            return "It answers."

        yield attempt(cls.part, look)

    def forget(self, what: Forgotten) -> Plan:
        """What it reports is stored in the timeline, like any sensor's."""
        return ()

    @property
    def _interval(self) -> float:
        return min(self._hub.settings.activitywatch.every, self._hub.settings.states.silent_after / 4)

    async def _report(self, server: "ActivityWatchServer") -> str:
        # Two sensors of one desktop would name its apps differently, and each report would be a switch.
        if self._desktop.sees_windows:
            self._reporting = False
            return "Standing by, as Lull's own sensor sees the windows."
        report = await asyncio.to_thread(server.look, self._hub.now())
        self._desktop.observe(replace(report, idle_seconds=None, locked=None) if self._desktop.sees_input else report)
        self._reporting = True
        if report.idle_seconds is None and not self._desktop.sees_input:
            return "Following its windows. Start aw-watcher-afk too, so that Lull knows when you leave."
        return "Following its windows and idle time."

    def _stop_reporting(self) -> None:
        if self._reporting and not self._desktop.sees_input:
            self._hub.tell(SensorFailed())
        elif self._reporting and not self._desktop.sees_windows:
            self._desktop.observe(Observed(app="", title=""))  # Or its last window would stay in front for ever.
        self._reporting = False


def _connect(home: Home, settings: Settings) -> "ActivityWatchServer":
    from lull.features.activitywatch.server import ActivityWatchServer

    return ActivityWatchServer(settings.activitywatch, read_secret(home, SECRET))
