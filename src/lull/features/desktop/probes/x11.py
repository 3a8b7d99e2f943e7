"""X11: the window in front, idle time, the screen saver, and the bars that apps show while sharing."""

import os
import re
import select
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from Xlib import X, Xatom, error
from Xlib.display import Display
from Xlib.ext import screensaver

from lull.errors import LullError
from lull.features.desktop.probes.incognito import marked_private, was_started_incognito
from lull.features.desktop.probes.reading import PAUSE, Box, ProbeReading
from lull.features.desktop.probes.threads import BlockingReadings
from lull.features.desktop.probes.x11_alarm import announce_input
from lull.features.desktop.probes.x11_text import decode_compound_text

# A page cannot pass for one of these, as the browser adds its own name to the page's title.
_SHARING_BAR = re.compile(
    r"\S+ is sharing (your screen|a window|a (Chrome )?tab)( and audio)?\."
    r"|(Mozilla )?Firefox [—-] Sharing Indicator|as_toolbar"
)
_WATCHED = ("_NET_ACTIVE_WINDOW", "_NET_CLIENT_LIST", "_NET_WM_NAME", "_NET_WM_STATE", "WM_NAME", "WM_CLASS")
_VANISHED = (error.BadWindow, error.BadDrawable)
_MOST_WORDS = 16 * 1024


def watch_x11(every: float) -> BlockingReadings:
    name = os.environ.get("DISPLAY", "")
    try:
        display = Display(name)
    except (error.DisplayError, error.ConnectionClosedError, OSError, OverflowError) as cause:
        raise LullError(f"display {name!r} does not open. Check DISPLAY and XAUTHORITY.") from cause
    try:
        screen = _Screen(display)
        while True:
            yield screen.look()
            screen.wait(every)
    except (error.ConnectionClosedError, OSError) as cause:
        raise LullError(f"display {name!r} has closed. Lull connects again when it is back.") from cause
    finally:
        with suppress(error.ConnectionClosedError, OSError):
            display.close()


class _Screen:
    def __init__(self, display: Display) -> None:
        if not display.has_extension(screensaver.extname):
            raise LullError(f"the X server tells no idle time. Enable its {screensaver.extname} extension.")
        # Only errors of requests with no reply come here, as on subscribing to a window that has just closed.
        display.set_error_handler(lambda *_: None)
        self._display = display
        self._root: Any = display.screen().root
        self._watched = {display.get_atom(name) for name in _WATCHED}
        self._followed: Any = None
        self._front: ProbeReading | None = None
        self._sharing: bool | None = None
        self._under_wayland = display.query_extension("XWAYLAND") is not None
        self._root.change_attributes(event_mask=X.PropertyChangeMask)
        self._root.screensaver_select_input(screensaver.NotifyMask)
        announce_input(display, after=PAUSE)

    def look(self) -> ProbeReading:
        if self._under_wayland:
            raise LullError("this is a Wayland session, of which X11 sees little. Set WAYLAND_DISPLAY for Lull.")
        if self._sharing is None:
            self._sharing = any(map(self._is_sharing_bar, self._values(self._root, "_NET_CLIENT_LIST")))
        front = self._front or self._read_front()
        saver = self._root.screensaver_query_info()
        return replace(
            front,
            last_input=time.monotonic() - saver.idle / 1000,
            locked=saver.state in (screensaver.StateOn, screensaver.StateCycle),
            presenting=self._sharing,
        )

    def wait(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not self._take_news() and (left := deadline - time.monotonic()) > 0:
            if not select.select([self._display], [], [], left)[0]:
                return

    def _take_news(self) -> bool:
        news = False
        for _ in range(self._display.pending_events()):
            event: Any = self._display.next_event()
            if event.type > X.MappingNotify:  # The idle alarm or the screen saver.
                news = True
            elif event.type != X.PropertyNotify:  # The window has moved or closed: that can wait.
                self._front = None
            elif event.atom in self._watched:
                news, self._front = True, None
                if event.window == self._root:
                    self._sharing = None
        return news

    def _read_front(self) -> ProbeReading:
        try:
            announced = self._property(self._root, "_NET_ACTIVE_WINDOW")
            window = self._window(*announced.value[:1]) if announced else self._focused()
            self._follow(window)
            reading = self._describe(window) if window else ProbeReading(app="", title="")
        except _VANISHED:
            return ProbeReading(app="", title="")
        if announced:  # Without a window manager no change is announced, so each look asks again.
            self._front = reading
        return reading

    def _focused(self) -> Any:
        window: Any = self._display.get_input_focus().focus
        if window == X.PointerRoot:
            window = self._root.query_pointer().child
        while window and window != self._root:
            if self._property(window, "WM_CLASS"):
                return window
            window = window.query_tree().parent
        return None

    def _follow(self, window: Any) -> None:
        if window == self._followed:
            return
        if self._followed and self._followed != self._root:
            self._followed.change_attributes(event_mask=X.NoEventMask)
        if window:
            window.change_attributes(event_mask=X.PropertyChangeMask | X.StructureNotifyMask)
        self._followed = window

    def _describe(self, window: Any) -> ProbeReading:
        size, corner = window.get_geometry(), self._root.translate_coords(window, 0, 0)
        reading = ProbeReading(
            app=self._text(window, "WM_CLASS").rstrip("\0").rpartition("\0")[2],
            title=self._title(window),
            window=str(window.id),
            box=Box(corner.x, corner.y, size.width, size.height),
            fullscreen=self._display.get_atom("_NET_WM_STATE_FULLSCREEN") in self._values(window, "_NET_WM_STATE"),
        )
        pids = self._values(window, "_NET_WM_PID")
        return marked_private(reading) if pids and was_started_incognito(pids[0]) else reading

    def _is_sharing_bar(self, window_id: int) -> bool:
        try:
            return bool(window_id and _SHARING_BAR.fullmatch(self._title(self._window(window_id))))
        except _VANISHED:
            return False

    def _window(self, window_id: int = X.NONE) -> Any:
        return self._display.create_resource_object("window", window_id) if window_id else None

    def _title(self, window: Any) -> str:
        return self._text(window, "_NET_WM_NAME") or self._text(window, "WM_NAME")

    def _text(self, window: Any, name: str) -> str:
        found = self._property(window, name)
        if not found or found.format != 8:
            return ""
        data = bytes(found.value)
        if found.property_type == self._display.get_atom("COMPOUND_TEXT"):
            return decode_compound_text(data)
        if found.property_type == Xatom.STRING and "\ufffd" in data.decode(errors="replace"):
            return data.decode("latin-1")  # As the standard has it, though many clients write UTF-8.
        return data.decode(errors="replace")

    def _values(self, window: Any, name: str) -> list[int]:
        found = self._property(window, name)
        return list(found.value) if found and found.format == 32 else []

    def _property(self, window: Any, name: str) -> Any:
        return window.get_property(self._display.get_atom(name), X.AnyPropertyType, 0, _MOST_WORDS)
