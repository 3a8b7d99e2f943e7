"""One desktop's sensor, screen reader and pop-ups, as both `lull serve` and `lull sensor` run them."""

import asyncio
from functools import partial
from typing import Protocol

from lull.client.browser import open_in_browser
from lull.errors import LullError
from lull.features.desktop.ocr.allowance import PictureAllowance
from lull.features.desktop.popups.buttons import Press
from lull.features.desktop.popups.channel import DesktopChannel
from lull.features.desktop.privacy import may_read
from lull.features.desktop.probes.platforms import find_probes
from lull.features.desktop.probes.reading import ProbeReading
from lull.features.desktop.probes.reporter import SensorReport
from lull.features.desktop.probes.sensor import DesktopSensor
from lull.runtime.confirmations import PopupMethod
from lull.runtime.health import HealthKey, Part
from lull.runtime.retry import keep_trying, say_failure
from lull.settings.desktop import DesktopSettings
from lull.settings.home import Home
from lull.settings.schema import Settings


class Listener(Protocol):
    """The Lull that a session reports to, in this process or across the network."""

    @property
    def settings(self) -> Settings: ...

    @property
    def paused(self) -> bool: ...

    def report(self, report: SensorReport, screen_text: str | None) -> None: ...

    def offer(self, channel: DesktopChannel | None) -> None:
        """Makes this channel available for pop-ups. None withdraws it."""

    def press(self, press: Press) -> None: ...

    def can_go_to(self, message_id: str) -> bool:
        """Whether the message came from a terminal on this desktop."""

    def notice(self, key: HealthKey, problem: str | None) -> None: ...


class DesktopSession:
    """Runs the probes, the pop-ups and the screen reader of one desktop until its settings change."""

    def __init__(self, listener: Listener, home: Home, pictures: PictureAllowance | None = None) -> None:
        self._listener = listener
        self._home = home
        self._pictures = pictures
        self._settings = _with_heartbeat_for_states(listener.settings)
        self.channel = DesktopChannel(listener.press, self._on_channel_problem, listener.can_go_to)
        self.sensor = DesktopSensor(self._settings, self._on_report, self._on_probe_problem, self._on_look)
        self.has_looked = asyncio.Event()
        self._offered: tuple[bool, PopupMethod | None] = (False, None)
        self._screen_text: str | None = None

    async def run(self) -> None:
        """Raises LullError where there is no desktop at all."""
        probes = await find_probes(self._settings)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self.sensor.run(probes))
                if self._settings.popups:
                    tasks.create_task(self.channel.run())
                if self._listener.settings.ocr.enabled:
                    tasks.create_task(keep_trying(self._read_screen, self._on_reader_failure))
        finally:
            self._listener.offer(None)

    async def _read_screen(self) -> None:
        from lull.features.desktop.ocr.reader import read_screen

        await self.has_looked.wait()
        notice = partial(self._listener.notice, Part.SCREEN_TEXT)
        settings = self._listener.settings.ocr
        await read_screen(settings, self._home, self._readable_window, self._on_text, notice, self._pictures)

    def _on_reader_failure(self, error: Exception) -> None:
        self._on_text("")
        self._listener.notice(Part.SCREEN_TEXT, say_failure(error))

    def _readable_window(self) -> ProbeReading | None:
        reading, listener = self.sensor.reading, self._listener
        if listener.paused or reading.locked or self.sensor.idle_seconds() >= self._settings.idle_timeout:
            return None
        # A window with no title cannot be told from a private one.
        return (
            reading if reading.title and may_read(listener.settings.privacy, reading.app or "", reading.title) else None
        )

    def _on_text(self, text: str) -> None:
        self._screen_text = text
        self.sensor.report_again()

    def _on_report(self, report: SensorReport) -> None:
        self._listener.report(report, self._screen_text)

    def _on_probe_problem(self, probe: str, problem: str | None) -> None:
        self._listener.notice(Part.PROBE.of(probe), problem)

    def _on_channel_problem(self, problem: str | None) -> None:
        self._listener.notice(Part.POPUPS, problem)
        self._update_offer()

    def _on_look(self) -> None:
        self.has_looked.set()
        self._update_offer()

    def _update_offer(self) -> None:
        # Before the first report, Lull would assume that the user is free, and deliver all that it holds.
        reading = self.sensor.reading
        usable = self.has_looked.is_set() and self.channel.works and not (reading.locked or reading.do_not_disturb)
        if (usable, self.channel.method) != self._offered:
            self._offered = (usable, self.channel.method)
            self._listener.offer(self.channel if usable else None)


async def open_page(url: str) -> None:
    if not await asyncio.to_thread(open_in_browser, url):
        raise LullError("No browser could be started. Set a default one, or set BROWSER.")


def _with_heartbeat_for_states(settings: Settings) -> DesktopSettings:
    """Shortens the heartbeat if the timeouts under [states] are too short for it."""
    longest = max(0.1, min(settings.states.silent_after, settings.states.at_desk_for) / 3)
    return settings.desktop.model_copy(update={"heartbeat": min(settings.desktop.heartbeat, longest)})
