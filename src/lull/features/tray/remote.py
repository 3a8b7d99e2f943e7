"""The tray icon of `lull sensor`, for a Lull in a container or on another machine."""

import asyncio
import json
import logging
from typing import Any

from websockets.asyncio.client import connect
from websockets.exceptions import WebSocketException

from lull.client.api import Client
from lull.errors import Forbidden, LullError
from lull.features.desktop.session import open_page
from lull.features.desktop.uplink import RETRY
from lull.features.tray.platforms import keep_showing
from lull.features.tray.tray import NOTHING_DELIVERED, Tray
from lull.features.tray.view import TOPICS, UNREACHABLE, MenuAction, TrayView, view_of
from lull.runtime.health import Condition, Part
from lull.runtime.retry import keep_trying

log = logging.getLogger("lull")

_STATE = "/api/observer/state"
_TIMEOUT = 3.0


class RemoteTray:
    """Reads the state whenever /ws says that it has changed, and passes the menu's choices on."""

    def __init__(self) -> None:
        self._tray = Tray(self._read, self._choose, self._report)
        self._tasks = asyncio.TaskGroup()
        self._condition: Condition | None = None
        self._retry: asyncio.TimerHandle | None = None

    async def run(self) -> None:
        """Never returns, as the sensor goes on without an icon."""
        await keep_trying(self._show, self._tray.report)
        await asyncio.Event().wait()

    async def _show(self) -> None:
        if not await self._is_allowed():
            log.warning("%s: not shown, as only the home's own token may read Lull's state.", Part.TRAY.label)
            return
        self._tasks = asyncio.TaskGroup()
        async with self._tasks as tasks:
            tasks.create_task(keep_showing(self._tray))
            tasks.create_task(self._keep_listening())

    async def _is_allowed(self) -> bool:
        while True:
            try:
                await _request("GET", _STATE)
            except Forbidden:
                return False
            except LullError:  # The sensor reports that Lull does not answer.
                await asyncio.sleep(RETRY)
            else:
                return True

    async def _keep_listening(self) -> None:
        while True:
            try:
                client = Client.find()
                address, token = f"ws{client.url[4:]}/ws", {"Authorization": f"Bearer {client.token}"}
                async with connect(address, additional_headers=token, proxy=None, close_timeout=1) as link:
                    await link.send(json.dumps({"type": "hello", "changes": True}))
                    self._tray.refresh()
                    async for message in link:
                        if TOPICS.intersection(json.loads(message).get("topics", ())):
                            self._tray.refresh()
            except (LullError, OSError, WebSocketException) as error:
                log.debug("The tray is not connected: %s", error)  # The icon says so, and the sensor says why.
            self._tray.refresh()
            await asyncio.sleep(RETRY)

    async def _read(self) -> TrayView:
        try:
            return view_of(await _request("GET", _STATE))
        except LullError:
            if self._retry:
                self._retry.cancel()
            self._retry = asyncio.get_running_loop().call_later(RETRY, self._tray.refresh)
            return UNREACHABLE

    def _report(self, condition: Condition) -> None:
        if condition != self._condition:
            self._condition = condition
            level = logging.WARNING if condition.level == "problem" else logging.INFO
            log.log(level, "%s: %s", condition.name, condition.detail)

    def _choose(self, action: MenuAction) -> None:
        self._tasks.create_task(self._act_on(action))

    async def _act_on(self, action: MenuAction) -> None:
        try:
            match action.kind:
                case "focus":
                    await _request("PUT", "/api/focus", {"duration": 60 * int(action.value)})
                case "end_focus":
                    await _request("DELETE", "/api/focus")
                case "mode":
                    await _request("PUT", "/api/settings/interruption-mode", {"mode": action.value})
                case "deliver":
                    if not (await _request("POST", "/api/show-everything"))["sent"]:
                        await self._tray.note(NOTHING_DELIVERED)
                case "go":
                    await _request("POST", "/api/go", {})
                case "cockpit":
                    await open_page(Client.find().url + (await _request("POST", "/api/sessions"))["path"])
        except LullError as error:
            log.warning("%s: %s", Part.TRAY_MENU.label, error)
            await self._tray.note("That did not work: see the sensor's log")


async def _request(method: str, path: str, body: object = None) -> Any:
    # Found anew each time, as a Lull that restarts may take another port.
    return await asyncio.to_thread(Client.find(_TIMEOUT).request, method, path, body)
