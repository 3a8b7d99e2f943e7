"""What the desktop sensor sees, what it leaves out, and the pause."""

from lull.runtime.health import Part
from lull.web.cockpit.parts import Panel, Values, Visit


def _conditions(visit: Visit) -> Values:
    return {"conditions": sorted(visit.lull.hub.health.of(Part.DESKTOP, Part.PROBE, Part.POPUPS, Part.POPUP_BUTTONS))}


_PAUSE = ("settings", "minute")

PARTS = [
    Panel("paused", "banner", "desktop/paused.html", topics=_PAUSE),
    Panel("pause", "settings/privacy", "desktop/pause.html", topics=_PAUSE, title="Pause", order=10),
    Panel(
        "windows",
        "settings/privacy",
        "desktop/windows.html",
        topics=("settings",),
        title="Windows",
        lead="These rules hold for every device, before anything is stored.",
        order=20,
    ),
    Panel(
        "desktop",
        "settings/sources",
        "desktop/sensor.html",
        _conditions,
        ("settings", "health"),
        "This desktop",
        order=30,
    ),
]
