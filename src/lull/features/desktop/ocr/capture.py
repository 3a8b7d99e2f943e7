"""A picture of the window in front, as PNG bytes."""

import asyncio
import json
import os
import platform
import sys
from contextlib import closing
from typing import TYPE_CHECKING, Any

from lull.errors import LullError
from lull.features.desktop.probes.platforms import TIMEOUT_SECONDS
from lull.features.desktop.probes.reading import Box
from lull.system.processes import NotInstalled, run_program
from lull.system.threads import in_thread

if TYPE_CHECKING:
    from mss.screenshot import ScreenShot

_STRIP_ROWS = 64
"""Xlib takes seconds to receive a 4K screen in one piece."""


async def examine_capture(*, whole_screen: bool) -> None:
    """Raises LullError if no window could be captured."""
    if platform.system() == "Darwin":
        from lull.features.desktop.ocr import apple

        await in_thread(apple.require_permission)
    else:
        await capture(None if "WAYLAND_DISPLAY" in os.environ else Box(0, 0, 8, 8), whole_screen=whole_screen)


async def capture(box: Box | None, *, whole_screen: bool, window: str | None = None) -> bytes:
    """macOS captures by `window` and not by place, and gives no bytes if there is no such window."""
    if platform.system() == "Darwin":
        from lull.features.desktop.ocr import apple

        return await in_thread(apple.capture_window, int(window)) if window else b""
    wayland = "WAYLAND_DISPLAY" in os.environ
    if not (wayland or "DISPLAY" in os.environ or sys.platform == "win32"):
        raise LullError("There is no screen to read. Start Lull from your desktop")
    box = box or (await _ask_compositor() if wayland else None)
    if box is None and not whole_screen:
        raise LullError(
            "This desktop does not tell where the window in front is. To read all of the screen, "
            "private windows beside it too, set whole_screen = true under [ocr]"
        )
    return await _grim(box) if wayland else await _grab_in_time(box)


async def _grab_in_time(box: Box | None) -> bytes:
    try:
        return await asyncio.wait_for(in_thread(_grab, box), TIMEOUT_SECONDS)
    except TimeoutError:
        raise LullError("The display does not answer. Lull keeps trying; if that lasts, log in again") from None


def _grab(box: Box | None) -> bytes:
    from mss.tools import to_png

    shot = _from_windows(box) if sys.platform == "win32" else _from_x11(box)
    # PNG, as tesseract reads some other formats through a temporary file.
    return to_png(shot.rgb, shot.size, level=1) or b""


def _from_windows(box: Box | None) -> "ScreenShot":
    import mss

    try:
        with mss.MSS() as screen:
            whole = screen.monitors[0]
            bounds = Box(whole["left"], whole["top"], whole["width"], whole["height"])
            left, top, width, height = _within(bounds, box or bounds)
            return screen.grab((left, top, left + width, top + height))
    except mss.ScreenShotError as error:
        raise LullError(f"The screen cannot be captured: {error}. Start Lull from your desktop") from error


def _from_x11(box: Box | None) -> "ScreenShot":
    """Uses Xlib, as mss needs C libraries that a desktop may lack."""
    from mss.screenshot import ScreenShot
    from Xlib import X, error
    from Xlib.display import Display

    try:
        with closing(Display()) as display:
            screen = display.screen()
            if screen.root_depth != 24:
                raise LullError(f"The screen has {screen.root_depth}-bit colour, and Lull reads 24. Turn OCR off")
            bounds = Box(0, 0, screen.width_in_pixels, screen.height_in_pixels)
            left, top, width, height = _within(bounds, box or bounds)
            pixels = bytearray()
            for row in range(0, height, _STRIP_ROWS):
                rows = min(_STRIP_ROWS, height - row)
                pixels += screen.root.get_image(left, top + row, width, rows, X.ZPixmap, 0xFFFFFFFF).data
    except (error.DisplayError, error.ConnectionClosedError, error.XError, OSError) as cause:
        raise LullError("The screen cannot be captured. Check DISPLAY and XAUTHORITY") from cause
    return ScreenShot.from_size(pixels, width, height)


def _within(screen: Box, window: Box) -> Box:
    left, top = (max(screen[axis], window[axis]) for axis in (0, 1))
    right, bottom = (min(box[axis] + box[axis + 2] for box in (screen, window)) for axis in (0, 1))
    if right <= left or bottom <= top:
        raise LullError("The window in front is off the screen")
    return Box(left, top, right - left, bottom - top)


async def _grim(box: Box | None) -> bytes:
    region = ["-g", "{},{} {}x{}".format(*box)] if box else []
    try:
        return await run_program(["grim", "-l", "1", *region, "-"], timeout=20)
    except NotInstalled as error:
        raise LullError("Reading the screen on Wayland takes grim. Install the package grim") from error
    except LullError as error:
        raise LullError(f"{error}. GNOME and KDE allow no silent capture on Wayland: turn OCR off") from error


async def _ask_compositor() -> Box | None:
    """Wayland has no common way to ask where a window is."""
    if "SWAYSOCK" in os.environ:
        return _focused(json.loads(await run_program(["swaymsg", "-r", "-t", "get_tree"], timeout=10)))
    if "HYPRLAND_INSTANCE_SIGNATURE" in os.environ:
        window = json.loads(await run_program(["hyprctl", "-j", "activewindow"], timeout=10))
        return Box(*window["at"], *window["size"]) if window else None
    return None


def _focused(node: dict[str, Any]) -> Box | None:
    if node["focused"] and "pid" in node:
        area = node["rect"]
        return Box(area["x"], area["y"], area["width"], area["height"])
    return next(filter(None, map(_focused, node["nodes"] + node["floating_nodes"])), None)
