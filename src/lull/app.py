"""Lull, wired together."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from lull.errors import LullError
from lull.features.activitywatch.service import ActivityWatch
from lull.features.agents.service import Agents
from lull.features.ambient.service import Awareness
from lull.features.assistant.service import Mind
from lull.features.calendars.service import Calendars
from lull.features.clients.service import Clients
from lull.features.desktop.service import Desktop
from lull.features.git.service import Repos
from lull.features.goals.service import Goals
from lull.features.on_state.service import Outbound
from lull.features.phone.service import Phone
from lull.features.planner.service import Planner
from lull.features.status.service import Picture
from lull.features.timing.service import Timing
from lull.runtime import housekeeping
from lull.runtime.clock import Clock
from lull.runtime.delivery import Post
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.store.database import Database

RESTART_AFTER = 15.0


class Lull:
    def __init__(self, home: Home, settings: Settings, db: Database, clock: Clock) -> None:
        self.hub = hub = Hub(home, settings, db, clock)
        self.post = Post(hub)
        self.inbox = inbox = Inbox(hub, self.post)
        self.calendars = Calendars(hub)
        self.repos = Repos(hub)
        self.timing = Timing(hub, inbox)
        self.desktop = Desktop(hub, self.post, inbox, self.timing)
        self.activitywatch = ActivityWatch(hub, self.desktop)
        self.awareness = Awareness(hub, inbox)
        self.goals = Goals(hub)
        self.picture = Picture(hub, self.calendars, self.repos, self.desktop, self.awareness, self.goals)
        self.clients = Clients(self.post, self.picture)
        self.mind = Mind(hub, inbox, self.picture)
        self.planner = Planner(hub, inbox, self.picture, self.mind)
        self.agents = Agents(hub, inbox)
        self.phone = Phone(hub, self.post, inbox)
        self.outbound = Outbound(hub)

    @asynccontextmanager
    async def running(self, with_desktop: bool) -> AsyncIterator[None]:
        hub = self.hub
        # The desktop and the sensors come first, as they hold the channels back.
        services: dict[str, Callable[[], Awaitable[None]]] = {
            "Sensors": self.clients.wait_for_sensors,
            "Calendars": self.calendars.run,
            "Git": self.repos.run,
            "ActivityWatch": self.activitywatch.run,
            "Timing": self.timing.run,
            "Ambient awareness": self.awareness.run,
            "Strategist": self.mind.run,
            "Jobs": self.planner.run,
            "Phone": self.phone.run,
            "Telling others": self.outbound.run,
            "Agent hooks": self.agents.run,
            "Files": partial(housekeeping.watch_files, hub, self.inbox),
            "Checkpoints": partial(housekeeping.keep_saving, hub),
            "Retention": partial(housekeeping.keep_pruning, hub),
        }
        if with_desktop:
            services = {"Desktop": self.desktop.run} | services
        hub.start()
        try:
            for name, run in services.items():
                hub.spawn(name, self._supervise(name, run))
            await self.calendars.ready()
            await hub.spawn("Outbox", housekeeping.empty_outbox(hub, self.inbox))
            yield
        finally:
            await hub.stop()

    async def _supervise(self, name: str, run: Callable[[], Awaitable[None]]) -> None:
        """Start a service again after a failure, which stands as a notice meanwhile."""
        health = self.hub.health
        while True:
            try:
                return await run()
            except (LullError, OSError) as error:
                health.problem(name, f"{error}. Lull will try again.")
            except Exception as error:  # noqa: BLE001
                health.crashed(name, error)
            await asyncio.sleep(RESTART_AFTER)
            health.clear(name)
