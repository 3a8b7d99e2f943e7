"""Adding calendars and repositories, and reading the screen's text."""

from lull.features.calendars.guides import GUIDES
from lull.features.desktop.ocr.providers import key_name, server_of
from lull.runtime.health import Part
from lull.settings.secrets import read_secret
from lull.web.cockpit.parts import Panel, Values, Visit


def _calendars(visit: Visit) -> Values:
    health = visit.lull.hub.health
    conditions = {source.name: health.get(Part.CALENDAR.of(source.name)) for source in visit.lull.calendars.sources}
    return {"guides": GUIDES, "conditions": conditions, "sign_in": health.get(Part.GOOGLE_SIGN_IN)}


def _repos(visit: Visit) -> Values:
    hub = visit.lull.hub
    return {"conditions": {path: hub.health.get(Part.REPOSITORY.of(path)) for path in hub.settings.git.repos}}


def _screen_text(visit: Visit) -> Values:
    hub = visit.lull.hub
    ocr = hub.settings.ocr
    return {
        "condition": hub.health.get(Part.SCREEN_TEXT),
        "server": server_of(ocr) if ocr.provider in ("openrouter", "openai-compatible") else "",
        "has_key": read_secret(hub.home, key_name(ocr)) is not None,
    }


_PAGE = "settings/sources"
_TOPICS = ("settings", "health")

PARTS = [
    Panel("calendars", _PAGE, "calendars/calendars.html", _calendars, (*_TOPICS, "calendars"), "Calendars", order=10),
    Panel("repos", _PAGE, "git/repos.html", _repos, (*_TOPICS, "git"), "Repositories", order=20),
    Panel(
        "screen-text",
        _PAGE,
        "desktop/screen_text.html",
        _screen_text,
        _TOPICS,
        "Screen text",
        lead="Gives the assistant the text of the window in front. Neither pictures nor text are ever stored.",
        order=50,
    ),
]
