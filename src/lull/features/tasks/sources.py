"""The places that the settings name, each with the last that was read of it."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import partial

from lull.core.days import local_date
from lull.core.vocabulary import LONG_AGO
from lull.errors import LullError
from lull.features.calendars import setup
from lull.features.calendars.source import Source
from lull.features.tasks.caldav import read_account
from lull.features.tasks.files import TaskFiles
from lull.features.tasks.task import Task, TaskReading, by_urgency
from lull.features.tasks.taskwarrior import read_taskwarrior
from lull.settings.fields import MINUTE
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.system.threads import in_thread
from lull.text import count, printable, sentence

NO_TASKS = "To plan with your own lists, name files or Taskwarrior under [tasks] in config.toml."
LOCAL_READ_EVERY = MINUTE
DISK_TIMEOUT_SECONDS = 60.0
PROBLEMS_SAID = 3

_Read = Callable[[float, Mapping[str, date]], Awaitable[TaskReading]]


@dataclass
class TaskSource:
    name: str
    identity: object
    """While it stays the same, so does the source."""
    read: _Read
    every: float = LOCAL_READ_EVERY
    tasks: list[Task] = field(default_factory=list)
    """From the last read that worked."""
    problems: list[str] = field(default_factory=list)
    tried_at: float = LONG_AGO

    async def refresh(self, now: float, ticked: Mapping[str, date]) -> None:
        try:
            reading = await self.read(now, ticked)
            self.tasks, self.problems = reading.tasks, reading.problems
        except LullError as error:
            self.problems = [str(error)]
        self.tried_at = now

    @property
    def problem(self) -> str | None:
        more = len(self.problems) - PROBLEMS_SAID
        said = [*map(sentence, self.problems[:PROBLEMS_SAID]), *([f"And {more:,} more."] if more > 0 else [])]
        return " ".join(said) or None

    def describe(self, today: date) -> str:
        return self.problem or f"{count(sum(task.is_open(today) for task in self.tasks), 'open task')}."


def configured(home: Home, settings: Settings) -> list[TaskSource]:
    zone = settings.zone

    def read_caldav(account: Source, now: float, _: object) -> Awaitable[TaskReading]:
        return read_account(account, local_date(now, zone), zone)

    sources = [
        TaskSource(printable(path), (path, zone), _read_files(TaskFiles(home.resolve(path)), settings))
        for path in dict.fromkeys(settings.tasks.files)
    ]
    if settings.tasks.taskwarrior:
        sources.append(TaskSource("Taskwarrior", zone, lambda now, _: read_taskwarrior(now, zone)))
    if any(calendar.type == "caldav" for calendar in settings.calendars):
        every = settings.jobs.calendar_scan.every
        accounts = (account for account in setup.configured(home, settings) if account.type == "caldav")
        sources += [TaskSource(a.name, (a, zone, every), partial(read_caldav, a), every) for a in accounts]
    return sources


def merge(sources: Iterable[TaskSource]) -> list[Task]:
    """The most urgent first. A file that is named twice, alone and in its folder, counts once."""
    tasks = dict.fromkeys(task for source in sources for task in source.tasks)
    return sorted(tasks, key=by_urgency)


def _read_files(files: TaskFiles, settings: Settings) -> _Read:
    """In a thread, as the disk may be asleep or gone. While one read has not returned, no other is started."""
    pending: asyncio.Future[TaskReading] | None = None

    async def read(now: float, ticked: Mapping[str, date]) -> TaskReading:
        nonlocal pending
        reading = pending = pending or in_thread(files.read, local_date(now, settings.zone), dict(ticked))
        await asyncio.wait([reading], timeout=DISK_TIMEOUT_SECONDS)
        if not reading.done():
            raise LullError("Its disk does not answer. Reconnect it, or take it out of [tasks] files")
        pending = None
        return reading.result()

    return read
