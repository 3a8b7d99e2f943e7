"""Picks this platform's icon, and keeps it up."""

import asyncio
import sys

from lull.errors import LullError
from lull.features.tray.tray import Tray, condition_of
from lull.runtime.health import Condition

if sys.platform == "linux":
    from lull.features.tray.linux import examine, show_icon
else:
    from lull.features.tray.process import examine, show_icon

FIRST_RETRY, LONGEST_RETRY = 2.0, 600.0


async def keep_showing(tray: Tray) -> None:
    """After a failure it tries again, less and less often while it keeps failing."""
    delay, clock = FIRST_RETRY, asyncio.get_running_loop().time
    while True:
        started = clock()
        try:
            await show_icon(tray)
        except* LullError as errors:
            tray.report(errors.exceptions[0])
        if clock() - started > LONGEST_RETRY:
            delay = FIRST_RETRY
        await asyncio.sleep(delay)
        delay = min(2 * delay, LONGEST_RETRY)


async def check_tray() -> list[Condition]:
    try:
        await examine()
    except LullError as error:
        return [condition_of(error, "")]
    return [condition_of(None, "This desktop can show it.")]
