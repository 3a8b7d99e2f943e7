"""The assistant's service, and what it tells the assistant's parts about the running Lull."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from lull.core.ambient.bridge import Trigger
from lull.core.draft import LULL
from lull.core.events import Tick
from lull.core.step import Step
from lull.core.vocabulary import LONG_AGO, NEVER, CalendarEvent
from lull.errors import LullError, NotFound
from lull.features.assistant import forgetting, narrative
from lull.features.assistant.chat import consolidation
from lull.features.assistant.chat import store as chat
from lull.features.assistant.chat.conversation import Conversation
from lull.features.assistant.chat.goal_changes import GoalChanges
from lull.features.assistant.context import ModelJobResult, PresentState
from lull.features.assistant.llm import store as model_calls
from lull.features.assistant.llm.client import NO_MODEL, ModelClient
from lull.features.assistant.llm.failures import EMPTY_REPLY, ModelError, NotCalled
from lull.features.assistant.llm.requests import Request, prompt
from lull.features.assistant.llm.tools import Tool, complete_with_tools
from lull.features.assistant.memory import recall
from lull.features.assistant.memory import store as memories
from lull.features.assistant.memory.store import Memory
from lull.features.assistant.prompt_data import is_absent
from lull.features.assistant.soul import name_in, read_soul
from lull.features.assistant.strategist import store as strategist
from lull.features.assistant.strategist.thinking import think
from lull.features.status.service import StatusService
from lull.runtime.checks import Check, Checkup, NotSetUp, attempt
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenNote, ForgottenPeriod, ForgottenQuotes, Plan
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import DAY, HOUR
from lull.settings.schema import Settings
from lull.store.messages import list_messages

COUNTS_KEPT = 366 * DAY

TASKS_IN_PROMPT = 8


class LiveContext:
    """The running Lull as an AssistantContext."""

    def __init__(self, hub: Hub, status: StatusService) -> None:
        self._status = status
        self._hub = hub
        self._started = hub.now()
        self.db, self.home, self.now, self.goals = hub.db, hub.home, hub.now, status.goals

    @property
    def settings(self) -> Settings:
        return self._hub.settings

    def present_state(self) -> PresentState:
        hub, status = self._hub, self._status
        hub.tell(Tick())
        context = status.current_context()
        return PresentState(
            hub.engine.situation,
            mode=context["interruption_mode"],
            budget_left=context["attention_budget_remaining"],
            last_seen=max(hub.last_interaction or 0, self._started),
            screen=context["screen_context"],
            git_activity=context["recent_git_activity"],
            ambient={name: reading["value"] for name, reading in context["ambient"].items()},
            traits={key: trait.value for key, trait in status.ambient.knowledge.traits.items()},
            calendar_failing=bool(status.calendars.problems),
            tasks=status.tasks.current()[:TASKS_IN_PROMPT],
            tasks_failing=bool(status.tasks.problems),
        )

    def events(self, start: float, end: float) -> Sequence[CalendarEvent]:
        return self._status.calendars.between(start, end)

    def said_since(self, since: float) -> Sequence[str]:
        latest = list_messages(self.db, 50, sender=LULL)
        return [message.content for message in latest if message.created_at > since and not message.scheduled]


class Assistant(Service):
    """Runs the strategist, memory, chat and narratives, and prunes what they store."""

    part = Part.STRATEGIST

    def __init__(self, hub: Hub, inbox: Inbox, status: StatusService) -> None:
        self._hub = hub
        self._inbox = inbox
        self._context = context = LiveContext(hub, status)
        self.on_change: list[Callable[[], None]] = []
        """Called when memories change."""
        self._busy: set[str] = set()
        self.model = ModelClient(context, self._show_health)
        self.recall = recall.Recall(context, self.model, partial(self._notice, Part.RECALL))
        self.trash = recall.Trash(hub.now)
        self.goal_changes = GoalChanges(context)
        self.conversation = Conversation(context, self.model, self.recall, self.goal_changes)
        hub.on_step.append(self._hear_bridge)
        hub.on_settings.append(lambda _: self._show_health())

    @property
    def has_model(self) -> bool:
        return self.model.is_set_up

    async def run(self) -> None:
        while True:
            self.prune()
            self._show_health()
            await asyncio.sleep(HOUR)

    async def strategist_tick(self, asked: bool = False, trigger: Trigger | None = None) -> ModelJobResult:
        return await self._job("strategist", partial(think, self._context, self.model, asked, trigger))

    async def consolidate(self, asked: bool = False) -> ModelJobResult:
        outcome = await self._job("memory", partial(consolidation.consolidate, self._context, self.model, asked))
        self._memories_changed()
        return outcome

    async def narrate(
        self, report: narrative.NarrativeKind, facts: Mapping[str, object], asked: bool = False
    ) -> str | None:
        if not self.has_model or (not asked and is_absent(self._context.present_state(), self._hub.now())):
            return None
        with suppress(ModelError):  # Already shown as a notice and logged. The report has no narrative.
            if self._soul() is not None:
                return await narrative.narrate(self._context, self.model, report, facts, asked)
        return None

    async def test_model(self) -> str:
        """End any back-off, and call the main model as chat does: streamed, and with a tool on offer."""
        self.model.reset()
        messages = prompt("You are being tested.", "Say hello in five words at most.")
        request = Request("test", messages, self.model.disclosure())
        tool = Tool("ping", "Does nothing. There is no need to call it.", lambda _: "pong")
        reply = await complete_with_tools(self.model, request, [tool], steps=2, listener=lambda _: None)
        if not reply.text:
            raise ModelError(EMPTY_REPLY)
        return reply.text

    def store_key(self, server: str, key: str | None) -> None:
        self.model.store_key(server, key)
        self._show_health()

    def remember(self, text: str, about: str = "") -> Memory:
        memory = recall.remember(self._hub.db, self._hub.now(), text, about)
        self._memories_changed()
        return memory

    def edit_memory(self, memory_id: int, text: str | None, about: str | None) -> Memory:
        """None leaves that part as it is."""
        memory = recall.edit(self._hub.db, self._find_memory(memory_id), text, about)
        self._deleted()
        self._memories_changed()
        return memory

    def delete_memory(self, memory_id: int) -> Memory:
        memory = self._find_memory(memory_id)
        memories.delete_memory(self._hub.db, memory_id)
        self.trash.add(memory)
        self._deleted()
        self._memories_changed()
        return memory

    def restore_memory(self, memory_id: int) -> Memory:
        memory = self.trash.find(memory_id)
        memories.restore_memory(self._hub.db, memory)
        self.trash.discard(memory_id)
        self._memories_changed()
        return memory

    def notes_about(self, title: str, limit: int = 2) -> list[Memory]:
        return recall.notes_about(self._hub.db, title, limit)

    def notes_between(self, start: float, end: float) -> list[Memory]:
        return memories.notes_between(self._hub.db, start, end)

    def user_name(self) -> str | None:
        return name_in(self._soul() or "")

    def conversations(self, start: float, end: float) -> int:
        return chat.count_conversations(self._hub.db, start, end)

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        yield attempt(Part.MODEL, partial(_check_model, checkup.settings))

    def forget(self, what: Forgotten) -> Plan:
        db, log = self._hub.db, self.model.log
        match what:
            case ForgottenPeriod():
                yield from forgetting.of_period(db, log, what)
                yield Erasure("", self.trash.clear)
            case ForgottenNote():
                yield from forgetting.of_note(db, what.id)
            case ForgottenQuotes():
                yield from forgetting.of_quotes(db, log, what)
                yield Erasure("", self._show_health)  # Its notice repeats the server's last error.
        yield Erasure("", partial(self._deleted, Topic.CHAT, Topic.MODEL))
        yield Erasure("", self._memories_changed)

    def clear_chat(self) -> None:
        chat.forget_messages(self._hub.db, LONG_AGO, NEVER)
        self._deleted(Topic.CHAT)

    def clear_log(self) -> None:
        self.model.log.forget_texts(LONG_AGO, NEVER)
        self._deleted(Topic.MODEL)

    def prune(self) -> None:
        db, now, settings = self._hub.db, self._hub.retention.now(), self._hub.settings
        with db.transaction():
            model_calls.prune_calls(db, now - COUNTS_KEPT)
            self.model.log.forget_texts(LONG_AGO, now - settings.llm.keep_sent)
            chat.forget_messages(db, LONG_AGO, self._hub.retention.horizon(settings.memory.keep_chat))
            strategist.forget_advice(db, LONG_AGO, now - settings.strategist.cooldown)

    async def _job(self, name: str, work: Callable[[], Awaitable[ModelJobResult]]) -> ModelJobResult:
        if not self.has_model:
            return ModelJobResult([], "No model is set up")
        if name in self._busy:
            return ModelJobResult([], "The last run is still waiting for the model")
        self._busy.add(name)
        try:
            return await work()
        except LullError as error:
            return ModelJobResult([], str(error), failed=not isinstance(error, NotCalled))
        finally:
            self._busy.discard(name)
            self._show_health()

    def _hear_bridge(self, step: Step) -> None:
        if step.trigger and self.has_model and self._hub.settings.jobs.strategist_tick.enabled:
            self._hub.spawn(Part.STRATEGIST, self._think_about(step.trigger))

    async def _think_about(self, trigger: Trigger) -> None:
        outcome = await self.strategist_tick(trigger=trigger)
        self._notice(Part.STRATEGIST, outcome.result if outcome.failed and not self.model.trouble() else None)
        for draft in outcome.drafts:
            await self._inbox.submit(draft)

    def _find_memory(self, memory_id: int) -> Memory:
        for memory in memories.memories_by_id(self._hub.db, [memory_id]):
            return memory
        raise NotFound(f"There is no memory {memory_id}. It may have been deleted")

    def _memories_changed(self) -> None:
        self._hub.announce(Topic.MEMORIES)
        for listener in self.on_change:
            listener()

    def _deleted(self, *topics: Topic) -> None:
        self._hub.db.query("PRAGMA wal_checkpoint(TRUNCATE)")  # Or the text would linger in SQLite's own log.
        for topic in topics:
            self._hub.announce(topic)

    def _soul(self) -> str | None:
        try:
            soul = read_soul(self._hub.home)
        except LullError as error:
            self._notice(Part.SOUL, str(error))
            return None
        self._notice(Part.SOUL, None)
        return soul

    def _notice(self, part: Part, problem: str | None) -> None:
        if problem:
            self._hub.health.problem(part, problem)
        else:
            self._hub.health.clear(part)

    def _show_health(self) -> None:
        hub, llm = self._hub, self._hub.settings.llm
        if not self.has_model:
            hub.health.off(Part.MODEL, f"{NO_MODEL}.")
        elif trouble := self.model.trouble():
            hub.health.problem(Part.MODEL, f"{trouble}.")
        else:
            hub.health.ok(Part.MODEL, f"Set to {llm.main}, {'on' if llm.is_local else 'off'} this machine.")
        hub.announce(Topic.MODEL)


def _check_model(settings: Settings) -> str:
    """Only the list of models is asked for, which costs nothing."""
    from lull.system import http

    llm = settings.llm
    if not llm.base_url:
        raise NotSetUp("Only chat and free-form advice need one. Set base_url and main_model under [llm]")
    response = http.request(f"{llm.base_url}/models", headers={}, timeout=10)
    if response.status not in (200, 401, 403):
        raise LullError(f"{response.summary}. Check base_url under [llm]: it usually ends in /v1")
    return f"Its server answers. `lull model test` makes a call to {llm.main}."
