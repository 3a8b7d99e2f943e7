"""Turns sights into events: at once for a change, and otherwise with the heartbeat. Time is an input."""

from collections import deque
from dataclasses import replace

from lull.core.events import Observed, SensorFailed, Telemetry
from lull.core.vocabulary import LONG_AGO, NEVER
from lull.features.desktop.probes.activities import is_call, is_presenting
from lull.features.desktop.probes.reading import ProbeReading
from lull.settings.desktop import DesktopSettings

SensorReport = Observed | Telemetry | SensorFailed

_JITTER = 0.25
_SLICE = 5.0
_SLICES_PER_MINUTE = 12


class InputHistory:
    def __init__(self) -> None:
        self._last = self._last_on_wall = LONG_AGO
        self._busy_slices: deque[int] = deque(maxlen=_SLICES_PER_MINUTE)

    def note(self, last_input: float, now: float, wall: float) -> None:
        if last_input < self._last + _JITTER:
            return
        self._last, self._last_on_wall = last_input, wall - (now - last_input)
        if (busy := int(last_input // _SLICE)) not in self._busy_slices:
            self._busy_slices.append(busy)

    def idle_seconds(self, now: float, wall: float) -> float:
        # The monotonic clock, like X11's idle time, stands still while the machine sleeps.
        return max(0.0, now - self._last, wall - self._last_on_wall)

    def per_minute(self, now: float) -> int:
        return sum(busy >= now // _SLICE - _SLICES_PER_MINUTE for busy in self._busy_slices)


class SensorReporter:
    def __init__(self, settings: DesktopSettings, device: str) -> None:
        self._settings = settings
        self._device = device
        self.input = InputHistory()
        self.due = LONG_AGO
        """When the next heartbeat is, on the monotonic clock."""
        self._seen: Observed | SensorFailed | None = None
        self._telemetry: Telemetry | None = None

    def report(self, sight: ProbeReading, now: float, wall: float) -> list[SensorReport]:
        """`now` is on the monotonic clock, and `wall` on the real one."""
        if sight.last_input is None:
            before, self._seen, self.due = self._seen, SensorFailed(self._device), NEVER
            return [] if before == self._seen else [self._seen]

        idle_before = self.input.idle_seconds(now, wall)
        self.input.note(sight.last_input, now, wall)
        idle = self.input.idle_seconds(now, wall)
        # Steady typing is seen about once an interval, so only a longer pause has an end worth telling.
        resumed = idle_before - idle >= 2 * self._settings.interval
        seen = self._observe(sight)
        if not resumed and now < self.due and not self._is_news(seen, idle):
            return []
        self._seen, self.due = seen, now + self._settings.heartbeat
        reports: list[SensorReport] = [replace(seen, idle_seconds=round(idle, 2))]
        if (telemetry := self._measure(sight, now)) != self._telemetry:
            self._telemetry = telemetry
            reports.append(telemetry)
        return reports

    def start_over(self) -> None:
        """Say everything again, for a listener that has missed it."""
        self._seen = self._telemetry = None

    def _is_news(self, seen: Observed, idle: float) -> bool:
        if isinstance(self._seen, Observed) and idle >= self._settings.idle_timeout:
            seen = replace(seen, app=self._seen.app, title=self._seen.title)
        return seen != self._seen

    def _observe(self, sight: ProbeReading) -> Observed:
        return Observed(
            device=self._device,
            app=sight.app or "",
            title=sight.title or "",
            locked=sight.locked,
            in_call=is_call(sight, self._settings),
            presenting=is_presenting(sight, self._settings),
            do_not_disturb=sight.do_not_disturb,
        )

    def _measure(self, sight: ProbeReading, now: float) -> Telemetry:
        return Telemetry(
            device=self._device,
            from_sensor=True,
            device_class="desktop",
            network=sight.network,
            battery_level=sight.battery_level,
            charging=sight.charging,
            interactions_per_minute=self.input.per_minute(now),
        )
