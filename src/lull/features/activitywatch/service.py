"""Follows a running ActivityWatch, where Lull's own sensor cannot see the windows."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from lull.core.events import SensorFailed
from lull.errors import LullError
from lull.features.desktop.service import DesktopService
from lull.runtime.hub import Hub
from lull.settings.secrets import read_secret, write_secret

if TYPE_CHECKING:
    from lull.features.activitywatch.server import ActivityWatchServer

NAME = "ActivityWatch"
SECRET = "activitywatch"
RETRY_AFTER = 20.0


class ActivityWatchService:
    def __init__(self, hub: Hub, desktop: DesktopService) -> None:
        self._hub = hub
        self._desktop = desktop
        self._reporting = False
        self._changed = asyncio.Event()
        hub.on_settings.append(lambda _: self._changed.set())

    @property
    def has_key(self) -> bool:
        return read_secret(self._hub.home, SECRET) is not None

    def set_key(self, key: str | None) -> None:
        write_secret(self._hub.home, SECRET, key)
        self._changed.set()

    async def run(self) -> None:
        while True:
            self._changed.clear()
            if self._hub.settings.activitywatch.enabled:
                await self._follow()
            else:
                self._stop_reporting()
                self._hub.health.off(NAME, "If you run it, turn it on in the cockpit or by activitywatch.enabled.")
                await self._changed.wait()

    async def _follow(self) -> None:
        from lull.features.activitywatch.server import ActivityWatchServer

        hub = self._hub
        server = ActivityWatchServer(hub.settings.activitywatch, read_secret(hub.home, SECRET))
        while not self._changed.is_set():
            pause = min(hub.settings.activitywatch.every, hub.settings.states.silent_after / 4)
            try:
                hub.health.ok(NAME, await self._report(server))
            except LullError as error:
                self._stop_reporting()
                hub.health.problem(NAME, f"{error}.")
                pause = min(RETRY_AFTER, 4 * pause)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), pause)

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
        self._reporting = False
