"""macOS: a launch agent that runs Lull from a small Lull.app.

macOS gives pop-ups with buttons, and permissions in Lull's own name, only to a program inside a signed
bundle. So the bundle's program is a copy of this Python, told to act as the original.
"""

import os
import plistlib
import shutil
import sys
import time
from pathlib import Path

from lull.errors import LullError
from lull.features.desktop.popups.notifier import LSREGISTER, MAC_APP_ID
from lull.features.setup.login.launch import Launch, attempt, run, when, write
from lull.settings.home import Home

_LABEL = MAC_APP_ID
_ABOUT_THE_APP = {
    "CFBundleIdentifier": _LABEL,
    "CFBundleName": "Lull",
    "CFBundleExecutable": "Lull",
    "CFBundlePackageType": "APPL",
    "CFBundleVersion": "1",
    "LSUIElement": True,
    "NSAppleEventsUsageDescription": "Lull asks your browser whether a window is private, to leave it out.",
    "NSUserNotificationAlertStyle": "alert",
}


def install(launch: Launch, start_now: bool = True) -> list[str]:
    if _app().exists() and not _app_is_ours():
        raise LullError(f"{_app()} is another program. Move it away, and try again")
    if start_now:
        _stop()
    program = _build_app(launch.python)
    refusal = attempt(LSREGISTER, "-f", _app())
    agent = {
        "Label": _LABEL,
        "ProgramArguments": [str(program), *launch.python_arguments],
        "EnvironmentVariables": launch.environment | {"__PYVENV_LAUNCHER__": str(launch.python)},
        "AssociatedBundleIdentifiers": [_LABEL],
        "LimitLoadToSessionType": "Aqua",
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ThrottleInterval": 30,
        "StandardOutPath": str(launch.log),
        "StandardErrorPath": str(launch.log),
    }
    write(entry(launch.home), plistlib.dumps(agent))
    if start_now:
        run("launchctl", "bootstrap", _domain(), entry(launch.home))
    return [
        f"Lull starts {when(start_now)}, from {_app()}. Its log is {launch.log}.",
        "When macOS asks, allow its notifications, and Accessibility for window titles.",
        *([f"macOS did not register it ({refusal}), so its pop-ups may have no buttons."] if refusal else []),
        "Then run `lull setup`, as Lull.app's pop-ups need a test of their own.",
    ]


def can_start_now() -> bool:
    return True


def uninstall(home: Home) -> list[str]:
    _stop()
    entry(home).unlink()
    if _app_is_ours():
        attempt(LSREGISTER, "-u", _app())  # If it fails, macOS drops the entry once the app is gone.
        shutil.rmtree(_app())
    return []


def places(home: Home) -> list[str]:
    return [str(entry(home)), *[str(_app())] * _app_is_ours()]


def entry(home: Home) -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{_LABEL}.plist"


def _app() -> Path:
    return Path.home() / "Applications" / "Lull.app"


def _app_is_ours() -> bool:
    about = _app() / "Contents" / "Info.plist"
    return about.exists() and _LABEL.encode() in about.read_bytes()


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _stop() -> None:
    service = f"{_domain()}/{_LABEL}"
    if attempt("launchctl", "bootout", service):
        return  # It was not loaded.
    give_up = time.monotonic() + 10  # `bootout` returns before the program has ended.
    while attempt("launchctl", "print", service) is None and time.monotonic() < give_up:
        time.sleep(0.2)


def _build_app(python: Path) -> Path:
    if _app().exists():
        shutil.rmtree(_app())
    contents, base = _app() / "Contents", Path(sys.base_prefix)
    write(contents / "Info.plist", plistlib.dumps(_ABOUT_THE_APP))
    # In a framework build, `python` is only a stub that runs this one, in a bundle of Python's own.
    in_framework = base / "Resources" / "Python.app" / "Contents" / "MacOS" / "Python"
    write(program := contents / "MacOS" / "Lull", (in_framework if in_framework.exists() else python).read_bytes())
    program.chmod(0o755)
    if not in_framework.exists():
        for library in base.glob("lib/libpython3*.dylib"):  # A movable build looks for it in ../lib.
            write(contents / "lib" / library.name, library.read_bytes())
    run("codesign", "--force", "--deep", "--sign", "-", _app())
    return program
