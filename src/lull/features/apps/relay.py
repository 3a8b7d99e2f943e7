"""Carries calls between a sensor's desktop and its Lull, over any socket that passes JSON in order."""

import asyncio
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any

from pydantic import BaseModel, ConfigDict

from lull.errors import BadInput, LullError
from lull.features.apps.ends import DesktopEnd, GateEnd
from lull.features.apps.notification import AppKey, Notification

PATH = "/api/apps/link"
_CLICK_WITHIN = 5.0


class RelayFrame(BaseModel):
    """A call, which wants an answer if it has a number, or the answer to the call with that number."""

    model_config = ConfigDict(defer_build=True)

    call: str | None = None
    arguments: list[Any] = []
    number: int | None = None
    answer: bool = False
    error: str | None = None


class Relay:
    """One end of the socket. It stands in for whichever of `GateEnd` and `DesktopEnd` is at the other."""

    def __init__(self) -> None:
        self.outgoing: asyncio.Queue[RelayFrame] = asyncio.Queue()
        self._numbers = count()
        self._asked: dict[int, asyncio.Future[RelayFrame]] = {}

    async def hear(self, frame: RelayFrame, perform: Callable[[RelayFrame], Awaitable[bool]]) -> None:
        if frame.call is None:
            if frame.number in self._asked and not self._asked[frame.number].done():
                self._asked[frame.number].set_result(frame)
            return
        reply = RelayFrame(number=frame.number)
        try:
            reply.answer = await perform(frame)
        except LullError as error:
            reply.error = str(error)
        if frame.number is not None:
            self.outgoing.put_nowait(reply)

    def hang_up(self) -> None:
        for answer in self._asked.values():
            if not answer.done():
                answer.set_result(RelayFrame())

    async def can_deliver(self) -> bool:
        return await self._ask("can_deliver")

    async def offer(self, notification: Notification) -> bool:
        return await self._ask("offer", notification.model_dump())

    async def closed(self, ref: str) -> None:
        self._tell("closed", ref)

    async def click(self, ref: str) -> bool:
        return await self._ask_desktop("click", ref)

    async def launch(self, key: AppKey, name: str) -> bool:
        return await self._ask_desktop("launch", str(key), name)

    def settle(self, ref: str) -> None:
        self._tell("settle", ref)

    def close(self, ref: str) -> None:
        self._tell("close", ref)

    def _tell(self, call: str, *arguments: object) -> None:
        self.outgoing.put_nowait(RelayFrame(call=call, arguments=list(arguments)))

    async def _ask(self, call: str, *arguments: object) -> bool:
        number = next(self._numbers)
        self._asked[number] = asyncio.get_running_loop().create_future()
        self.outgoing.put_nowait(RelayFrame(call=call, arguments=list(arguments), number=number))
        try:
            reply = await self._asked[number]
        finally:
            del self._asked[number]
        if reply.error:
            raise LullError(reply.error)
        return reply.answer

    async def _ask_desktop(self, call: str, *arguments: object) -> bool:
        try:
            return await asyncio.wait_for(self._ask(call, *arguments), _CLICK_WITHIN)
        except TimeoutError:
            raise LullError("`lull sensor` does not answer. Check that its computer is awake") from None


async def perform_at_gate(gate: GateEnd, frame: RelayFrame) -> bool:
    match frame.call, frame.arguments:
        case "offer", [dict(fields)]:
            return await gate.offer(Notification.model_validate(fields))
        case "closed", [str(ref)]:
            await gate.closed(ref)
            return True
        case "can_deliver", []:
            return await gate.can_deliver()
    raise BadInput("Lull does not know that call. Upgrade it to the sensor's version")


async def perform_on_desktop(desktop: DesktopEnd, frame: RelayFrame) -> bool:
    match frame.call, frame.arguments:
        case "click", [str(ref)]:
            return await desktop.click(ref)
        case "launch", [str(key), str(name)]:
            return await desktop.launch(AppKey.parse(key), name)
        case "settle", [str(ref)]:
            desktop.settle(ref)
        case "close", [str(ref)]:
            desktop.close(ref)
        case _:
            raise BadInput("`lull sensor` does not know that call. Upgrade it to Lull's version")
    return True
