"""Adding calendars and repositories, and reading the screen's text."""

from lull.features.calendars.guides import GUIDES
from lull.features.calendars.service import GOOGLE_SIGN_IN
from lull.features.desktop.ocr.providers import key_name, server_of
from lull.features.desktop.session import SCREEN_TEXT
from lull.settings.secrets import read_secret
from lull.web.cockpit.parts import Panel, Values, Visit


def _calendars(visit: Visit) -> Values:
    conditions = visit.lull.hub.health.conditions
    return {"guides": GUIDES, "conditions": conditions, "sign_in": conditions.get(GOOGLE_SIGN_IN)}


def _repos(visit: Visit) -> Values:
    return {"conditions": visit.lull.hub.health.conditions}


def _screen_text(visit: Visit) -> Values:
    hub = visit.lull.hub
    ocr = hub.settings.ocr
    return {
        "condition": hub.health.conditions.get(SCREEN_TEXT),
        "server": server_of(ocr) if ocr.provider in ("openrouter", "openai-compatible") else "",
        "has_key": read_secret(hub.home, key_name(ocr)) is not None,
    }


_PAGE = "settings/sources"
_TOPICS = ("settings", "health")

PARTS = [
    Panel("calendars", _PAGE, "sources/calendars.html", _calendars, (*_TOPICS, "calendars"), "Calendars", order=10),
    Panel("repos", _PAGE, "sources/repos.html", _repos, (*_TOPICS, "git"), "Repositories", order=20),
    Panel(
        "screen-text",
        _PAGE,
        "sources/screen_text.html",
        _screen_text,
        _TOPICS,
        "Screen text",
        lead="Gives the assistant the text of the window in front. Neither pictures nor text are ever stored.",
        order=50,
    ),
]
