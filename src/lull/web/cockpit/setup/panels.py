"""The guided set-up: on Now until it is put away, and always in Settings."""

from lull.features.calendars.guides import GUIDES
from lull.runtime.health import Part
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Page, Panel, Values, Visit

_TOPICS = (Topic.SETUP, Topic.HEALTH, Topic.CALENDARS, Topic.MESSAGES)


async def _steps(visit: Visit) -> Values:
    lull = visit.lull
    steps = await lull.setup.steps(visit.is_local)
    left = [step.name for step in steps if step.progress in ("to_do", "failed")]
    return {
        "steps": steps,
        "left": left,
        "current": visit.query.get("step") or next(iter(left), None),
        "guides": GUIDES,
        "sources": lull.calendars.sources,
        "consent_url": lull.calendars.consent_url,
        "sign_in": lull.hub.health.get(Part.GOOGLE_SIGN_IN),
    }


async def _steps_until_hidden(visit: Visit) -> Values:
    return {"steps": ()} if visit.lull.setup.stored.get("finished") else await _steps(visit)


def _welcome(visit: Visit) -> Values:
    return {"is_new": not visit.lull.setup.stored}


async def _popup(visit: Visit) -> Values:
    return {"step": await visit.lull.setup.step("popup", visit.is_local)}


PARTS: list[Page | Panel] = [
    Panel("welcome", "now", "setup/welcome.html", _welcome, (Topic.SETUP,), order=5),
    Panel("get-started", "now", "setup/get_started.html", _steps_until_hidden, _TOPICS, order=35),
    Page("settings/setup", "Set-up", order=5, lead="Each step proves that it works, and can be run again."),
    Panel("setup", "settings/setup", "setup/page.html", _steps, _TOPICS),
    Panel("pop-ups", "settings/devices", "setup/popups.html", _popup, _TOPICS, "Pop-ups", order=5),
]
