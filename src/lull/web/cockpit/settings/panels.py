"""Settings: its tabs, which other features fill, and the general ones."""

from functools import cache
from itertools import groupby
from zoneinfo import available_timezones

from lull.core.timing.pace import DIAL
from lull.glossary import BREAK
from lull.runtime.topics import Topic
from lull.settings.everyday import GROUPS, Group
from lull.settings.reference import all_settings
from lull.settings.weekdays import WEEKDAYS
from lull.store.sessions import count_sessions
from lull.web.cockpit.parts import Page, Panel, Values, Visit

_ADVANCED_HEADINGS = {
    "[states]": "Telling what you are doing",
    "[gate]": "Waits and spacing",
    "[budget]": "Interruptions a day",
    "[timing]": "Learning your breaks",
    "[git]": "Commits",
    "[activitywatch]": "ActivityWatch",
    "[desktop]": "Watching the desktop",
    "[ambient]": "Place, attention and energy",
    "[bridge]": "Acting on a change in those",
    "[jobs.daily_briefing]": "Morning briefing",
    "[jobs.evening_review]": "Evening review",
    "[advice]": "Advice by rule",
    "[llm]": "Language model",
    "[strategist]": "Advice from the model",
    "[memory]": "Memories from chat",
    "[phone]": "Phone",
}


@cache
def _zones() -> list[str]:
    return sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC")


def _everyday(group: Group) -> Panel:
    def values(_: Visit) -> Values:
        return {"group": group, "zones": _zones(), "weekdays": WEEKDAYS, "dial": DIAL}

    lead = BREAK if group.anchor == "dial" else ""
    return Panel(group.anchor, "settings", "settings/everyday.html", values, (Topic.SETTINGS,), group.heading, lead)


def _advanced(visit: Visit) -> Values:
    by_table = groupby((each for each in all_settings().values() if each.is_advanced), lambda each: each.table)
    tables = [(_ADVANCED_HEADINGS[table], table, list(members)) for table, members in by_table]
    return {"tables": tables, "file": visit.lull.hub.home.config}


def _browser(visit: Visit) -> Values:
    return {"sessions": count_sessions(visit.lull.hub.db, visit.lull.hub.now())}


PARTS: list[Page | Panel] = [
    Page("settings", "Settings", "sliders", 90, "The settings that most people change.", tab="General"),
    Page("settings/sources", "Sources", order=10, lead="How Lull knows what you are doing."),
    Page("settings/senders", "Senders", order=20, lead="The apps, agents and scripts that messages come from."),
    Page("settings/assistant", "Assistant", order=30, lead="The briefing, the review, advice and chat."),
    Page("settings/devices", "Devices", order=40, lead="Where Lull can reach you."),
    Page("settings/privacy", "Privacy", order=50, lead="What Lull may see, and how long it keeps it."),
    Page(
        "settings/advanced",
        "Advanced",
        order=90,
        lead="Fine tuning. Empty a field to get its default back.",
    ),
    *map(_everyday, GROUPS),
    Panel("advanced", "settings/advanced", "settings/advanced.html", _advanced, (Topic.SETTINGS,)),
    Panel(
        "browser", "settings/devices", "settings/browser.html", _browser, (Topic.SESSIONS,), "This browser", order=10
    ),
]
