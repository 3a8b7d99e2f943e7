"""Turns what coding agents' hooks report into one message a run, and follows the user to their terminals."""

import asyncio
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from lull.client.process_table import ProcessTable
from lull.client.reports import APPROVAL_WAITS, kept_reports, read_problem
from lull.client.transcripts import interrupted_at, task_name
from lull.core.draft import DEFAULT_SENDER, Draft
from lull.core.events import Prompted
from lull.core.step import Step
from lull.core.ticket import PromptKind
from lull.core.vocabulary import LOCAL_DEVICE
from lull.errors import LullError
from lull.features.agents import store
from lull.features.agents.approvals import Decision, OpenRequest, OpenRequests, as_question, may_wait
from lull.features.agents.destinations import go_to_first, named_destination, waiting_destinations
from lull.features.agents.elsewhere import Elsewhere
from lull.features.agents.origin import Origin
from lull.features.agents.runs import ANSWERED, NEWS, WITHDRAWN_AS, AgentReport, after_report, draft_for, title_for
from lull.features.agents.store import AgentRun, MessageSource
from lull.features.agents.terminals import NoWindows, TerminalFinder, Windows
from lull.runtime.checks import Check, Checkup, attempt
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenPeriod, Plan, counted
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import DAY, explain
from lull.settings.home import file_version
from lull.store.messages import Message, close_questions, ids_with_key, set_title
from lull.store.rows import Rows
from lull.system.threads import in_thread
from lull.text import sentence

LISTED_FOR = DAY
MOST_LISTED = 50
FILES_CHECKED_EVERY = 10.0
LOOK_EVERY = 2.0
LOOK_WITHIN = 0.8
"""A hook is waiting for the first look."""
JUST_NOW = 10.0
NAMED_WITHIN = 60.0
SEEN = "You saw it in its terminal."
DIED = "The agent's process has ended."


class _Unconfirmed(NamedTuple):
    """A message that was taken as seen because its terminal was in front. The chair may have been empty."""

    draft: Draft
    source: MessageSource
    prompt: PromptKind | None
    at: float


class AgentService(Service):
    """Keeps each run's state, and one message for it while it is blocked or finished."""

    part = Part.AGENT_HOOKS
    checks_this_machine = True

    def __init__(self, hub: Hub, inbox: Inbox, windows: Windows) -> None:
        self._hub = hub
        self._inbox = inbox
        self._windows = windows
        self.on_report: list[Callable[[AgentReport], None]] = []
        self._one_at_a_time = asyncio.Lock()
        self._has_news = asyncio.Event()
        self._requests = OpenRequests()
        self._elsewhere = Elsewhere(windows)
        self._unconfirmed: dict[str, _Unconfirmed] = {}
        self._transcripts: dict[str, object] = {}
        """The version of each that was last read."""
        hub.on_step.append(self._requests.release)
        hub.on_step.append(self._notice_change_of_app)
        inbox.on_answer.append(self._requests.pass_on_answer)
        # No hook waits for an answer across a restart.
        close_questions(hub.db, [run.message_id for run in self.waiting() if run.message_id])

    def runs(self) -> list[AgentRun]:
        return store.runs_since(self._hub.db, self._hub.now() - LISTED_FOR, MOST_LISTED)

    def waiting(self) -> list[AgentRun]:
        """The runs that want the user, in the order that `lull go` takes them."""
        return store.waiting_runs(self._hub.db, self._hub.now() - LISTED_FOR)

    def counts(self) -> dict[str, int]:
        states = Counter(run.state for run in self.waiting())
        return {"blocked": states["blocked"], "done": states["finished"]}

    def busy_folders(self) -> list[Path]:
        """Where an agent may have just made a commit. One that is blocked may be running what the user approved."""
        now = self._hub.now()
        busy = (run for run in self.runs() if run.state != "finished" or now - run.since < JUST_NOW)
        return [Path(run.origin.folder) for run in busy if run.origin and run.origin.folder]

    def has_terminal(self, message_id: str) -> bool:
        return store.find_source(self._hub.db, message_id) is not None

    async def hear(
        self, report: AgentReport, sender: str, was_kept: bool = False, request: OpenRequest | None = None
    ) -> None:
        hub = self._hub
        for listener in self.on_report:
            listener(report)
        if report.origin and not report.origin.is_here:
            report = report.model_copy(update={"origin": None})
        async with self._one_at_a_time:
            run = after_report(store.find_run(hub.db, sender, report.run), report, sender, hub.now())
            if run is None:
                return
            if report.event in NEWS:
                draft = draft_for(run, report, hub.settings)
                prompt: PromptKind | None = "blocked" if run.state == "blocked" else None
                if request and report.approval:
                    draft, prompt = as_question(draft, report.approval), "approval"
                    request.message_id = draft.id or ""
                source = MessageSource(run.origin, run.task) if run.origin else None
                message = await self._submit(draft, source, prompt, report.at if was_kept else None)
                run = run._replace(message_id=message.id)
            await self._save(run, WITHDRAWN_AS.get(report.event, ANSWERED))
        if report.event == "prompted" and not was_kept and await self._was_typed_just_now(run):
            hub.tell(Prompted())

    async def ask(self, report: AgentReport, sender: str, hook_gone: Awaitable[object]) -> Decision | None:
        """Report a request, and wait for the user to allow or deny it. None leaves it to the agent's own prompt."""
        hub, request, gone = self._hub, OpenRequest(report.agent), asyncio.ensure_future(hook_gone)
        gone.add_done_callback(lambda _: request.has_ended.set())
        self._requests.add(request)
        try:
            await self.hear(report, sender, request=request if may_wait(report.agent, hub.engine.situation) else None)
            if request.message_id:
                with suppress(TimeoutError):
                    await asyncio.wait_for(request.has_ended.wait(), APPROVAL_WAITS)
            was_stopped = gone.done()
        finally:
            gone.cancel()
            self._requests.remove(request)
            close_questions(hub.db, [request.message_id])
            hub.announce(Topic.MESSAGES)
        async with self._one_at_a_time:
            run = store.find_run(hub.db, sender, report.run)
            if run and run.message_id == request.message_id:
                if was_stopped:  # Claude Code ends the hook at Escape.
                    await self._settle(run, "finished", WITHDRAWN_AS["interrupted"])
                elif request.decision:
                    await self._settle(run, "running", ANSWERED)
        return request.decision

    async def submit_from(self, origin: Origin, draft: Draft) -> Message:
        """A message about what has just happened in a terminal."""
        return await self._submit(draft, MessageSource(origin) if origin.is_here else None)

    async def go(self, id: str | None = None, from_tmux: str | None = None) -> str:
        """Bring a message's or a run's terminal to the front, or else that of the run that has waited longest."""
        finder = TerminalFinder(self._windows)
        if id:
            destination = named_destination(self._hub.db, self.runs(), id)
            done = await finder.go(destination.source, from_tmux)
        else:
            destination, done = await go_to_first(finder, waiting_destinations(self.waiting()), from_tmux)
        if destination.message_id:
            await self._inbox.mark_read(destination.message_id, reason=SEEN)
            self._hub.announce(Topic.AGENTS)
        return done

    async def look(self, at_terminals: bool = True) -> list[Origin]:
        """Notice what no hook reports. Returns where there is anything left to watch."""
        runs = [run for run in self.runs() if run.state != "finished" and run.origin]
        await self._end_silent_runs(runs)
        await self._name_new_runs()
        await self._raise_again_if_user_left()
        unread = store.unread_sources(self._hub.db, MOST_LISTED)
        if at_terminals and (seen := await self._in_front(unread)):
            await self._inbox.mark_read(*seen, reason=SEEN)
            self._hub.announce(Topic.AGENTS)
        sources = (*unread.values(), *(each.source for each in self._unconfirmed.values()))
        return [run.origin for run in runs if run.origin] + [source.origin for source in sources]

    async def run(self) -> None:
        """Also takes up what hooks left in the home, as they can print nothing."""
        hub, pruned_at = self._hub, 0.0
        while True:
            if self._has_news.is_set():
                self._has_news.clear()
                self._elsewhere.forget()
            await self._hear_kept_reports()
            if problem := read_problem(hub.home):
                hub.health.problem(self.part, problem)
            else:
                hub.health.clear(self.part)
            if hub.now() - pruned_at > LISTED_FOR / 24:
                pruned_at = hub.now()
                store.forget_before(hub.db, hub.retention.now() - LISTED_FOR)
            await self._look_and_wait()

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        from lull.features.agents.hook_files import check_hooks

        yield attempt(cls.part, partial(check_hooks, checkup.home))

    def forget(self, what: Forgotten) -> Plan:
        if isinstance(what, ForgottenPeriod):
            runs = Rows.between(self._hub.db, "agent_runs", "since", what.start, what.end)
            yield Erasure(counted(runs.size(), "run", "of coding agents"), runs.delete)
            yield Erasure("", Rows.between(self._hub.db, "message_origins", "at", what.start, what.end).delete)
            yield Erasure("", self._unconfirmed.clear)

    # Runs and their messages

    async def _submit(
        self, draft: Draft, source: MessageSource | None, prompt: PromptKind | None = None, sent_at: float | None = None
    ) -> Message:
        hub, inbox = self._hub, self._inbox
        if source is None:
            return await inbox.submit(draft, sent_at=sent_at, prompt=prompt)
        is_seen = False
        with suppress(TimeoutError):  # The next look has more time.
            is_seen = bool(await asyncio.wait_for(self._in_front({"": source}), LOOK_WITHIN))
        draft = draft.model_copy(update={"id": draft.id or secrets.token_hex(6)})
        # Saved first, because a pop-up that goes at once needs it for its button.
        id, first = inbox.locate(draft.sender or DEFAULT_SENDER, draft.id or "")
        if first:
            return first
        store.save_source(hub.db, id, source, hub.now())
        self._has_news.set()
        if not is_seen:
            return await inbox.submit(draft, sent_at=sent_at, prompt=prompt)
        # The delay only keeps it from popping up before it is marked.
        await inbox.submit(draft, not_before=hub.now() + LOOK_EVERY, delayed=True, prompt=prompt)
        await inbox.mark_read(id, reason=SEEN)
        self._unconfirmed[id] = _Unconfirmed(draft, source, prompt, hub.now())
        return inbox.get(id)

    async def _save(self, run: AgentRun, why_withdrawn: str) -> None:
        """Withdraws the run's other messages."""
        hub = self._hub
        earlier = [id for id in ids_with_key(hub.db, run.sender, run.run) if id != run.message_id]
        await self._inbox.withdraw(*earlier, reason=why_withdrawn)
        store.save_run(hub.db, run)
        for id in earlier:
            self._unconfirmed.pop(id, None)
            if request := self._requests.find(id):
                request.has_ended.set()
        self._has_news.set()
        hub.announce(Topic.AGENTS)

    async def _settle(self, run: AgentRun, state: store.RunState, reason: str) -> None:
        """A change that no hook reported, and that is no news to the user."""
        await self._save(run._replace(state=state, since=self._hub.now(), message_id=None, asker=None), reason)

    async def _end_silent_runs(self, runs: list[AgentRun]) -> None:
        """A process that is killed sends no event, and neither does Escape in Claude Code or Gemini CLI."""
        db, read_before, self._transcripts = self._hub.db, self._transcripts, {}
        processes = await in_thread(ProcessTable) if runs else None
        for run in runs:
            async with self._one_at_a_time:
                if not (run.origin and processes) or store.find_run(db, run.sender, run.run) != run:
                    continue
                transcript = run.origin.transcript
                self._transcripts[transcript] = version = (file_version(Path(transcript)), run.reported_at)
                if run.origin.has_died(processes):
                    await self._settle(run, "finished", DIED)
                    store.delete_run(db, run)
                elif version != read_before.get(transcript) and (interrupted_at(transcript) or 0) > run.reported_at:
                    await self._settle(run, "finished", WITHDRAWN_AS["interrupted"])

    async def _name_new_runs(self) -> None:
        """An agent names its task a moment after the first prompt, by when it may be blocked and send no more."""
        hub = self._hub
        async with self._one_at_a_time:
            for run in self._unnamed_runs():
                if run.origin and (task := task_name(run.agent, run.run, run.origin.transcript)):
                    store.save_run(hub.db, named := run._replace(task=task))
                    if run.message_id:
                        hub.commit()
                        set_title(hub.db, run.message_id, title_for(named))
                        store.save_source(hub.db, run.message_id, MessageSource(run.origin, task), run.since)
                        hub.announce(Topic.MESSAGES)
                    hub.announce(Topic.AGENTS)

    def _unnamed_runs(self) -> list[AgentRun]:
        return [run for run in self.runs() if not run.task and self._hub.now() - run.since <= NAMED_WITHIN]

    async def _hear_kept_reports(self) -> None:
        for path, data in kept_reports(self._hub.home):
            try:
                report = AgentReport.model_validate_json(data)
            except ValidationError as error:
                aside = path.replace(path.with_suffix(".refused"))
                self._hub.health.problem(Part.OUTBOX, f"An agent's report was refused ({explain(error)}). See {aside}.")
            else:
                await self.hear(report, report.agent, was_kept=True)
                path.unlink(missing_ok=True)

    # Terminals

    async def _look_and_wait(self) -> None:
        app, now, elsewhere = self._hub.engine.situation.app, self._hub.now(), self._elsewhere
        was_elsewhere = elsewhere.is_known(app, now)
        watched = await self.look(at_terminals=not was_elsewhere)
        if watched and not (was_elsewhere or self._unnamed_runs()):
            await elsewhere.find_out(watched, app, now)
        if watched and not elsewhere.is_known(self._hub.engine.situation.app, now):
            await asyncio.sleep(LOOK_EVERY)
            return
        with suppress(TimeoutError):
            await asyncio.wait_for(self._has_news.wait(), FILES_CHECKED_EVERY)
            await asyncio.sleep(LOOK_EVERY)  # A passing glance is not a look, and reports come in bursts.

    def _notice_change_of_app(self, step: Step) -> None:
        if self._elsewhere.has_left(step.situation.app):
            self._has_news.set()

    async def _in_front(self, sources: dict[str, MessageSource]) -> list[str]:
        """The keys of those whose terminal the user is looking at."""
        hub, situation = self._hub, self._hub.engine.situation
        if not sources or not (situation.desk == LOCAL_DEVICE or situation.blind):
            return []
        # There is no app while the sensor is paused, and then Lull must not read the windows.
        finder = TerminalFinder(self._windows if situation.app else NoWindows())
        at_desk_for = hub.settings.states.at_desk_for
        try:
            seen = [key for key, source in sources.items() if await finder.is_in_front(source, at_desk_for)]
        except LullError as error:
            hub.health.problem(Part.TERMINALS, f"Lull cannot tell which terminal you look at. {sentence(str(error))}")
            return []
        hub.health.clear(Part.TERMINALS)
        return seen

    async def _raise_again_if_user_left(self) -> None:
        """With no input since, they may have walked off before it came, and a blocked agent must reach the phone."""
        hub = self._hub
        for id, (draft, source, prompt, at) in list(self._unconfirmed.items()):
            async with self._one_at_a_time:
                situation = hub.engine.situation
                was_there = situation.blind or (situation.desk == LOCAL_DEVICE and situation.input_at > at)
                if situation.desk == LOCAL_DEVICE and not was_there:
                    continue
                if self._unconfirmed.pop(id, None) and not was_there and situation.input_at <= at:
                    await self._submit_again(id, draft, source, prompt)

    async def _submit_again(self, old_id: str, draft: Draft, source: MessageSource, prompt: PromptKind | None) -> None:
        db, id = self._hub.db, secrets.token_hex(6)
        close_questions(db, [old_id])
        if request := self._requests.find(old_id):
            request.message_id = id
        await self._submit(draft.model_copy(update={"id": id} | ({} if request else {"choices": []})), source, prompt)
        run = store.find_run(db, draft.sender or "", draft.key or "")
        if run and run.message_id == old_id:
            await self._save(run._replace(message_id=id), ANSWERED)

    async def _was_typed_just_now(self, run: AgentRun) -> bool:
        """A script can send a prompt too, so the user must be at that terminal."""
        if not (self._hub.settings.agents.prompt_is_break and self._hub.engine.held and run.origin):
            return False
        with suppress(TimeoutError):
            return bool(await asyncio.wait_for(self._in_front({"": MessageSource(run.origin, run.task)}), LOOK_WITHIN))
        return False
