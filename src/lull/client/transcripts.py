"""What coding agents write down but tell no hook: the task's name, the last reply, and that Escape was pressed."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from lull import limits
from lull.text import printable, shorten

TAIL_BYTES = 512 * limits.KB
TASK_CHARS = 60


def task_name(agent: str, run: str, transcript: str) -> str:
    """The name that the agent gave the session, or that the user did. Gemini CLI has none."""
    if agent == "codex":
        homes = (folder.parent for folder in Path(transcript).parents if folder.name == "sessions")
        index = Path(next(homes, os.environ.get("CODEX_HOME") or "~/.codex"), "session_index.jsonl")
        name = _first(_latest_entries(str(index), containing=json.dumps(run)), "thread_name")
    else:
        titles = list(_latest_entries(transcript, containing='-title"'))
        name = _first(titles, "customTitle") or _first(titles, "aiTitle")
    return shorten(printable(name), TASK_CHARS)


def last_reply(transcript: str) -> str:
    """Older versions of Claude Code put it only in the transcript."""
    for entry in _latest_entries(transcript):
        match entry:
            case {"type": "assistant", "message": {"content": [*_, {"type": "text", "text": str(text)}]}}:
                return printable(text).strip()
            case {"type": "assistant", "message": {"content": str(text)}}:
                return printable(text).strip()
            case {"type": "user"}:
                break  # Anything earlier answers another prompt.
    return ""


def interrupted_at(transcript: str) -> float | None:
    """When the user stopped the turn, if that is the last thing that happened in it."""
    from datetime import datetime

    for entry in _latest_entries(transcript):
        match entry:
            case {"isSidechain": True}:
                continue
            case {"type": "user", "message": {"content": [*_, {"text": str(text)}]}, "timestamp": str(at)} | {
                "type": "info",
                "content": str(text),
                "timestamp": str(at),
            } if text.startswith(("[Request interrupted by user", "Request cancelled")):
                with suppress(ValueError):
                    return datetime.fromisoformat(at).timestamp()
            case {"type": "user" | "assistant", "message": _}:
                break
    return None


def _first(entries: Iterable[dict[str, Any]], field: str) -> str:
    return next((value for entry in entries if isinstance(value := entry.get(field), str)), "")


def _latest_entries(transcript: str, containing: str = "") -> Iterator[dict[str, Any]]:
    """The objects at the end of a file of JSON lines, the last first. There are none if it is unreadable."""
    try:
        if not (path := Path(transcript).expanduser()).is_file():
            return
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
            lines = file.read().splitlines()
    except (OSError, RuntimeError):
        return
    wanted = containing.encode()
    for line in reversed(lines):
        try:
            entry = json.loads(line) if wanted in line else None
        except (ValueError, RecursionError):
            continue  # The tail begins in the middle of a line.
        if isinstance(entry, dict):
            yield entry
