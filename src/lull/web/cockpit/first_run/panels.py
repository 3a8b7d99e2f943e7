"""The first run's list, and the test message."""

from lull.runtime.topics import Topic
from lull.store.messages import find_message
from lull.store.values import read_value
from lull.web.cockpit.parts import Panel, Values, Visit

_TOPICS = (Topic.SETUP, Topic.SETTINGS, Topic.MESSAGES, Topic.STATE, Topic.HEALTH, Topic.AGENTS)


def _setup(visit: Visit) -> Values:
    db = visit.lull.hub.db
    setup = read_value(db, "setup") or {}
    test = find_message(db, setup["test"]) if "test" in setup else None
    has_agents = bool(visit.lull.agents.runs())
    return {"finished": setup.get("finished"), "answer": setup.get("answer"), "test": test, "has_agents": has_agents}


PARTS = [
    Panel("first-run", "now", "first_run/steps.html", _setup, _TOPICS, order=25),
    Panel("pop-ups", "settings/devices", "first_run/popups.html", _setup, _TOPICS, "Pop-ups", order=5),
]
