"""Tasks from Taskwarrior, through its own `task` command."""

import json
from datetime import date, datetime, tzinfo
from typing import Any

from lull.core.days import local_date
from lull.errors import LullError
from lull.features.tasks.task import FINISHED_KEPT_FOR, Task, TaskReading, as_title
from lull.system.processes import NotInstalled, run_program

TIMEOUT_SECONDS = 20.0
_READ_ONLY = ("rc.gc=0", "rc.hooks=0", "rc.recurrence=0")
"""Without these, an export renumbers tasks, runs the user's hooks and adds the next of each series."""


async def read_taskwarrior(now: float, zone: tzinfo) -> TaskReading:
    since = local_date(now, zone) - FINISHED_KEPT_FOR
    wanted = f"( status:pending or status:waiting or ( status:completed and end.after:{since} ) )"
    command = ["task", *_READ_ONLY, "rc.json.array=1", "rc.verbose=nothing", wanted, "export"]
    try:
        output = await run_program(command, timeout=TIMEOUT_SECONDS, name="`task`")
    except NotInstalled as error:
        raise LullError(f"{error}. Install Taskwarrior, or set taskwarrior = false under [tasks]") from error
    except LullError as error:
        raise LullError(f"{str(error).rstrip('.')}. Check that `task export` works in a terminal") from error
    try:
        exported = json.loads(output.decode(errors="replace"), strict=False)
        unfinished = {entry["uuid"] for entry in exported if entry["status"] != "completed"}
        return TaskReading([_task(entry, unfinished, zone) for entry in exported if not _waits(entry, now)])
    except (ValueError, LookupError, TypeError) as error:
        raise LullError("`task export` gave no list of tasks. Check that `task` is Taskwarrior") from error


def _waits(entry: dict[str, Any], now: float) -> bool:
    return entry["status"] != "completed" and "wait" in entry and _instant(entry["wait"]) > now


def _task(entry: dict[str, Any], unfinished: set[str], zone: tzinfo) -> Task:
    def day(name: str) -> date | None:
        return local_date(_instant(entry[name]), zone) if name in entry else None

    depends = entry.get("depends", [])
    return Task(
        as_title(entry["description"]),
        "taskwarrior",
        "taskwarrior",
        due=day("due"),
        is_important=entry.get("priority") == "H" or "next" in entry.get("tags", ()),
        # Before version 2.6 it is one string.
        is_blocked=not unfinished.isdisjoint(depends.split(",") if isinstance(depends, str) else depends),
        is_done=entry["status"] == "completed",
        done_on=day("end"),
        uid=entry["uuid"],
    )


def _instant(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()
