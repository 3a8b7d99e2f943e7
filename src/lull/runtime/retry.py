"""Keeps an optional part going, so that its failure is a notice and never stops what runs beside it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from lull.errors import LullError
from lull.text import one_line, shorten

log = logging.getLogger("lull")

FIRST_RETRY, LONGEST_RETRY = 1.0, 300.0


async def keep_trying(
    work: Callable[[], Awaitable[object]], on_failure: Callable[[Exception], object], longest: float = LONGEST_RETRY
) -> None:
    """Run it again after each exception, less and less often while it keeps failing."""
    delay, clock, logged = FIRST_RETRY, asyncio.get_running_loop().time, None
    while True:
        started = clock()
        try:
            await work()
        except Exception as raised:
            error = _first_of(raised)
            if not isinstance(error, LullError | TimeoutError) and logged != (logged := repr(error)):
                log.error("Trying again after an unexpected error", exc_info=raised)
            on_failure(error)
        else:
            return
        if clock() - started > longest:
            delay = FIRST_RETRY
        await asyncio.sleep(delay)
        delay = min(2 * delay, longest)


def say_failure(error: Exception) -> str:
    if isinstance(error, LullError):
        return str(error)
    cause = one_line(shorten(f"{type(error).__name__}: {error}", 200)).rstrip(":. ")
    return f"it failed ({cause}). Lull keeps trying; if that lasts, please report its log."


def _first_of(error: Exception) -> Exception:
    return _first_of(error.exceptions[0]) if isinstance(error, ExceptionGroup) else error
