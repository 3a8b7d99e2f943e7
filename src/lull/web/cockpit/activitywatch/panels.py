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
        "If you run it already, it can tell Lull which window is in front wherever Lull cannot see that.",
        order=40,
    ),
]
