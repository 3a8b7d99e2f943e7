"""The feature in `lull sensor`: this desktop's notifications, for a Lull elsewhere."""

import asyncio
import logging
import sys
from collections.abc import Callable
from functools import partial
from urllib.parse import urlencode

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from lull.client.api import Client
from lull.errors import LullError
from lull.features.apps.ends import DesktopEnd
from lull.features.apps.notification import Notification
from lull.features.apps.relay import PATH, Relay, RelayFrame, perform_on_desktop
from lull.features.apps.rules import why_it_passes
from lull.features.desktop.uplink import RETRY
from lull.runtime.retry import keep_trying, say_failure
from lull.settings.file import load_settings
from lull.settings.home import Home, file_version
from lull.settings.schema import Settings

log = logging.getLogger("lull")


class RemoteApps:
    """Follows this machine's own config.toml, so that `lull apps on` and `off` need no restart."""

    def __init__(self, settings: Settings, home: Home, device: Callable[[], str | None]) -> None:
        self._settings = settings
        self._home = home
        self._device = device
        self._relay: Relay | None = None
        self._problems: dict[str, str | None] = {}

    async def run(self) -> None:
        version, linking = file_version(self._home.config), None
        async with asyncio.TaskGroup() as tasks:
            while True:
                if version != (version := file_version(self._home.config)):
                    self._read_settings()
                is_on = self._settings.apps.enabled and sys.platform == "linux"
                if is_on and not linking:
                    linking = tasks.create_task(keep_trying(self._link, self._on_failure))
                elif linking and not is_on:
                    linking.cancel()
                    linking = None
                await asyncio.sleep(RETRY)

    async def can_deliver(self) -> bool:
        return self._relay is not None and await self._relay.can_deliver()

    async def offer(self, notification: Notification) -> bool:
        # Lull applies the rules too, but what is private should not even cross the network.
        if self._relay is None or why_it_passes(notification, self._settings):
            return False
        return await self._relay.offer(notification)

    async def closed(self, ref: str) -> None:
        if self._relay:
            await self._relay.closed(ref)

    def _read_settings(self) -> None:
        try:
            self._settings = load_settings(self._home)
        except LullError as error:
            log.warning("%s. The earlier settings stay in force.", error)

    async def _link(self) -> None:
        from lull.features.apps.link import BusLink

        desktop = BusLink(self, partial(self._notice, "Other apps"))
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(desktop.run())
            while True:
                try:
                    await self._connect(desktop)
                except* (LullError, OSError, WebSocketException) as errors:
                    self._notice("Other apps' link", f"Not connected ({errors.exceptions[0]}), so they show as usual.")
                await asyncio.sleep(RETRY)

    async def _connect(self, desktop: DesktopEnd) -> None:
        client, relay = Client.find(), Relay()
        query = urlencode({"device": device} if (device := self._device()) else {})
        address, token = f"ws{client.url[4:]}{PATH}?{query}", {"Authorization": f"Bearer {client.token}"}
        try:
            async with (
                connect(address, additional_headers=token, proxy=None, close_timeout=1) as socket,
                asyncio.TaskGroup() as tasks,
            ):
                self._relay = relay
                self._notice("Other apps' link", None)
                tasks.create_task(_keep_sending(relay, socket))
                while True:
                    frame = RelayFrame.model_validate_json(await socket.recv())
                    tasks.create_task(relay.hear(frame, partial(perform_on_desktop, desktop)))
        finally:
            self._relay = None
            relay.hang_up()

    def _on_failure(self, error: Exception) -> None:
        self._notice("Other apps", say_failure(error))

    def _notice(self, name: str, problem: str | None) -> None:
        if problem != self._problems.get(name):
            self._problems[name] = problem
            log.warning("%s: %s", name, problem or "working.")


async def _keep_sending(relay: Relay, socket: ClientConnection) -> None:
    while True:
        await socket.send((await relay.outgoing.get()).model_dump_json())
