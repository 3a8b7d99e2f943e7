"""The runs of coding agents."""

from lull.client.reports import AGENT_NAMES
from lull.runtime.topics import Topic
from lull.store.messages import find_message
from lull.web.cockpit.parts import Panel, Values, Visit

RUNS_SHOWN = 8
_TOPICS = (Topic.AGENTS, Topic.MESSAGES, Topic.MINUTE)


def _agents(visit: Visit) -> Values:
    db, runs = visit.lull.hub.db, visit.lull.agents.runs()
    shown = [run for number, run in enumerate(runs) if number < RUNS_SHOWN or run.state == "blocked"]
    return {
        "runs": [(run, find_message(db, run.message_id) if run.message_id else None) for run in shown],
        "more": len(runs) - len(shown),
        "names": AGENT_NAMES,
    }


PARTS = [
    Panel("agents", "now", "agents/runs.html", _agents, _TOPICS, "Agents", order=30),
]
