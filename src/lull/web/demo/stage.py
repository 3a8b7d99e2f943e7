"""Runs the demo in a throwaway home, on a clock of its own."""

import asyncio
import sys
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from datetime import date, time, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from lull.app import Lull
from lull.client.browser import open_in_browser
from lull.client.claim import claim
from lull.core.days import instant_on, local_date
from lull.core.draft import Draft
from lull.core.events import Committed, Observed
from lull.core.requests import ChannelKind
from lull.core.vocabulary import LOCAL_DEVICE
from lull.features.agents.runs import AgentReport
from lull.features.github.search import Reason, SearchResult
from lull.features.planner.day.plan import all_todos
from lull.runtime.clock import SystemClock, VirtualClock
from lull.runtime.health import Part
from lull.runtime.hub import play_until
from lull.runtime.popup import OnSeen, Popup
from lull.runtime.topics import Topic
from lull.settings.fields import DAY, HOUR
from lull.settings.file import load_settings
from lull.settings.home import Home
from lull.store.database import Database
from lull.store.sessions import count_sessions, issue_link
from lull.store.values import write_value
from lull.system.processes import stop_on_signals
from lull.web.demo import script
from lull.web.server import listening

THURSDAY = 3
OPENS_AT, ENDS_AT = time(14, 25), time(17, 25)
FRAME = 0.25
JOBS_LOOKED_AT_EVERY = 600

_CONFIG = """\
tasks.files = ["work.md"]

[[calendars]]
url = "work.ics"

[budget]
balanced = 9

[jobs.calendar_scan]
every = "7d"  # Each scan is a process, and the invented calendar never changes.

[gate]
confirm_within = "2h"  # The browser answers in real time, and the demo's clock runs faster.
"""


class _InventedDesktop:
    """Confirms deliveries when no cockpit tab is in front to show them."""

    async def show(self, popup: Popup) -> None:
        pass

    def update(self, popup: Popup, on_seen: OnSeen) -> None:
        pass

    def retract(self, message_id: str) -> None:
        pass


class Demo:
    def __init__(self, lull: Lull, clock: VirtualClock, monday: date, weekday: int) -> None:
        self.lull = lull
        self._clock = clock
        self._monday = monday
        zone = lull.hub.settings.zone
        days = [monday + timedelta(days=ahead) for ahead in range(weekday + 1)]
        self.opens_at, self.ends_at = (instant_on(days[-1], zone, at) for at in (OPENS_AT, ENDS_AT))
        self._ahead = deque(happening for day in days for happening in script.happenings(day, zone, day == days[-1]))

    async def set_scene(self) -> None:
        lull = self.lull
        write_value(lull.hub.db, "demo", {"ends_at": self.ends_at})
        write_value(lull.hub.db, "setup", {"finished": True})
        lull.hub.health.ok(Part.DESKTOP, "An invented one. The demo does not look at yours.")
        lull.delivery.attach("demo", LOCAL_DEVICE, ChannelKind.CLIENT, _InventedDesktop())
        for goal in script.goals(self._monday):
            lull.goals.add(goal)
        lull.assistant.remember("The new checkout needs an error state for declined cards.", about="Design review")
        await lull.calendars.scan()
        await lull.tasks.look()

    async def play_to(self, end: float) -> None:
        hub = self.lull.hub
        while self._ahead and self._ahead[0][0] <= end:
            at, happening = self._ahead.popleft()
            await play_until(hub, self._clock, at)
            if not at % JOBS_LOOKED_AT_EVERY:
                await self.lull.scheduler.settle()
            match happening:
                case Draft():
                    await self.lull.inbox.submit(happening)
                case Observed():
                    self.lull.desktop.observe(happening)
                case AgentReport():
                    await self.lull.agents.hear(happening, happening.agent)
                case script.Progress(goal, amount) if goal in (ids := self._goal_ids()):
                    self.lull.goals.log(ids[goal], amount)
                case SearchResult():
                    await self.lull.github.take(Reason.REVIEW, happening)
                case script.Ticked(task):
                    await self._tick_off(task)
                case script.Picked(title, hours):
                    self._pick(title, hours * HOUR)
                case Committed():
                    hub.tell(happening)
        await play_until(hub, self._clock, end)
        hub.announce(Topic.MINUTE)

    async def _tick_off(self, task: str) -> None:
        file = self.lull.hub.home.resolve("work.md")
        file.write_bytes(file.read_bytes().replace(f"[ ] {task}".encode(), f"[x] {task}".encode()))
        await self.lull.tasks.look()

    def _pick(self, title: str, length: float) -> None:
        day = self.lull.scheduler.day
        for todo in all_todos(day.facts()).values():
            if todo.title == title:
                day.pick(todo.key, length)

    def _goal_ids(self) -> dict[str, int]:
        return {assessment.goal.title: assessment.goal.id for assessment in self.lull.goals.open_assessments()}

    async def play(self, speed: float) -> None:
        """From the moment that a browser has signed in, so that nobody misses the start."""
        hub = self.lull.hub
        while not count_sessions(hub.db, hub.now()):
            await asyncio.sleep(FRAME)
        while hub.now() < self.ends_at:
            await asyncio.sleep(FRAME)
            await self.play_to(min(self.ends_at, hub.now() + FRAME * speed))


@asynccontextmanager
async def staged(home: Home, weekday: int = THURSDAY, *, is_opened: bool = True) -> AsyncIterator[Demo]:
    """The week up to that day. Unless it `is_opened`, it is still Monday morning."""
    home.config.write_text(_CONFIG)
    settings = load_settings(home)
    today = local_date(SystemClock().now(), settings.zone)
    monday = today - timedelta(days=today.weekday())
    home.resolve("work.ics").write_bytes(script.calendar(monday, settings.zone).encode())
    home.resolve("work.md").write_bytes(script.checklist(monday).encode())
    clock = VirtualClock(instant_on(monday, settings.zone, time(7, 30)))
    with claim(home), closing(Database(home.database)) as db:
        db.execute("PRAGMA synchronous=OFF")
        demo = Demo(Lull(home, settings, db, clock), clock, monday, weekday)
        async with demo.lull.running(with_desktop=False):
            await demo.set_scene()
            if is_opened:
                await demo.play_to(demo.opens_at)
            yield demo


async def run_demo(port: int, speed: float, with_browser: bool) -> None:
    stop = stop_on_signals()
    print("Playing the start of an invented week…", file=sys.stderr)
    with TemporaryDirectory(prefix="lull-demo-") as folder:
        async with staged(Home.at(Path(folder))) as demo, listening(demo.lull, "127.0.0.1", port) as url:
            hub = demo.lull.hub
            hub.spawn(Part.DEMO, demo.play(speed))
            link = url + issue_link(hub.db, hub.now(), lifetime=DAY)
            print(f"The demo is ready. This link signs one browser in: {link}", flush=True)
            print(f'Send it a message with: LULL_HOME={folder} lull notify "hello"')
            print("Ctrl+C ends the demo, and nothing of it is kept.", flush=True)
            if with_browser:
                await asyncio.to_thread(open_in_browser, link)
            await stop.wait()
