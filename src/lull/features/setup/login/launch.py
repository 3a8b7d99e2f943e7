"""What is started at login, and what the systems' modules share."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from lull.errors import LullError
from lull.settings.home import Home
from lull.text import shorten

_INHERITED = ("PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")
"""A login's environment is barer than a shell's. Keys are left out, as these files are not private."""
_KEYS = ("LULL_LLM_API_KEY", "LULL_OCR_API_KEY")
_MARK = "LULL_STARTED_AT_LOGIN"


class Launch(NamedTuple):
    python: Path
    arguments: tuple[str, ...]
    environment: dict[str, str]
    home: Home

    @classmethod
    def of_this_lull(cls, arguments: Sequence[str]) -> "Launch":
        home = Home.find()
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ} | {_MARK: "1"}
        if os.environ.get("LULL_HOME"):
            environment["LULL_HOME"] = str(home.data_dir)
        return cls(Path(sys.executable), tuple(arguments), environment, home)

    @property
    def python_arguments(self) -> list[str]:
        return ["-P", "-m", "lull", *self.arguments]

    @property
    def log(self) -> Path:
        return self.home.data_dir / "lull.log"


def was_started_at_login() -> bool:
    """Whether this process is a `Launch`, and was not started by hand."""
    return _MARK in os.environ


def unpassed_keys() -> list[str]:
    """A warning for each."""
    advice = "Enter that key in the cockpit's settings."
    return [f"The service does not get this shell's {key}. {advice}" for key in _KEYS if os.environ.get(key)]


def when(start_now: bool) -> str:
    return "now and at each login" if start_now else "at each login"


def write(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def attempt(*command: str | Path) -> str | None:
    """Runs the command, and returns its complaint if it fails."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    return (shorten(done.stderr, 300) or f"status {done.returncode}") if done.returncode else None


def run(*command: str | Path) -> None:
    if complaint := attempt(*command):
        raise LullError(f"`{' '.join(map(str, command))}` failed: {complaint}")
