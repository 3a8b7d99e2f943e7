"""The shape of a feature. Supervision, `lull doctor` and `lull forget` each walk the one list of these in app.py."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import suppress
from typing import ClassVar

from lull.errors import LullError
from lull.runtime.checks import Check, Checkup
from lull.runtime.forgotten import Forgotten, Plan
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.text import sentence

RETRY_AFTER = 20.0


class Service(ABC):
    part: ClassVar[Part]
    """The name under which a failure of `run` is shown."""
    checks_this_machine: ClassVar[bool] = False
    """Whether `check` still matters when the server runs on another machine."""

    async def run(self) -> None:  # noqa: B027
        """The background work, if there is any. It is started again after a failure."""

    @classmethod
    def check(cls, checkup: Checkup) -> Iterable[Check]:
        """What `lull doctor` tries. It needs no server, shows no pop-up and changes nothing."""
        return ()

    @abstractmethod
    def forget(self, what: Forgotten) -> Plan:
        """Plan how to erase it from this feature's memory, tables and files. Planning changes nothing.

        The user reads the plan, and then the same plan is carried out. Match on the type of `what`, as a second call
        follows with `ForgottenQuotes`. There is no default, so that no feature is left out by mistake.
        """


class PollingService(Service):
    """A source that is read at intervals, and at once when the settings change."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._woken = asyncio.Event()
        hub.on_settings.append(lambda _: self.wake())

    @abstractmethod
    async def poll(self) -> float | None:
        """Read the source. Returns the seconds until the next read, or None to wait for `wake`."""

    def retry_after(self) -> float:
        return RETRY_AFTER

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        while True:
            self._woken.clear()
            try:
                delay = await self.poll()
            except LullError as error:
                self._hub.health.problem(self.part, sentence(str(error)))
                delay = self.retry_after()
            with suppress(TimeoutError):
                async with asyncio.timeout(delay):
                    await self._woken.wait()
