"""What each of the six jobs does. service.py decides when."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple, assert_never

from lull.core.ticket import ReportKind
from lull.features.assistant.context import ModelJobResult
from lull.features.assistant.service import Assistant
from lull.features.planner.advice.service import AdviceService
from lull.features.planner.reports.service import ReportService
from lull.features.status.service import StatusService
from lull.runtime.inbox import Inbox
from lull.settings.jobs import DailyJob, JobName, JobsSettings
from lull.store.messages import Message
from lull.text import count


class JobResult(NamedTuple):
    text: str
    messages: Sequence[Message] = ()
    failed: bool = False


class Jobs:
    def __init__(
        self, status: StatusService, assistant: Assistant, inbox: Inbox, adviser: AdviceService, reporter: ReportService
    ) -> None:
        self._status = status
        self._assistant = assistant
        self._inbox = inbox
        self.adviser = adviser
        self.reporter = reporter

    async def do(self, name: JobName, settings: JobsSettings, day: date | None, asked: bool) -> JobResult:
        """`day` is the date that a daily job is due for, unless it was asked for."""
        match name:
            case "memory_consolidation":
                return await self._submit(await self._assistant.consolidate(asked))
            case "strategist_tick":
                return await self._submit(await self._assistant.strategist_tick(asked))
            case "goal_check":
                return await self._check_goals(asked)
            case "calendar_scan":
                return await self._scan_calendars(asked)
            case "daily_briefing":
                return await self._report("briefing", settings.daily_briefing, day)
            case "evening_review":
                return await self._report("review", settings.evening_review, day)
        assert_never(name)

    async def _submit(self, outcome: ModelJobResult) -> JobResult:
        return JobResult(outcome.result, [await self._inbox.submit(draft) for draft in outcome.drafts], outcome.failed)

    async def _check_goals(self, asked: bool) -> JobResult:
        await self.reporter.freshen_tasks()
        messages = await self.adviser.advise("goal", asked=asked)
        if about_pace := next((message for message in messages if message.urgency < 5), None):
            self.adviser.add_remark(about_pace)
        live = [assessment for assessment in self._status.goals.open_assessments() if assessment.is_live]
        troubled = sum(assessment.in_trouble for assessment in live)
        return JobResult(f"{count(len(live), 'open goal')}, {troubled:,} not on track{_proposed(messages)}", messages)

    async def _scan_calendars(self, asked: bool) -> JobResult:
        calendars = self._status.calendars
        await calendars.scan()
        messages = await self.adviser.advise("meeting", "mode", asked=asked)
        if problems := calendars.problems:
            return JobResult(problems[0], messages, failed=True)
        found = f"{count(len(calendars.events), 'event')} known" if calendars.configured else "No calendar is set up"
        return JobResult(found + _proposed(messages), messages)

    async def _report(self, kind: ReportKind, job: DailyJob, day: date | None) -> JobResult:
        await self.reporter.freshen()
        if day and not job.days_off and self.reporter.is_day_off(day):
            return JobResult("Skipped, as you are out of office")
        return JobResult(f"Wrote the {kind}", [await self.reporter.send(kind, day)])


def _proposed(messages: Sequence[Message]) -> str:
    return f"; proposed {count(len(messages), 'message')}" if messages else ""
