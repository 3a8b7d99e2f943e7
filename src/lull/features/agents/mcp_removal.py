"""Finds Lull's MCP server in a coding agent's settings, and takes it out."""

import json
import shutil
import tomllib
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from lull.errors import LullError
from lull.features.agents.hook_files import write_keeping_mode
from lull.features.agents.mcp_registration import is_registered, removal, run_agent, settings_file
from lull.text import decode

FOR_THE_USER = ""
"""In place of a project's folder."""


def registrations(agent: str) -> list[str]:
    """Where it is registered. By hand, Claude Code registers a server for one project."""
    if not is_registered(agent):
        return []
    text = decode(settings_file(agent).read_bytes())
    try:
        settings = tomllib.loads(text) if agent == "codex" else json.loads(text)
        places = {FOR_THE_USER: settings, **(settings.get("projects", {}) if agent == "claude-code" else {})}
    except (ValueError, AttributeError, TypeError):
        return [FOR_THE_USER]  # Gemini CLI allows comments, and its own command can deal with them.
    return [place for place, table in places.items() if _has_ours(table)]


def unregister(agent: str, place: str) -> None:
    """Through the agent's own command, which knows how to share the file with a running agent."""
    if place == FOR_THE_USER and shutil.which(removal(agent)[0]):
        run_agent(removal(agent))
        return
    path = settings_file(agent)
    text = decode(path.read_bytes())
    try:
        if agent == "codex":
            document: Any = tomlkit.parse(text)
            del document["mcp_servers"]["lull"]
            text = tomlkit.dumps(document)
        else:
            settings = json.loads(text)
            del (settings["projects"][place] if place else settings)["mcpServers"]["lull"]
            text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
    except (ValueError, LookupError, TypeError, TOMLKitError) as error:
        raise LullError(f"The file cannot be edited ({error}). Take the server `lull` out of it by hand") from error
    write_keeping_mode(path, text.encode())


def _has_ours(table: object) -> bool:
    """Another program may go by the same name."""
    match table:
        case {"mcpServers": {"lull": {"args": [*words]}}} | {"mcp_servers": {"lull": {"args": [*words]}}}:
            return "mcp" in words
    return False
