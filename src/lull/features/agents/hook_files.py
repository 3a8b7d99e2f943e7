"""Adds Lull's hooks to a coding agent's settings, and takes them out again."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from lull import limits
from lull.client.reports import AGENT_NAMES, APPROVAL_WAITS, read_problem
from lull.errors import BadInput, LullError, TooLarge
from lull.runtime.checks import NotSetUp
from lull.settings.home import Home, write_private
from lull.text import decode

TIMEOUT_SECONDS = 10
_EVENTS = {
    "claude-code": (
        *("PermissionRequest", "Notification", "Stop", "StopFailure", "SubagentStop", "UserPromptSubmit"),
        *("PostToolUse", "PostToolUseFailure", "SessionEnd"),
    ),
    # The end of a turn comes through `notify`, which every version has and which needs no approval.
    "codex": ("PermissionRequest", "UserPromptSubmit", "PostToolUse", "Interrupt", "SessionEnd"),
    "gemini": ("Notification", "BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd"),
}
AGENTS = tuple(_EVENTS)
_OURS = re.compile(r"""\blull(\.exe)?['"]? hook (claude-code|codex|gemini)\b""")

Edit = Callable[[str, list[str] | None], str]
"""From a file's text to its text with that command in it, or with None without Lull's."""


class FileChange(NamedTuple):
    path: Path
    before: str
    after: str
    edit: Edit

    @property
    def backup(self) -> Path:
        return backup_of(self.path)


def backup_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.before-lull")


def folder_of(agent: str) -> Path:
    if agent == "gemini":
        return Path(os.environ.get("GEMINI_CLI_HOME") or "~", ".gemini").expanduser()
    variable, usual = {"claude-code": ("CLAUDE_CONFIG_DIR", "~/.claude"), "codex": ("CODEX_HOME", "~/.codex")}[agent]
    return Path(os.environ.get(variable) or usual).expanduser()


def files_of(agent: str) -> list[Path]:
    """Those that Lull edits. The last one holds the hooks."""
    return [
        folder_of(agent) / name for name in (("config.toml", "hooks.json") if agent == "codex" else ("settings.json",))
    ]


def mentions_lull(path: Path) -> bool:
    """Whether a file has a hook of Lull's, even if it is too broken to edit."""
    return _OURS.search(re.sub(r"""['"]\s*,\s*['"]""", " ", _read(path)).replace('\\"', '"')) is not None


def installed_command(agent: str, event: str) -> list[str]:
    """What the agent's settings have it run for Lull at that event."""
    path = files_of(agent)[-1]
    for group in json.loads(_read(path))["hooks"][event]:
        match group:
            case {"hooks": [{"command": str(line)}]} if _OURS.search(line):
                return shlex.split(line.removeprefix("& "))
    raise LullError(f"{path} has no hook of Lull's. Another program may have rewritten it")


def is_present(agent: str) -> bool:
    return folder_of(agent).is_dir() or shutil.which(agent.removesuffix("-code")) is not None


def has_hooks(agent: str) -> bool:
    """Lull's, of whichever release."""
    return bool(plan(agent, installing=False))


def can_approve(agent: str) -> bool:
    return any(" --approve" in line and _OURS.search(line) for c in plan(agent, False) for line in c.before.split("\n"))


def check_hooks(home: Home) -> str:
    if problem := read_problem(home):
        raise LullError(problem)
    present = [agent for agent in AGENTS if is_present(agent)]
    behind = [agent for agent in present if plan(agent, installing=True, approve=can_approve(agent))]
    if outdated := [agent for agent in behind if has_hooks(agent)]:
        raise NotSetUp(f"`lull hook install` upgrades the hooks of {_names(outdated)}")
    if behind or not present:
        raise NotSetUp(f"`lull hook install` has {_names(behind or AGENTS)} report to Lull")
    return f"In place for {_names(present)}."


def plan(agent: str, installing: bool, approve: bool = False, only: Path | None = None) -> list[FileChange]:
    """Every file is read and checked before any is written."""
    hooks: Edit = partial(_edit_hooks, agent, approve)
    changes = []
    for path in [only] if only else files_of(agent):
        before, edit = _read(path), _edit_notify if path.suffix == ".toml" else hooks
        try:
            after = edit(before, _hook_command(agent) if installing else None)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"{path}: {error}. Nothing was changed: mend the file and try again") from error
        if after != before:
            changes.append(FileChange(path, before, after, edit))
    return changes


def install(change: FileChange) -> None:
    """The backup is the file as it last was without Lull."""
    change.path.parent.mkdir(parents=True, exist_ok=True)
    if change.path.exists() and change.edit(change.before, None) == change.before:
        write_private(change.backup, change.path.read_bytes())
    write_keeping_mode(change.path, change.after.encode())


def uninstall(change: FileChange) -> None:
    """Where nothing else has changed since, the file is again what it was, to the byte."""
    if change.backup.exists() and _is_as_installed(change):
        write_keeping_mode(change.path, change.backup.read_bytes())
        change.backup.unlink()
    elif not change.backup.exists() and change.after.strip() in ("", "{}") and not change.path.is_symlink():
        change.path.unlink()
    else:
        write_keeping_mode(change.path, change.after.encode())


def _is_as_installed(change: FileChange) -> bool:
    try:
        return change.edit(change.edit(_read(change.backup), ["lull", "hook", "codex"]), None) == change.after
    except ValueError:
        return False  # The backup has been edited, and the file's own text is the better one.


def lull_command() -> list[str]:
    """By its full path, as an agent started from an editor may have another PATH."""
    script = shutil.which("lull", path=Path(sys.executable).parent)
    return [Path(script).as_posix()] if script else [sys.executable, "-P", "-m", "lull"]


def _names(agents: Sequence[str]) -> str:
    return " and ".join(AGENT_NAMES[agent] for agent in agents)


def _hook_command(agent: str) -> list[str]:
    home = ["--home", str(Home.find().data_dir)] if os.environ.get("LULL_HOME") else []
    return [*lull_command(), "hook", agent, *home]


def _shell_line(agent: str, command: list[str]) -> str:
    line = shlex.join(command)
    # There Codex and Gemini CLI use PowerShell, to which a quoted program is only a string.
    return f"& {line}" if agent != "claude-code" and sys.platform == "win32" and line.startswith("'") else line


def _handler(agent: str, event: str, command: list[str], approve: bool) -> dict[str, object]:
    timeout = TIMEOUT_SECONDS
    if approve and event == "PermissionRequest":
        command, timeout = [*command, "--approve"], APPROVAL_WAITS + 60
    elif agent == "gemini":
        timeout *= 1000
    elif agent == "codex" and event in ("Interrupt", "SessionEnd"):
        timeout = 3  # Codex allows these no more, and warns of a longer one.
    return {"type": "command", "command": _shell_line(agent, command), "timeout": timeout}


def _edit_hooks(agent: str, approve: bool, text: str, command: list[str] | None) -> str:
    events = _EVENTS[agent]
    settings = json.loads(text) if text.strip() else {}
    hooks = settings.get("hooks") or {} if isinstance(settings, dict) else None
    if not isinstance(hooks, dict):
        raise ValueError("it is not an object with an object under `hooks`")
    edited = {}
    for event in {**hooks, **dict.fromkeys(events if command else ())}:
        groups = hooks.get(event, [])
        if not isinstance(groups, list):
            raise ValueError(f"hooks.{event} is not a list")
        kept = [group for group in map(_without_ours, groups) if group is not None]
        if command and event in events:
            ours = {"hooks": [_handler(agent, event, command, approve)]}
            kept = groups if ours in groups and len(groups) == len(kept) + 1 else [*kept, ours]
        if kept or not groups:
            edited[event] = kept
    if edited == hooks:
        return text
    settings["hooks"] = edited
    if not edited:
        del settings["hooks"]
    indent = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
    return json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"


def _without_ours(group: Any) -> Any:
    match group:
        case {"hooks": [_, *_] as handlers}:
            others = [h for h in handlers if not (isinstance(h, dict) and _OURS.search(str(h.get("command"))))]
            return {**group, "hooks": others} if others else None
    return group


def _edit_notify(text: str, command: list[str] | None) -> str:
    import tomlkit
    from tomlkit.exceptions import TOMLKitError

    try:
        document = tomlkit.parse(text)
    except TOMLKitError as error:
        raise ValueError(error) from error
    present = document.unwrap().get("notify", [])
    if not (isinstance(present, list) and all(isinstance(word, str) for word in present)):
        raise ValueError("notify is not a list of strings")
    theirs = present
    if _OURS.search(" ".join(present)):
        theirs = present[present.index("--then") + 1 :] if "--then" in present else []
    wanted = [*command, *(["--then", *theirs] if theirs else [])] if command else theirs
    if wanted == present:
        return text
    if wanted:
        document["notify"] = wanted
    else:
        del document["notify"]
    return tomlkit.dumps(document)


def _read(path: Path) -> str:
    if not path.exists():
        return ""
    if path.stat().st_size > limits.SETTINGS_BYTES:
        raise TooLarge(f"{path} is past the limit of {limits.SETTINGS_BYTES:,} bytes")
    return re.sub(r"\r+\n?", "\n", decode(path.read_bytes())).rstrip("\0\x1a")


def write_keeping_mode(path: Path, data: bytes) -> None:
    mode = path.stat().st_mode if path.exists() else None
    write_private(path, data)
    if mode is not None:
        path.chmod(mode)
