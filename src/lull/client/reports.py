"""What hooks store in the home: reports made while Lull was down, and a hook's last failure."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from lull.client.api import Client
from lull.errors import BadInput
from lull.settings.home import Home, write_private

AGENT_NAMES = {"claude-code": "Claude Code", "codex": "Codex"}
PROBLEM_STANDS_FOR = 3600.0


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
