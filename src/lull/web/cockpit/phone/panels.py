"""Setting up the phone."""

from lull.features.phone.service import MUST_BE_AWAKE
from lull.runtime.health import Part
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Panel, Values, Visit


def _phone(visit: Visit) -> Values:
    conditions = visit.lull.hub.health.of(Part.PHONE, Part.HEARTBEAT)
    problems = [detail for _, level, detail in conditions if level == "problem"]
    return {
        "service": visit.lull.phone.service,
        "has_heartbeat": visit.lull.phone.has_heartbeat,
        "problems": problems,
        "must_be_awake": MUST_BE_AWAKE,
    }


PARTS = [
    Panel(
        "phone",
        "settings/devices",
        "phone/phone.html",
        _phone,
        (Topic.PHONE, Topic.SETTINGS, Topic.HEALTH),
        "Phone",
        "Urgent messages (urgency 4 and 5) follow you there when you are away from the desk.",
        order=20,
    ),
]
