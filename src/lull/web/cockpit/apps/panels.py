"""Other apps' notifications: the set-up, and the apps that were seen."""

from lull.runtime.health import Part
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Panel, Values, Visit


def _apps(visit: Visit) -> Values:
    return {"condition": visit.lull.hub.health.get(Part.APPS), "apps": visit.lull.apps.listed()}


PARTS = [
    Panel(
        "apps",
        "settings/senders",
        "apps/apps.html",
        _apps,
        (Topic.HEALTH, Topic.MESSAGES),
        "Other apps",
        "Chat, mail and web pages wait for a break like any message. Calls, alarms and the app in front show at "
        "once. For calls in a web page to do so, let its site through.",
        order=5,
    ),
]
