"""The Goals page."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lull.core.days import instant_on, local_date
from lull.core.vocabulary import LONG_AGO
from lull.features.goals import wording
from lull.features.goals.pace import GoalProgress
from lull.features.goals.service import MOST_ENTRIES_SHOWN
from lull.features.goals.store import entries_since
from lull.features.goals.tree import LEVELS
from lull.runtime.hub import Hub
from lull.runtime.topics import Topic
from lull.web.cockpit.goals import charts as goal_charts
from lull.web.cockpit.parts import Page, Panel, Values, Visit

CHARTED = 24
ENTRIES_LISTED = 8
ENTRIES_CHARTED = 1000


class Row(NamedTuple):
    assessment: GoalProgress
    depth: int


def _goals(visit: Visit) -> Values:
    hub, assessments = visit.lull.hub, visit.lull.goals.listed()
    by_id = {assessment.goal.id: assessment for assessment in assessments}
    children: dict[int | None, list[GoalProgress]] = defaultdict(list)
    for assessment in assessments:
        children[assessment.goal.parent_id if assessment.goal.parent_id in by_id else None].append(assessment)

    def rows(assessment: GoalProgress, depth: int = 0) -> Iterator[Row]:
        yield Row(assessment, depth)
        for child in children[assessment.goal.id]:
            yield from rows(child, depth + 1)

    trees = [list(rows(root)) for root in children[None]]
    current = [tree for tree in trees if any(row.assessment.goal.closed_at is None for row in tree)]
    chosen = next((s for s in assessments if str(s.goal.id) == visit.query.get("goal")), None)
    charted = [tree[0].assessment for tree in current if tree[0].assessment.is_measured][:CHARTED]
    return {
        "current": current,
        "closed": [tree for tree in trees if all(row.assessment.goal.closed_at is not None for row in tree)],
        "assessments": assessments,
        "by_id": by_id,
        "chosen": chosen,
        **(_details(visit, chosen) if chosen else {}),
        "charts": {assessment.goal.id: _chart(hub, assessment) for assessment in filter(None, (*charted, chosen))},
        "levels": {level: level.title() for level in LEVELS},
        "say": wording,
    }


def _details(visit: Visit, assessment: GoalProgress) -> Values:
    goals, zone = visit.lull.goals, visit.lull.hub.settings.zone
    shown = MOST_ENTRIES_SHOWN if visit.query.get("entries") == "all" else ENTRIES_LISTED
    entries = goals.history(assessment.goal.id, shown + 1)
    return {
        "entries": [(entry, local_date(entry.at, zone)) for entry in entries[:shown]],
        "has_more_entries": len(entries) > shown,
        "if_deleted": goals.describe_deletion(assessment),
    }


def _chart(hub: Hub, assessment: GoalProgress) -> goal_charts.Climb | goal_charts.Periods:
    goal, now, zone = assessment.goal, hub.now(), hub.settings.zone
    if goal.repeat is None:
        return goal_charts.climb(assessment, entries_since(hub.db, goal.id, LONG_AGO, ENTRIES_CHARTED), now)
    since = instant_on(goal_charts.recent_periods(goal.repeat, now, zone)[0][0], zone)
    return goal_charts.periods(assessment, goal.repeat, entries_since(hub.db, goal.id, since), now, zone)


PARTS: list[Page | Panel] = [
    Page("goals", "Goals", "target", 40, "What you are working towards, and whether you are on pace."),
    Panel("goals", "goals", "goals/page.html", _goals, (Topic.GOALS,)),
]
