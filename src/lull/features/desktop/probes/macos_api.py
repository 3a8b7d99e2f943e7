"""Every call that Lull makes into macOS, with no decisions: macos.py has those, and can be tested anywhere."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeVar

import AppKit
import ApplicationServices
import objc
import Quartz

_OWNED = {"retval": {"already_cfretained": True}}
_AUDIO_SYSTEM = 1
_MOST_DISPLAYS = 16
T = TypeVar("T")
Frame = tuple[float, float, float, float]
"""Left, top, width and height, from the top left of the main display."""


class FocusedWindow(NamedTuple):
    title: str
    frame: Frame | None
    is_full_screen: bool


def pooled(read: Callable[[], T]) -> Callable[[], T]:
    """Off the main thread, nothing else frees the objects that a call leaves behind."""

    def read_and_free() -> T:
        with objc.autorelease_pool():
            return read()

    return read_and_free


def idle_seconds() -> float:
    source = Quartz.kCGEventSourceStateHIDSystemState
    return float(Quartz.CGEventSourceSecondsSinceLastEventType(source, Quartz.kCGAnyInputEventType))


def session() -> dict[str, Any]:
    return dict(Quartz.CGSessionCopyCurrentDictionary() or {})


def windows() -> list[dict[str, Any]]:
    """Front to back. NSWorkspace's frontmost app never updates without a run loop."""
    shown = Quartz.kCGWindowListOptionOnScreenOnly | Quartz.kCGWindowListExcludeDesktopElements
    return list(Quartz.CGWindowListCopyWindowInfo(shown, Quartz.kCGNullWindowID) or ())


def displays() -> list[Frame]:
    _, ids, _ = Quartz.CGGetActiveDisplayList(_MOST_DISPLAYS, None, None)
    bounds = map(Quartz.CGDisplayBounds, ids or ())
    return [(each.origin.x, each.origin.y, each.size.width, each.size.height) for each in bounds]


def bundle_id(pid: int) -> str | None:
    app = AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(pid)
    return str(app.bundleIdentifier()) if app and app.bundleIdentifier() else None


def may_read_titles() -> bool:
    return bool(ApplicationServices.AXIsProcessTrusted())


@cache
def ask_to_read_titles() -> None:
    """Shows the system's dialog, once a run. Only this puts Lull on the list under Accessibility."""
    ApplicationServices.AXIsProcessTrustedWithOptions({ApplicationServices.kAXTrustedCheckOptionPrompt: True})


def focused_app() -> int | None:
    """Its process id."""
    app = _attribute(ApplicationServices.AXUIElementCreateSystemWide(), "AXFocusedApplication")
    failed, pid = (True, 0) if app is None else ApplicationServices.AXUIElementGetPid(app, None)
    return None if failed else int(pid)


def focused_window(pid: int) -> FocusedWindow | None:
    if (window := _attribute(ApplicationServices.AXUIElementCreateApplication(pid), "AXFocusedWindow")) is None:
        return None
    corner = _geometry(window, "AXPosition", ApplicationServices.kAXValueCGPointType)
    size = _geometry(window, "AXSize", ApplicationServices.kAXValueCGSizeType)
    frame = None if corner is None or size is None else (corner.x, corner.y, size.width, size.height)
    return FocusedWindow(str(_attribute(window, "AXTitle") or ""), frame, bool(_attribute(window, "AXFullScreen")))


def _attribute(element: Any, name: str) -> Any:
    ApplicationServices.AXUIElementSetMessagingTimeout(element, 1.0)
    failed, value = ApplicationServices.AXUIElementCopyAttributeValue(element, name, None)
    return None if failed else value


def _geometry(element: Any, name: str, kind: int) -> Any:
    if (wrapped := _attribute(element, name)) is None:
        return None
    is_of_that_kind, value = ApplicationServices.AXValueGetValue(wrapped, kind, None)
    return value if is_of_that_kind else None


def recording_apps() -> list[str] | None:
    """Bundle ids; None before macOS 14, which cannot tell recording from playing."""
    processes = _audio_property(_AUDIO_SYSTEM, b"prs#", ctypes.c_uint32)
    if processes is None:
        return None
    recording = [process for process in processes if any(_audio_property(process, b"piri", ctypes.c_uint32) or ())]
    names = [name for process in recording for name in _audio_property(process, b"pbid", ctypes.c_void_p) or ()]
    return [_take_string(name) for name in names if name]


def _audio_property(owner: int, selector: bytes, kind: Any) -> list[int] | None:
    address = (ctypes.c_uint32 * 3)(int.from_bytes(selector), int.from_bytes(b"glob"), 0)
    size, audio = ctypes.c_uint32(), _library("CoreAudio")
    if audio.AudioObjectGetPropertyDataSize(owner, address, 0, None, ctypes.byref(size)):
        return None
    values = (kind * (size.value // ctypes.sizeof(kind)))()
    failed = audio.AudioObjectGetPropertyData(owner, address, 0, None, ctypes.byref(size), values)
    return None if failed else list(values)[: size.value // ctypes.sizeof(kind)]


def _take_string(address: int) -> str:
    text = str(objc.objc_object(c_void_p=ctypes.c_void_p(address)))
    _library("CoreFoundation").CFRelease(ctypes.c_void_p(address))
    return text


def power_sources() -> list[dict[str, Any]]:
    info = _function("IOKit", "IOPSCopyPowerSourcesInfo", b"@")()
    describe = _function("IOKit", "IOPSGetPowerSourceDescription", b"@@@")
    return [describe(info, source) for source in _function("IOKit", "IOPSCopyPowerSourcesList", b"@@")(info)]


def network_state(key: str) -> dict[str, Any]:
    return dict(_function("SystemConfiguration", "SCDynamicStoreCopyValue", b"@@@")(None, key) or {})


@cache
def _library(framework: str) -> ctypes.CDLL:
    return ctypes.CDLL(f"/System/Library/Frameworks/{framework}.framework/{framework}")


@cache
def _function(framework: str, name: str, signature: bytes) -> Any:
    bundle = AppKit.NSBundle.bundleWithPath_(f"/System/Library/Frameworks/{framework}.framework")
    loaded: dict[str, Any] = {}
    objc.loadBundleFunctions(bundle, loaded, [(name, signature, "", _OWNED if "Copy" in name else {})])
    return loaded[name]
