"""Registers Lull's MCP server with a coding agent, through that agent's own `mcp` command."""

import asyncio
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from lull.errors import LullError
from lull.features.agents.hook_files import folder_of, lull_command
from lull.settings.home import Home
from lull.system.processes import run_program

TIMEOUT_SECONDS = 60.0
_SCOPE = {"claude-code": ["--scope", "user"], "codex": [], "gemini": ["--scope", "user"]}
_ENTRY = re.compile(rb'"lull"\s*:\s*\{|mcp_servers\.lull\b')


def can_register(agent: str) -> bool:
    return shutil.which(_program(agent)) is not None


def settings_file(agent: str) -> Path:
    claudes = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~", ".claude.json").expanduser()
    path = {"claude-code": claudes, "codex": folder_of(agent) / "config.toml"}.get(agent)
    return path or folder_of(agent) / "settings.json"


def is_registered(agent: str) -> bool:
    path = settings_file(agent)
    return path.is_file() and _ENTRY.search(path.read_bytes()) is not None


def register(agent: str) -> None:
    if is_registered(agent):
        with suppress(LullError):  # The entry is one project's. If it is in the way, adding says so.
            run_agent(removal(agent))
    run_agent(_addition(agent))


def removal(agent: str) -> list[str]:
    return [_program(agent), "mcp", "remove", *_SCOPE[agent], "lull"]


def _addition(agent: str) -> list[str]:
    """Codex hands a server few of its own variables, so those that decide the home are written down."""
    names = ("XDG_CONFIG_HOME", "XDG_DATA_HOME")
    variables = {name: os.environ[name] for name in names if os.environ.get(name)}
    if os.environ.get("LULL_HOME"):
        variables["LULL_HOME"] = str(Home.find().data_dir)
    options = [*_SCOPE[agent], *(f"--env={name}={value}" for name, value in variables.items())]
    server = [*lull_command(), "mcp"]
    rest = [*options, "lull", *server] if agent == "gemini" else ["lull", *options, "--", *server]
    return [_program(agent), "mcp", "add", *rest]


def _program(agent: str) -> str:
    return agent.removesuffix("-code")


def run_agent(command: list[str]) -> None:
    program = shutil.which(command[0]) or command[0]  # On Windows it is a .cmd file.
    asyncio.run(run_program([program, *command[1:]], timeout=TIMEOUT_SECONDS, name=" ".join(command[:3])))
