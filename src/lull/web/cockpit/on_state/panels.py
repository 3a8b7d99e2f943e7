"""The commands and webhooks that follow the state."""

from urllib.parse import urlsplit

from lull.features.on_state.service import hook_key
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Panel, Values, Visit


def _listeners(visit: Visit) -> Values:
    hub = visit.lull.hub
    return {
        "listeners": [
            (target, urlsplit(target.url).hostname, hub.health.get(hook_key(target, number)))
            for number, target in enumerate(hub.settings.on_state, 1)
        ]
    }


PARTS = [
    Panel(
        "on-state",
        "settings/devices",
        "on_state/hooks.html",
        _listeners,
        (Topic.SETTINGS, Topic.HEALTH),
        "When your state changes",
        "Tell other tools when you enter a meeting, start deep work or leave. No app, window or meeting is named.",
        order=30,
    ),
]
