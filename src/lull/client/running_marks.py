"""Marks the runs that Lull knows to be running, so that the hook after a tool call can stop at once.

This is on that hook's path, where importing pathlib, typing or platformdirs would take as long as all the rest.
"""
# ruff: noqa: PTH103, PTH108, PTH111, PTH118, PTH120, PTH123

import os
import time
from contextlib import suppress

TRUSTED_FOR = 60.0
"""Then a tool call is reported again, which mends whatever Lull has missed or lost meanwhile."""
_TOOL_EVENTS = ("PostToolUse", "PostToolUseFailure", "AfterTool")


def is_old_news(event: dict[str, object]) -> bool:
    """Whether it is a tool call of an agent or subagent that was last reported as running."""
    if event.get("hook_event_name") not in _TOOL_EVENTS or not (path := _path(event)):
        return False
    try:
        with open(path, "rb") as file:
            return 0 <= time.time() - os.fstat(file.fileno()).st_mtime < TRUSTED_FOR and _caller(event) in list(file)
    except OSError:
        return False


def note_event(event: dict[str, object]) -> None:
    """Call it before the report is sent, so that a tool call cannot mark a run that a later prompt has blocked."""
    if not (path := _path(event)):
        return
    with suppress(OSError):  # Without marks every tool call is reported, which is only slower.
        if event.get("hook_event_name") in _TOOL_EVENTS:
            os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
            _remove_stale(os.path.dirname(path))
            with open(path, "ab") as file:
                file.write(_caller(event))
        else:
            os.unlink(path)


def marks_folder() -> str:
    home = os.environ.get("LULL_HOME") or os.path.join(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "lull")
    return os.path.join(os.path.expanduser(home), "running-agents")


def _remove_stale(folder: str) -> None:
    for entry in os.scandir(folder):
        if not 0 <= time.time() - entry.stat().st_mtime < TRUSTED_FOR:
            os.unlink(entry.path)


def _caller(event: dict[str, object]) -> bytes:
    return f"{event.get('agent_id')!a}\n".encode()


def _path(event: dict[str, object]) -> str | None:
    run = event.get("session_id") or event.get("thread-id")
    if not (isinstance(run, str) and run.isascii() and run.replace("-", "").replace("_", "").isalnum()):
        return None
    return os.path.join(marks_folder(), run)
