"""The guided set-up. The cockpit and `lull setup` both show what this finds, and have it run the steps."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from lull.core.draft import LULL, TEST_KEY, Draft
from lull.errors import BadInput, Forbidden, LullError, NotFound
from lull.features.agents.service import AgentService
from lull.features.calendars.service import CalendarService
from lull.features.desktop.service import DesktopService
from lull.features.setup.steps.base import Answers, Choice, DoesNotApply, Finding, Outcome, Progress, SetupStep, TextBox
from lull.features.setup.steps.popup import DELAY, PopupStep
from lull.features.tasks.service import TaskService
from lull.runtime.delivery import DeliveryService
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenPeriod, Plan
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.file import load_settings
from lull.store.messages import Message, find_message
from lull.store.values import read_value, write_value
from lull.text import printable, sentence

TEST_MESSAGE_LASTS = 300
_STORED = "setup"


@dataclass(frozen=True)
class StepView:
    name: str
    title: str
    about: str
    action: str
    progress: Progress
    detail: str
    choices: Sequence[Choice]
    entries: Sequence[TextBox]
    question: str


class SetupService(Service):
    """It stores only what the user said. Whether a step is done is read from the machine each time.

    `is_local` tells whether the caller is at the machine that Lull runs on.
    """

    part = Part.SETUP

    def __init__(
        self,
        hub: Hub,
        inbox: Inbox,
        delivery: DeliveryService,
        agents: AgentService,
        calendars: CalendarService,
        tasks: TaskService,
        desktop: DesktopService,
    ) -> None:
        self._hub, self._inbox, self._delivery, self._desktop = hub, inbox, delivery, desktop
        self._agents, self._calendars, self._tasks = agents, calendars, tasks
        self._one_at_a_time = asyncio.Lock()
        self._last_runs: dict[str, tuple[Outcome, Finding]] = {}
        """What came of each step. It stands for as long as the machine looks as it did just afterwards."""

    @property
    def stored(self) -> Mapping[str, Any]:
        return read_value(self._hub.db, _STORED) or {}

    async def steps(self, is_local: bool) -> list[StepView]:
        return await asyncio.gather(*(self.step(name, is_local) for name in self._steps))

    async def step(self, name: str, is_local: bool) -> StepView:
        step = self._named(name)
        progress, detail, choices, entries, question = found = await self._find(step, is_local)
        if name in self._last_runs and self._last_runs[name][1] == found:
            detail, progress = self._last_runs[name][0]
        if name in self.stored.get("skipped", ()) and progress in ("to_do", "failed"):
            progress = "skipped"
        return StepView(
            name, step.title, step.about, step.action, progress, printable(detail), choices, entries, question
        )

    async def run_step(
        self, name: str, chosen: Sequence[str] | None, typed: Mapping[str, str], is_local: bool
    ) -> StepView:
        """What is not answered is taken as it was offered. A wrong answer raises, and a failure is in the result."""
        step, hub = self._named(name), self._hub
        async with self._one_at_a_time:
            hub.reconfigure(load_settings(hub.home))  # `lull setup` may have just added a calendar.
            if (found := await self._find(step, is_local)).progress == "unavailable":
                raise Forbidden(found.detail)
            try:
                outcome = await step.run(_checked(found, chosen, typed))
            except BadInput:
                raise
            except (LullError, OSError) as error:
                outcome = Outcome(sentence(str(error)), "failed")
            if outcome:
                self._last_runs[name] = outcome, await self._find(step, is_local)
            self._set_skipped(name, False)
        return await self.step(name, is_local)

    def skip(self, name: str) -> None:
        self._set_skipped(self._named(name).name, True)

    def hide(self) -> None:
        self._store(finished=True)

    def test_message(self) -> Message | None:
        return find_message(self._hub.db, self.stored.get("test", ""))

    async def send_test(self) -> None:
        text = "If you can read this, Lull can reach you."
        draft = Draft(title="A test", content=text, urgency=4, sender=LULL, key=TEST_KEY, expires_in=TEST_MESSAGE_LASTS)
        await self._inbox.withdraw_key(LULL, TEST_KEY)
        message = await self._inbox.submit(draft, not_before=self._hub.now() + DELAY)
        self._store(test=message.id, answer=None)

    async def answer_test(self, answer: Literal["seen", "missed"]) -> None:
        await self._inbox.answer_test(self.stored.get("test", ""), seen=answer == "seen")
        self._store(answer=answer)

    def forget(self, what: Forgotten) -> Plan:
        if isinstance(what, ForgottenPeriod):
            yield Erasure("", self._last_runs.clear)

    @cached_property
    def _steps(self) -> dict[str, SetupStep]:
        """In the order in which they are offered. They are loaded late, as most days have no use for them."""
        from lull.features.setup.steps import agents, apps, calendar, hours, login, repository, tasks

        hub = self._hub
        steps = (
            PopupStep(hub, self._inbox, self._delivery, self),
            apps.AppsStep(hub),
            agents.AgentsStep(hub, self._agents),
            calendar.CalendarStep(hub, self._calendars),
            hours.HoursStep(hub),
            tasks.TasksStep(hub, self._tasks),
            repository.RepositoryStep(hub),
            login.LoginStep(hub),
        )
        return {step.name: step for step in steps}

    def _named(self, name: str) -> SetupStep:
        if name not in self._steps:
            raise NotFound(f"Set-up has no step {name!r}. Its steps are {', '.join(self._steps)}")
        return self._steps[name]

    async def _find(self, step: SetupStep, is_local: bool) -> Finding:
        if step.command and not self._desktop.is_watching:
            where = "On the computer that it is meant for"
            return Finding("unavailable", f"This Lull watches no desktop of its own. {where}, run `{step.command}`.")
        if step.command and not is_local:
            where = "It changes the computer that Lull runs on, and you are at another"
            return Finding("unavailable", f"{where}. Run `lull setup {step.name}` there.")
        try:
            return await step.find()
        except (LullError, OSError) as error:
            return Finding("unavailable" if isinstance(error, DoesNotApply) else "failed", sentence(str(error)))

    def _set_skipped(self, name: str, is_skipped: bool) -> None:
        others = [each for each in self.stored.get("skipped", ()) if each != name]
        self._store(skipped=[*others, name] if is_skipped else others)

    def _store(self, **changes: object) -> None:
        write_value(self._hub.db, _STORED, {**self.stored, **changes})
        self._hub.announce(Topic.SETUP)


def _checked(found: Finding, chosen: Sequence[str] | None, typed: Mapping[str, str]) -> Answers:
    offered = {entry.name: entry.value for entry in found.entries}
    if unknown := {*(chosen or ())} - {choice.value for choice in found.choices} or typed.keys() - offered:
        raise BadInput(f"{min(unknown)!r} is not on offer in this step")
    usual = [choice.value for choice in found.choices if choice.is_on]
    return Answers(usual if chosen is None else chosen, {**offered, **typed})
