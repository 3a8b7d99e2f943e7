"""Writes the briefing and the review from what Lull knows, and hands them to the gate."""

import asyncio
import secrets
from collections import Counter
from dataclasses import replace
from datetime import date, time

from lull import limits
from lull.core.activity import Track
from lull.core.context.apps import is_work_app
from lull.core.days import ONE_DAY, instant_on, local_date
from lull.core.draft import LULL, Draft, lulls_id
from lull.core.events import Tick
from lull.core.ticket import ReportKind
from lull.core.vocabulary import State, Status
from lull.features.assistant.service import Assistant
from lull.features.goals.store import earned_between, goals_closed_between
from lull.features.planner.advice.day_plan import is_day_off, meetings_on, working_hours
from lull.features.planner.advice.service import AdviceService
from lull.features.planner.advice.store import Given, record_advice
from lull.features.planner.reports import forgetting
from lull.features.planner.reports.briefing import write_briefing
from lull.features.planner.reports.focus import Focus, measure_focus
from lull.features.planner.reports.report import Report
from lull.features.planner.reports.review import write_review
from lull.features.planner.reports.standup import write_standup
from lull.features.planner.reports.store import (
    agent_work,
    expired_since,
    held_back,
    interruptions_saved,
    last_seen_report,
    redate_future_expiries,
)
from lull.features.planner.reports.summary import SHOWN, UNSEEN_SHOWN, DaySummary
from lull.features.planner.reports.waiting import Waiting, gather_waiting, say_waiting
from lull.features.planner.reports.week import DAYS_BACK, write_week
from lull.features.planner.timetable import runs_on
from lull.features.status.service import StatusService
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenPeriod, ForgottenQuotes, Plan
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.topics import Topic
from lull.settings.fields import HOUR, MINUTE
from lull.settings.weekdays import WEEKDAYS
from lull.store.messages import Message, close_questions, find_message, set_content
from lull.store.spans import spans_between

SOURCES_WAITED_FOR = 8.0
"""After that, a calendar's last good copy is used."""
NARRATIVE_HOLDS_UP = 2.0
"""A narrative that takes longer is added to the message when it comes."""
NARRATIVE_WAITED_FOR_IF_ASKED = 6.0
"""Few callers wait ten seconds for an answer."""
WRAPPING_UP_FROM = 15 * MINUTE
"""This long before working hours end."""
AT_WORK_FOR = HOUR
"""Someone who has only just sat down is not wrapping up."""


class ReportService:
    def __init__(
        self,
        hub: Hub,
        inbox: Inbox,
        status: StatusService,
        assistant: Assistant,
        adviser: AdviceService,
        installed_at: float,
    ) -> None:
        self._hub = hub
        self._inbox = inbox
        self._status = status
        self._assistant = assistant
        self._adviser = adviser
        self._installed_at = installed_at
        self._for_empty_chair: tuple[Message, ReportKind, Report] | None = None
        self._briefed_on: object = None
        self._redactions = 0
        """A report that was written before the latest one may quote what has been forgotten."""

    async def freshen(self) -> None:
        """Read calendars, repositories, GitHub and tasks again, as the lid may have only just been opened."""
        hub, status = self._hub, self._status
        looks = [hub.spawn(Part.CALENDARS, status.calendars.scan()), hub.spawn(Part.GIT, status.git.look())]
        looks.append(hub.spawn(Part.GITHUB, status.github.poll()))
        await asyncio.gather(asyncio.wait(looks, timeout=SOURCES_WAITED_FOR), self.freshen_tasks())

    async def freshen_tasks(self) -> None:
        await asyncio.wait([self._hub.spawn(Part.TASKS, self._status.tasks.look())], timeout=SOURCES_WAITED_FOR)

    def is_day_off(self, day: date) -> bool:
        return is_day_off(self._adviser.gather(), day)

    def write(self, kind: ReportKind, day: date | None = None) -> Report:
        hub, user = self._hub, self._assistant.user_name()
        hub.tell(Tick())  # What expired during a suspend ends now.
        hub.commit()
        redate_future_expiries(hub.db, hub.now())
        today = local_date(hub.now(), hub.settings.zone)
        if kind == "briefing":
            facts = self._adviser.gather(prepare_until=instant_on(today + ONE_DAY, hub.settings.zone))
            return write_briefing(facts, user, self._unreviewed(today), self.waiting(), self._status.github.problems)
        facts = self._adviser.gather()
        day, end = day or today, facts.now + 1  # A late review takes in the hours after midnight.
        notes = self._assistant.notes_between(instant_on(day, facts.zone), end)
        return write_review(replace(facts, notes=notes), self.summarise(day, end), user)

    def write_week(self) -> Report:
        facts = self._adviser.gather()
        first, end = facts.today - DAYS_BACK, facts.now + 1
        week = self.summarise(first, end)
        meetings = spans_between(self._hub.db, Track.MEETING, instant_on(first, facts.zone), end)
        return write_week(facts, week, meetings, self._assistant.user_name())

    def write_standup(self, of_week: bool) -> str:
        facts = self._adviser.gather()
        today, end = facts.today, facts.now + 1
        if of_week:
            return write_standup(facts, {"This week": self.summarise(today - DAYS_BACK, end)})
        before = self.last_working_day()
        heading = "Yesterday" if before == today - ONE_DAY else f"Since {before:%A}"
        earlier = self.summarise(before, instant_on(today, facts.zone))
        return write_standup(facts, {heading: earlier, "Today": self.summarise(today, end)})

    def last_working_day(self) -> date:
        settings = self._hub.settings
        today = local_date(self._hub.now(), settings.zone)
        earlier = (today - days * ONE_DAY for days in range(1, 8))
        return next((day for day in earlier if WEEKDAYS[day.weekday()] in settings.working_days), today - ONE_DAY)

    def waiting(self) -> list[Waiting]:
        hub, status = self._hub, self._status
        return gather_waiting(hub.db, status.agents.runs(), status.github.concerns, hub.settings, hub.now())

    def is_wrapping_up(self, day: date) -> bool:
        """The working day is ending, no meeting is left, and a user who has been at it has put their work down."""
        hub, situation, now = self._hub, self._hub.engine.situation, self._hub.now()
        if not (hub.settings.working_hours and situation.desk and situation.app) or situation.presenting:
            return False
        is_free = situation.state in (State.AVAILABLE, State.TRANSITIONING, State.WINDING_DOWN)
        if not is_free or situation.absorbed or is_work_app(situation.app, hub.settings.states.work_apps):
            return False
        facts = self._adviser.gather()
        if now < working_hours(facts, day)[1] - WRAPPING_UP_FROM or is_day_off(facts, day):
            return False
        if any(m.end > now and (m.start, m.end) not in facts.ended_early for m in meetings_on(facts, day)):
            return False
        hub.checkpoint()
        states = spans_between(hub.db, Track.STATE, now - AT_WORK_FOR, now)
        return sum(span.end - span.start for span in states if span.name != State.AWAY) >= 0.9 * AT_WORK_FOR

    async def narrate(self, kind: ReportKind, report: Report, asked: bool) -> str | None:
        return await self._assistant.narrate(kind, report.for_model, asked)

    async def send(self, kind: ReportKind, day: date | None) -> Message:
        """With a day it is that day's scheduled one, which is sent once. Without, it was asked for."""
        hub, asked = self._hub, day is None
        id = lulls_id(kind, day or secrets.token_hex(6))
        if sent := find_message(hub.db, id):
            return sent
        report, redactions = self.write(kind, day), self._redactions
        if kind == "briefing" and not asked:
            self._briefed_on = self._briefing_inputs()
        telling = hub.spawn(Part.NARRATIVE, self._add_narrative(id, kind, report, asked))
        await asyncio.wait([telling], timeout=NARRATIVE_HOLDS_UP)
        if redactions != self._redactions:
            report = self.write(kind, day)

        suggestion = report.suggestion
        if suggestion and suggestion.switch:
            record_advice(hub.db, Given(id, "mode", suggestion.switch.topic, id, hub.now(), stands=False))
        draft = Draft(
            id=id,
            sender=LULL,
            key=kind,
            title=report.title,
            content=report.text,
            choices=report.choices,
            url=(cockpit := self._adviser.cockpit()) and f"{cockpit}/cockpit/plan{'/review' * (kind == 'review')}",
            expires_in=max(HOUR, self._stale_at(kind, day) - hub.now()),
        )
        message = await self._inbox.submit(draft, scheduled=kind)
        if asked:
            await asyncio.wait([telling], timeout=NARRATIVE_WAITED_FOR_IF_ASKED)
        elif telling.done() and not report.narrative and not hub.engine.situation.desk:
            self._for_empty_chair = message, kind, report
        return self._inbox.get(id)

    def follow(self) -> None:
        """No model is called for a user who is away, so a report gets its narrative when they come."""
        hub = self._hub
        self._update_held_briefing()
        if self._for_empty_chair and hub.engine.situation.desk:
            (message, kind, report), self._for_empty_chair = self._for_empty_chair, None
            if hub.now() < (message.expires_at or 0):
                hub.spawn(Part.NARRATIVE, self._add_narrative(message.id, kind, report, asked=False))

    def forget(self, what: Forgotten) -> Plan:
        hub = self._hub
        if isinstance(what, ForgottenPeriod):
            quotes = forgetting.briefed_events(hub.db, what, hub.settings.zone, hub.now())
            yield Erasure("", self._drop_unsent, [] if what.is_everything else quotes)
        elif isinstance(what, ForgottenQuotes):
            yield forgetting.narratives(hub.db, what)
            yield Erasure("", self._drop_unsent)

    def _drop_unsent(self) -> None:
        self._for_empty_chair = None
        self._redactions += 1

    def _update_held_briefing(self) -> None:
        """It may wait for hours, and must not pop up with a meeting, a task or a question that is gone."""
        hub = self._hub
        id = lulls_id("briefing", local_date(hub.now(), hub.settings.zone))
        if id not in hub.engine.held or (inputs := self._briefing_inputs()) == self._briefed_on:
            return
        self._briefed_on, report, message = inputs, self.write("briefing"), find_message(hub.db, id)
        if message is None:
            return
        if report.choices != message.choices:  # Its buttons no longer fit. A new suggestion comes by itself.
            close_questions(hub.db, [id])
        set_content(hub.db, id, report.text)
        hub.announce(Topic.MESSAGES)
        if self._for_empty_chair:
            self._for_empty_chair = message, "briefing", report

    def _briefing_inputs(self) -> object:
        return self._status.calendars.events, self._status.tasks.current(), say_waiting(self.waiting())

    async def _add_narrative(self, id: str, kind: ReportKind, report: Report, asked: bool) -> None:
        hub, redactions = self._hub, self._redactions
        report.narrative = await self.narrate(kind, report, asked)
        if report.narrative and redactions == self._redactions:
            hub.commit()
            set_content(hub.db, id, report.text)  # Which does nothing if it has not been sent yet.
            hub.announce(Topic.MESSAGES)

    def _unreviewed(self, today: date) -> DaySummary:
        """What no report has told: the last working day if its review was missed, and all that expired since one."""
        hub, settings = self._hub, self._hub.settings
        midnight = instant_on(today, settings.zone)
        told_until = last_seen_report(hub.db, midnight) or self._installed_at
        # A message that expires during a suspend is recorded on waking, so today's count too.
        unseen = expired_since(hub.db, told_until, SHOWN)
        job, earlier = settings.jobs.evening_review, (today - n * ONE_DAY for n in range(1, 8))
        day = next((day for day in earlier if job.enabled and runs_on(job, day, settings)), None)
        if day and local_date(self._installed_at, settings.zone) <= day:
            review = find_message(hub.db, lulls_id("review", day))
            if review is None or review.status == Status.EXPIRED:
                return replace(self.summarise(day, midnight), held_back=unseen)
        since = local_date(told_until, settings.zone)
        return DaySummary(since, (), 0, (), {}, Focus(0, 0, Counter()), unseen)

    def summarise(self, day: date, end: float) -> DaySummary:
        hub = self._hub
        start = instant_on(day, hub.settings.zone)
        hub.checkpoint()
        tracks = (Track.STATE, Track.APP, Track.MEETING)
        states, apps, events = (spans_between(hub.db, track, start, end) for track in tracks)
        closed = goals_closed_between(hub.db, start, end, limits.OPEN_GOALS)
        return DaySummary(
            day,
            self._status.git.commits_between(start, end),
            self._assistant.conversations(start, end),
            [goal for goal in reversed(closed) if goal.status != "dropped"],
            earned_between(hub.db, start, end),
            measure_focus(states, apps, hub.settings.states, events),
            held_back(hub.db, start, end, UNSEEN_SHOWN),
            self._status.tasks.finished(day, local_date(end - 1, hub.settings.zone)),
            agent_work(hub.db, start, end),
            interruptions_saved(hub.db, start, end),
        )

    def _stale_at(self, kind: ReportKind, day: date | None) -> float:
        settings = self._hub.settings
        next_day = (day or local_date(self._hub.now(), settings.zone)) + ONE_DAY
        return instant_on(next_day, settings.zone, settings.budget.day_starts if kind == "review" else time.min)
