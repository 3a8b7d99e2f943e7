"""Keeps the user's tasks in memory, fresh. A source that fails keeps its last tasks, and says that it fails."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial

from lull.core.days import instant_on, local_date
from lull.core.vocabulary import LONG_AGO
from lull.errors import LullError
from lull.features.tasks.sources import LOCAL_READ_EVERY, NO_TASKS, TaskSource, configured, merge
from lull.features.tasks.task import Task
from lull.runtime.checks import Check, Checkup, judged, not_set_up
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenPeriod, Plan
from lull.runtime.health import Condition, Part
from lull.runtime.hub import Hub
from lull.runtime.quotes import Quote
from lull.runtime.service import PollingService
from lull.runtime.topics import Topic
from lull.store.values import read_value, write_value

_TICKED = "tasks_ticked"


class TaskService(PollingService):
    """No task's text is stored: only, by id, the day on which one was ticked off."""

    part = Part.TASKS

    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.on_change: list[Callable[[], None]] = []
        self.sources: list[TaskSource] = []
        self._tasks: list[Task] = []
        self._turns: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._ticked = {id: date.fromisoformat(day) for id, day in (read_value(hub.db, _TICKED) or {}).items()}

    @property
    def problems(self) -> list[str]:
        """While there are any, `open` may not be all that there is to do."""
        conditions = self._hub.health.of(Part.TASKS, Part.TASK_SOURCE)
        failing = [f"{name}: {detail}" for name, level, detail in conditions if level == "problem"]
        return failing + [f"Tasks {s.name}: Not read yet." for s in self.sources if s.tried_at == LONG_AGO]

    def open(self) -> list[Task]:
        """The most urgent first."""
        today = self._today()
        return [task for task in self._tasks if task.is_open(today)]

    def current(self) -> list[Task]:
        today = self._today()
        return [task for task in self.open() if task.is_current(today)]

    def finished(self, first: date, last: date) -> list[Task]:
        return [task for task in self._tasks if task.is_done and task.done_on and first <= task.done_on <= last]

    async def poll(self) -> float | None:
        hub = self._hub
        self._apply_settings()
        for source in self.sources:
            if not (0 <= hub.now() - source.tried_at < source.every - 1 or self._turns[source.name].locked()):
                hub.spawn(self.part, self._refresh(source))
        return LOCAL_READ_EVERY if self.sources else None

    async def look(self) -> None:
        """Read every source now. One that fails or hangs does not delay the others."""
        self._apply_settings()
        await asyncio.gather(*map(self._refresh, self.sources))

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        yield _check_sources(checkup)

    def forget(self, what: Forgotten) -> Plan:
        """The tasks are the user's own, but reviews quote the finished ones."""
        if isinstance(what, ForgottenPeriod):
            zone = self._hub.settings.zone
            days = {day for day in self._ticked.values() if instant_on(day, zone) in what}
            quotes = [
                Quote(task.name, instant_on(task.done_on, zone))
                for task in self._tasks
                if task.done_on and task.done_on in days
            ]
            if days:
                yield Erasure("", partial(self._forget_days, days), quotes)

    def _forget_days(self, days: set[date]) -> None:
        self._save_ticked({id: day for id, day in self._ticked.items() if day not in days})
        self.sources, self._tasks = [], []  # Their files are read afresh, without those days.
        self.wake()

    def _apply_settings(self) -> None:
        hub, before = self._hub, {source.name: source for source in self.sources}
        sources = [
            known if (known := before.get(source.name)) and known.identity == source.identity else source
            for source in configured(hub.home, hub.settings)
        ]
        for gone in before.keys() - {source.name for source in sources}:
            hub.health.clear(Part.TASK_SOURCE.of(gone))
        self.sources = sources
        if sources:
            hub.health.clear(self.part)
        else:
            hub.health.off(self.part, NO_TASKS)
        if before.keys() != {source.name for source in sources}:
            self._publish()

    async def _refresh(self, source: TaskSource) -> None:
        hub = self._hub
        async with self._turns[source.name]:
            before = source.tasks
            await source.refresh(hub.now(), self._ticked)
        if not any(source is current for current in self.sources):
            return
        report = hub.health.problem if source.problems else hub.health.ok
        report(Part.TASK_SOURCE.of(source.name), source.describe(self._today()))
        if source.tasks != before:
            self._publish()

    def _publish(self) -> None:
        self._tasks = merge(self.sources)
        ticked = {task.id: task.done_on for task in self._tasks if task.is_done and task.done_on}
        is_whole = all(source.tried_at > LONG_AGO and not source.problems for source in self.sources)
        self._save_ticked(ticked if is_whole else self._ticked | ticked)
        self._hub.announce(Topic.TASKS)
        for listener in self.on_change:
            listener()

    def _save_ticked(self, ticked: dict[str, date]) -> None:
        if ticked != self._ticked:
            self._ticked = ticked
            write_value(self._hub.db, _TICKED, {id: str(day) for id, day in ticked.items()})

    def _today(self) -> date:
        return local_date(self._hub.now(), self._hub.settings.zone)


async def _check_sources(checkup: Checkup) -> list[Condition]:
    async def check(source: TaskSource) -> Condition:
        await source.refresh(now := time.time(), {})
        detail = source.describe(local_date(now, checkup.settings.zone))
        return Condition(Part.TASK_SOURCE.of(source.name).label, "problem" if source.problems else "ok", detail)

    try:
        sources = configured(checkup.home, checkup.settings)
    except LullError as error:
        return [judged(Part.TASKS, str(error))]
    return await asyncio.gather(*map(check, sources)) or await not_set_up(Part.TASKS, NO_TASKS)
