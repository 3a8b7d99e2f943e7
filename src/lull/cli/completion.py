"""Takes back `lull --install-completion`, for which Typer has no opposite."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import platformdirs

from lull.features.setup.traces import Trace

_MARK = b"_LULL_COMPLETE"
_SCRIPTS = (".bash_completions/lull.sh", ".zfunc/_lull", ".config/fish/completions/lull.fish")
_IN_BASH = re.compile(rb"\n?^source '?[^\n]*/\.bash_completions/lull\.sh'?(?:\n|\Z)", re.MULTILINE)
_IN_POWERSHELL = re.compile(
    rb"Import-Module PSReadLine\s+Set-PSReadLineKeyHandler[^\n]*\s+\$scriptblock = \{\s+param[^\n]*\s+"
    rb"\$Env:_LULL_COMPLETE.*?-CommandName lull -ScriptBlock \$scriptblock\r?\n?",
    re.DOTALL,
)


def completion_traces() -> Iterator[Trace]:
    """The lines that Typer adds to .zshrc stay: they name no program, and other completions need them."""
    home, documents = Path.home(), platformdirs.user_documents_path()
    folders = (home / ".config/powershell", documents / "PowerShell", documents / "WindowsPowerShell")
    profiles = {folder / "Microsoft.PowerShell_profile.ps1": _IN_POWERSHELL for folder in folders}
    for profile, ours in {home / ".bashrc": _IN_BASH, **profiles}.items():
        if profile.is_file() and ours.search(profile.read_bytes()):
            yield Trace(f"Lull's shell completion in {profile}", partial(_cut, profile, ours))
    for script in (home / name for name in _SCRIPTS):
        if script.is_file() and _MARK in script.read_bytes():
            yield Trace(f"The shell completion {script}", script.unlink)


def _cut(profile: Path, ours: re.Pattern[bytes]) -> None:
    text = profile.read_bytes()

    def gap(match: re.Match[bytes]) -> bytes:
        """The lines on either side must not run together."""
        return b"\n" if text[match.end() :] and text[: match.start()][-1:] not in (b"", b"\n") else b""

    if (rest := ours.sub(gap, text)) or profile.is_symlink():
        profile.write_bytes(rest)
    else:
        profile.unlink()
