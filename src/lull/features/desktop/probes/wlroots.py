"""sway, Hyprland, river, labwc and their kin. KDE tells idle time in the same way."""

import itertools
import time
from dataclasses import replace
from functools import partial

from lull.errors import LullError
from lull.features.desktop.probes.reading import PAUSE, ProbeReading, Readings
from lull.features.desktop.probes.wayland import Compositor, Listener, connect, read_array, read_number, read_string

_TOPLEVELS = "zwlr_foreign_toplevel_manager_v1"
_TOPLEVEL = 0
_TITLE, _APP_ID, _STATE, _CLOSED = 0, 1, 4, 6
_DESTROY = 7
_ACTIVATED, _FULLSCREEN = 2, 3

_EXT_IDLE, _KWIN_IDLE = "ext_idle_notifier_v1", "org_kde_kwin_idle"
_GET_IDLE_NOTIFICATION, _GET_INPUT_IDLE_NOTIFICATION = 1, 2
_GET_IDLE_TIMEOUT = 0
_IDLED = 0


async def watch_windows(every: float) -> Readings:
    async with connect() as compositor:
        if not compositor.version(_TOPLEVELS):
            raise LullError(
                "this compositor does not list its windows (wlr-foreign-toplevel-management). "
                'On GNOME or KDE, set platform = "gnome" or "kde" under [desktop].'
            )
        windows = _Windows(compositor)
        await compositor.catch_up()
        while True:
            yield windows.front()
            await compositor.wait(every)


async def watch_idle(every: float) -> Readings:
    idle_since: float | None = None

    def hear(opcode: int, _: bytes) -> None:
        nonlocal idle_since
        idle_since = time.monotonic() - PAUSE if opcode == _IDLED else None

    async with connect() as compositor:
        _announce_idleness(compositor, hear)
        await compositor.catch_up()
        while True:
            yield ProbeReading(last_input=idle_since or time.monotonic())
            await compositor.wait(every)


def _announce_idleness(compositor: Compositor, listener: Listener) -> None:
    version = compositor.version(_EXT_IDLE)
    if not compositor.version("wl_seat") or not (version or compositor.version(_KWIN_IDLE)):
        raise LullError("this compositor tells no idle time (ext-idle-notify). A newer version may.")
    seat, milliseconds = compositor.bind("wl_seat", 1), round(PAUSE * 1000)
    if version:
        # The older request counts a playing video as input.
        request = _GET_INPUT_IDLE_NOTIFICATION if version >= 2 else _GET_IDLE_NOTIFICATION
        notifier = compositor.bind(_EXT_IDLE, 2)
        compositor.send(notifier, request, compositor.create(listener), milliseconds, seat)
    else:
        notifier = compositor.bind(_KWIN_IDLE, 1)
        compositor.send(notifier, _GET_IDLE_TIMEOUT, compositor.create(listener), seat, milliseconds)


class _Windows:
    def __init__(self, compositor: Compositor) -> None:
        self._compositor = compositor
        self._windows: dict[int, ProbeReading] = {}
        self._serial = itertools.count()  # A handle's number is soon given to another window.
        self._active: int | None = None
        compositor.bind(_TOPLEVELS, 3, self._on_manager)

    def front(self) -> ProbeReading:
        return self._windows[self._active] if self._active else ProbeReading(app="", title="")

    def _on_manager(self, opcode: int, body: bytes) -> None:
        if opcode == _TOPLEVEL:
            handle = read_number(body)
            self._windows[handle] = ProbeReading(app="", title="", window=str(next(self._serial)))
            self._compositor.listeners[handle] = partial(self._on_window, handle)

    def _on_window(self, handle: int, opcode: int, body: bytes) -> None:
        window, active = self._windows[handle], self._active == handle
        if opcode == _TITLE:
            self._windows[handle] = replace(window, title=read_string(body))
        elif opcode == _APP_ID:
            self._windows[handle] = replace(window, app=read_string(body))
        elif opcode == _STATE:
            states = memoryview(read_array(body)).cast("I")
            self._windows[handle] = replace(window, fullscreen=_FULLSCREEN in states)
            active = _ACTIVATED in states
        elif opcode == _CLOSED:
            del self._windows[handle], self._compositor.listeners[handle]
            self._compositor.send(handle, _DESTROY)
            active = False
        if active or self._active == handle:
            self._active = handle if active else None
