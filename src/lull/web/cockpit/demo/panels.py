"""The mark on every page of `lull demo`."""

from lull.runtime.topics import Topic
from lull.store.values import read_value
from lull.web.cockpit.parts import Panel, Values, Visit


def _demo(visit: Visit) -> Values:
    return {"demo": read_value(visit.lull.hub.db, "demo")}


PARTS = [Panel("demo", "banner", "demo/banner.html", _demo, (Topic.MINUTE,), order=0)]
