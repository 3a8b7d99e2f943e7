"""What the wrapper and the Plasma back end share: asking Lull, and showing what was held when Lull fails."""

import asyncio
import json
import os
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from dbus_fast import Message, MessageType, Variant

from lull import limits
from lull.errors import LullError
from lull.features.apps.backends.protocol import BACKEND, GATE, own_name
from lull.system.dbus import Bus, BusRefused

ANSWER_WITHIN = 2.0
"""After this many seconds Lull counts as hung."""
PING_EVERY = 5.0
"""While a notification is held. Each ping wakes Lull, the bus and this process."""
CLICK_LASTS = 3600.0
"""How long after its delivery an app is left waiting for a click."""
_ASKED_AT_ONCE = 32


class NotifyCall(NamedTuple):
    app: str
    replaces: int
    icon: str
    title: str
    body: str
    actions: list[str]
    hints: dict[str, Variant]
    timeout: int


@dataclass(eq=False)
class Original:
    """A notification as its app sent it."""

    id: int
    call: NotifyCall
    sender: str | None = None
    updates: int = 0
    is_taken: bool = False
    """Lull may have a message for it."""
    is_waiting: bool = False
    """Neither the desktop nor Lull has shown it."""
    is_hidden: bool = False
    """The desktop has it, but in a form that does not pop up."""
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Its updates and its closing are handled in the order in which they came."""


class Backend(ABC):
    """Offers each notification to Lull. A subclass knows how its desktop shows, clicks and closes one."""

    has_markup = True

    def __init__(self, bus: Bus, tasks: asyncio.TaskGroup) -> None:
        self.bus = bus
        self.tasks = tasks
        self.originals: dict[int, Original] = {}
        self.lull_runs = False
        self._run = os.urandom(4).hex()
        self._is_hung = False
        self._asking = asyncio.Semaphore(_ASKED_AT_ONCE)
        self._needs_watching = asyncio.Event()

    @abstractmethod
    async def show(self, original: Original) -> None: ...

    @abstractmethod
    async def hide(self, original: Original) -> None:
        """Lull has taken it."""

    @abstractmethod
    async def click(self, original: Original) -> None: ...

    @abstractmethod
    async def close(self, original: Original) -> None: ...

    def is_on_screen(self, original: Original) -> bool:
        return False

    async def start(self) -> None:
        self.bus.connection.add_message_handler(self._answer_lull)
        await self.bus.follow(GATE.name, lambda change: self.follow_lull(bool(change.body[2])))
        self.follow_lull(GATE.name in await self.bus.running())
        if not await own_name(self.bus, BACKEND.name):
            raise LullError("Lull stands in front of this desktop's notifications already")
        self.tasks.create_task(self._watch_lull())

    def follow_lull(self, runs: bool) -> None:
        self.lull_runs, self._is_hung = runs, False
        if not runs:
            self.release()

    def arrive(self, id: int, call: NotifyCall, sender: str | None = None) -> None:
        original = self.originals.pop(id, None) or Original(id, call)
        self.originals[id], original.sender = original, sender

        async def offer(original: Original) -> None:
            self.originals.setdefault(id, original)  # It may have been closed while this waited its turn.
            original.call, original.updates = call, original.updates + 1
            await self._offer(original)

        self.in_turn(original, offer)
        if len(self.originals) > limits.OPEN_NOTIFICATIONS:
            self.in_turn(self.originals.pop(next(iter(self.originals))), self._drop)

    def closed_by_app(self, original: Original) -> None:
        self.originals.pop(original.id, None)
        original.is_waiting = False
        self._take_back(original)

    def release(self) -> None:
        """Show all that waits. Lull keeps its messages too, as twice is better than never."""
        for original in self.originals.values():
            if original.is_waiting:
                self.in_turn(original, self._show_if_waiting)

    def in_turn(self, original: Original, work: Callable[[Original], Awaitable[None]]) -> None:
        async def run() -> None:
            async with original.turn:
                await work(original)

        self.tasks.create_task(run())

    async def finish(self) -> None:
        """Wait for the work that has been started."""
        await asyncio.sleep(0)
        for original in list(self.originals.values()):
            async with original.turn:
                pass

    async def _offer(self, original: Original) -> None:
        # Set before the answer, as Settle may overtake it.
        original.is_waiting = True
        answer = False if self.is_on_screen(original) else await self._ask("Offer", "s", self._describe(original))
        original.is_taken |= answer is not False  # A hung Lull may still take it later.
        if answer:
            self._needs_watching.set()
            await self.hide(original)
        else:
            self._take_back(original)
            original.is_waiting = False
            await self.show(original)

    async def _show_if_waiting(self, original: Original) -> None:
        if original.is_waiting:
            original.is_waiting = False
            await self.show(original)

    async def _drop(self, original: Original) -> None:
        if self.originals.get(original.id) is original:
            del self.originals[original.id]
        original.is_waiting = False
        if original.is_taken:
            original.is_taken = False
            await self.close(original)

    async def _click_and_drop(self, original: Original) -> None:
        await self.click(original)
        await self._drop(original)

    def _take_back(self, original: Original) -> None:
        if original.is_taken and self.lull_runs:
            self.bus.send(GATE, "Closed", "s", f"{self._run}-{original.id}")
        original.is_taken = False

    async def _ask(self, method: str, signature: str = "", *arguments: object) -> bool | None:
        """None if Lull was asked, and has not answered."""
        async with self._asking:
            if self._is_hung or not self.lull_runs:
                return False
            try:
                async with asyncio.timeout(ANSWER_WITHIN):
                    return await self.bus.call(GATE, method, signature, *arguments) is True
            except BusRefused:
                return False
            except TimeoutError:
                self._is_hung = True
                self._needs_watching.set()
                self.release()
                return None

    async def _watch_lull(self) -> None:
        while await self._needs_watching.wait():
            if not await self._ask("Ping"):
                self.release()
            if self._is_hung:
                with suppress(BusRefused):  # It has ended.
                    await self.bus.call(GATE, "Ping")
                self._is_hung = False
            elif any(original.is_waiting for original in self.originals.values()):
                await asyncio.sleep(PING_EVERY)
            else:
                self._needs_watching.clear()

    def _answer_lull(self, message: Message) -> bool:
        is_call = message.message_type is MessageType.METHOD_CALL and message.interface == BACKEND.interface
        if not is_call or message.signature != "s":
            return False
        run, _, id = message.body[0].partition("-")
        original = self.originals.get(int(id)) if run == self._run and id.isdecimal() else None
        clicks = original is not None and message.member == "Click" and "default" in original.call.actions[::2]
        if original and message.member == "Settle":
            original.is_waiting = False
            asyncio.get_running_loop().call_later(CLICK_LASTS, self._expire, original.id, original.updates)
        elif original:
            self.in_turn(original, self._click_and_drop if clicks else self._drop)
        self.bus.reply(message, "b", clicks)
        return True

    def _expire(self, id: int, updates: int) -> None:
        if (original := self.originals.get(id)) and original.updates == updates and not original.is_waiting:
            self.in_turn(original, self._drop)

    def _describe(self, original: Original) -> str:
        call = original.call
        plain: dict[str, Any] = {
            name: hint.value for name, hint in call.hints.items() if isinstance(hint.value, str | int | float)
        }
        texts = {"app": call.app, "icon": call.icon, "title": call.title, "body": call.body[: limits.CONTENT_CHARS]}
        more = {"actions": call.actions, "hints": plain, "has_markup": self.has_markup}
        return json.dumps({"ref": f"{self._run}-{original.id}", **texts, **more})


class _Done(Exception):
    pass


@asynccontextmanager
async def until_done(*buses: Bus) -> AsyncIterator[asyncio.TaskGroup]:
    """A task group for these buses' handlers. Both stop when the block ends. A task's failure is raised as it is."""
    try:
        async with asyncio.TaskGroup() as tasks:
            try:
                yield tasks
            finally:
                for bus in buses:
                    bus.stop_listening()
            raise _Done
    except ExceptionGroup as errors:
        if failures := errors.split(_Done)[1]:
            raise failures.exceptions[0] from None
