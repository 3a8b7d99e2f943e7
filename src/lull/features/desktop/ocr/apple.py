"""Capturing and recognising on macOS 14 and later. These calls block, so they run in a thread."""

import queue
from collections.abc import Callable
from typing import Any

import AppKit
import objc
import Quartz
import ScreenCaptureKit
import Vision

from lull.errors import LullError

_TIMEOUT_SECONDS = 20


def require_permission() -> None:
    if not hasattr(ScreenCaptureKit, "SCScreenshotManager"):
        raise LullError("Reading the screen takes macOS 14 or later. Turn OCR off")
    if not Quartz.CGPreflightScreenCaptureAccess():
        Quartz.CGRequestScreenCaptureAccess()
        raise LullError(
            "Lull may not read the screen. Allow the program that starts it (Lull, or your terminal) under "
            "System Settings > Privacy & Security > Screen Recording, and start it again"
        )


def capture_window(number: int) -> bytes:
    """That window alone, even where another covers a part of it. Empty if it has closed."""
    require_permission()
    with objc.autorelease_pool():
        content = _wait_for(ScreenCaptureKit.SCShareableContent.getShareableContentWithCompletionHandler_)
        if (window := next((each for each in content.windows() if each.windowID() == number), None)) is None:
            return b""
        only_it = ScreenCaptureKit.SCContentFilter.alloc().initWithDesktopIndependentWindow_(window)
        size, scale = only_it.contentRect().size, only_it.pointPixelScale()
        layout = ScreenCaptureKit.SCStreamConfiguration.alloc().init()
        layout.setWidth_(round(size.width * scale))
        layout.setHeight_(round(size.height * scale))
        layout.setShowsCursor_(False)
        manager = ScreenCaptureKit.SCScreenshotManager
        image = _wait_for(manager.captureImageWithFilter_configuration_completionHandler_, only_it, layout)
        bitmap = AppKit.NSBitmapImageRep.alloc().initWithCGImage_(image)
        return bytes(bitmap.representationUsingType_properties_(AppKit.NSBitmapImageFileTypePNG, {}))


def recognise(png: bytes) -> str:
    with objc.autorelease_pool():
        request = Vision.VNRecognizeTextRequest.alloc().init()
        request.setRecognitionLevel_(Vision.VNRequestTextRecognitionLevelAccurate)
        request.setAutomaticallyDetectsLanguage_(True)
        handler = Vision.VNImageRequestHandler.alloc().initWithData_options_(png, None)
        succeeded, error = handler.performRequests_error_([request], None)
        if not succeeded:
            raise LullError(f"Apple Vision failed: {error.localizedDescription()}")
        return "\n".join(best.string() for line in request.results() or () for best in line.topCandidates_(1))


def _wait_for(start: Callable[..., None], *arguments: object) -> Any:
    outcome: queue.SimpleQueue[tuple[Any, Any]] = queue.SimpleQueue()
    start(*arguments, lambda result, error: outcome.put((result, error)))
    try:
        result, error = outcome.get(timeout=_TIMEOUT_SECONDS)
    except queue.Empty:
        raise LullError("macOS did not answer a request for the screen") from None
    if error is not None:
        raise LullError(f"The screen cannot be captured: {error.localizedDescription()}")
    return result
