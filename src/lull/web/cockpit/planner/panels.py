"""The scheduled jobs, and the settings for them and for advice."""

from lull.runtime.topics import Topic
from lull.settings.jobs import JobName
from lull.web.cockpit.parts import Panel, Values, Visit

LABELS: dict[JobName, str] = {
    "daily_briefing": "Morning briefing",
    "evening_review": "Evening review",
    "goal_check": "Goal check",
    "calendar_scan": "Calendar scan",
    "strategist_tick": "Advice from the model",
    "memory_consolidation": "Memories from chat",
}


def _jobs(visit: Visit) -> Values:
    return {"jobs": [visit.lull.scheduler.view(name) | {"label": label} for name, label in LABELS.items()]}


PARTS = [
    Panel(
        "jobs", "now", "planner/runs.html", _jobs, (Topic.JOBS, Topic.SETTINGS), "Scheduled jobs", order=40, aside=True
    ),
    Panel(
        "schedule",
        "settings/assistant",
        "planner/schedule.html",
        _jobs,
        (Topic.JOBS, Topic.SETTINGS),
        "Scheduled jobs",
        order=60,
    ),
    Panel(
        "advice",
        "settings/assistant",
        "planner/advice.html",
        topics=(Topic.SETTINGS,),
        title="Advice",
        lead="This needs no language model. It waits for a good moment like any other message.",
        order=70,
    ),
]
