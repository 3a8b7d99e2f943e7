"""Wakes the planner through APScheduler. It keeps no schedule of its own, so it cannot skip or repeat a job."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta


@contextmanager
def alarm_clock(woken: asyncio.Event) -> Iterator[Callable[[float], None]]:
    """Gives a function that sets the alarm to so many seconds from now, in place of any earlier one."""
    from apscheduler.schedulers.asyncio import AsyncIOScheduler
    from apscheduler.triggers.date import DateTrigger

    scheduler = AsyncIOScheduler(timezone=UTC)

    async def ring() -> None:
        woken.set()

    def set_alarm(delay: float) -> None:
        at = datetime.now(UTC) + timedelta(seconds=delay)
        # APScheduler's default grace of one second would drop an alarm that fell due during a suspend.
        scheduler.add_job(ring, DateTrigger(at, UTC), id="wake", replace_existing=True, misfire_grace_time=None)

    scheduler.start()
    try:
        yield set_alarm
    finally:
        scheduler.shutdown(wait=False)
