"""Getting a hook's report to Lull, and what waits in the home: reports made while Lull was down, and a failure."""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from lull.client.api import Client, Unreachable
from lull.client.timeouts import run_within
from lull.errors import BadInput, LullError
from lull.settings.home import Home, write_private

AGENT_NAMES = {"claude-code": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "cursor": "Cursor"}
PROBLEM_STANDS_FOR = 3600.0
TIMEOUT_SECONDS = 1.5
APPROVAL_WAITS = 3600
"""The server lets a hook wait this long for the user's answer."""


def say_counts(state: Mapping[str, Any]) -> str:
    """As "1 blocked, 2 done", from GET /api/observer/state. Empty if no agent wants the user."""
    return ", ".join(f"{number} {word}" for word, number in state.get("agents", {}).items() if number)


def send_or_keep(report: dict[str, Any]) -> None:
    home = Home.find()
    try:
        run_within(TIMEOUT_SECONDS, lambda: send_report(Client.find(), home, report), Unreachable("Lull is slow"))
    except LullError as error:
        keep_report(home, report)
        if not isinstance(error, Unreachable) or os.environ.get("LULL_URL"):
            raise
    else:
        clear_problem(home, older_than=PROBLEM_STANDS_FOR)


def ask_for_decision(report: dict[str, Any]) -> str | None:
    """Reports a request and waits for "allow" or "deny". None leaves it to the agent's own prompt."""
    decision = None
    try:
        client = Client.find(TIMEOUT_SECONDS)
        # Codex shows no prompt while its hook waits, so a Lull that hangs must be found out first.
        run_within(TIMEOUT_SECONDS, lambda: client.get("/health"), Unreachable("Lull is slow"))
        client.timeout = APPROVAL_WAITS + 10
        decision = client.request("POST", "/api/agents/approval", report)["decision"]
    except LullError:
        send_or_keep(report)  # It has the same failure, and deals with it.
    return decision if decision in ("allow", "deny") else None


def send_report(client: Client, home: Home, report: dict[str, Any]) -> None:
    """Sends kept reports first, as a server on another machine cannot read them from this home."""
    for path, data in kept_reports(home):
        try:
            client.request("POST", "/api/agents", json.loads(data))
        except ValueError as error:
            aside = path.replace(path.with_suffix(".refused"))
            note_problem(home, f"{error if isinstance(error, BadInput) else 'A kept report is damaged'}. See {aside}")
        path.unlink(missing_ok=True)
    client.request("POST", "/api/agents", report)


def keep_report(home: Home, report: dict[str, Any]) -> None:
    """It replaces the run's last report of the same kind, so a day's tool calls leave one file."""
    from hashlib import sha256

    home.create()
    home.agent_reports.mkdir(mode=0o700, exist_ok=True)
    kind = sha256(repr((report["agent"], report["run"], report["event"])).encode()).hexdigest()[:16]
    earlier = list(home.agent_reports.glob(f"*-{kind}.json"))
    write_private(home.agent_reports / f"{time.time_ns()}-{kind}.json", json.dumps(report).encode())
    for path in earlier:
        path.unlink(missing_ok=True)


def kept_reports(home: Home) -> list[tuple[Path, bytes]]:
    """Oldest first."""
    reports = []
    for path in sorted(home.agent_reports.glob("*.json")) if home.agent_reports.is_dir() else ():
        with suppress(FileNotFoundError):  # Another hook, or the server, has just taken it.
            reports.append((path, path.read_bytes()))
    return reports


def note_problem(home: Home, cause: str) -> None:
    home.create()
    write_private(_problem(home), cause.encode(errors="replace"))


def read_problem(home: Home) -> str | None:
    try:
        cause = _problem(home).read_text("utf-8", errors="replace")
    except (FileNotFoundError, NotADirectoryError):
        return None
    return f"A hook failed: {cause.rstrip('.')}. Once that is mended, `lull hook install` clears this notice."


def clear_problem(home: Home, older_than: float = 0.0) -> None:
    with suppress(FileNotFoundError):
        if time.time() - _problem(home).stat().st_mtime >= older_than:
            _problem(home).unlink()


def _problem(home: Home) -> Path:
    return home.data_dir / "hook-problem"
