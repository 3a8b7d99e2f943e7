"""Following ActivityWatch."""

from lull.runtime.health import Part
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Panel, Values, Visit


def _activitywatch(visit: Visit) -> Values:
    return {"condition": visit.lull.hub.health.get(Part.ACTIVITYWATCH), "has_key": visit.lull.activitywatch.has_key}


PARTS = [
    Panel(
        "activitywatch",
        "settings/sources",
        "activitywatch/setup.html",
        _activitywatch,
        (Topic.SETTINGS, Topic.HEALTH),
        "ActivityWatch",
        "If you run it already, Lull can follow it wherever its own sensor cannot see the windows.",
        order=40,
    ),
]
