"""`lull sensor`: this desktop, for a Lull in a container or on another machine."""

import asyncio
import logging
from dataclasses import asdict
from typing import Any
from urllib.parse import quote

from lull.client.api import Client, message_path
from lull.core.context.apps import is_work_app
from lull.core.events import Observed, Telemetry
from lull.errors import Forbidden, LullError, NotFound
from lull.features.desktop.desktop_entries import is_installed_work_app
from lull.features.desktop.popups.buttons import Press
from lull.features.desktop.popups.channel import DesktopChannel
from lull.features.desktop.privacy import Privacy
from lull.features.desktop.probes.reporter import SensorReport
from lull.features.desktop.session import DesktopSession, open_page
from lull.features.desktop.uplink import Uplink
from lull.runtime.health import HealthKey, Part
from lull.settings.home import Home
from lull.settings.schema import Settings

log = logging.getLogger("lull")

_CONTEXT, _TELEMETRY = "/api/observer/context", "/api/observer/telemetry"


class RemoteDesktop:
    """Connects a desktop session to a Lull in another process."""

    def __init__(self, settings: Settings, home: Home, device: str | None) -> None:
        self.settings = settings
        self.paused = False
        self._session = DesktopSession(self, home)
        self._uplink = Uplink(device, self._session.sensor.report_again, self._log_change)
        self._privacy = Privacy()
        self._problems: dict[str, str | None] = {}
        self._tasks = asyncio.TaskGroup()

    @property
    def device(self) -> str | None:
        return self._uplink.device

    async def run(self) -> None:
        """Ends only on errors that a retry cannot fix: no desktop, or a refused token."""
        try:
            async with self._tasks as tasks:
                if self.settings.ocr.enabled:
                    await self._ask_about_pause()
                    tasks.create_task(self._keep_asking_about_pause())
                tasks.create_task(self._session.run())
                tasks.create_task(self._uplink.keep_posting())
                tasks.create_task(self._uplink.keep_listening(self._session.channel))
        except* LullError as errors:
            raise errors.exceptions[0] from None

    def report(self, report: SensorReport, screen_text: str | None) -> None:
        if isinstance(report, Observed):
            # Lull filters too, but what is private should not even cross the network.
            body: dict[str, Any] = asdict(self._privacy.filter(self.settings.privacy, report, screen_text))
            if screen_text is not None:
                body["screen_context"] = self._privacy.screen_text(body["device"]) or ""
            del body["device"], body["is_work_app"]
            if not is_work_app(body["app"]) and is_installed_work_app(body["app"]):
                body["is_work_app"] = True
            self._uplink.post(_CONTEXT, body)
        elif isinstance(report, Telemetry):
            body = {key: getattr(report, key) for key in ("device_class", "network", "interactions_per_minute")}
            if report.battery_level is not None:
                body["battery"] = {"level": report.battery_level, "charging": report.charging}
            self._uplink.post(_TELEMETRY, body | {"from_sensor": True})
        else:
            self._uplink.post(_CONTEXT, {"blind": True})

    def offer(self, channel: DesktopChannel | None) -> None:
        self._uplink.offer(channel)

    def notice(self, key: HealthKey, problem: str | None) -> None:
        self._log_change(key.label, problem)
        if key is Part.POPUPS:
            self._uplink.report_popups(problem)

    def _log_change(self, name: str, problem: str | None) -> None:
        if problem != self._problems.get(name):
            self._problems[name] = problem
            log.warning("%s: %s", name, problem or "working again.")

    def press(self, press: Press) -> None:
        self._tasks.create_task(self._act_on(press))

    def can_go_to(self, message_id: str) -> bool:
        """Lull knows only the terminals of its own machine."""
        return False

    async def _act_on(self, press: Press) -> None:
        async def post_to_each(action: str, body: object = None) -> None:
            for id in press.message_ids:
                await self._uplink.request("POST", f"{message_path(id)}/{action}", body)

        try:
            match press.kind:
                case "answer":
                    await post_to_each("answer", {"choice": press.value})
                case "snooze":
                    await self._uplink.request("POST", f"/api/deliveries/{quote(press.delivery_id)}/snooze")
                case "rate":
                    await post_to_each("feedback", {"verdict": press.value})
                case "open" if press.value:
                    await asyncio.gather(open_page(press.value), post_to_each("read"))
                case "open_app" if await self._open_app(press.message_ids[0]):
                    pass
                case "open" | "open_app":
                    await open_page(Client.find().url + await self._sign_in_path())
        except LullError as error:
            log.warning("%s did not work: %s", press.label, error)
        except Exception:
            log.exception("%s did not work. Please report this log.", press.label)

    async def _open_app(self, id: str) -> bool:
        return bool((await self._uplink.request("POST", f"{message_path(id)}/open"))["opened"])

    async def _sign_in_path(self) -> str:
        try:
            return str((await self._uplink.request("POST", "/api/sessions"))["path"])
        except Forbidden:  # A device's token signs no browser in.
            return "/"

    async def _keep_asking_about_pause(self) -> None:
        while True:
            await asyncio.sleep(min(self.settings.desktop.interval, self.settings.ocr.interval))
            await self._ask_about_pause()

    async def _ask_about_pause(self) -> None:
        """Lull drops what arrives in a pause, but by then a vision model would have seen it."""
        try:
            self.paused = (await self._uplink.request("GET", "/api/pause"))["paused_until"] is not None
        except NotFound:
            self.paused = False
        except LullError:  # `keep_posting` reports this. While Lull is unreachable, the screen is not read.
            self.paused = True
