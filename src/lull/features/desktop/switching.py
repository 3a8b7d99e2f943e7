"""Lists the desktop's windows with their processes, and brings one to the front: X11, sway, GNOME and KDE."""

import asyncio
import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from lull.errors import LullError
from lull.features.agents.terminals import NoWindows, Window, Windows
from lull.features.desktop.probes.platforms import HUNG, guess_platform
from lull.settings.desktop import DesktopSettings
from lull.system.processes import run_program
from lull.system.threads import in_thread

TIMEOUT_SECONDS = 5.0


class DesktopWindows:
    """Asks whichever desktop this is."""

    def __init__(self, settings: Callable[[], DesktopSettings]) -> None:
        self._settings = settings

    async def all(self) -> Sequence[Window]:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                return await (await self._desktop()).all()
        except TimeoutError as error:
            raise LullError(f"The desktop was asked for its windows, but {HUNG}") from error

    async def activate(self, window: Window) -> None:
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                await (await self._desktop()).activate(window)
        except TimeoutError as error:
            raise LullError(f"The desktop was asked to show a window, but {HUNG}") from error

    async def _desktop(self) -> Windows:
        if sys.platform != "linux":
            return NoWindows()
        chosen = self._settings().platform
        platform = await guess_platform() if chosen == "auto" else chosen
        desktops: dict[str | None, Windows] = {"x11": _X11(), "wlroots": _Sway(), "gnome": _Gnome(), "kde": _KWin()}
        return desktops.get(platform, NoWindows())


class _X11:
    async def all(self) -> Sequence[Window]:
        return await in_thread(self._with_display, self._list)

    async def activate(self, window: Window) -> None:
        await in_thread(self._with_display, lambda display: self._activate(display, int(window.id)))

    @staticmethod
    def _with_display(work: Callable[[Any], list[Window]]) -> list[Window]:
        from Xlib import error
        from Xlib.display import Display

        try:
            with closing(Display()) as display:
                return work(display)
        except (error.DisplayError, error.ConnectionClosedError, OSError) as cause:
            raise LullError("The X display does not open. Check DISPLAY and XAUTHORITY") from cause

    @staticmethod
    def _list(display: Any) -> list[Window]:
        from Xlib import X, error

        def read(window: Any, name: str) -> Any:
            found = window.get_full_property(display.get_atom(name), X.AnyPropertyType)
            return found.value if found else ()

        root, windows = display.screen().root, []
        front = list(read(root, "_NET_ACTIVE_WINDOW"))
        for id in read(root, "_NET_CLIENT_LIST"):
            with suppress(error.BadWindow):  # It has just closed.
                window = display.create_resource_object("window", id)
                title = bytes(read(window, "_NET_WM_NAME") or read(window, "WM_NAME")).decode(errors="replace")
                windows += [Window(str(id), pid, title, id in front) for pid in read(window, "_NET_WM_PID")[:1]]
        return windows

    @staticmethod
    def _activate(display: Any, id: int) -> list[Window]:
        from Xlib import X
        from Xlib.protocol.event import ClientMessage

        def request(window: int, name: str, *values: int) -> None:
            data = (32, [*values, 0, 0, 0, 0][:5])
            event = ClientMessage(window=window, client_type=display.get_atom(name), data=data)
            root.send_event(event, event_mask=X.SubstructureRedirectMask | X.SubstructureNotifyMask)

        root, from_a_pager, on_all_desktops = display.screen().root, 2, 0xFFFFFFFF
        window = display.create_resource_object("window", id)
        desktop = window.get_full_property(display.get_atom("_NET_WM_DESKTOP"), X.AnyPropertyType)
        if desktop and desktop.value[0] != on_all_desktops:
            request(root.id, "_NET_CURRENT_DESKTOP", desktop.value[0])
        request(id, "_NET_ACTIVE_WINDOW", from_a_pager)  # Window managers refuse an app, to stop focus stealing.
        display.sync()
        return []


class _Sway:
    async def all(self) -> Sequence[Window]:
        if not self._socket():
            return ()  # Another compositor. The protocol that they share names no processes.
        return list(self._windows(json.loads(await self._send("-t", "get_tree"))))

    async def activate(self, window: Window) -> None:
        await self._send(f"[con_id={int(window.id)}] focus")

    def _windows(self, node: dict[str, Any]) -> Iterator[Window]:
        if node.get("pid"):
            yield Window(str(node["id"]), node["pid"], node["name"] or "", node["focused"])
        for child in (*node.get("nodes", ()), *node.get("floating_nodes", ())):
            yield from self._windows(child)

    async def _send(self, *message: str) -> str:
        printed = await run_program(("swaymsg", "-r", "-s", self._socket(), *message), timeout=TIMEOUT_SECONDS)
        return printed.decode(errors="replace")

    @staticmethod
    def _socket() -> str:
        """A service often has WAYLAND_DISPLAY without SWAYSOCK."""
        found = list(Path(os.environ.get("XDG_RUNTIME_DIR", "/nonexistent")).glob("sway-ipc.*.sock"))
        return os.environ.get("SWAYSOCK") or (str(found[0]) if len(found) == 1 else "")


class _Gnome:
    async def all(self) -> Sequence[Window]:
        return [Window(*fields) for fields in json.loads(await self._call("ListWindows"))]

    async def activate(self, window: Window) -> None:
        await self._call("Activate", "s", window.id)

    @staticmethod
    async def _call(method: str, *arguments: str) -> Any:
        from lull.features.desktop.probes.gnome import EXTENSION
        from lull.system.dbus import BusRefused, connect

        async with connect() as bus:
            try:
                return await bus.call(EXTENSION, method, *arguments)
            except BusRefused as error:
                raise LullError(
                    "GNOME shows windows only to Lull's newest extension. Run `lull gnome-extension`, and log in again"
                ) from error


class _KWin:
    async def all(self) -> Sequence[Window]:
        return [Window(*fields) for fields in json.loads(await self._run(None))]

    async def activate(self, window: Window) -> None:
        await self._run(window.id)

    @staticmethod
    async def _run(wanted: str | None) -> str:
        from lull.features.desktop.probes.kde import run_script_once

        return await run_script_once("kwin_windows.js", WANTED=wanted)
