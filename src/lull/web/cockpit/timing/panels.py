"""Timing: what it has learned, and the week's figures."""

from datetime import timedelta

from lull.core.days import instant_on
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Panel, Values, Visit
from lull.web.cockpit.today.panels import chosen_day


def _knowledge(visit: Visit) -> Values:
    return {"timing": visit.lull.timing.knowledge()}


def _week(visit: Visit) -> Values:
    day, zone = chosen_day(visit), visit.lull.hub.settings.zone
    monday = day - timedelta(day.weekday())
    return {"figures": visit.lull.timing.figures(instant_on(monday, zone), instant_on(monday + timedelta(7), zone))}


PARTS = [
    Panel("timing-week", "today/week", "timing/week.html", _week, (Topic.TIMING,), "How well it was timed", order=30),
    Panel(
        "timing-knows",
        "knows",
        "timing/knows.html",
        _knowledge,
        (Topic.TIMING, Topic.SETTINGS, Topic.STATE),
        "Your breaks",
        "Learned from whether your work went on after each switch of app, and from your ratings.",
        order=60,
    ),
]
