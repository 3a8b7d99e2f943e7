"""Linux: a systemd user unit, and an autostart entry that hands it the desktop once there is one."""

import os
import re
from pathlib import Path

from lull.features.setup.login.launch import Launch, attempt, run, when, write
from lull.settings.home import Home

_UNIT = "lull.service"
_SYSTEMCTL = ("systemctl", "--user")
_DESKTOP_VARIABLES = (
    "DISPLAY",
    "XAUTHORITY",
    "WAYLAND_DISPLAY",
    "SWAYSOCK",
    "HYPRLAND_INSTANCE_SIGNATURE",
    "XDG_CURRENT_DESKTOP",
    "XDG_SESSION_TYPE",
)
_JOIN_DESKTOP = f"systemctl --user import-environment {' '.join(_DESKTOP_VARIABLES)}; systemctl --user restart {_UNIT}"


def install(launch: Launch, start_now: bool = True) -> list[str]:
    write(_unit(), _unit_text(launch).encode(errors="surrogateescape"))
    if complaint := attempt(*_SYSTEMCTL, "daemon-reload"):
        variables = [f"{name}={value}" for name, value in launch.environment.items()]
        _write_autostart(["env", *variables, str(launch.python), *launch.python_arguments])
        return [
            f"{_autostart()} starts Lull, from your next login to a desktop.",
            f"{_unit()} is not in use, as systemd does not answer ({complaint}).",
        ]
    _write_autostart(["sh", "-c", _JOIN_DESKTOP])
    if present := [name for name in _DESKTOP_VARIABLES if name in os.environ]:
        run(*_SYSTEMCTL, "import-environment", *present)
    run(*_SYSTEMCTL, "enable", _UNIT)
    if start_now:
        run(*_SYSTEMCTL, "restart", _UNIT)
    said = [f"Lull starts {when(start_now)}, by {_unit()}.", "`journalctl --user -u lull` shows its log."]
    if {"SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE"} & os.environ.keys():
        said.append(f"This desktop runs no autostart entries. Have its config run: sh -c '{_JOIN_DESKTOP}'")
    return said


def can_start_now() -> bool:
    return attempt(*_SYSTEMCTL, "show-environment") is None


def uninstall(home: Home) -> list[str]:
    complaint = attempt(*_SYSTEMCTL, "disable", "--now", _UNIT)
    for file in (_unit(), _unit().parent / "default.target.wants" / _UNIT, _autostart()):
        file.unlink(missing_ok=True)
    complaint = complaint or attempt(*_SYSTEMCTL, "daemon-reload")
    return [f"systemd did not stop it ({complaint}), so a running Lull goes on."] if complaint else []


def places(home: Home) -> list[str]:
    return [str(_unit()), str(_autostart())]


def entry(home: Home) -> Path:
    return _unit()


def _config() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _unit() -> Path:
    return _config() / "systemd" / "user" / _UNIT


def _autostart() -> Path:
    return _config() / "autostart" / "lull.desktop"


def _unit_text(launch: Launch) -> str:
    command = " ".join(map(_for_systemd, [str(launch.python), *launch.python_arguments]))
    variables = " ".join(_for_systemd(f"{name}={value}") for name, value in launch.environment.items())
    return f"""\
[Unit]
Description=Lull, the attention guardian

[Service]
ExecStart=:{command}
Environment={variables}
Restart=on-failure
RestartSec=10
# Starting again does not mend a wrong setting.
RestartPreventExitStatus=2
# A browser or an editor that Lull opened is the user's. Lull ends its own helpers.
KillMode=process

[Install]
WantedBy=default.target
"""


def _for_systemd(word: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%").replace("\n", r"\n") + '"'


def _write_autostart(command: list[str]) -> None:
    # Escaped twice, as the specification asks: as an argument, and then as a value.
    words = ('"' + re.sub(r'["`$\\]', r"\\\g<0>", word) + '"' for word in command[1:])
    line = " ".join(words).replace("\\", "\\\\").replace("%", "%%").replace("\n", r"\n")
    text = f"[Desktop Entry]\nType=Application\nName=Lull\nExec={command[0]} {line}\n"
    write(_autostart(), text.encode(errors="surrogateescape"))
