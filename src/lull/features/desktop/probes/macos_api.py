"""Every call that Lull makes into macOS, with no decisions: macos.py has those, and can be tested anywhere."""

import ctypes
import subprocess
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import AppKit
import ApplicationServices
import objc
import Quartz

_OWNED = {"retval": {"already_cfretained": True}}
_AUDIO_SYSTEM = 1
T = TypeVar("T")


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


def screen_size() -> tuple[float, float]:
    size = Quartz.CGDisplayBounds(Quartz.CGMainDisplayID()).size
    return size.width, size.height


def bundle_id(pid: int) -> str | None:
    app = AppKit.NSRunningApplication.runningApplicationWithProcessIdentifier_(pid)
    return str(app.bundleIdentifier()) if app and app.bundleIdentifier() else None


def may_read_titles() -> bool:
    return bool(ApplicationServices.AXIsProcessTrusted())


@cache
def ask_to_read_titles() -> None:
    """Shows the system's dialog, once a run. Only this puts Lull on the list under Accessibility."""
    ApplicationServices.AXIsProcessTrustedWithOptions({ApplicationServices.kAXTrustedCheckOptionPrompt: True})


def focused_title(pid: int) -> str:
    element = ApplicationServices.AXUIElementCreateApplication(pid)
    for attribute in ("AXFocusedWindow", "AXTitle"):
        ApplicationServices.AXUIElementSetMessagingTimeout(element, 1.0)
        failed, element = ApplicationServices.AXUIElementCopyAttributeValue(element, attribute, None)
        if failed or element is None:
            return ""
    return str(element)


def window_mode(browser: str) -> str:
    """A Chromium browser's "normal" or "incognito"; empty if it will not say."""
    script = f'tell application id "{browser}" to get mode of front window'
    try:
        return subprocess.run(["osascript", "-e", script], capture_output=True, text=True, timeout=5).stdout.strip()
    except subprocess.TimeoutExpired:
        return ""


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
