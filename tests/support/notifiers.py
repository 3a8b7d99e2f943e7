"""Stand-ins for the pop-ups of macOS and Windows, neither of which runs here."""

import os
import sys
import time
from types import SimpleNamespace

import pytest
from desktop_notifier import main
from desktop_notifier.backends.base import DesktopNotifierBackend

from lull.features.desktop import session
from lull.features.desktop.popups import channel, macos, native
from lull.features.desktop.probes.reading import Probe, ProbeReading
from lull.features.desktop.probes.threads import poll


class System(DesktopNotifierBackend):
    """A back end of the real desktop-notifier. Each call that `broken` names raises."""

    def __init__(self):
        super().__init__("Lull")
        self.allowed, self.broken, self.calls, self.sent = True, set(), [], []

    def __call__(self, *_):
        self.note("open")
        return self

    def note(self, call):
        self.calls.append(call)
        if call in self.broken:
            raise OSError(-2147221164, f"Class not registered in {call}")

    async def request_authorisation(self):
        self.note("check")
        return self.allowed

    async def _send(self, notification):
        self.note("show")
        self.sent.append(notification)

    async def _clear(self, identifier):
        self.note("close")

    has_authorisation = _clear_all = _get_capabilities = None


@pytest.fixture
def system(monkeypatch):
    """Windows, as far as pop-ups go."""
    system = System()
    for module in (main, native):
        monkeypatch.setattr(module, "get_backend_class", lambda: system)
    monkeypatch.setattr(channel, "sys", SimpleNamespace(platform="win32"))
    return system


@pytest.fixture
def mac(system, monkeypatch, tmp_path):
    """Its programs note their arguments, show nothing, and succeed unless an argument is `fail`."""
    log = tmp_path / "programs.log"
    log.touch()
    for name in ("osascript", "lsregister", "Lull"):
        script = f'#!/bin/sh\nprintf "%s\\0" {name} "$@" >>{log}\nprintf "\\1" >>{log}\n[ "$4" != fail ]\n'
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o700)
    system.bundle = None
    system.runs = lambda: [run.split("\0")[:-1] for run in log.read_text().split("\1")[:-1]]
    bundle = SimpleNamespace(
        bundleIdentifier=lambda: system.bundle, bundlePath=lambda: "Lull.app", executablePath=lambda: tmp_path / "Lull"
    )
    loop = SimpleNamespace(runUntilDate_=lambda _: None)
    foundation = SimpleNamespace(
        NSBundle=SimpleNamespace(mainBundle=lambda: bundle),
        NSRunLoop=SimpleNamespace(mainRunLoop=lambda: loop),
        NSDate=SimpleNamespace(date=time.time),
    )
    monkeypatch.setitem(sys.modules, "Foundation", foundation)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(macos, "LSREGISTER", "lsregister")
    monkeypatch.setattr(macos, "_PRESS_DELAY", 0.001)
    monkeypatch.setattr(channel, "sys", SimpleNamespace(platform="darwin"))
    return system


@pytest.fixture
def user_at_the_desk(monkeypatch):
    async def find_probes(settings):
        return [Probe("screen", poll(lambda: ProbeReading(app="Safari", title="News", last_input=time.monotonic())))]

    monkeypatch.setattr(session, "find_probes", find_probes)
