"""Picks this platform's icon, and keeps it up."""

import sys

from lull.errors import LullError
from lull.features.tray.tray import Tray, condition_of
from lull.runtime.health import Condition
from lull.runtime.retry import keep_trying

if sys.platform == "linux":
    from lull.features.tray.linux import examine, show_icon
else:
    from lull.features.tray.process import examine, show_icon

LONGEST_RETRY = 600.0


async def keep_showing(tray: Tray) -> None:
    await keep_trying(lambda: show_icon(tray), tray.report, LONGEST_RETRY)


async def check_tray() -> list[Condition]:
    try:
        await examine()
    except LullError as error:
        return [condition_of(error, "")]
    return [condition_of(None, "This desktop can show it.")]
