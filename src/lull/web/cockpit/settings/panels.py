"""Settings: its tabs, which other features fill, and the general ones."""

from functools import cache
from zoneinfo import available_timezones

from lull.runtime.topics import Topic
from lull.settings.schema import WEEKDAYS
from lull.store.sessions import count_sessions
from lull.web.cockpit.parts import Page, Panel, Values, Visit


@cache
def _zones() -> list[str]:
    return sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC")


def _day(_: Visit) -> Values:
    return {"zones": _zones(), "weekdays": WEEKDAYS}


def _browser(visit: Visit) -> Values:
    return {"sessions": count_sessions(visit.lull.hub.db, visit.lull.hub.now())}


PARTS: list[Page | Panel] = [
    Page("settings", "Settings", "sliders", 90, "Saved to config.toml, and in force at once.", tab="General"),
    Page("settings/sources", "Sources", order=10),
    Page("settings/senders", "Senders", order=20),
    Page("settings/assistant", "Assistant", order=30),
    Page("settings/devices", "Devices", order=40),
    Page("settings/privacy", "Privacy", order=50),
    Panel("your-day", "settings", "settings/day.html", _day, (Topic.SETTINGS,), "Your day", order=10),
    Panel("budget", "settings", "settings/budget.html", topics=(Topic.SETTINGS,), title="Interruptions", order=20),
    Panel(
        "browser", "settings/devices", "settings/browser.html", _browser, (Topic.SESSIONS,), "This browser", order=10
    ),
]
