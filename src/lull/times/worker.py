"""Reads a time in a short-lived process, so that the server neither holds dateparser nor waits for it."""

import asyncio
import json
import sys
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Any
from zoneinfo import ZoneInfo

from lull.errors import BadInput
from lull.system.processes import run_module
from lull.times.instants import moment_at
from lull.times.reading import Purpose, read_exact, read_time
from lull.times.reminders import is_after_meeting, split_reminder

TIMEOUT_SECONDS = 30
PROCESSES = 2


async def read_in_worker(text: str, now: float, zone: tzinfo, purpose: Purpose) -> float:
    """`read_time`. A duration, an ISO time and what is no time at all are answered at once."""
    found = read_exact(text, moment_at(now, zone), purpose)
    if isinstance(found, datetime):
        return found.timestamp()
    return float((await _ask(text=text, now=now, zone=str(zone), purpose=purpose.name))["at"])


async def split_in_worker(sentence: str, now: float, zone: tzinfo) -> tuple[str, str, float | None]:
    """A reminder's text, its time as typed, and that moment, which is None for the end of the meeting."""
    answer = await _ask(sentence=sentence, now=now, zone=str(zone))
    return answer["what"], answer["when"], answer["at"]


@lru_cache(maxsize=1)
def _slots(_: asyncio.AbstractEventLoop) -> asyncio.Semaphore:
    return asyncio.Semaphore(PROCESSES)


async def _ask(**job: object) -> dict[str, Any]:
    async with _slots(asyncio.get_running_loop()):
        printed = await run_module(__name__, json.dumps(job).encode(), timeout=TIMEOUT_SECONDS, name="Reading the time")
    answer: dict[str, Any] = json.loads(printed)
    if "refusal" in answer:
        raise BadInput(answer["refusal"])
    return answer


def _answer(job: dict[str, Any]) -> dict[str, object]:
    now = moment_at(job["now"], ZoneInfo(job["zone"]))
    try:
        if "text" in job:
            return {"at": read_time(job["text"], now, Purpose[job["purpose"]]).timestamp()}
        what, when = split_reminder(job["sentence"], now)
        return {
            "what": what,
            "when": when,
            "at": None if is_after_meeting(when) else read_time(when, now, Purpose.REMINDER).timestamp(),
        }
    except BadInput as error:
        return {"refusal": str(error)}


if __name__ == "__main__":
    json.dump(_answer(json.load(sys.stdin)), sys.stdout)
