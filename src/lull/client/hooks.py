"""Reads what Claude Code, Codex and Gemini CLI hand to a hook, as a report for POST /api/agents."""

import json
import re
import time
from typing import Any

from lull import limits
from lull.client.transcripts import last_reply, task_name
from lull.errors import BadInput
from lull.text import decode, printable

TEXT_CHARS = 4 * limits.KB

_EVENTS = {
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent"), "prompted"),
    **dict.fromkeys(("PreToolUse", "PostToolUse", "PostToolUseFailure", "AfterTool", "SubagentStop"), "tool_done"),
    **dict.fromkeys(("ElicitationResult", "elicitation_complete", "elicitation_response"), "running"),
    **dict.fromkeys(("PermissionRequest", "ToolPermission", "agent_needs_input"), "blocked"),
    **dict.fromkeys(("elicitation_dialog", "elicitation_url_dialog"), "blocked"),
    "permission_prompt": "still_blocked",
    **dict.fromkeys(("Stop", "StopFailure", "AfterAgent", "agent-turn-complete"), "finished"),
    "idle_prompt": "idle",
    "Interrupt": "interrupted",
    "SessionEnd": "exited",
}
_CLOSED_BY_THE_USER = ("clear", "resume", "logout", "prompt_input_exit")
_NEVER_ANSWERED = ("AskUserQuestion", "ExitPlanMode", "EnterPlanMode")
"""Allow would answer no question, and on a plan it can loosen the permission mode."""
_CHANGE_NO_COMMAND = {"command", "description", "timeout", "run_in_background"}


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
    run = (_text(fields, "session_id", "thread-id") or folder or agent)[-limits.NAME_CHARS :]
    report: dict[str, Any] = {
        "agent": "cursor" if "cursor_version" in fields else agent,  # Cursor runs Claude Code's hooks too.
        "run": run,
        "event": event,
        "project": re.split(r"[/\\]", folder.rstrip("/\\"))[-1][: limits.NAME_CHARS] or None,
        "at": time.time(),
    }
    optional = {
        "task": task_name(agent, run, _text(fields, "transcript_path")),
        "subagent": _text(fields, "agent_id")[: limits.NAME_CHARS],
        "approval": _approval(fields),
    }
    if event in ("blocked", "still_blocked", "finished", "idle"):
        text = _message_text(fields, event)
        report["text"] = text if len(text) <= TEXT_CHARS else f"{text[: TEXT_CHARS - 1]}…"
    return report | {name: value for name, value in optional.items() if value}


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
    if name == "Stop" and any(map(_is_working_subagent, _list(fields, "background_tasks"))):
        return "delegated"
    if name == "UserPromptSubmit" and _text(fields, "prompt").startswith("<task-notification>"):
        return "running"  # A background task has woken it, and not the user.
    return _EVENTS.get(name)


def _is_working_subagent(task: dict[str, Any]) -> bool:
    """A running shell does not count, as it may be a dev server that never ends."""
    return task.get("type") == "subagent" and task.get("status") in ("running", "pending")


def _is_codex_naming_a_thread(fields: dict[str, Any]) -> bool:
    """Codex does that in a hidden thread. Its end is not worth a message, and nothing would withdraw one."""
    try:
        reply = json.loads(_text(fields, "last-assistant-message"))
    except (ValueError, RecursionError):
        return False
    return isinstance(reply, dict) and reply.keys() - {"description"} == {"title"}


def _approval(fields: dict[str, Any]) -> dict[str, str | None] | None:
    """For a request that a hook can answer. It has a command only if that is all that Allow would permit."""
    tool = _text(fields, "tool_name")
    if fields.get("hook_event_name") != "PermissionRequest" or not tool or tool in _NEVER_ANSWERED:
        return None
    given = _object(fields, "tool_input")
    command = given.get("command")
    says_it_all = tool == "Bash" and all(name in _CHANGE_NO_COMMAND for name, value in given.items() if value)
    is_showable = isinstance(command, str) and len(command) <= TEXT_CHARS and command.isprintable()
    return {"command": command if says_it_all and is_showable else None}


def _message_text(fields: dict[str, Any], event: str) -> str:
    if event == "blocked" and (request := _request_text(fields)):
        return request
    replies = ("message", "last_assistant_message", "last-assistant-message", "prompt_response", "error")
    return _text(fields, *replies) or (last_reply(_text(fields, "transcript_path")) if event == "finished" else "")


def _request_text(fields: dict[str, Any]) -> str:
    given = _object(fields, "tool_input") or _object(fields, "details")
    if questions := _list(given, "questions"):
        return "\n".join(map(_question_text, questions))
    tool = _text(fields, "tool_name")
    if tool == "ExitPlanMode":
        return f"It asks you to approve its plan.\n{_text(given, 'plan')}".strip()
    detail = _text(given, "command", "file_path", "filePath", "url", "query", "description")
    if tool:
        return f"It asks to use {tool}{f': {detail}' if detail else '.'}"
    return detail and f"{_text(given, 'title') or 'It asks for permission'}: {detail}"


def _question_text(question: dict[str, Any]) -> str:
    options = " / ".join(_text(option, "label") for option in _list(question, "options"))
    return _text(question, "question") + (f" ({options})" if options else "")


def _object(fields: dict[str, Any], name: str) -> dict[str, Any]:
    return value if isinstance(value := fields.get(name), dict) else {}


def _list(fields: dict[str, Any], name: str) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value := fields.get(name), list) else []


def _text(fields: dict[str, Any], *names: str) -> str:
    found = (printable(value).strip() for name in names if isinstance(value := fields.get(name), str))
    return next(filter(None, found), "")
