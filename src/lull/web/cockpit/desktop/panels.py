"""What the desktop sensor sees, what it leaves out, and the pause."""

from lull.features.desktop.ocr.providers import key_name, server_of
from lull.runtime.health import Part
from lull.runtime.topics import Topic
from lull.settings.secrets import read_secret
from lull.web.cockpit.parts import Panel, Values, Visit


def _conditions(visit: Visit) -> Values:
    parts = (Part.DESKTOP, Part.PROBE, Part.POPUPS, Part.POPUPS_OF_SENSOR, Part.POPUP_BUTTONS)
    return {"conditions": sorted(visit.lull.hub.health.of(*parts))}


def _screen_text(visit: Visit) -> Values:
    hub = visit.lull.hub
    ocr = hub.settings.ocr
    return {
        "condition": hub.health.get(Part.SCREEN_TEXT),
        "server": server_of(ocr) if ocr.provider in ("openrouter", "openai-compatible") else "",
        "has_key": read_secret(hub.home, key_name(ocr)) is not None,
    }


def _pause(visit: Visit) -> Values:
    return {"paused_until": visit.lull.desktop.paused_until}


_PAUSE = (Topic.SETTINGS, Topic.MINUTE)

PARTS = [
    Panel("paused", "banner", "desktop/paused.html", _pause, _PAUSE),
    Panel("pause", "settings/privacy", "desktop/pause.html", topics=_PAUSE, title="Pause", order=10),
    Panel(
        "windows",
        "settings/privacy",
        "desktop/windows.html",
        topics=(Topic.SETTINGS,),
        title="Windows",
        lead="These rules hold for every device, before anything is stored.",
        order=20,
    ),
    Panel(
        "desktop",
        "settings/sources",
        "desktop/sensor.html",
        _conditions,
        (Topic.SETTINGS, Topic.HEALTH),
        "This desktop",
        order=30,
    ),
    Panel(
        "screen-text",
        "settings/sources",
        "desktop/screen_text.html",
        _screen_text,
        (Topic.SETTINGS, Topic.HEALTH),
        "Screen text",
        lead="Gives the assistant the text of the window in front. Neither pictures nor text are ever stored.",
        order=50,
    ),
]
