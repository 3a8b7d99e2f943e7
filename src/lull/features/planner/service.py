"""Runs each job when timetable.py says that it is due, and the rules about meetings as the day goes."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import Any

from lull.core.days import iso, local_date
from lull.core.step import Step
from lull.core.vocabulary import LONG_AGO
from lull.errors import LullError
from lull.features.assistant.service import Assistant
from lull.features.planner.advice.service import AdviceService
from lull.features.planner.alarm import alarm_clock
from lull.features.planner.day.service import DayService
from lull.features.planner.jobs import JobResult, Jobs
from lull.features.planner.reports.service import ReportService
from lull.features.planner.resume.service import ResumeService
from lull.features.planner.store import JobRun, days_done, last_runs, record_run
from lull.features.planner.timetable import Due, JobHistory, next_due
from lull.features.status.service import StatusService
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenNote, ForgottenPeriod, ForgottenQuotes, Plan, quoted_in
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import MINUTE
from lull.settings.jobs import JOB_NAMES, DailyJob, JobName, ModelJob
from lull.store.messages import Message
from lull.store.values import read_value, write_value
from lull.text import say_duration, shorten

DEBOUNCE = 0.25
"""Debounce: a burst of changes triggers one check."""
LONGEST_SLEEP = 5 * MINUTE
LONGEST_RUN = 15 * MINUTE
START_DELAY = 1.0
"""The server answers before APScheduler is loaded, and sensors report before a job looks at them."""


class Scheduler(Service):
    """Sleeps until the next job or piece of advice is due, or something changes that it depends on."""

    part = Part.JOBS

    def __init__(self, hub: Hub, inbox: Inbox, status: StatusService, assistant: Assistant) -> None:
        self._hub = hub
        self._status = status
        self._installed_at: float = read_value(hub.db, "installed_at") or hub.now()
        adviser = AdviceService(hub, inbox, status, assistant, self._installed_at)
        reporter = ReportService(hub, inbox, status, assistant, adviser, self._installed_at)
        self.jobs = Jobs(status, assistant, inbox, adviser, reporter)
        self.day = DayService(hub, adviser, reporter)
        self.resume = ResumeService(hub, status.git, assistant)
        # Kept in memory too, so that a full disk cannot make a job run over and over.
        self._last = last_runs(hub.db)
        self._days_done = {name: days_done(hub.db, name) for name in JOB_NAMES}
        self._locks: dict[JobName, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._scheduled: dict[JobName, asyncio.Task[None]] = {}
        self._woken = asyncio.Event()
        self._looked_at = self._next_check_at = LONG_AGO
        self._seen: object = None
        self._paces: object = None
        hub.on_step.append(self._follow)
        hub.on_settings.append(lambda _: self._woken.set())
        for source in (status.goals, status.tasks, status.calendars, self.day, assistant, self.jobs.adviser.modes):
            source.on_change.append(self._woken.set)

    async def run(self) -> None:
        write_value(self._hub.db, "installed_at", self._installed_at)
        await asyncio.sleep(START_DELAY)
        await self._status.calendars.ready()
        with alarm_clock(self._woken) as set_alarm:
            while True:
                self._woken.clear()
                await self._look()
                set_alarm(max(0.01, self._next_check_at - self._hub.now()))
                await asyncio.sleep(DEBOUNCE)
                await self._woken.wait()

    async def settle(self) -> None:
        """Do all that is due, and wait until it is done. This is for a virtual clock, which sets off no alarm."""
        await self._look()
        await asyncio.gather(*self._scheduled.values())

    async def run_job(self, name: JobName) -> Sequence[Message]:
        """Run it now, whatever its schedule. The day's scheduled run of a daily job still takes place."""
        return (await self._run(name, None, asked=True)).messages

    def view(self, name: JobName) -> dict[str, Any]:
        """The job as the API gives it."""
        hub, last, due = self._hub, self._last.get(name), self._due(name)
        job, zone = hub.settings.jobs.of(name), hub.settings.zone
        return {
            "name": name,
            "enabled": job.enabled,
            "at": f"{job.at:%H:%M}" if isinstance(job, DailyJob) else None,
            "every": None if isinstance(job, DailyJob) else job.every,
            "model": job.model if isinstance(job, DailyJob | ModelJob) else None,
            "running": self._locks[name].locked(),
            "last_run": last and iso(last.at, zone),
            "last_result": last and last.result,
            "failed": bool(last and last.failed),
            "next_run": due and iso(max(due.at, hub.now()), zone),
        }

    def forget(self, what: Forgotten) -> Plan:
        """Erase jobs' results, but not the record that they ran, or they would run again."""
        yield from self.jobs.reporter.forget(what)
        yield from self.day.forget(what)
        if not isinstance(what, ForgottenNote | ForgottenQuotes):
            yield Erasure("", self.resume.forget)
        if isinstance(what, ForgottenPeriod):
            yield Erasure("", partial(self.jobs.adviser.forget_period, what.start, what.end))
            results = {
                name: "Forgotten" for name, run in self._last.items() if run.at in what and run.result != "Forgotten"
            }
            # No count, as jobs run while the user reads the plan.
            yield Erasure("what background jobs reported then" if results else "", partial(self._set_results, results))
        elif isinstance(what, ForgottenQuotes):
            results = {
                name: redacted
                for name, run in self._last.items()
                if not what.is_erased(run.at) and (redacted := what.redactor.redact(run.result, run.at)) != run.result
            }
            yield Erasure(quoted_in(len(results), "result", "of a job"), partial(self._set_results, results))

    def _set_results(self, results: dict[str, str]) -> None:
        for name, result in results.items():
            self._last[name] = self._last[name]._replace(result=result)
            record_run(self._hub.db, name, self._last[name], None)
        self._hub.announce(Topic.JOBS)

    async def _look(self) -> None:
        hub = self._hub
        self._looked_at = now = hub.now()
        self._next_check_at = now + LONGEST_SLEEP
        await self.jobs.adviser.advise("meeting")
        self.jobs.reporter.follow()
        await self.day.follow(self._status.calendars.events)
        moments = [self._next_check_at, self.jobs.adviser.next_moment, self.day.next_moment]
        for name in JOB_NAMES:
            if name in self._scheduled or self._locks[name].locked() or not (due := self._due(name)):
                continue
            if due.at <= hub.now() or self._comes_early(name, due):
                self._start(name, due.day)
            else:
                moments.append(due.at)
        self._next_check_at = min(moments)
        # Time alone changes a goal's pace, and with it the presence.
        if self._paces != (paces := [assessment.pace for assessment in self._status.goals.open_assessments()]):
            self._paces = paces
            hub.announce(Topic.GOALS)

    def _due(self, name: JobName) -> Due | None:
        settings, record = (
            self._hub.settings,
            JobHistory(self._installed_at, self._last.get(name), self._days_done[name]),
        )
        return next_due(settings.jobs.of(name), record, self._hub.now(), settings)

    def _comes_early(self, name: JobName, due: Due) -> bool:
        """The review does not wait for its hour if the user is wrapping up. One that failed does."""
        last, today = self._last.get(name), local_date(self._hub.now(), self._hub.settings.zone)
        is_todays_review = name == "evening_review" and due.day == today and not (last and last.failed)
        return is_todays_review and self.jobs.reporter.is_wrapping_up(today)

    def _start(self, name: JobName, day: date | None) -> None:
        async def run() -> None:
            try:
                await self._run(name, day, asked=False)
            finally:
                del self._scheduled[name]

        self._scheduled[name] = self._hub.spawn(Part.JOB.of(name), run())

    async def _run(self, name: JobName, day: date | None, asked: bool) -> JobResult:
        """A failure is recorded and then raised, to become a notice or the answer to a request."""
        hub = self._hub
        async with self._locks[name]:
            began = hub.now()
            hub.announce(Topic.JOBS)
            try:
                async with asyncio.timeout(LONGEST_RUN):
                    result = await self.jobs.do(name, hub.settings.jobs, day, asked)
            except TimeoutError:
                result = JobResult(f"It was stopped after {say_duration(LONGEST_RUN)}", failed=True)
            except Exception as error:
                cause = str(error) if isinstance(error, LullError) else f"It failed with {type(error).__name__}"
                self._record(name, day, began, JobResult(cause, failed=True))
                raise
            self._record(name, day, began, result)
            hub.health.clear(Part.JOB.of(name))
            return result

    def _record(self, name: JobName, day: date | None, began: float, result: JobResult) -> None:
        self._last[name] = run = JobRun(began, result.failed, shorten(result.text, 500))
        done = None if result.failed else day
        if done:
            self._days_done[name].add(done)
        self._woken.set()
        self._hub.announce(Topic.JOBS)
        record_run(self._hub.db, name, run, done)

    def _follow(self, step: Step) -> None:
        """Wake on a change of state, and after a suspend or a clock change, which timers would miss."""
        situation = step.situation
        in_front = situation.meeting and (situation.app, situation.title, situation.in_call)
        seen = situation.state, situation.desk, self._hub.engine.mode, in_front
        if seen != self._seen or not self._looked_at <= step.at < self._next_check_at:
            self._seen = seen
            self._woken.set()
