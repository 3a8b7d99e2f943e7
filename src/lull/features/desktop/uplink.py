"""The connection from `lull sensor` to its Lull: reports go up over HTTP, and pop-ups come down over /ws."""

import asyncio
import json
import logging
import os
import socket
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException

from lull.client.api import Client
from lull.errors import Forbidden, LullError
from lull.features.desktop.popups.channel import DesktopChannel
from lull.runtime.popup import Popup
from lull.runtime.retry import keep_trying, say_failure

log = logging.getLogger("lull")

RETRY = 2.0
_TIMEOUT = 3.0
_LINK = "Lull's pop-ups"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Uplink:
    """Posts reports and receives pop-ups, and reconnects until Lull answers."""

    def __init__(
        self, device: str | None, on_gap: Callable[[], None], notice: Callable[[str, str | None], None]
    ) -> None:
        """`on_gap` is called when Lull may have missed reports, or forgotten them in a restart."""
        elsewhere = urlsplit(os.environ.get("LULL_URL", "")).hostname not in (None, *_LOOPBACK)
        self._named = device
        self.device = device or (socket.gethostname() if elsewhere else None)
        self._on_gap = on_gap
        self._notice = notice
        self._unsent: dict[str, dict[str, Any]] = {}
        self._channel: DesktopChannel | None = None
        self._popup_problem: str | None = None
        self._updated: asyncio.Queue[tuple[str, list[str]]] = asyncio.Queue()
        self._has_unsent, self._report_got_through, self._hello_is_due = (
            asyncio.Event(),
            asyncio.Event(),
            asyncio.Event(),
        )

    async def request(self, method: str, path: str, body: object = None) -> Any:
        # Found anew each time, as a Lull that restarts may take another port.
        return await asyncio.to_thread(Client.find(_TIMEOUT).request, method, path, body)

    def post(self, path: str, body: dict[str, Any]) -> None:
        """Only the latest report of each kind is worth sending."""
        self._unsent[path] = body
        self._has_unsent.set()

    def offer(self, channel: DesktopChannel | None) -> None:
        self._channel = channel
        self._hello_is_due.set()

    def report_popups(self, problem: str | None) -> None:
        if problem != self._popup_problem:
            self._popup_problem = problem
            self._hello_is_due.set()

    async def keep_posting(self) -> None:
        while await self._has_unsent.wait():
            self._has_unsent.clear()
            reports, self._unsent = self._unsent, {}
            try:
                for path, body in reports.items():
                    await self._send(path, body)
            except Forbidden:
                raise
            except LullError as error:
                self._notice("Lull", f"{str(error).rstrip('.')}. Trying again.")
                await asyncio.sleep(RETRY)
                self._unsent.clear()  # Their idle time is stale by now.
                self._on_gap()
            else:
                self._notice("Lull", None)
                self._report_got_through.set()

    async def _send(self, path: str, body: dict[str, Any]) -> None:
        try:
            await self.request("POST", path, body | {"device": self.device})
        except Forbidden:
            if self.device == self._named:
                raise
            self.device = None  # The token is bound to another name than the host's, so let the server use that.
            await self.request("POST", path, body)
        log.info("Reported %s", {key: value for key, value in body.items() if key != "screen_context"})

    async def keep_listening(self, channel: DesktopChannel) -> None:
        await keep_trying(lambda: self._listen(channel), lambda error: self._notice(_LINK, say_failure(error)))

    async def _listen(self, channel: DesktopChannel) -> None:
        while await self._report_got_through.wait():
            try:
                client = Client.find()
                address, token = f"ws{client.url[4:]}/ws", {"Authorization": f"Bearer {client.token}"}
                async with (
                    connect(address, additional_headers=token, proxy=None, close_timeout=1, max_size=None) as link,
                    asyncio.TaskGroup() as tasks,
                ):
                    self._notice(_LINK, None)
                    tasks.create_task(self._keep_sending_hello(link, channel))
                    tasks.create_task(self._keep_confirming_updates(link))
                    while True:
                        await self._handle(json.loads(await link.recv()), link, channel)
            except* (LullError, OSError, WebSocketException) as errors:
                self._notice(_LINK, f"Not connected ({errors.exceptions[0]}). Trying again.")
            await asyncio.sleep(RETRY)

    async def _keep_sending_hello(self, link: ClientConnection, channel: DesktopChannel) -> None:
        # Until a first hello, Lull sends copies of what other channels show.
        await link.send(json.dumps({"type": "hello", "device": self.device, "can_show": False}))
        # A Lull that has restarted must learn what the user is doing before it has a channel.
        self._report_got_through.clear()
        self._on_gap()
        await self._report_got_through.wait()
        while True:
            self._hello_is_due.clear()
            hello = {"type": "hello", "device": self.device, "can_show": bool(self._channel), "desktop": True}
            await link.send(json.dumps(hello | {"method": channel.method, "problem": self._popup_problem}))
            await self._hello_is_due.wait()

    async def _keep_confirming_updates(self, link: ClientConnection) -> None:
        while True:
            delivery_id, seen = await self._updated.get()
            await link.send(json.dumps({"type": "updated", "delivery_id": delivery_id, "seen": seen}))

    async def _handle(self, message: dict[str, Any], link: ClientConnection, channel: DesktopChannel) -> None:
        if message["type"] == "retract":
            channel.retract(message["id"])
        elif message["type"] == "update":
            popup = Popup.from_wire(message["popup"])
            channel.update(popup, lambda ids: self._updated.put_nowait((popup.delivery_id, list(ids))))
        elif message["type"] == "error":
            log.warning("Lull: %s", message["detail"])
        elif "delivery_id" in message and self._channel:
            try:
                await channel.show(Popup.from_wire(message))
            except LullError:
                return  # The channel has given notice, and with no acknowledgement the message stays held.
            await link.send(json.dumps({"type": "ack", "delivery_id": message["delivery_id"]}))
