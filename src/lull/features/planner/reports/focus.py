"""How much deep work a day had, and what broke it."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lull.core.context.apps import is_meeting_app, is_work_app
from lull.core.vocabulary import Span, State
from lull.features.planner.advice.day_plan import is_personal_title
from lull.settings.fields import MINUTE
from lull.settings.gate import StateSettings

MEETINGS = "meetings"
WORTH_PROTECTING = 10 * MINUTE
"""The end of a shorter stretch is no interruption."""

_MESSAGING = re.compile(
    r"slack|discord|teams|telegram|whatsapp|signal|messages|messenger|mattermost|zulip|mail|outlook|thunderbird", re.I
)


class Focus(NamedTuple):
    total: float
    longest: float
    broken_by: Counter[str]
    """Apps, and MEETINGS."""


def measure_focus(
    states: Sequence[Span], apps: Sequence[Span], settings: StateSettings, events: Sequence[Span] = ()
) -> Focus:
    personal = [event for event in events if is_personal_title(event.name)]
    lengths = [span.end - span.start for span in states if span.name == State.DEEP_WORK]
    broken_by: Counter[str] = Counter()
    for stretch, following in pairwise([*states, None]):
        if stretch and stretch.name == State.DEEP_WORK and stretch.end - stretch.start >= WORTH_PROTECTING:
            next_state = following.name if following and following.start - stretch.end < 1 else None
            if next_state == State.IN_MEETING and any(e.start - 1 < stretch.end < e.end for e in personal):
                next_state = State.AWAY  # To the gate, lunch is a meeting. Here it is leaving the desk.
            broken_by.update(_breakers(stretch, next_state, apps, settings))
    return Focus(sum(lengths), max(lengths, default=0.0), broken_by)


def is_messaging(app: str) -> bool:
    return _MESSAGING.search(app) is not None


def _breakers(stretch: Span, next_state: str | None, apps: Sequence[Span], settings: StateSettings) -> list[str]:
    first = bisect_right(apps, stretch.start, key=lambda span: span.end)
    visits = apps[first : bisect_left(apps, stretch.end, key=lambda span: span.start)]
    time_in: Counter[str] = Counter()
    for visit in visits:
        time_in[visit.name] += round(min(visit.end, stretch.end) - max(visit.start, stretch.start))
    main_app = max(time_in, key=time_in.__getitem__, default=None)

    # A declared block lasts through anything, so within it each real stay in a messaging app counts.
    breakers = [v for v in visits if is_messaging(v.name) and v.end - v.start >= settings.glance]
    turned_to = visits[-1] if visits and next_state == State.AVAILABLE else None
    if turned_to and turned_to not in breakers and not is_work_app(turned_to.name, settings.work_apps):
        breakers.append(turned_to)
    names = [visit.name for visit in breakers if visit.name != main_app]
    names = [MEETINGS if is_meeting_app(app, settings.meeting_apps) and not is_messaging(app) else app for app in names]
    return [*names, MEETINGS] if next_state == State.IN_MEETING else names
