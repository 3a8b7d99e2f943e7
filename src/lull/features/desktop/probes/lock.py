"""Whether a Linux session is locked. No source works on every desktop, so it is locked if any says so."""

import os
import time
from pathlib import Path

from lull.features.desktop.probes.reading import ProbeReading, Readings
from lull.features.desktop.probes.threads import BlockingReadings
from lull.system.dbus import Bus, BusRefused, BusService, connect

_SCREEN_SAVERS = [
    BusService.named(f"org.{desktop}.ScreenSaver") for desktop in ("freedesktop", "gnome", "cinnamon", "mate", "xfce")
]
_LOGIN = BusService("org.freedesktop.login1", "/org/freedesktop/login1/session/auto", "org.freedesktop.login1.Session")
_LOCKERS = {b"gtklock", b"hyprlock", b"i3lock", b"slock", b"swaylock", b"waylock", b"xsecurelock", b"xtrlock"}


async def watch_screen_savers(every: float) -> Readings:
    async with connect() as bus:
        await bus.listen(member="ActiveChanged")
        for saver in _SCREEN_SAVERS:
            await bus.follow(saver.name)
        while True:
            running = await bus.running()
            active = [await _is_active(bus, saver) for saver in _SCREEN_SAVERS if saver.name in running]
            yield ProbeReading(locked=any(active))
            await bus.wait(every)


async def _is_active(bus: Bus, saver: BusService) -> bool:
    try:
        return await bus.call(saver, "GetActive") is True
    except BusRefused:  # GNOME holds the freedesktop name only to take inhibitions.
        return False


def has_system_bus() -> bool:
    address = os.environ.get("DBUS_SYSTEM_BUS_ADDRESS", "unix:path=/var/run/dbus/system_bus_socket")
    return not address.startswith("unix:path=") or Path(address.split("=")[1].split(",")[0]).exists()


async def watch_login(every: float) -> Readings:
    """logind's hint, and whether another user has switched to their own session."""
    async with connect(system=True) as bus:
        await bus.listen(member="PropertiesChanged", arg0=_LOGIN.interface)
        while True:
            try:
                locked = await bus.get(_LOGIN, "LockedHint") or not await bus.get(_LOGIN, "Active")
            except BusRefused:  # There is no logind, or Lull runs outside its sessions.
                locked = False
            yield ProbeReading(locked=locked)
            await bus.wait(every)


def watch_lockers(every: float) -> BlockingReadings:
    """Simple lockers announce nothing, but their process runs exactly while the screen is locked."""
    others: set[str] = set()
    young: set[str] = set()
    while True:
        running = set(os.listdir("/proc"))  # noqa: PTH208 - a Path for each process would cost ten times as much
        unknown = running - others
        lockers = set(filter(_is_locker, unknown))
        # A new process is checked twice, as it may not have its final name yet.
        others = (others & running) | ((unknown & young) - lockers)
        young = unknown
        yield ProbeReading(locked=bool(lockers))
        time.sleep(every)


def _is_locker(pid: str) -> bool:
    try:
        name, _, state = Path(f"/proc/{pid}/stat").read_bytes().partition(b"(")[2].rpartition(b") ")
    except OSError:  # It has ended, or was no process.
        return False
    return name in _LOCKERS and not state.startswith(b"Z") and _is_on_our_display(pid)


def _is_on_our_display(pid: str) -> bool:
    try:
        environment = Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")
    except OSError as error:
        # Some lockers change their user to read the password file, and are taken to be ours.
        return isinstance(error, PermissionError)
    displays = (f"{key}={os.environ.get(key)}".encode() for key in ("DISPLAY", "WAYLAND_DISPLAY"))
    return any(display in environment for display in displays)
