"""Adding and removing repositories."""

from lull.runtime.health import Part
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Panel, Values, Visit


def _repos(visit: Visit) -> Values:
    hub = visit.lull.hub
    return {
        "latest": visit.lull.git.summary(),
        "conditions": {path: hub.health.get(Part.REPOSITORY.of(path)) for path in hub.settings.git.repos},
    }


PARTS = [
    Panel(
        "repos",
        "settings/sources",
        "git/repos.html",
        _repos,
        (Topic.SETTINGS, Topic.HEALTH, Topic.GIT),
        "Repositories",
        order=20,
    ),
]
