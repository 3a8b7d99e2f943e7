"""Which probes a desktop needs. Each platform's modules are loaded only there."""

import asyncio
import os
import sys
from contextlib import aclosing, suppress

from lull.errors import LullError
from lull.features.desktop.probes.reading import Probe, ProbeReading
from lull.features.desktop.probes.threads import in_thread, poll
from lull.settings.desktop import DesktopSettings

TIMEOUT_SECONDS = 10.0
"""A probe that is this many seconds late has hung."""
HUNG = "it does not answer. Lull keeps trying; if that lasts, log in again."
_NO_SCREEN = "neither DISPLAY nor WAYLAND_DISPLAY is set. Start Lull from your desktop, or run `lull sensor` there."


async def find_probes(settings: DesktopSettings) -> list[Probe]:
    """Where two probes report the same field, the earlier one wins."""
    if sys.platform == "win32":
        from lull.features.desktop.probes import windows

        return windows.probes()
    if sys.platform == "darwin":
        from lull.features.desktop.probes import macos

        return macos.probes()
    platform = await guess_platform() if settings.platform == "auto" else settings.platform
    if platform is None and "DBUS_SESSION_BUS_ADDRESS" not in os.environ:
        raise LullError(_NO_SCREEN)
    # With a bus there may still be pop-ups, and those must know of a lock.
    return _screen_probes(platform) + _session_probes()


def read_window_now() -> ProbeReading | None:
    """For Windows and macOS, which are polled, so that the sensor may be seconds behind. None elsewhere. It blocks."""
    if sys.platform == "win32":
        from lull.features.desktop.probes import windows

        return windows.read_window()
    if sys.platform == "darwin":
        from lull.features.desktop.probes import macos

        return macos.read_window()
    return None


async def examine(settings: DesktopSettings) -> dict[str, str | None]:
    """Each probe's problem with its fix, or None where it works now."""
    try:
        probes = await find_probes(settings)
    except LullError as error:
        return {"desktop": str(error)}
    problems = await asyncio.gather(*map(_try, probes))
    return {probe.name: problem for probe, problem in zip(probes, problems, strict=True)}


async def _try(probe: Probe) -> str | None:
    try:
        async with aclosing(probe.watch(1.0)) as readings, asyncio.timeout(TIMEOUT_SECONDS):
            return (await anext(readings)).blind_spot
    except LullError as error:
        return str(error)
    except TimeoutError:
        return HUNG


async def guess_platform() -> str | None:
    wayland = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("XDG_SESSION_TYPE") == "wayland"
    if os.environ.get("DISPLAY") and not wayland:
        return "x11"
    desktops = os.environ.get("XDG_CURRENT_DESKTOP", "").lower().split(":")
    services = await _services() if wayland or "DBUS_SESSION_BUS_ADDRESS" in os.environ else set()
    if "gnome" in desktops or "org.gnome.Shell" in services:
        return "gnome"
    if "kde" in desktops or "org.kde.KWin" in services:
        return "kde"
    return "wlroots" if wayland else None


async def _services() -> set[str]:
    from lull.system.dbus import connect

    with suppress(LullError, TimeoutError):  # The probes that need a bus will say that there is none.
        async with asyncio.timeout(TIMEOUT_SECONDS), connect() as bus:
            return await bus.running()
    return set()


def _screen_probes(platform: str | None) -> list[Probe]:
    if platform is None:
        return [Probe("screen", poll(lambda: ProbeReading(blind_spot=_NO_SCREEN)), slow=True)]
    if platform == "gnome":
        from lull.features.desktop.probes import gnome

        return [Probe("GNOME windows", gnome.watch_windows), Probe("GNOME idle time", gnome.watch_idle)]
    if platform == "kde":
        from lull.features.desktop.probes import kde

        on_x11 = os.environ.get("DISPLAY") and not os.environ.get("WAYLAND_DISPLAY")
        return [Probe("KWin windows", kde.watch_windows), _screen_probes("x11" if on_x11 else "wlroots")[-1]]
    if platform == "wlroots":
        from lull.features.desktop.probes import wlroots

        return [Probe("Wayland windows", wlroots.watch_windows), Probe("Wayland idle time", wlroots.watch_idle)]
    from lull.features.desktop.probes.x11 import watch_x11

    return [Probe("X11", in_thread(watch_x11))]


def _session_probes() -> list[Probe]:
    from lull.features.desktop.probes import do_not_disturb, lock, machine, microphone

    return [
        Probe("screen lock", lock.watch_screen_savers, slow=True),
        *([Probe("login session", lock.watch_login, slow=True)] if lock.has_system_bus() else []),
        Probe("screen lockers", in_thread(lock.watch_lockers)),
        Probe("do-not-disturb", do_not_disturb.watch_do_not_disturb),
        Probe("microphone", microphone.watch_microphone, slow=True),
        Probe("network and battery", poll(machine.read_machine), slow=True),
    ]
