"""Lull, wired together."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from lull.errors import LullError
from lull.features.activitywatch.service import ActivityWatchService
from lull.features.agents.service import AgentService
from lull.features.ambient.service import AmbientService
from lull.features.assistant.service import Assistant
from lull.features.calendars.service import CalendarService
from lull.features.clients.service import ClientService
from lull.features.desktop.service import DesktopService
from lull.features.git.service import GitService
from lull.features.goals.service import GoalService
from lull.features.on_state.service import StateHooks
from lull.features.phone.service import PhoneService
from lull.features.planner.service import Scheduler
from lull.features.status.service import StatusService
from lull.features.timing.service import TimingService
from lull.runtime import housekeeping
from lull.runtime.clock import Clock
from lull.runtime.delivery import DeliveryService
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.store.database import Database

RESTART_AFTER = 15.0


class Lull:
    def __init__(self, home: Home, settings: Settings, db: Database, clock: Clock) -> None:
        self.hub = hub = Hub(home, settings, db, clock)
        self.delivery = DeliveryService(hub)
        self.inbox = inbox = Inbox(hub, self.delivery)
        self.calendars = CalendarService(hub)
        self.git = GitService(hub)
        self.timing = TimingService(hub, inbox)
        self.desktop = DesktopService(hub, self.delivery, inbox, self.timing)
        self.activitywatch = ActivityWatchService(hub, self.desktop)
        self.ambient = AmbientService(hub, inbox)
        self.goals = GoalService(hub)
        self.status = StatusService(hub, self.calendars, self.git, self.desktop, self.ambient, self.goals)
        self.clients = ClientService(self.delivery, self.status)
        self.assistant = Assistant(hub, inbox, self.status)
        self.scheduler = Scheduler(hub, inbox, self.status, self.assistant)
        self.agents = AgentService(hub, inbox)
        self.phone = PhoneService(hub, self.delivery, inbox)
        self.state_hooks = StateHooks(hub)

    @asynccontextmanager
    async def running(self, with_desktop: bool) -> AsyncIterator[None]:
        hub = self.hub
        # The desktop and the sensors come first, as they hold the channels back.
        services: dict[str, Callable[[], Awaitable[None]]] = {
            "Sensors": self.clients.wait_for_sensors,
            "Calendars": self.calendars.run,
            "Git": self.git.run,
            "ActivityWatch": self.activitywatch.run,
            "Timing": self.timing.run,
            "Ambient awareness": self.ambient.run,
            "Strategist": self.assistant.run,
            "Jobs": self.scheduler.run,
            "Phone": self.phone.run,
            "Telling others": self.state_hooks.run,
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
