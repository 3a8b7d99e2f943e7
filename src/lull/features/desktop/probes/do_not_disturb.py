"""Do-not-disturb on Linux, which each notification service keeps in its own way."""

import asyncio
from collections.abc import Awaitable, Callable

from lull.features.desktop.probes.plasma_settings import user_wants_quiet
from lull.features.desktop.probes.reading import ProbeReading, Readings
from lull.system.dbus import DAEMON, NOTIFICATIONS, Bus, BusRefused, BusService, connect
from lull.system.processes import run_program

APPS_BACKEND = "org.lull_guardian.Backend"
_DUNST = NOTIFICATIONS._replace(interface="org.dunstproject.cmd0")
_MAKO = BusService(NOTIFICATIONS.name, "/fr/emersion/Mako", "fr.emersion.Mako")
_SWAYNC = BusService.named("org.erikreider.swaync.cc")
_XFCONF = BusService.named("org.xfce.Xfconf")
_DCONF_WRITER = "ca.desrt.dconf.Writer"


async def _mako_is_quiet(bus: Bus) -> bool:
    return not {"do-not-disturb", "dnd"}.isdisjoint(await bus.call(_MAKO, "ListModes"))


async def _plasma_is_quiet(bus: Bus) -> bool:
    """Lull's gate on other apps is an inhibition too. It may come or go during the call, so look twice."""
    was_ours = APPS_BACKEND in await bus.running()
    is_inhibited = await bus.get(NOTIFICATIONS, "Inhibited") is True
    return user_wants_quiet() if was_ours or APPS_BACKEND in await bus.running() else is_inhibited


_SWITCHES: dict[str, Callable[[Bus], Awaitable[object]]] = {
    "dunst": lambda bus: bus.get(_DUNST, "paused"),
    "mako": _mako_is_quiet,
    "Plasma": _plasma_is_quiet,
    "SwayNotificationCenter": lambda bus: bus.call(_SWAYNC, "GetDnd"),
    "Xfce Notify Daemon": lambda bus: bus.call(_XFCONF, "GetProperty", "ss", "xfce4-notifyd", "/do-not-disturb"),
}
_GSETTINGS_SWITCHES = {
    "gnome-shell": ("org.gnome.desktop.notifications", "show-banners"),
    "cinnamon": ("org.cinnamon.desktop.notifications", "display-notifications"),
}


async def watch_do_not_disturb(every: float) -> Readings:
    async with connect() as bus:
        stale = asyncio.Event()
        await bus.follow(NOTIFICATIONS.name, lambda _: stale.set())
        await bus.listen(lambda key: stale.set() if "notifications" in key.body[0] else None, interface=_DCONF_WRITER)
        await bus.listen(member="PropertiesChanged", path=NOTIFICATIONS.path)
        while True:
            # Reading a GNOME setting takes a process, so that is done only after a change.
            stale.clear()
            server = await _server_name(bus)
            hidden = server in _GSETTINGS_SWITCHES and await _is_off(*_GSETTINGS_SWITCHES[server])
            while not stale.is_set():
                yield ProbeReading(do_not_disturb=hidden or await _is_switched_on(bus, server))
                await bus.wait(every)


async def _server_name(bus: Bus) -> str:
    if NOTIFICATIONS.name not in await bus.running():
        return ""
    return str(await bus.call(NOTIFICATIONS, "GetServerInformation"))


async def _is_switched_on(bus: Bus, server: str) -> bool:
    if server not in _SWITCHES:
        await bus.call(DAEMON, "GetId")  # Raises if the bus has gone.
        return False
    try:
        return await _SWITCHES[server](bus) is True
    except BusRefused:  # The switch was never set, or this version has none.
        return False


async def _is_off(schema: str, key: str) -> bool:
    return (await run_program(("gsettings", "get", schema, key), timeout=5)).strip() == b"false"
