"""Runs the core against the clock and the store: step, commit, and only then tell anyone."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, MutableMapping
from typing import Any, TypeVar

from lull.core.activity import ActivityLog
from lull.core.clock_changes import CLOCK_JITTER
from lull.core.edits import Edit
from lull.core.engine import Engine, Event
from lull.core.events import ClockJumped, Tick
from lull.core.matching import first_match
from lull.core.requests import ApplyRules
from lull.core.step import Step
from lull.core.view import EngineView
from lull.errors import LullError
from lull.runtime.clock import Clock, VirtualClock
from lull.runtime.health import Health, HealthKey, Part
from lull.runtime.retention import RetentionClock
from lull.runtime.topics import Topic
from lull.settings.file import edit_settings
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.store.database import Database, StoreError
from lull.store.gate import load_saved_state, record_deliveries, store_saved_state
from lull.store.messages import find_open_tickets, open_tickets, record_step, wordings
from lull.store.spans import save_spans
from lull.store.values import read_value, write_value
from lull.text import say_duration

LONGEST_SLEEP = 10.0
"""Timers do not count a suspend, so the wall clock is read at least this often."""
STOP_GRACE = 2.0
LARGEST_COMMIT = 64

T = TypeVar("T")


class Hub:
    """Owns the engine. Services send it events and edits, read it through `engine`, and listen to its steps."""

    def __init__(self, home: Home, settings: Settings, db: Database, clock: Clock) -> None:
        self.home = home
        self.settings = settings
        self.db = db
        self.clock = clock
        self.retention = RetentionClock(db, clock)
        self.health = Health(lambda: self.announce(Topic.HEALTH))
        self.activity = ActivityLog(settings.privacy.store_titles)
        self.last_interaction: float | None = read_value(db, "last_interaction")
        self._engine = Engine(settings, clock.now())
        self._engine.restore(load_saved_state(db), open_tickets(db))
        self.engine = EngineView(self._engine)

        self.on_step: list[Callable[[Step], None]] = []
        """Called for every step, once its records are on disk."""
        self.on_settings: list[Callable[[Settings], None]] = []
        self.on_announce: list[Callable[[Topic], None]] = []

        self._uncommitted: list[Step] = []
        self._waiters: list[asyncio.Future[None]] = []
        self._about_to_run: set[object] = set()
        """What `settled` waits for: tasks that have yet to start, and callers that wait for a commit."""
        self._out_of_step = False
        self._must_match_again = False
        """A write failed, and may have been the one that brought new rules on text to what is held."""
        self._timer: asyncio.TimerHandle | None = None
        self._timer_due = 0.0
        self._tasks: set[asyncio.Task[None]] = set()

        # What expired while Lull was not running ends in the first step, which also follows rules changed meanwhile.
        if (first := self._engine.step(self._match_held(), self._engine.now)).has_records:
            self._uncommitted.append(first)
            self.commit()

    def now(self) -> float:
        return self.clock.now()

    def tell(self, event: Event) -> Step:
        """Step the core at once. Its records are committed in a moment, together with others'."""
        engine, now = self._engine, self.clock.now()
        if self._out_of_step:
            self._rebuild()
        if not -CLOCK_JITTER <= now - engine.now <= self.clock.longest_gap:
            if now < engine.now:
                self.health.ok(
                    Part.CLOCK, f"It was set back by {say_duration(engine.now - now)}, and Lull has followed."
                )
            self.activity.pause(engine.now)
            self._step(ClockJumped(engine.now), now)
        step = self._step(event, max(now, engine.now))
        if self._timer and engine.deadline < self._timer_due:
            self._set_timer()
        return step

    def edit(self, edit: Edit) -> None:
        self._engine.edit(edit, self.now())

    async def apply(self, *events: Event) -> None:
        """Step the core and wait until the result is on disk. Raises StoreError if it is not."""
        for event in events:
            self.tell(event)
        await self.committed()

    async def committed(self) -> None:
        if self._uncommitted:
            self._waiters.append(waiter := asyncio.get_running_loop().create_future())
            self._about_to_run.add(waiter)
            try:
                await waiter
            finally:
                self._about_to_run.discard(waiter)

    async def settled(self) -> None:
        """Wait until every step is on disk, and every task that the steps started has ended or is waiting for I/O."""
        while self._uncommitted or self._about_to_run:
            await self.committed()
            await asyncio.sleep(0)

    def announce(self, topic: Topic) -> None:
        """Tell open cockpits that what they show of this topic is stale."""
        for listener in self.on_announce:
            listener(topic)

    def note_interaction(self) -> None:
        """The user did something in Lull itself."""
        self.last_interaction = self.now()

    def edit_settings(self, change: Callable[[MutableMapping[str, Any]], object]) -> None:
        self.reconfigure(edit_settings(self.home, change))

    def reconfigure(self, settings: Settings) -> None:
        if settings.model_dump(warnings=False) == self.settings.model_dump(warnings=False):
            return
        if settings.timezone != self.settings.timezone:
            self.health.ok(Part.CLOCK, f"The time zone changed to {settings.timezone}, and Lull has followed.")
        rules_changed = settings.rules != self.settings.rules
        if rules_changed:
            self.commit()  # The text of what is held is read from the store.
        self.settings = settings
        self.activity.with_titles = settings.privacy.store_titles
        self._engine.reconfigure(settings)
        self.tell(self._match_held() if rules_changed else Tick())
        self._notify(self.on_settings, settings)
        self.announce(Topic.SETTINGS)

    def match_rules(self, ids: Iterable[str]) -> ApplyRules:
        """The request that brings these stored messages under today's rules on text."""
        return ApplyRules({id: first_match(self.settings.rules, wording) for id, wording in wordings(self.db, ids)})

    async def settings_changed(self) -> None:
        changed = asyncio.Event()

        def wake(_: Settings) -> None:
            changed.set()

        self.on_settings.append(wake)
        try:
            await changed.wait()
        finally:
            self.on_settings.remove(wake)

    def spawn(self, key: HealthKey, work: Coroutine[Any, Any, object]) -> asyncio.Task[None]:
        """Run in the background until Lull stops. A failure becomes a notice under that key."""

        async def watched() -> None:
            self._about_to_run.discard(work)
            try:
                await work
            except LullError as error:
                self.health.problem(key, str(error))
            except Exception as error:  # noqa: BLE001
                self.health.crashed(key, error)

        def clean_up(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            # In case it was cancelled before it began.
            self._about_to_run.discard(work)
            work.close()

        task = asyncio.create_task(watched(), name=key.label)
        self._tasks.add(task)
        self._about_to_run.add(work)
        task.add_done_callback(clean_up)
        return task

    def flush_open_spans(self) -> None:
        """End and save the spans that are still growing, so that none is saved again from its beginning."""
        self.activity.pause(self._engine.now)
        self.checkpoint()

    def checkpoint(self) -> None:
        """Save what is too frequent to sync one by one. Call it before reading the latest spans."""
        self.commit()
        try:
            with self.db.transaction():
                save_spans(self.db, self.activity.spans(self._engine.now))
                write_value(self.db, "last_interaction", self.last_interaction)
                self.retention.save()
                if not self._out_of_step:
                    store_saved_state(self.db, self._engine.saved)
        except StoreError as error:
            self.health.problem(Part.STORAGE, str(error))
        else:
            self.activity.forget_closed()
            self.health.clear(Part.STORAGE)

    def commit(self) -> None:
        steps, waiters, self._uncommitted, self._waiters = self._uncommitted, self._waiters, [], []
        if not steps:
            return
        failure = self._write(steps)
        for waiter in waiters:
            if not waiter.done():
                waiter.set_exception(failure) if failure else waiter.set_result(None)
        if failure:
            self._undo(steps)
            self._must_match_again = True
            return
        self.health.clear(Part.STORAGE)
        for step in steps:
            self._notify(self.on_step, step)

    def start(self) -> None:
        self._wake()

    async def stop(self) -> None:
        while self._tasks:  # A service whose last save fails would be started again.
            for task in self._tasks:
                task.cancel()
            await asyncio.wait(self._tasks, timeout=STOP_GRACE)
        self.tell(Tick())
        if self._timer:
            self._timer.cancel()
            self._timer = None
        self.checkpoint()

    def _match_held(self) -> ApplyRules:
        return self.match_rules([id for id, ticket in self._engine.held.items() if self.settings.rules or ticket.rule])

    def _step(self, event: Event, now: float) -> Step:
        try:
            step = self._engine.step(event, now)
        except Exception as error:
            # The step changed the engine part of the way, and none of that is stored.
            self.commit()
            self._rebuild()
            self.health.crashed(Part.GATE, error)
            raise
        self.activity.follow(step.situation, now)
        if not step.has_records:
            self._notify(self.on_step, step)
            return step
        if not self._uncommitted:
            asyncio.get_running_loop().call_soon(self._commit_when_quiet, 0)
        self._uncommitted.append(step)
        return step

    def _commit_when_quiet(self, seen: int) -> None:
        """While each turn of the loop brings more steps, wait for them: one sync to disk then serves them all."""
        if seen < len(self._uncommitted) < LARGEST_COMMIT:
            loop = asyncio.get_running_loop()
            # A timer runs after the turn's reads, so the requests that they bring are taken in first.
            loop.call_later(0, loop.call_soon, self._commit_when_quiet, len(self._uncommitted))
        else:
            self.commit()

    def _write(self, steps: list[Step]) -> LullError | None:
        if self._out_of_step:
            return StoreError(self._storage_problem())
        try:
            with self.db.transaction():
                for step in steps:
                    record_step(self.db, step)
                    record_deliveries(self.db, step)
                store_saved_state(self.db, self._engine.saved)
        except StoreError as error:
            self.health.problem(Part.STORAGE, str(error))
            return error
        except Exception as error:  # noqa: BLE001
            self.health.crashed(Part.STORAGE, error)
            return StoreError(f"Nothing was saved: {self._storage_problem()}")
        return None

    def _storage_problem(self) -> str:
        return " ".join(condition.detail for condition in self.health.of(Part.STORAGE))

    def _undo(self, steps: list[Step]) -> None:
        """Read back only what the unsaved steps changed, so that a failed write costs no more than a good one."""
        if self._out_of_step:
            self._rebuild()
            return
        try:
            stored = find_open_tickets(self.db, {id for step in steps for id in step.changed_ids})
            self._engine.undo(steps, load_saved_state(self.db), stored)
        except StoreError as error:
            self._out_of_step = True
            self.health.problem(Part.STORAGE, str(error))

    def _rebuild(self) -> None:
        """Replace all of the gate's state with the stored one, when it is not known how the two differ."""
        try:
            self._engine.restore(load_saved_state(self.db), open_tickets(self.db))
        except StoreError as error:
            self.health.problem(Part.STORAGE, str(error))
        else:
            self._out_of_step = False

    def _notify(self, listeners: Iterable[Callable[[T], None]], news: T) -> None:
        for listener in tuple(listeners):
            try:
                listener(news)
            except StoreError as error:
                self.health.problem(Part.STORAGE, str(error))
            except Exception as error:  # noqa: BLE001
                self.health.crashed(Part.LISTENER.of(listener.__qualname__), error)

    def _wake(self) -> None:
        match_again, self._must_match_again = self._must_match_again, False
        try:
            self.tell(self._match_held() if match_again else Tick())
        finally:
            self._set_timer()

    def _set_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
        now = self.clock.now()
        delay = min(LONGEST_SLEEP, max(0.001, self._engine.deadline - now))
        self._timer_due = now + delay
        self._timer = asyncio.get_running_loop().call_later(delay, self._wake)


async def play_until(hub: Hub, clock: VirtualClock, end: float) -> None:
    """Move a virtual clock on, stopping at each of the core's deadlines for channels to answer."""
    while True:
        await hub.settled()
        if clock.time >= end:
            return
        clock.time = min(end, max(hub.engine.deadline, clock.time))
        hub.tell(Tick())
