"""macOS. Apps are named by bundle id, since their names are translated."""

import json
import time
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from lull.errors import LullError
from lull.features.desktop.probes import macos_api as api
from lull.features.desktop.probes.incognito import marked_private
from lull.features.desktop.probes.reading import PAUSE, Box, Probe, ProbeReading, name_network
from lull.features.desktop.probes.threads import poll

_ALLOW = "Allow Lull, or the terminal that started it, in System Settings > Privacy & Security >"
_CHROMIUM = {"com.google.Chrome", "org.chromium.Chromium", "com.brave.Browser", "com.microsoft.edgemac"}
_SLIDE_SHOW_APPS = {"Keynote", "Microsoft PowerPoint"}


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
    # Menus and the Dock float above layer 0, and so does a slide show.
    shown = (w for w in api.windows() if w["kCGWindowLayer"] == 0 or w.get("kCGWindowOwnerName") in _SLIDE_SHOW_APPS)
    window = next((w for w in shown if w.get("kCGWindowAlpha", 1)), None)
    if window is None:
        return ProbeReading(app="", title="")
    pid = window["kCGWindowOwnerPID"]
    app = api.bundle_id(pid) or str(window.get("kCGWindowOwnerName", ""))
    box = Box(*(round(window["kCGWindowBounds"][side]) for side in ("X", "Y", "Width", "Height")))
    reading = ProbeReading(app=app, title="", box=box, fullscreen=(box.width, box.height) == api.screen_size())
    if not api.may_read_titles():
        api.ask_to_read_titles()
        return replace(reading, blind_spot=f"titles are hidden. {_ALLOW} Accessibility.")
    title = api.focused_title(pid)
    mode = _window_mode(app, window["kCGWindowNumber"], int(time.monotonic() // 600)) if app in _CHROMIUM else "normal"
    if mode == "normal":
        return replace(reading, title=title)
    # These browsers leave the mark out of the title. If one does not answer, its window counts as private.
    unknown = f"{app} does not say which windows are private, so all are left out. {_ALLOW} Automation."
    return marked_private(replace(reading, title=title, blind_spot=None if mode else unknown))


@lru_cache(maxsize=64)
def _window_mode(browser: str, window: int, period: int) -> str:
    """Asking starts a process, so the answer for each window is cached for a while."""
    return api.window_mode(browser)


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
