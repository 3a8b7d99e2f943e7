"""Adding and removing calendars."""

from lull.features.calendars.guides import GUIDES
from lull.runtime.health import Part
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Panel, Values, Visit


def _calendars(visit: Visit) -> Values:
    health, calendars = visit.lull.hub.health, visit.lull.calendars
    conditions = {source.name: health.get(Part.CALENDAR.of(source.name)) for source in calendars.sources}
    return {
        "sources": calendars.sources,
        "consent_url": calendars.consent_url,
        "upcoming": calendars.upcoming(),
        "guides": GUIDES,
        "conditions": conditions,
        "sign_in": health.get(Part.GOOGLE_SIGN_IN),
    }


PARTS = [
    Panel(
        "calendars",
        "settings/sources",
        "calendars/calendars.html",
        _calendars,
        (Topic.SETTINGS, Topic.HEALTH, Topic.CALENDARS),
        "Calendars",
        order=10,
    ),
]
