"""Which desk the user is at, from what each device last reported."""

from dataclasses import dataclass

from lull.core.events import Observed, Telemetry
from lull.core.vocabulary import LONG_AGO, NEVER
from lull.settings.gate import StateSettings
from lull.text import say_duration


@dataclass(slots=True)
class Device:
    name: str
    app: str | None = None
    title: str | None = None
    listed_work_app: str | None = None
    """The last app that its desktop listed as an IDE, an editor or a terminal."""
    locked: bool = False
    presenting: bool = False
    do_not_disturb: bool = False
    has_sensor: bool = False
    reports_idle: bool = False
    sensed_at: float = LONG_AGO
    sensor_input_at: float = LONG_AGO
    tab_input_at: float = LONG_AGO
    call_since: float = LONG_AGO
    call_until: float = LONG_AGO
    """NEVER while the microphone is open."""

    @property
    def input_at(self) -> float:
        return max(self.sensor_input_at, self.tab_input_at)

    def lapse(self) -> None:
        """Clear the fields that go stale once the sensor stops reporting."""
        self.locked = self.presenting = self.do_not_disturb = False
        self.app = self.title = None
        self.sensed_at = self.sensor_input_at = self.call_until = LONG_AGO


class Presence:
    """`survey` fills the attributes below `devices`, which hold until `deadline` or the next report."""

    def __init__(self, settings: StateSettings) -> None:
        self.settings = settings
        self.devices: dict[str, Device] = {}
        self.desk: Device | None = None
        self.caller: Device | None = None
        self.absence: str | None = None
        self.blind = True
        self.presenting = False
        self.do_not_disturb = False
        self.deadline = NEVER

    def observe(self, report: Observed, now: float) -> None:
        device = self._device(report.device)
        if now >= device.sensed_at + self.settings.silent_after:
            device.lapse()
        window = device.app, device.title
        if report.app is not None:
            device.app = report.app or None
        if report.is_work_app:
            device.listed_work_app = device.app
        if report.title is not None:
            device.title = report.title or None
        if report.idle_seconds is not None:
            device.sensor_input_at = now - report.idle_seconds
            device.reports_idle = True
        elif device.sensor_input_at == LONG_AGO or (window != (device.app, device.title) and self._was_busy(device)):
            device.sensor_input_at = now  # Without idle time, a report is the only sign of input.
        if report.locked is not None:
            device.locked = report.locked
        if report.presenting is not None:
            device.presenting = report.presenting
        if report.do_not_disturb is not None:
            device.do_not_disturb = report.do_not_disturb
        if report.in_call is not None:
            self._hear(device, report.in_call, now)
        device.has_sensor = True
        device.sensed_at = now

    def notice_tab(self, telemetry: Telemetry, now: float) -> None:
        if not telemetry.from_sensor and telemetry.interactions_per_minute and telemetry.visible is not False:
            self._device(telemetry.device).tab_input_at = now

    def lose_sensor(self, name: str) -> None:
        if device := self.devices.get(name):
            device.lapse()
            device.has_sensor = False

    def forget_reports(self) -> None:
        for device in self.devices.values():
            device.lapse()
            device.tab_input_at = LONG_AGO

    def latest_sensor(self) -> Device | None:
        """The device with a live sensor that last had input."""
        live = (device for device in self.devices.values() if device.sensed_at != LONG_AGO)
        return max(live, key=lambda device: device.input_at, default=None)

    def survey(self, now: float) -> None:
        settings = self.settings
        self.desk = self.caller = None
        self.presenting = self.do_not_disturb = False
        deadline, latest_input = NEVER, LONG_AGO
        sensors = live = 0
        for device in self.devices.values():
            sensors += device.has_sensor
            silent_at = device.sensed_at + settings.silent_after
            if now < silent_at:
                live += 1
                deadline = min(deadline, silent_at)
                self.presenting |= device.presenting
                self.do_not_disturb |= device.do_not_disturb
                if now < device.call_until:
                    self.caller = device
                    deadline = min(deadline, device.call_until)
            elif device.sensed_at != LONG_AGO:
                device.lapse()
            input_at = device.input_at
            if input_at > latest_input and not device.locked:
                at_desk = now < input_at + settings.at_desk_for
                if at_desk or now < silent_at:
                    latest_input = input_at
                    self.desk = device if at_desk else None

        away_at = latest_input + settings.away_after
        self.blind = not live and (not sensors or self.desk is not None)
        self.absence = None
        if self.desk:
            if self.desk.sensed_at != LONG_AGO:  # A browser tab knows nothing of it.
                self.do_not_disturb = self.desk.do_not_disturb
            deadline = min(deadline, latest_input + settings.at_desk_for)
        elif now < away_at:
            deadline = min(deadline, away_at)
        elif not self.blind:
            self.absence = self._explain_absence(live, latest_input)
        self.deadline = deadline

    def _explain_absence(self, live_sensors: int, latest_input: float) -> str:
        if not live_sensors:
            return "Your computer is asleep, or its sensor has gone silent."
        if latest_input == LONG_AGO:
            return "Your screen is locked."
        return f"There has been no input for over {say_duration(self.settings.away_after)}."

    def _was_busy(self, device: Device) -> bool:
        # A window that changes by itself on an unattended desktop is not input.
        return not device.reports_idle or device.sensed_at < device.sensor_input_at + self.settings.at_desk_for

    def _hear(self, device: Device, microphone_open: bool, now: float) -> None:
        if microphone_open:
            if now >= device.call_until:
                device.call_since = now
            device.call_until = NEVER
        elif device.call_until == NEVER:
            device.call_until = now + self.settings.call_ends_after

    def _device(self, name: str) -> Device:
        return self.devices.get(name) or self.devices.setdefault(name, Device(name))
