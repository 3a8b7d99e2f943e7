"""What Lull knows: the ambient dimensions, and every trait, place and pattern behind them."""

from lull.features.ambient.views import describe_knowledge
from lull.runtime.topics import Topic
from lull.settings.weekdays import WEEKDAYS
from lull.web.cockpit.parts import Page, Panel, Values, Visit

_LEARNED = (Topic.KNOWLEDGE, Topic.MINUTE)


def _known(visit: Visit) -> Values:
    return {**describe_knowledge(visit.lull.ambient, visit.lull.hub.settings), "weekdays": WEEKDAYS}


def _panel(name: str, title: str, order: int, lead: str = "", aside: bool = False) -> Panel:
    template = f"ambient/{name}.html"
    return Panel(f"knows-{name}", "knows", template, _known, _LEARNED, title, lead=lead, order=order, aside=aside)


PARTS: list[Page | Panel] = [
    Page("knows", "What Lull knows", "eye", 50, "Worked out on this machine, and yours to delete.", tab="Knows"),
    Panel("knows-now", "knows", "ambient/now.html", _known, (*_LEARNED, Topic.STATE), "Right now", order=5),
    _panel("places", "Places", 10, "Learned from where you sleep and where you spend working days."),
    _panel("rhythm", "When you are active", 20),
    _panel(
        "events", "What Lull noticed", 90, "Changes in your place, attention or energy. Lull may take one as a break."
    ),
    _panel("traits", "Language and region", 10, aside=True),
    _panel("visits", "Where you have been", 20, aside=True),
    _panel("forgotten", "", 90, aside=True),
    Panel("location", "settings/sources", "ambient/location.html", title="Location", order=80),
    Panel("pauses", "settings/assistant", "ambient/pauses.html", topics=(Topic.SETTINGS,), title="Pauses", order=80),
]
