"""What the desktop sensor sees, what it leaves out, and the pause."""

from lull.features.desktop.session import POPUPS
from lull.web.cockpit.parts import Panel, Values, Visit


def _conditions(visit: Visit) -> Values:
    conditions = visit.lull.hub.health.conditions.values()
    return {"conditions": sorted(c for c in conditions if c.name.startswith(("Desktop", POPUPS)))}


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
