"""Reads what Claude Code and Codex hand to a hook, as a report for POST /api/agents."""

import json
import os
import re
import time
from pathlib import Path
from typing import Any

from lull import limits
from lull.errors import BadInput
from lull.text import decode, printable

TEXT_CHARS = 4 * limits.KB
TRANSCRIPT_TAIL = 512 * limits.KB

_EVENTS = {
    **dict.fromkeys(("UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"), "running"),
    **dict.fromkeys(("ElicitationResult", "elicitation_complete", "elicitation_response"), "running"),
    **dict.fromkeys(("PermissionRequest", "permission_prompt", "agent_needs_input"), "blocked"),
    **dict.fromkeys(("elicitation_dialog", "elicitation_url_dialog"), "blocked"),
    **dict.fromkeys(("Stop", "StopFailure", "agent-turn-complete"), "finished"),
    "idle_prompt": "idle",
    "SessionEnd": "exited",
}
_CLOSED_BY_THE_USER = ("clear", "resume", "logout", "prompt_input_exit")


def read_report(agent: str, data: bytes) -> dict[str, Any] | None:
    """None for an event that means nothing to Lull."""
    try:
        fields = json.loads(decode(data))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise BadInput("what it was given is not a JSON object")
    event = _event(fields)
    if event is None or _is_codex_naming_a_thread(fields):
        return None
    folder = _text(fields, "cwd")
    report = {
        "agent": agent,
        "run": (_text(fields, "session_id", "thread-id") or folder or agent)[-limits.NAME_CHARS :],
        "event": event,
        "project": re.split(r"[/\\]", folder.rstrip("/\\"))[-1][: limits.NAME_CHARS] or None,
        "at": time.time(),
    }
    if event in ("blocked", "finished", "idle"):
        text = _message_text(fields, event)
        report["text"] = text if len(text) <= TEXT_CHARS else f"{text[: TEXT_CHARS - 1]}…"
    return report


def _event(fields: dict[str, Any]) -> str | None:
    name = _text(fields, "hook_event_name", "type")
    if not name:
        raise BadInput("what it was given names no event")
    if name == "Notification":
        # Older versions give no type.
        untyped = "idle_prompt" if "waiting for your input" in _text(fields, "message") else "permission_prompt"
        name = _text(fields, "notification_type") or untyped
    if name == "SessionEnd" and fields.get("reason") in _CLOSED_BY_THE_USER:
        return "closed"
    event = _EVENTS.get(name)
    return "helper_running" if event == "running" and fields.get("agent_id") else event


def _is_codex_naming_a_thread(fields: dict[str, Any]) -> bool:
    """Codex does that in a hidden thread. Its end is not worth a message, and nothing would withdraw one."""
    try:
        reply = json.loads(_text(fields, "last-assistant-message"))
    except (ValueError, RecursionError):
        return False
    return isinstance(reply, dict) and reply.keys() - {"description"} == {"title"}


def _message_text(fields: dict[str, Any], event: str) -> str:
    if text := _text(fields, "message", "last_assistant_message", "last-assistant-message", "error"):
        return text
    if event == "blocked" and (tool := _text(fields, "tool_name")):
        use = fields.get("tool_input")
        detail = _text(use, "command", "file_path", "description") if isinstance(use, dict) else ""
        return f"It asks to use {tool}{f': {detail}' if detail else '.'}"
    return _last_reply(_text(fields, "transcript_path")) if event == "finished" else ""


def _last_reply(transcript: str) -> str:
    """Older versions of Claude Code put the last reply only in the transcript. Empty if that is unreadable."""
    try:
        if not (path := Path(transcript).expanduser()).is_file():
            return ""
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - TRANSCRIPT_TAIL))
            lines = file.read().splitlines()
    except (OSError, RuntimeError):
        return ""
    for line in reversed(lines):
        try:
            entry = json.loads(line)
        except ValueError:
            continue  # The tail begins in the middle of a line.
        match entry:
            case {"type": "assistant", "message": {"content": [*_, {"type": "text", "text": str(text)}]}}:
                return printable(text).strip()
            case {"type": "assistant", "message": {"content": str(text)}}:
                return printable(text).strip()
            case {"type": "user"}:
                break  # Anything earlier answers another prompt.
    return ""


def _text(fields: dict[str, Any], *names: str) -> str:
    found = (printable(value).strip() for name in names if isinstance(value := fields.get(name), str))
    return next(filter(None, found), "")
