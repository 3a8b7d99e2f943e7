"""Draws up the day's plan, keeps the user's picks, and starts a focus block when its gap comes."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from lull.core.days import ONE_DAY, instant_on, local_date
from lull.core.requests import DeclareBlock
from lull.core.vocabulary import NEVER
from lull.errors import BadInput, NotFound
from lull.features.planner.advice.facts import Facts
from lull.features.planner.advice.service import AdviceService
from lull.features.planner.day import plan
from lull.features.planner.day.changes import calendar_changes, forget_meetings, note_meetings
from lull.features.planner.day.plan import ChangeLine, DayPlan, ScheduleRow
from lull.features.planner.picks import MOST_PICKS, FocusBlock, Picks, delete_picks, load_picks, picked_on, save_picks
from lull.features.planner.reports.service import ReportService
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenPeriod, Plan
from lull.runtime.hub import Hub
from lull.runtime.topics import Topic
from lull.system.processes import open_with_its_program

OPENED = (".md", ".markdown", ".txt")
"""Opening a file of another kind might run it."""


class DayService:
    def __init__(self, hub: Hub, adviser: AdviceService, reporter: ReportService) -> None:
        self._hub = hub
        self._adviser = adviser
        self._reporter = reporter
        self._noted: object = None
        self.on_change: list[Callable[[], None]] = []

    @property
    def block(self) -> FocusBlock | None:
        """The one that is booked or running."""
        block, now = self._picks().block, self._hub.now()
        is_live = block and block.end > now and (not block.has_begun or self._hub.engine.block_until > now)
        return block if is_live else None

    @property
    def next_moment(self) -> float:
        return block.start if (block := self.block) and not block.has_begun else NEVER

    def facts(self) -> Facts:
        tomorrow = local_date(self._hub.now(), self._hub.settings.zone) + ONE_DAY
        return self._adviser.gather(prepare_until=instant_on(tomorrow, self._hub.settings.zone))

    def plan(self, facts: Facts, search: str = "") -> DayPlan:
        return plan.plan_day(facts, self._picks(), self._reporter.summarise(facts.today, facts.now + 1), search)

    def schedule(self, facts: Facts) -> list[ScheduleRow]:
        return plan.schedule(facts, calendar_changes(self._hub.db, facts))

    def what_changed(self, facts: Facts) -> list[ChangeLine]:
        since = self._reporter.summarise(self._reporter.last_working_day(), facts.now + 1)
        finished = plan.finished_on(self._reporter.summarise(facts.today, facts.now + 1))
        named = [finished[key] for key in self._picks().chosen if key in finished]
        return plan.what_changed(facts, since, calendar_changes(self._hub.db, facts), named)

    def pick(self, key: str, length: float | None) -> DayPlan:
        facts, picks = self._adviser.gather(), self._picks()
        if key not in plan.all_todos(facts, [key]):
            raise NotFound("That goal or task is no longer open")
        if key not in picks.chosen and not self.plan(facts).may_pick:
            raise BadInput(f"You have picked {MOST_PICKS} things already. Finish one or take it off first")
        picks.chosen[key] = length or picks.chosen.get(key) or picks.left.get(key) or plan.USUAL_LENGTH
        picks.left.pop(key, None)
        self._save(picks)
        return self.plan(self._adviser.gather())

    def drop(self, key: str) -> None:
        """Take a pick off the day, or turn down one that is left from an earlier day."""
        picks = self._picks()
        picks.chosen.pop(key, None)
        picks.left.pop(key, None)
        self._save(picks)

    async def book_block(self, key: str) -> FocusBlock:
        """In the next gap, which may be now. It replaces one that has not begun."""
        facts, picks = self._adviser.gather(), self._picks()
        if key not in plan.all_todos(facts, [key]) and all(key != each.key for each in self._reporter.waiting()):
            raise NotFound("That is no longer open")
        if not (gap := plan.next_gap(facts, picks.chosen.get(key, plan.USUAL_LENGTH))):
            raise BadInput("No gap is left today. `lull focus 25m` starts a block regardless")
        self._save(replace(picks, block=(block := FocusBlock(key, *gap))))
        await self._begin_block()
        return block

    def cancel_block(self) -> None:
        self._save(replace(self._picks(), block=None))

    async def open_task(self, key: str) -> None:
        todo = plan.all_todos(self._adviser.gather(), [key]).get(key)
        if not (todo and todo.task and todo.task.line and todo.task.source.lower().endswith(OPENED)):
            raise NotFound("That is not an open task in a Markdown or text file")
        await open_with_its_program(Path(todo.task.source))

    async def follow(self, calendar: object) -> None:
        """`calendar` changes when the events do."""
        await self._begin_block()
        if self._noted != (seen := (calendar, local_date(self._hub.now(), self._hub.settings.zone))):
            self._noted = seen
            note_meetings(self._hub.db, self._adviser.gather())

    def forget(self, what: Forgotten) -> Plan:
        db = self._hub.db
        if isinstance(what, ForgottenPeriod):
            yield Erasure("", lambda: forget_meetings(db))
            if (day := picked_on(db)) and instant_on(day, self._hub.settings.zone) in what:
                yield Erasure("what you picked for that day", lambda: delete_picks(db))

    async def _begin_block(self) -> None:
        hub, block = self._hub, self.block
        if block and not block.has_begun and block.start <= hub.now():
            save_picks(hub.db, replace(self._picks(), block=block._replace(has_begun=True)))
            await hub.apply(DeclareBlock(max(block.end, hub.engine.block_until) - hub.now()))
            hub.announce(Topic.PLAN)

    def _picks(self) -> Picks:
        return load_picks(self._hub.db, local_date(self._hub.now(), self._hub.settings.zone))

    def _save(self, picks: Picks) -> None:
        save_picks(self._hub.db, picks)
        self._hub.note_interaction()
        self._hub.announce(Topic.PLAN)
        for listener in self.on_change:
            listener()
