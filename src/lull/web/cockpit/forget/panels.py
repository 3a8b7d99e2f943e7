"""How long history is kept, and forgetting, under Settings."""

from lull.core.activity import Track
from lull.runtime.topics import Topic
from lull.settings.retention import say_retention
from lull.store.spans import LAST_INSTANT, has_spans
from lull.web.cockpit.parts import Panel, Values, Visit

LEAD = "Erased from Lull's files for good. You see a list of what will go before anything does."
_PAGE = "settings/privacy"


def _titles(visit: Visit) -> Values:
    hub = visit.lull.hub
    if hub.settings.privacy.store_titles:
        return {"left_behind": False}
    hub.checkpoint()
    return {"left_behind": has_spans(hub.db, Track.TITLE, 0, LAST_INSTANT)}


def _retention(visit: Visit) -> Values:
    return {name: say_retention(seconds) for name, seconds in visit.lull.hub.settings.retention}


PARTS = [
    Panel("stored-titles", _PAGE, "forget/titles.html", _titles, (Topic.SETTINGS,), order=21),
    Panel("retention", _PAGE, "forget/retention.html", _retention, (Topic.SETTINGS,), "History", order=80),
    Panel("forget", _PAGE, "forget/forget.html", title="Forget", lead=LEAD, order=90),
]
