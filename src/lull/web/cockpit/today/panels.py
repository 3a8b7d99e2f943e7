"""Today, any earlier day, and the week."""

from datetime import date, timedelta
from typing import NamedTuple

from lull.core.activity import Track
from lull.core.days import ONE_DAY, local_date
from lull.core.vocabulary import CalendarEvent, EventKind, Span, State
from lull.errors import BadInput
from lull.runtime.popup import HIDDEN_TEXT
from lull.runtime.topics import Topic
from lull.settings.fields import HOUR
from lull.store.spans import spans_between
from lull.store.traffic import Traffic, passages_between, traffic_between
from lull.text import count
from lull.web.cockpit.parts import Page, Panel, Values, Visit
from lull.web.cockpit.templating import brief_duration
from lull.web.cockpit.today.timeline import Day, Timeline, bounds, time_by_name, within

MESSAGES_DRAWN = 300
EARLIEST = date(1971, 1, 1)


class DayBar(NamedTuple):
    """One day's two amounts, with a label for the first and both in words."""

    date: date
    first: float
    second: float
    label: str
    said: str


def chosen_day(visit: Visit) -> date:
    """The day in the query, and today at the latest."""
    today = _today(visit)
    try:
        return min(today, max(EARLIEST, date.fromisoformat(visit.query.get("date") or today.isoformat())))
    except ValueError:
        raise BadInput("That is not a date: write one like 2026-03-10.") from None


def _today(visit: Visit) -> date:
    return local_date(visit.lull.hub.now(), visit.lull.hub.settings.zone)


def _day(visit: Visit) -> Values:
    hub, day = visit.lull.hub, chosen_day(visit)
    now, (start, end) = hub.now(), bounds(day, hub.settings.zone)
    hub.checkpoint()
    states, meetings, apps = (spans_between(hub.db, t, start, end) for t in (Track.STATE, Track.MEETING, Track.APP))
    ahead = [e for e in visit.lull.calendars.events if e.kind == EventKind.MEETING and e.start > now]
    meetings += within((Span(event.start, event.end, event.title) for event in ahead), start, end)
    if meetings and (current := hub.engine.situation.meeting) and now < end:
        meetings = [
            Span(m.start, min(end, current.end), m.name) if _is_on(m, current, hub.engine.now) else m for m in meetings
        ]
    passages = passages_between(hub.db, start, end, MESSAGES_DRAWN)
    if hub.engine.situation.presenting:
        passages = [passage._replace(sender="Lull", text=HIDDEN_TEXT, reason="") for passage in passages]
    return {
        "timeline": Timeline(Day(day, hub.settings.zone, states, meetings, apps, passages, now)),
        "traffic": traffic_between(hub.db, start, end),
        "most_drawn": MESSAGES_DRAWN,
        **_pager(visit, day, ONE_DAY),
    }


def _so_far(visit: Visit) -> Values:
    hub, day = visit.lull.hub, _today(visit)
    hub.checkpoint()
    states = spans_between(hub.db, Track.STATE, *bounds(day, hub.settings.zone))
    return {"timeline": Timeline(Day(day, hub.settings.zone, states, [], [], [], hub.now()))}


def _is_on(span: Span, current: CalendarEvent, now: float) -> bool:
    reaches_now = span.start <= now <= span.end + 0.001  # Spans are stored to the millisecond.
    return reaches_now and span.name == (current.title or "Meeting")


def _week(visit: Visit) -> Values:
    hub, day = visit.lull.hub, chosen_day(visit)
    monday = day - timedelta(days=day.weekday())
    hub.checkpoint()
    time, messages, traffic = [], [], []
    for day in (monday + timedelta(days=ahead) for ahead in range(7)):
        start, end = bounds(day, hub.settings.zone)
        spent = time_by_name(spans_between(hub.db, Track.STATE, start, end))
        focus, meetings = spent.get(State.DEEP_WORK, 0), spent.get(State.IN_MEETING, 0)
        said = f"{brief_duration(focus)} of deep work, {brief_duration(meetings)} in meetings"
        time.append(DayBar(day, focus, meetings, f"{focus / HOUR:.1f}h", said))
        traffic.append(traffic_between(hub.db, start, end))
        arrived, held_back, _ = traffic[-1]
        said = f"{held_back:,} of {count(arrived, 'message')} held back"
        messages.append(DayBar(day, held_back, arrived - held_back, f"{held_back:,}", said))
    return {"time": time, "messages": messages, "traffic": Traffic.total(traffic), **_pager(visit, monday, 7 * ONE_DAY)}


def _pager(visit: Visit, day: date, step: timedelta) -> Values:
    today = _today(visit)
    return {"day": day, "today": today, "earlier": day - step, "later": day + step if day + step <= today else None}


PARTS: list[Page | Panel] = [
    Page("today", "Today", "timeline", 30, tab="Day"),
    Page("today/week", "Week"),
    Panel("so-far", "now", "today/so_far.html", _so_far, (Topic.STATE, Topic.MINUTE), order=50),
    Panel(
        "day", "today", "today/day.html", _day, (Topic.MESSAGES, Topic.STATE, Topic.CALENDARS, Topic.MINUTE), order=10
    ),
    Panel("week", "today/week", "today/week.html", _week, (Topic.MESSAGES, Topic.MINUTE), order=10),
]
