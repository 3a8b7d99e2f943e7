"""Turns readings into events: at once for a change, and otherwise with the heartbeat. Time is an input."""

from collections import deque
from dataclasses import replace

from lull.core.events import Observed, SensorFailed, Telemetry
from lull.core.vocabulary import LONG_AGO, NEVER
from lull.features.desktop.app_names import is_one_of
from lull.features.desktop.probes.reading import ProbeReading
from lull.settings.desktop import DesktopSettings

SensorReport = Observed | Telemetry | SensorFailed

_JITTER = 0.25
_SLICE = 5.0
_SLICES_PER_MINUTE = 12
_NOT_CALLS = (
    *("dictation", "Dragon", "natspeak", "Talon", "Numen", "Speech Note", "dsnote", "Voxtype", "VoiceInk"),
    *("Wispr Flow", "superwhisper", "MacWhisper", "Whispering", "Handy", "Aqua Voice", "VoiceAccess"),
    *("CoreSpeech", "corespeechd", "Siri", "SpeechRecognitionCore", "DictationIM", "MicrosoftWindows.Client.CBS"),
    *("pavucontrol", "pwvucontrol", "VolumeControl", "gnome-control-center", "plasma-pa", "plasmashell"),
    *("immersivecontrolpanel", "Sound-Settings", "EasyEffects", "PulseEffects", "NoiseTorch", "cava"),
)
_PRESENTATION_APPS = (
    *("libreoffice-impress", "soffice", "POWERPNT", "Powerpoint", "Keynote"),
    *("pdfpc", "pympress", "Impressive", "BeamerPresenter"),
)


def is_call(reading: ProbeReading, settings: DesktopSettings) -> bool:
    not_calls = _NOT_CALLS + settings.not_calls
    return any(not any(is_one_of(name, not_calls) for name in names) for names in reading.microphone_users)


def is_presenting(reading: ProbeReading, settings: DesktopSettings) -> bool:
    # Full screen alone is not enough: people write code and watch films in it.
    shows_slides = is_one_of(reading.app or "", _PRESENTATION_APPS + settings.presentation_apps)
    return reading.presenting or (reading.fullscreen and (shows_slides or "Google Slides" in (reading.title or "")))


class InputHistory:
    """When the last input was, and how much of the last minute had any."""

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
    """Decides which readings are worth a report, and builds it."""

    def __init__(self, settings: DesktopSettings, device: str) -> None:
        self._settings = settings
        self._device = device
        self.input = InputHistory()
        self.due = LONG_AGO
        """When the next heartbeat is, on the monotonic clock."""
        self._seen: Observed | SensorFailed | None = None
        self._telemetry: Telemetry | None = None

    def report(self, reading: ProbeReading, now: float, wall: float) -> list[SensorReport]:
        """`now` is on the monotonic clock, and `wall` on the real one."""
        if reading.last_input is None:
            before, self._seen, self.due = self._seen, SensorFailed(self._device), NEVER
            return [] if before == self._seen else [self._seen]

        idle_before = self.input.idle_seconds(now, wall)
        self.input.note(reading.last_input, now, wall)
        idle = self.input.idle_seconds(now, wall)
        # Steady typing is seen about once an interval, so input counts as a return only after a longer pause.
        resumed = idle_before - idle >= 2 * self._settings.interval
        seen = self._observe(reading)
        if not resumed and now < self.due and not self._has_changed(seen, idle):
            return []
        self._seen, self.due = seen, now + self._settings.heartbeat
        reports: list[SensorReport] = [replace(seen, idle_seconds=round(idle, 2))]
        if (telemetry := self._measure(reading, now)) != self._telemetry:
            self._telemetry = telemetry
            reports.append(telemetry)
        return reports

    def start_over(self) -> None:
        """Report everything again next time, for a listener that has missed it."""
        self._seen = self._telemetry = None

    def _has_changed(self, seen: Observed, idle: float) -> bool:
        if isinstance(self._seen, Observed) and idle >= self._settings.idle_timeout:
            seen = replace(seen, app=self._seen.app, title=self._seen.title)
        return seen != self._seen

    def _observe(self, reading: ProbeReading) -> Observed:
        return Observed(
            device=self._device,
            app=reading.app or "",
            title=reading.title or "",
            locked=reading.locked,
            in_call=is_call(reading, self._settings),
            presenting=is_presenting(reading, self._settings),
            do_not_disturb=reading.do_not_disturb,
        )

    def _measure(self, reading: ProbeReading, now: float) -> Telemetry:
        return Telemetry(
            device=self._device,
            from_sensor=True,
            device_class="desktop",
            network=reading.network,
            battery_level=reading.battery_level,
            charging=reading.charging,
            interactions_per_minute=self.input.per_minute(now),
        )
