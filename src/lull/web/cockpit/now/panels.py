"""Now: what Lull thinks you are doing, what it is holding, and why."""

from functools import partial

from lull.core.vocabulary import EventKind
from lull.runtime.topics import Topic
from lull.settings.fields import HOUR
from lull.store.search import latest_report
from lull.web.cockpit.inbox.panels import held
from lull.web.cockpit.parts import Page, Panel, Values, Visit

EVENTS_SHOWN = 5
REPORT_STAYS = 10 * HOUR


def _state(visit: Visit) -> Values:
    engine = visit.lull.hub.engine
    budget = {"left": engine.budget_left, "allowance": engine.budget_allowance, "refills_at": engine.budget_refills_at}
    booked = engine.booked_meetings()
    return {
        "meetings_on": {id: meeting for id, meeting in booked.items() if not engine.ended_early(meeting)},
        "meetings_ended": {id: meeting for id, meeting in booked.items() if engine.ended_early(meeting)},
        "has_dismissed_call": engine.has_dismissed_call,
        "chosen_mode": engine.mode,
        "block_until": engine.block_until,
        "budget": budget,
    }


def _events(visit: Visit) -> Values:
    calendars, engine, now = visit.lull.calendars, visit.lull.hub.engine, visit.lull.hub.now()
    ahead = [e for e in calendars.events if e.end > now and e.kind != EventKind.FREE and not engine.ended_early(e)]
    return {"events": ahead[:EVENTS_SHOWN], "has_calendar": calendars.configured, "problems": calendars.problems}


def _report(visit: Visit) -> Values:
    report = latest_report(visit.lull.hub.db)
    return {"report": report if report and visit.lull.hub.now() < report.created_at + REPORT_STAYS else None}


def _health(visit: Visit) -> Values:
    conditions = visit.lull.hub.health.all()
    return {"conditions": sorted(conditions, key=lambda c: (("problem", "ok", "off").index(c.level), c.name))}


PARTS: list[Page | Panel] = [
    Page("now", "Now", "now", 10),
    Panel("state", "now", "now/state.html", _state, (Topic.STATE, Topic.SETTINGS, Topic.MINUTE), order=10),
    Panel(
        "holding",
        "now",
        "now/holding.html",
        partial(held, limit=4),
        (Topic.MESSAGES, Topic.STATE, Topic.MINUTE),
        order=20,
    ),
    Panel("report", "now", "now/report.html", _report, (Topic.MESSAGES, Topic.STATE, Topic.MINUTE), order=60),
    Panel(
        "events",
        "now",
        "now/events.html",
        _events,
        (Topic.CALENDARS, Topic.STATE, Topic.HEALTH, Topic.MINUTE),
        "Next",
        order=10,
        aside=True,
    ),
    Panel("health", "now", "now/health.html", _health, (Topic.HEALTH,), "What is working", order=20, aside=True),
]
