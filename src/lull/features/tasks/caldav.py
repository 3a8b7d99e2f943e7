"""The task lists of a CalDAV account, read in a short-lived process so that the server never loads the library."""

import io
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import astuple
from datetime import date, tzinfo
from zoneinfo import ZoneInfo

from lull.core.days import local_date
from lull.errors import BadInput, LullError
from lull.features.calendars.source import Source
from lull.features.tasks.task import FINISHED_KEPT_FOR, Task, TaskReading, as_title
from lull.system.processes import run_module

TIMEOUT_SECONDS = 120
_HIGH_PRIORITIES = ("1", "2", "3", "4")

_Todo = tuple[str, str, bool, bool, str | None, str | None]
"""A task between the processes: its id, title, importance, whether it is done, and its days of being due and done."""


async def read_account(source: Source, today: date, zone: ZoneInfo) -> TaskReading:
    # Secrets go by standard input: anyone on the machine can read a command line.
    job = json.dumps([astuple(source), str(today), zone.key]).encode()
    answer = json.loads(await run_module(__name__, job, timeout=TIMEOUT_SECONDS, name="its reader"))
    if "error" in answer:
        raise LullError(answer["error"])
    tasks = [
        Task(title, "caldav", source.name, _date(due), important, is_done=done, done_on=_date(done_on), uid=uid)
        for uid, title, important, done, due, done_on in answer["todos"]
    ]
    return TaskReading(tasks, answer["problems"])


def _date(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None


def _todos(data: bytes, today: date, zone: tzinfo, problems: list[str]) -> Iterator[_Todo]:
    from lull.features.calendars.syntax import Component, components
    from lull.features.calendars.times import CalendarTime, moment
    from lull.features.calendars.zones import Zones
    from lull.features.tasks.repeats import is_done, next_due

    parts = list(components(io.BytesIO(data)))
    zones = Zones([part for part in parts if part.name == "VTIMEZONE"], "", zone)

    copies = defaultdict(list)
    for part in parts:
        if "RECURRENCE-ID" in part.lines:
            copies[part.value("UID")].append(part)

    def day_of(when: CalendarTime) -> date:
        return when.wall.date() if when.is_date else local_date(zones.instant(when), zone)

    def day(todo: Component, name: str) -> str | None:
        try:
            when = moment(todo, name)
            return when and str(day_of(when))
        except (BadInput, ValueError, OverflowError) as error:
            problems.append(f"“{as_title(todo.text('SUMMARY'))}” has a date that cannot be read: {error}.")
            return None

    for todo in parts:
        if todo.name != "VTODO" or todo.value("STATUS").upper() == "CANCELLED":
            continue
        title, uid = as_title(todo.text("SUMMARY")), todo.value("UID") + todo.value("RECURRENCE-ID")
        done, due = is_done(todo), day(todo, "DUE")
        if todo.value("RRULE") and not done and (due or day(todo, "DTSTART")):
            try:
                if not (repeat := next_due(todo, copies[uid], today, day_of)):
                    continue
                due = str(repeat)
            except (BadInput, ValueError, OverflowError) as error:
                problems.append(f"“{title}” repeats in a way that cannot be read: {error}.")
        done_on = (day(todo, "COMPLETED") or day(todo, "LAST-MODIFIED")) if done else None
        yield uid, title or "Untitled task", todo.value("PRIORITY") in _HIGH_PRIORITIES, done, due, done_on


def _read() -> dict[str, object]:
    from lull.features.calendars.caldav import download_todos

    fields, day, zone = json.load(sys.stdin)
    source, today = Source(*fields), date.fromisoformat(day)
    if not source.secret:
        return {"error": f"its password is missing. Enter it with `lull calendar add --replace --name {source.name!r}`"}
    try:
        data, problems = download_todos(source.address, source.username, source.secret)
        found, since = _todos(data, today, ZoneInfo(zone), problems), str(today - FINISHED_KEPT_FOR)
        todos = [todo for todo in found if not todo[3] or (todo[5] or "") >= since]
    except LullError as error:
        return {"error": str(error)}
    return {"todos": todos, "problems": problems}


if __name__ == "__main__":
    json.dump(_read(), sys.stdout)
