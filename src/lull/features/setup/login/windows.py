"""Windows: a value under the user's Run key, which starts a small script with no console."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from lull.features.setup.login.launch import Launch, when, write
from lull.settings.home import Home

_RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_SCRIPT = """\
# Starts Lull at login. `lull service install` wrote this.
import os, runpy, sys

os.environ.update({environment!a})
sys.stdout = sys.stderr = open({log!a}, "a", buffering=1, encoding="utf-8")
sys.argv[1:] = {arguments!a}
runpy.run_module("lull", run_name="__main__")
"""


def install(launch: Launch, start_now: bool = True) -> list[str]:
    script = entry(launch.home)
    # A login on Windows has the user's whole PATH, which should not be frozen.
    environment = {name: value for name, value in launch.environment.items() if name != "PATH"}
    write(script, _SCRIPT.format(environment=environment, log=str(launch.log), arguments=launch.arguments).encode())
    command = [str(launch.python.with_name("pythonw.exe")), "-P", str(script)]
    _register(subprocess.list2cmdline(command))
    if start_now:
        nothing = subprocess.DEVNULL
        # Windows lets nobody move or delete a folder that a program runs in.
        subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing, cwd=Path.home())
    return [f"Lull starts {when(start_now)}. Its log is {launch.log}."]


def can_start_now() -> bool:
    return True


def uninstall(home: Home) -> list[str]:
    _register(None)
    entry(home).unlink()
    return ["A running Lull goes on until you sign out, or end pythonw.exe in Task Manager."]


def places(home: Home) -> list[str]:
    return [str(entry(home)), rf"the value Lull in HKCU\{_RUN_KEY}"]


def entry(home: Home) -> Path:
    return home.data_dir / "start.pyw"


def _register(command: str | None) -> None:
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN_KEY) as key:
            if command:
                winreg.SetValueEx(key, "Lull", 0, winreg.REG_SZ, command)
            else:
                with suppress(FileNotFoundError):  # The user has taken it out already.
                    winreg.DeleteValue(key, "Lull")
