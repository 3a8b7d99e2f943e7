"""Timing: the dial, what it has learned, the week's figures, and ActivityWatch as a source."""

from datetime import timedelta

from lull.core.days import instant_on
from lull.core.timing.pace import DIAL
from lull.runtime.health import Part
from lull.web.cockpit.parts import Panel, Values, Visit
from lull.web.cockpit.today.panels import chosen_day


def _dial(_: Visit) -> Values:
    return {"dial": DIAL}


def _knowledge(visit: Visit) -> Values:
    return {"timing": visit.lull.timing.knowledge()}


def _week(visit: Visit) -> Values:
    day, zone = chosen_day(visit), visit.lull.hub.settings.zone
    monday = day - timedelta(day.weekday())
    return {"figures": visit.lull.timing.figures(instant_on(monday, zone), instant_on(monday + timedelta(7), zone))}


def _activitywatch(visit: Visit) -> Values:
    return {"condition": visit.lull.hub.health.get(Part.ACTIVITYWATCH), "has_key": visit.lull.activitywatch.has_key}


PARTS = [
    Panel("dial", "settings", "timing/dial.html", _dial, ("settings",), "Timing", order=30),
    Panel("timing-week", "today/week", "timing/week.html", _week, ("timing",), "How well it was timed", order=30),
    Panel(
        "timing-knows",
        "knows",
        "timing/knows.html",
        _knowledge,
        ("timing", "settings"),
        "Your timing",
        "Learned from whether your work went on after each switch of app, and from your feedback.",
        order=60,
    ),
    Panel(
        "activitywatch",
        "settings/sources",
        "activitywatch/setup.html",
        _activitywatch,
        ("settings", "health"),
        "ActivityWatch",
        "If you run it already, Lull can follow it wherever its own sensor cannot see the windows.",
        order=40,
    ),
]
