"""Puts a clone's `lull` on the user's PATH, and takes it off again. `./run` runs this module."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from lull.settings.home import write_private

_MARK = "  # Added by Lull"
_EXPORT = 'export PATH="$PATH:$HOME/.local/bin"'
_FISH = "fish_add_path --path --append ~/.local/bin"
_BASH_LOGIN = (".bash_profile", ".bash_login", ".profile")
"""A login shell reads only the first of these that exists."""


def add(script: Path) -> str | None:
    """Make `lull` run that script. Returns one line on what was done, or None if it was so already."""
    command = _command()
    if other := _another_lull(script):
        return f"{other} was here first, and stays. This Lull's command is {script}"
    is_new = _copy(script, command) if sys.platform == "win32" else _link(script, command)
    if command.parent in _folders_on_path():
        return f"`lull` now works from any folder, as {command}. `lull setup --undo` removes it." if is_new else None
    if places := _extend_path(command.parent):
        return (
            f"`lull` works from any folder in a new terminal: it is {command}, put on the PATH in {places}."
            " `lull setup --undo` removes it."
        )
    line = _FISH if _shell() == "fish" else _EXPORT
    return f"`lull` is {command}. Add that folder to the PATH in your shell's start-up file, as in: {line}"


def places() -> list[str]:
    """What `remove` would change."""
    command = _command()
    found = [str(command)] if _is_ours(command) else []
    if sys.platform == "win32":
        return found and [*found, "its folder in your account's PATH"]
    profiles = (profile for profile in _all_profiles() if profile.is_file())
    return found + [
        f"its line in {p}" for p in profiles if _line_for(p) in map(bytes.strip, p.read_bytes().splitlines())
    ]


def remove() -> list[str]:
    """Undo `add`, whichever clone did it. Returns a line for each thing removed."""
    command, done = _command(), []
    if _is_ours(command):
        _delete(command)
        done.append(f"Removed the command {command}.")
    if sys.platform == "win32":
        places = ["your account's variables"] if _list_in_registry(command.parent, wanted=False) else []
    else:
        places = [str(profile) for profile in _all_profiles() if _remove_line(profile)]
    return done + [f"Took {command.parent} off the PATH in {place}." for place in places]


def _command() -> Path:
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"], "Programs", "Lull", "lull.exe")
    return Path.home() / ".local/bin/lull"


def _is_ours(command: Path) -> bool:
    """On Windows the folder is Lull's own. Elsewhere it is a link into a clone, which may have moved since."""
    if sys.platform == "win32":
        return command.exists()
    if not command.is_symlink() or command.readlink().parts[-3:] != (".venv", "bin", "lull"):
        return False
    return not command.exists() or b"lull.__main__" in command.read_bytes()


def _folders_on_path() -> list[Path]:
    return [Path(folder) for folder in os.get_exec_path() if folder]


def _another_lull(script: Path) -> Path | None:
    """One that ours would replace, hide or be hidden by."""
    command = _command()
    if os.path.lexists(command) and not _is_ours(command):
        return command
    found = (shutil.which(folder / script.name) for folder in _folders_on_path() if folder != command.parent)
    ours = {script.resolve(), command.resolve()}
    return next((Path(other) for other in found if other and Path(other).resolve() not in ours), None)


def _link(script: Path, command: Path) -> bool:
    if command.resolve() == script.resolve():
        return False
    command.parent.mkdir(parents=True, exist_ok=True)
    command.unlink(missing_ok=True)
    command.symlink_to(script)
    return True


def _copy(script: Path, command: Path) -> bool:
    """A link needs an administrator on Windows, and a .cmd file would read `&` and `%` in a message as its own."""
    if command.exists():
        if command.read_bytes() == script.read_bytes():
            return False
        _delete(command)
    command.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(script, command)
    return True


def _delete(command: Path) -> None:
    try:
        command.unlink()
    except PermissionError:
        if sys.platform != "win32":
            raise
        command.rename(Path(tempfile.mkdtemp(), command.name))  # A running program can be moved, but not deleted.


def _extend_path(folder: Path) -> str | None:
    """Returns where the folder is now listed, or None if the user must do that."""
    if sys.platform == "win32":
        _list_in_registry(folder, wanted=True)
        return "your account's variables"
    profiles = _profiles(_shell())
    if any(os.path.lexists(profile) and not os.access(profile, os.W_OK) for profile in profiles):
        return None  # Such as those that Nix manages.
    for profile in profiles:
        _append_line(profile)
    return " and ".join(map(str, profiles)) or None


def _shell() -> str:
    return Path(os.environ.get("SHELL", "")).name


def _profiles(shell: str) -> list[Path]:
    """The files that this shell reads in a new terminal."""
    home = Path.home()
    match shell:
        case "bash":
            login = next((name for name in _BASH_LOGIN if (home / name).exists()), ".profile")
            return [home / ".bashrc", home / login]
        case "zsh":
            return [Path(os.environ.get("ZDOTDIR") or home, ".zshrc")]
        case "fish":
            return [Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "fish/conf.d/lull.fish")]
    return []


def _all_profiles() -> list[Path]:
    return [*(Path.home() / name for name in (".bashrc", *_BASH_LOGIN)), *_profiles("zsh"), *_profiles("fish")]


def _line_for(profile: Path) -> bytes:
    return ((_FISH if profile.suffix == ".fish" else _EXPORT) + _MARK).encode()


def _append_line(profile: Path) -> None:
    text, line = profile.read_bytes() if profile.exists() else b"", _line_for(profile)
    if line not in text:  # A line that the user has commented out stays so.
        profile.parent.mkdir(parents=True, exist_ok=True)
        with profile.open("ab") as file:
            file.write((b"\n" if text and not text.endswith(b"\n") else b"") + line + b"\n")


def _remove_line(profile: Path) -> bool:
    lines = profile.read_bytes().splitlines(keepends=True) if profile.is_file() else []
    kept = [line for line in lines if line.strip() != _line_for(profile)]
    if kept == lines:
        return False
    if kept or profile.is_symlink():
        mode = profile.stat().st_mode
        write_private(profile, b"".join(kept))
        profile.chmod(mode)
    else:
        profile.unlink()
    return True


if sys.platform == "win32":

    def _list_in_registry(folder: Path, wanted: bool) -> bool:
        """Returns whether that changed the user's PATH. Its other entries keep their %VARIABLES%."""
        import ctypes
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
            try:
                value, kind = winreg.QueryValueEx(key, "Path")
            except FileNotFoundError:
                value, kind = "", winreg.REG_EXPAND_SZ
            entries = value.split(";") if value else []
            others = [entry for entry in entries if Path(os.path.expandvars(entry)) != folder]
            if (others != entries) == wanted:
                return False
            winreg.SetValueEx(key, "Path", 0, kind, ";".join([*others, str(folder)] if wanted else others))
        # Explorer starts new terminals, and reads the PATH again only when told.
        all_windows, setting_changed, unless_hung = 0xFFFF, 0x1A, 2
        ctypes.windll.user32.SendMessageTimeoutW(
            all_windows, setting_changed, 0, "Environment", unless_hung, 1000, None
        )
        return True


def main() -> None:
    script = Path(sys.executable).with_name("lull.exe" if sys.platform == "win32" else "lull")
    try:
        said = add(script)
    except OSError as error:
        said = f"`lull` could not be put on your PATH ({error}). The command is {script}"
    if said:
        print(said, file=sys.stderr)


if __name__ == "__main__":
    main()
