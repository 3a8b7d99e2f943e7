"""Reads a calendar in a short-lived process, so that the server neither stalls nor keeps the memory."""

import json
import sys
from dataclasses import astuple
from zoneinfo import ZoneInfo

from lull.errors import BadInput, LullError
from lull.features.calendars.reading import CalendarReading, Query
from lull.features.calendars.source import Source, read_source

TIMEOUT_SECONDS = 120


async def read_in_process(source: Source, query: Query) -> CalendarReading:
    from lull.system.processes import run_module

    # Secrets go by standard input: anyone on the machine can read a command line.
    question = json.dumps([astuple(source), query.start, query.end, query.zone.key, query.me]).encode()
    try:
        answer = json.loads(await run_module(__name__, question, timeout=TIMEOUT_SECONDS, name="its reader"))
    except LullError as error:
        raise LullError(f"{source.label}: {error}") from error
    if "error" in answer:
        raise (BadInput if answer["bad_input"] else LullError)(answer["error"])
    return CalendarReading.from_json(answer)


def _answer() -> None:
    source, start, end, zone, me = json.load(sys.stdin)
    try:
        answer = read_source(Source(*source), Query(start, end, ZoneInfo(zone), tuple(me))).to_json()
    except LullError as error:
        answer = {"error": str(error), "bad_input": isinstance(error, BadInput)}
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    _answer()
