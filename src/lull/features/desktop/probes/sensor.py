"""Keeps the probes running, and reports what they see together."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import aclosing, suppress

from lull.core.vocabulary import LOCAL_DEVICE, NEVER
from lull.errors import LullError
from lull.features.desktop.probes.incognito import IncognitoWindows
from lull.features.desktop.probes.platforms import HUNG, TIMEOUT_SECONDS
from lull.features.desktop.probes.reading import Probe, ProbeReading, combine
from lull.features.desktop.probes.reporter import SensorReport, SensorReporter
from lull.settings.desktop import DesktopSettings

log = logging.getLogger(__name__)

_FIRST_RETRY, _LONGEST_RETRY = 1.0, 30.0
_WAIT_FOR_ALL_PROBES = TIMEOUT_SECONDS - 1
"""As long as Lull holds deliveries back: at login a busy machine takes seconds to name a call."""
_SETTLE, _SETTLE_A_TITLE = 0.05, 1.0


class DesktopSensor:
    """Runs the probes, restarts those that fail, and merges their readings into `reading`."""

    def __init__(
        self,
        settings: DesktopSettings,
        on_report: Callable[[SensorReport], object],
        on_problem: Callable[[str, str | None], object],
        on_look: Callable[[], object] = lambda: None,
        device: str = LOCAL_DEVICE,
    ) -> None:
        """`on_problem` takes a probe's name and what is wrong with it, or None once that is over.

        `on_look` is called after the reports whenever `reading` may have changed.
        """
        self._settings = settings
        self._on_report = on_report
        self._on_problem = on_problem
        self._on_look = on_look
        self._reporter = SensorReporter(settings, device)
        self._incognito = IncognitoWindows()
        self._readings: dict[str, ProbeReading | None] = {}
        self._failures: dict[str, str] = {}
        self._reported_problems: dict[str, str] = {}
        self._changed = asyncio.Event()
        self.reading = ProbeReading()

    async def run(self, probes: list[Probe], timeout: float = TIMEOUT_SECONDS) -> None:
        self._readings = dict.fromkeys(probe.name for probe in probes)
        async with asyncio.TaskGroup() as tasks:
            for probe in probes:
                tasks.create_task(self._keep_running(probe, timeout))
            # Wait for all probes, or the first report would miss a lock or a call.
            deadline = time.monotonic() + _WAIT_FOR_ALL_PROBES
            while None in self._readings.values() and (time.monotonic() < deadline or not self._sees()):
                await self._wait(deadline if time.monotonic() < deadline else NEVER)
            while True:
                self._report()
                await self._wait(self._reporter.due)

    def report_again(self) -> None:
        self._reporter.start_over()
        self._changed.set()

    def idle_seconds(self) -> float:
        return self._reporter.input.idle_seconds(time.monotonic(), time.time())

    def _sees(self) -> bool:
        return any(reading and reading.last_input is not None for reading in self._readings.values())

    async def _wait(self, deadline: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(None if deadline == NEVER else deadline - time.monotonic()):
                await self._changed.wait()
        self._changed.clear()

    def _report(self) -> None:
        self.reading = combine(filter(None, self._readings.values()))
        for report in self._reporter.report(self.reading, time.monotonic(), time.time()):
            self._on_report(report)
        # A locked screen hides things by design, so that is not reported as a problem.
        seen = {} if self.reading.locked else self._readings
        problems = {name: reading.blind_spot for name, reading in seen.items() if reading and reading.blind_spot}
        problems |= self._failures
        for name in self._readings:
            if problems.get(name) != self._reported_problems.get(name):
                self._on_problem(name, problems.get(name))
        self._reported_problems = problems
        self._on_look()

    async def _keep_running(self, probe: Probe, timeout: float) -> None:
        every = self._settings.heartbeat if probe.slow else min(self._settings.interval, self._settings.heartbeat)
        retry = _FIRST_RETRY
        while True:
            started = time.monotonic()
            try:
                await self._follow(probe, every, timeout)
            except LullError as error:
                failure = str(error)
            except TimeoutError:
                failure = HUNG
            except Exception as error:
                failure = f"it failed with {error!r}. Please report that; Lull keeps trying."
                if failure != self._failures.get(probe.name):
                    log.exception("The %s probe failed", probe.name)
            if self._failures.get(probe.name) != failure:
                self._failures[probe.name], self._readings[probe.name] = failure, ProbeReading()
                self._changed.set()
            retry = _FIRST_RETRY if time.monotonic() - started > _LONGEST_RETRY else retry
            await asyncio.sleep(retry)
            retry = min(2 * retry, _LONGEST_RETRY)

    async def _follow(self, probe: Probe, every: float, timeout: float) -> None:
        allowed, retitled = timeout, 0
        async with aclosing(probe.watch(every)) as readings:
            while True:
                async with asyncio.timeout(allowed):
                    reading = self._incognito.mark(await anext(readings))
                allowed = every + timeout
                before, self._readings[probe.name] = self._readings[probe.name], reading
                if self._failures.pop(probe.name, None) or reading != before:
                    self._changed.set()
                # A spinner in a terminal's title changes many times a second.
                same_app = before is not None and before.app == reading.app
                retitled = retitled + 1 if before and same_app and before.title != reading.title else 0
                await asyncio.sleep(min(every, _SETTLE_A_TITLE if retitled > 2 else _SETTLE))
