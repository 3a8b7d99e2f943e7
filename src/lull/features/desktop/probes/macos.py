"""macOS. Apps are named by bundle id, since their names are translated."""

import json
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from lull.errors import LullError
from lull.features.desktop.probes import macos_api as api
from lull.features.desktop.probes.browser_modes import BrowserModes
from lull.features.desktop.probes.incognito import marked_private
from lull.features.desktop.probes.reading import PAUSE, Box, Probe, ProbeReading, name_network
from lull.features.desktop.probes.threads import poll

_ALLOW = "Allow Lull, or the terminal that started it, in System Settings > Privacy & Security >"
_CHROMIUM = {"com.google.Chrome", "org.chromium.Chromium", "com.brave.Browser", "com.microsoft.edgemac"}
_SLIDE_SHOW_APPS = {"Keynote", "Microsoft PowerPoint"}
_STAGE_MANAGER = "com.apple.WindowManager"

_browser_modes = BrowserModes()


def probes() -> list[Probe]:
    focus = partial(read_focus, Path.home() / "Library/DoNotDisturb/DB/Assertions.json")
    return [
        Probe("macOS", poll(read_screen, sooner_if_changed=lambda: api.idle_seconds() < PAUSE)),
        Probe("microphone", poll(read_microphone)),
        Probe("do-not-disturb", poll(focus)),
        Probe("network and battery", poll(read_machine), slow=True),
    ]


@api.pooled
def read_screen() -> ProbeReading:
    if not (session := api.session()):
        raise LullError("there is no screen session. Run `lull service install`, or start Lull in Terminal.")
    return replace(
        _front(),
        last_input=time.monotonic() - api.idle_seconds(),
        locked=bool(session.get("CGSSessionScreenIsLocked") or not session.get("kCGSSessionOnConsoleKey", True)),
    )


def _front() -> ProbeReading:
    reading = read_window()
    return _with_private_mark(reading, reading.app) if reading.app in _CHROMIUM and reading.title else reading


@api.pooled
def read_window() -> ProbeReading:
    # Menus and the Dock float above layer 0, and so does a slide show.
    windows = [w for w in api.windows() if w["kCGWindowLayer"] == 0 or w.get("kCGWindowOwnerName") in _SLIDE_SHOW_APPS]
    windows = [w for w in windows if w.get("kCGWindowAlpha", 1)]
    may_read = api.may_read_titles()
    pid = (may_read and api.focused_app()) or _owner_of_first(windows)
    if not pid:
        return ProbeReading(app="", title="")
    windows = [window for window in windows if window["kCGWindowOwnerPID"] == pid]
    app = api.bundle_id(pid) or next((str(window.get("kCGWindowOwnerName", "")) for window in windows), "")
    displays = [_box(frame) for frame in api.displays()]
    reading = ProbeReading(app=app, title="", fullscreen=any(_box_of(window) in displays for window in windows))
    if not may_read:
        api.ask_to_read_titles()
        return replace(reading, blind_spot=f"titles are hidden. {_ALLOW} Accessibility.")
    if (focused := api.focused_window(pid)) is None:
        return reading
    # Only the frame ties the window whose title is judged to the one that is captured.
    box = focused.frame and _box(focused.frame)
    number = next((str(window["kCGWindowNumber"]) for window in windows if _box_of(window) == box), None)
    # Native full screen stays below a notch, so it need not cover its display.
    fullscreen = reading.fullscreen or focused.is_full_screen
    return replace(reading, title=focused.title, window=number, box=box, fullscreen=fullscreen)


def _owner_of_first(windows: list[dict[str, Any]]) -> int | None:
    """A guess at the app in front, for when Accessibility is not allowed or does not say."""
    owners = (window["kCGWindowOwnerPID"] for window in windows)
    return next((pid for pid in owners if api.bundle_id(pid) != _STAGE_MANAGER), None)


def _with_private_mark(reading: ProbeReading, browser: str) -> ProbeReading:
    """A window of which the browser does not say counts as private."""

    def name(window: ProbeReading) -> str | None:
        return window.window or window.title

    if (mode := _browser_modes.of(browser, name(reading), lambda: name(read_window()) == name(reading))) == "normal":
        return reading
    unknown = f"{browser} does not say which windows are private, so all are left out. {_ALLOW} Automation."
    return marked_private(replace(reading, blind_spot=None if mode else unknown))


def _box_of(window: dict[str, Any]) -> Box:
    return _box(window["kCGWindowBounds"][side] for side in ("X", "Y", "Width", "Height"))


def _box(frame: Iterable[float]) -> Box:
    return Box(*map(round, frame))


@api.pooled
def read_microphone() -> ProbeReading:
    if (apps := api.recording_apps()) is None:
        raise LullError("calls go unnoticed before macOS 14. Put them in a calendar.")
    return ProbeReading(microphone_users=tuple((app,) for app in apps))


def read_focus(assertions: Path) -> ProbeReading:
    try:
        entries = json.loads(assertions.read_bytes())["data"]
    except FileNotFoundError:
        return ProbeReading()
    except PermissionError:
        return ProbeReading(blind_spot=f"Focus modes go unnoticed. {_ALLOW} Full Disk Access.")
    return ProbeReading(do_not_disturb=any(entry.get("storeAssertionRecords") for entry in entries))


@api.pooled
def read_machine() -> ProbeReading:
    battery = next((source for source in api.power_sources() if source.get("Type") == "InternalBattery"), None)
    if not battery or not battery.get("Max Capacity"):
        return ProbeReading(network=_network())
    level = battery["Current Capacity"] / battery["Max Capacity"]
    return ProbeReading(network=_network(), battery_level=level, charging=battery["Power Source State"] == "AC Power")


def _network() -> str:
    if not (service := api.network_state("State:/Network/Global/IPv4").get("PrimaryService")):
        return "none"
    hardware = api.network_state(f"Setup:/Network/Service/{service}/Interface").get("Hardware")
    router = api.network_state(f"State:/Network/Service/{service}/IPv4").get("ARPResolvedHardwareAddress", "")
    return name_network("wifi" if hardware == "AirPort" else "ethernet", router)
