"""Naming the places where tasks live."""

from lull.runtime.health import Part
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Panel, Values, Visit


def _sources(visit: Visit) -> Values:
    return {"conditions": visit.lull.hub.health.of(Part.TASK_SOURCE, Part.GITHUB)}


PARTS = [
    Panel(
        "tasks",
        "settings/sources",
        "tasks/sources.html",
        _sources,
        (Topic.HEALTH,),
        "Tasks",
        "Lull only reads them. The task lists of your CalDAV accounts are read too.",
        order=15,
    ),
]
