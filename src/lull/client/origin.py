"""Where a hook or `lull run` is running: its terminal, and the agent's process, folder and transcript."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lull import limits
from lull.client.process_table import (
    Process,
    ProcessTable,
    arguments_of,
    environment_of,
    folder_of,
    name_this_machine,
)

MOST_TERMINALS = 50
MOST_ANCESTORS = 50

_PROGRAMS = {"claude-code": ("claude", "claude-code"), "codex": ("codex",), "gemini": ("gemini", "gemini-cli")}
"""The names of each agent's program and of its package."""


def find_origin(agent: str | None = None, folder: object = None, transcript: object = None) -> dict[str, Any] | None:
    """None under a token, as that Lull may be on another machine, and believes only its owner about terminals."""
    if os.environ.get("LULL_TOKEN"):
        return None
    try:
        table = ProcessTable()
    except OSError:
        return None  # As in a sandbox. The message still goes, and `lull go` says that it knows no terminal.
    lineage = list(table.lineage(os.getppid()))
    process = next((each for each in lineage if agent and _is_agent(each, agent)), None)
    if agent == "codex" and process and _is_daemon(process):
        # Its variables and ancestors are those of whichever Codex started it, so every Codex is a candidate.
        terminals = [
            _terminal(list(table.lineage(each.pid)), environment_of(each.pid), each)
            | {"is_elsewhere": folder_of(each.pid) != folder}
            for each in table.all()
            if each.name == "codex" and each.tty
        ]
    else:
        terminals = [_terminal(lineage, os.environ, process)]
    paths = {name: path for name, path in {"folder": folder, "transcript": transcript}.items() if _is_usable(path)}
    return {"machine": name_this_machine(), "terminals": terminals[:MOST_TERMINALS], **paths}


def _is_agent(process: Process, agent: str) -> bool:
    names = _PROGRAMS[agent]
    if Path(process.name).stem in names:
        return True
    program, *rest = arguments_of(process.pid)
    script = next((Path(word) for word in rest if not word.startswith("-")), Path())
    return Path(program).name in ("node", "bun") and (script.stem in names or names[-1] in script.parts)


def _is_daemon(process: Process) -> bool:
    """On macOS, where arguments are not read, any Codex without a terminal is taken for it."""
    arguments = arguments_of(process.pid)
    return not process.tty and ("--listen" in arguments or arguments == [""])


def _terminal(lineage: list[Process], environment: Mapping[str, str], agent: Process | None) -> dict[str, Any]:
    pids = [process.pid for process in lineage[:MOST_ANCESTORS]]
    socket, server, _ = ["", "", *environment.get("TMUX", "").rsplit(",", 2)][-3:]
    named = {"window": environment.get("WINDOWID"), "app": environment.get("__CFBundleIdentifier")}
    # An editor that was started from a pane hands that pane's variables to its own terminals.
    if server in map(str, pids):
        named |= {"tmux": socket, "pane": environment.get("TMUX_PANE")}
    terminal: dict[str, Any] = {name: value for name, value in named.items() if _is_usable(value)}
    return {**terminal, "pids": pids, **({"agent_pid": agent.pid, "agent_started": agent.started} if agent else {})}


def _is_usable(value: object) -> bool:
    return isinstance(value, str) and 0 < len(value) <= limits.URL_CHARS and value.isprintable()
