"""What a service needs to write its checks for `lull doctor`."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass
from typing import Any

from lull.errors import LullError
from lull.runtime.health import Condition, HealthKey
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.system.threads import in_thread
from lull.text import sentence

TIMEOUT_SECONDS = 20.0

Check = Coroutine[Any, Any, list[Condition]]


@dataclass(frozen=True)
class Checkup:
    home: Home
    settings: Settings
    from_server: Sequence[Condition]
    """What a server on this machine reports. Empty if none runs here."""


class NotSetUp(LullError):
    """Not a fault. Its text says how to set the thing up."""


async def attempt(key: HealthKey, check: Callable[[], str]) -> list[Condition]:
    """Run a check that may block. It returns how the thing works, or raises why it does not."""
    try:
        return [Condition(key.label, "ok", await asyncio.wait_for(in_thread(check), TIMEOUT_SECONDS))]
    except TimeoutError:
        return [Condition(key.label, "problem", "It does not answer. Check its disk or its server.")]
    except (LullError, OSError) as error:
        return [Condition(key.label, "off" if isinstance(error, NotSetUp) else "problem", sentence(str(error)))]


async def not_set_up(key: HealthKey, how: str) -> list[Condition]:
    return [Condition(key.label, "off", how)]


def judged(key: HealthKey, problem: str | None) -> Condition:
    return Condition(key.label, "problem", sentence(problem)) if problem else Condition(key.label, "ok", "Working.")
