"""Gathers the facts, and keeps the inbox in step with what the rules make of them."""

import asyncio
from contextlib import suppress

from lull.core.days import instant_on, local_date
from lull.core.step import Step
from lull.core.vocabulary import LONG_AGO, NEVER, EventKind, Mode
from lull.features.assistant.service import Assistant
from lull.features.planner.advice import store
from lull.features.planner.advice.facts import Advice, Facts, Rule
from lull.features.planner.advice.goals import goal_advice, tasks_due_id
from lull.features.planner.advice.meetings import is_joined, meeting_advice, next_meeting_moment
from lull.features.planner.advice.modes.service import ModeService
from lull.features.planner.advice.modes.suggestions import Switch, mode_advice
from lull.features.planner.advice.secrets import quotable
from lull.features.planner.advice.store import Given
from lull.features.planner.picks import load_picks
from lull.features.planner.store import days_done
from lull.features.planner.timetable import JobHistory, next_due
from lull.features.status.service import StatusService
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.topics import Topic
from lull.settings.fields import DAY
from lull.store.messages import Message, find_message, set_content
from lull.store.values import delete_value, read_value, write_value

MEETINGS_PREPARED = 50
REMEMBERED_FOR = 60 * DAY


class AdviceService:
    def __init__(
        self, hub: Hub, inbox: Inbox, status: StatusService, assistant: Assistant, installed_at: float
    ) -> None:
        self._hub = hub
        self._inbox = inbox
        self._status = status
        self._assistant = assistant
        self._installed_at = installed_at
        self.modes = ModeService(hub, inbox)
        self._joined_at = self._saved_joined_at = read_value(hub.db, "joined_at") or LONG_AGO
        self._turn = asyncio.Lock()
        self.next_moment = NEVER
        """When time alone could next change the advice about a meeting or the mode."""
        hub.on_step.append(self._notice_joining)

    def gather(self, prepare_until: float = LONG_AGO) -> Facts:
        """Memory is searched only for the meetings that begin before `prepare_until`."""
        hub, calendars, now = self._hub, self._status.calendars, self._hub.now()
        midnight = instant_on(local_date(now, hub.settings.zone), hub.settings.zone)
        coming = [
            e for e in calendars.events if e.kind == EventKind.MEETING and e.end > now and e.start <= prepare_until
        ]
        self.modes.follow()
        return Facts(
            now,
            hub.settings,
            hub.engine.situation,
            last_interaction=hub.last_interaction or self._installed_at,
            mode=hub.engine.mode,
            mode_tomorrow=self.modes.tomorrow,
            mode_chosen_at=self.modes.chosen_at,
            declined=self.modes.declined,
            invited_at=store.last_given(hub.db, Switch(Mode.ACTIVE).topic, before=midnight) or LONG_AGO,
            events=calendars.events,
            calendar_problems=calendars.problems,
            ended_early=hub.engine.ended_meetings,
            joined_at=self._joined_at,
            given=store.given_since(hub.db, now - DAY),
            goals=self._status.goals.open_assessments(),
            tasks=self._status.tasks.open(),
            task_problems=self._status.tasks.problems,
            picked=[*load_picks(hub.db, local_date(now, hub.settings.zone)).chosen],
            preparation={e.title: quotable(self._assistant.notes_about(e.title)) for e in coming[:MEETINGS_PREPARED]},
            notes=self._assistant.notes_between(midnight, NEVER),
            briefing_is_due=self._briefing_is_due(),
            cockpit=self.cockpit(),
        )

    async def advise(self, *rules: Rule, asked: bool = False) -> list[Message]:
        """Give what is new by these rules, and withdraw or bring up to date what any rule gave before."""
        hub = self._hub
        async with self._turn:
            facts = self.gather(hub.now() + hub.settings.advice.prepare_before)
            current = {a.id: a for a in (*meeting_advice(facts), *mode_advice(facts), *goal_advice(facts))}
            self.next_moment = min(next_meeting_moment(facts), self.modes.next_moment)
            await self._revise(current, unknown=[tasks_due_id(facts)] if facts.task_problems else [])
            new = [a for a in current.values() if a.rule in rules and (a.timely or asked) and self._is_new(a)]
            messages = await asyncio.gather(*(self._inbox.submit(advice.draft(hub.now())) for advice in new))
            if new:
                with hub.db.transaction():
                    for advice in new:
                        store.record_advice(hub.db, Given(advice.id, advice.rule, advice.topic, advice.id, facts.now))
                    store.forget_advice(hub.db, LONG_AGO, hub.retention.now() - REMEMBERED_FOR)
            self._save_joining()
            return self._not_yet_listed(rules) if asked else messages

    def add_remark(self, message: Message) -> None:
        """In the background, have the model, if there is one, add a next step to advice about a goal."""

        async def add() -> None:
            if remark := await self._assistant.narrate("goals", {"goal": message.content}):
                self.amend(message.id, remark=remark)

        self._hub.spawn(Part.NARRATIVE, add())

    def amend(self, id: str, facts: str | None = None, remark: str | None = None) -> None:
        """A rule's text is one paragraph, and the model's remark is the next."""
        if message := find_message(self._hub.db, id):
            old_facts, _, old_remark = message.content.partition("\n\n")
            content = "\n\n".join(filter(None, (facts or old_facts, remark or old_remark)))
            if content != message.content:
                set_content(self._hub.db, id, content)
                self._hub.announce(Topic.MESSAGES)

    def forget_period(self, start: float, end: float) -> None:
        store.forget_advice(self._hub.db, start, end)
        if start <= self._saved_joined_at < end:
            delete_value(self._hub.db, "joined_at")

    async def _revise(self, current: dict[str, Advice], unknown: list[str]) -> None:
        """Advice whose source cannot be read is `unknown`, and stays as it is."""
        given_ids = [given.id for given in store.current_advice(self._hub.db)]
        if lapsed := [id for id in given_ids if id not in current and id not in unknown]:
            await self._inbox.withdraw(*lapsed)
            store.mark_lapsed(self._hub.db, lapsed)
        for id in given_ids:
            if id in current and id in self._hub.engine.held:  # Its free slot may have passed while it waits.
                self.amend(id, facts=current[id].draft(self._hub.now()).content)

    def _is_new(self, advice: Advice) -> bool:
        db = self._hub.db
        last = store.last_given(db, advice.topic) if advice.cooldown else None
        was_given = any(store.was_given(db, id) for id in (advice.id, *advice.repeats))
        return not was_given and (last is None or self._hub.now() - last >= advice.cooldown)

    def _not_yet_listed(self, rules: tuple[Rule, ...]) -> list[Message]:
        """Also what the rules gave by themselves just before the job was asked for."""
        db = self._hub.db
        ids = [given.id for given in store.current_advice(db) if given.rule in rules and not given.listed]
        store.mark_listed(db, ids)
        return sorted(filter(None, (find_message(db, id) for id in ids)), key=lambda message: message.seq)

    def _notice_joining(self, step: Step) -> None:
        hub, situation = self._hub, step.situation
        if situation.meeting and is_joined(situation, hub.settings) and not hub.engine.is_running_over(step.at):
            self._joined_at = step.at

    def _save_joining(self) -> None:
        """So that a restart in the middle of a meeting raises no false alarm."""
        meeting = self._hub.engine.situation.meeting
        if meeting and self._saved_joined_at < meeting.start <= self._joined_at:
            write_value(self._hub.db, "joined_at", self._joined_at)
            self._saved_joined_at = self._joined_at

    def _briefing_is_due(self) -> bool:
        hub = self._hub
        record = JobHistory(self._installed_at, days_done=days_done(hub.db, "daily_briefing"))
        due = next_due(hub.settings.jobs.daily_briefing, record, hub.now(), hub.settings)
        return due is not None and due.at <= hub.now()

    def cockpit(self) -> str | None:
        with suppress(FileNotFoundError):  # The server is not listening yet.
            return self._hub.home.address.read_text().strip()
        return None
