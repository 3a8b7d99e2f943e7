"""Lull, wired together. A new feature is built in `Lull.__init__` and listed in `SERVICES`."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from lull.errors import LullError
from lull.features.activitywatch.service import ActivityWatchService
from lull.features.agents.service import AgentService
from lull.features.ambient.service import AmbientService
from lull.features.apps.service import AppService
from lull.features.assistant.service import Assistant
from lull.features.calendars.service import CalendarService
from lull.features.clients.service import ClientService
from lull.features.desktop.service import DesktopService
from lull.features.desktop.switching import DesktopWindows
from lull.features.git.service import GitService
from lull.features.github.service import GitHubService
from lull.features.goals.service import GoalService
from lull.features.on_state.service import StateHooks
from lull.features.phone.service import PhoneService
from lull.features.planner.service import Scheduler
from lull.features.setup.service import SetupService
from lull.features.status.service import StatusService
from lull.features.tasks.service import TaskService
from lull.features.timing.service import TimingService
from lull.features.tray.service import TrayService
from lull.runtime.clock import Clock
from lull.runtime.delivery import DeliveryService
from lull.runtime.health import Part
from lull.runtime.history import History
from lull.runtime.home_files import HomeFiles
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.store.database import Database

RESTART_AFTER = 15.0

SERVICES: tuple[type[Service], ...] = (
    # These two start first, as they hold deliveries back until Lull knows what the user is doing.
    DesktopService,
    ClientService,
    History,
    HomeFiles,
    CalendarService,
    GitService,
    GitHubService,
    ActivityWatchService,
    TimingService,
    AmbientService,
    GoalService,
    TaskService,
    StatusService,
    TrayService,
    Assistant,
    Scheduler,
    PhoneService,
    StateHooks,
    AgentService,
    AppService,
    SetupService,
)


class Lull:
    """The running application: the hub, and one instance of each service."""

    def __init__(self, home: Home, settings: Settings, db: Database, clock: Clock) -> None:
        self.hub = hub = Hub(home, settings, db, clock)
        self.delivery = DeliveryService(hub)
        self.inbox = inbox = Inbox(hub, self.delivery)
        self.history = History(hub, self.delivery)
        self.files = HomeFiles(hub, inbox)
        self.calendars = CalendarService(hub)
        self.agents = AgentService(hub, inbox, DesktopWindows(lambda: hub.settings.desktop))
        self.git = GitService(hub, self.agents.busy_folders)
        self.timing = TimingService(hub, inbox)
        self.state_hooks = StateHooks(hub)
        self.desktop = DesktopService(
            hub, self.delivery, inbox, self.timing, self.agents, self.state_hooks.do_not_disturb
        )
        self.activitywatch = ActivityWatchService(hub, self.desktop)
        self.apps = AppService(hub, self.delivery, inbox, self.desktop)
        self.ambient = AmbientService(hub, inbox)
        self.goals = GoalService(hub)
        self.tasks = TaskService(hub)
        self.github = GitHubService(hub, inbox)
        self.status = StatusService(
            hub, self.calendars, self.git, self.desktop, self.ambient, self.goals, self.agents, self.tasks, self.github
        )
        self.clients = ClientService(hub, self.delivery, self.status)
        self.tray = TrayService(hub, inbox, self.status)
        self.assistant = Assistant(hub, inbox, self.status)
        self.scheduler = Scheduler(hub, inbox, self.status, self.assistant)
        self.delivery.where_you_were = self.scheduler.resume.where_you_were
        self.phone = PhoneService(hub, self.delivery, inbox)
        self.setup = SetupService(hub, inbox, self.delivery, self.agents, self.calendars, self.tasks, self.desktop)

        built = (each for each in vars(self).values() if isinstance(each, Service))
        place_in_services = {kind: place for place, kind in enumerate(SERVICES)}
        # A KeyError here names a service that is missing from SERVICES.
        self.services = sorted(built, key=lambda service: place_in_services[type(service)])

    @asynccontextmanager
    async def running(self, with_desktop: bool) -> AsyncIterator[None]:
        hub = self.hub
        hub.start()
        try:
            for service in self.services:
                if with_desktop or service not in (self.desktop, self.tray):
                    hub.spawn(service.part, self._supervise(service))
            await self.calendars.ready()
            await hub.spawn(Part.OUTBOX, self.files.empty_outbox())
            yield
        finally:
            await hub.stop()

    async def _supervise(self, service: Service) -> None:
        """Start a service again after a failure, which stands as a notice meanwhile."""
        health = self.hub.health
        while True:
            try:
                return await service.run()
            except (LullError, OSError) as error:
                health.problem(service.part, f"{error}. Lull will try again.")
            except Exception as error:  # noqa: BLE001
                health.crashed(service.part, error)
            await asyncio.sleep(RESTART_AFTER)
            health.clear(service.part)
