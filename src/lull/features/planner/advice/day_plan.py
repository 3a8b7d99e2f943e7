"""The shape of a day on the calendar: its meetings, and the time that they leave."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import date, time, timedelta
from functools import partial
from itertools import accumulate
from math import ceil
from operator import attrgetter

from lull.core.days import ONE_DAY, instant_on, local_date
from lull.core.vocabulary import CalendarEvent, EventKind
from lull.features.goals.wording import say_day
from lull.features.planner.advice.facts import Facts
from lull.settings.fields import HOUR, MINUTE, Hours
from lull.settings.weekdays import WEEKDAYS
from lull.text import shorten

Stretch = tuple[float, float]

WAKING_HOURS = Hours(time(8), time(20))
"""For a user who has set no working hours."""
BACK_TO_BACK_WITHIN = 5 * MINUTE
SLOTS_BEGIN_EVERY = 30 * MINUTE
SHORTEST_SLOT = 30 * MINUTE
LONGEST_SLOT = HOUR

_OUTING = (
    r"lunch( ?(break|time))?|breakfast|brunch|dinner|supper|coffee|drinks|gym|workout|yoga|pilates|swim(ming)?"
    r"|run(ning)?|jog(ging)?|(dog )?walk|tennis|squash|padel|football|soccer|basketball|climbing|cycling|haircut"
    r"|(dentist|doctor)(.?s)?|dental|medical|gp|optician|vet|physio(therapy)?|therap(y|ist)"
)
_TIME_FOR_ONESELF = re.compile(
    r"\W*((coffee )?break|commute|travel( time)?|hold|block(ed|er)?|no meetings|walk the dog|errands?|personal time"
    r"|(personal|private)( appointment| appt)?"
    r"|school (run|pick.?up|drop.?off)|(pick.?up|drop.?off) (the )?kids|kids? (pick.?up|drop.?off)"
    rf"|((morning|evening|family|birthday|quick|(go to|visit to|see)( the)?) )?({_OUTING})"
    r"( (appointment|appt|visit|check.?up|cleaning|class|lesson|session|practice|training|match|game))?"
    r"(?P<detail> (with|w/|at|@|[-–—]) .+|: .+| \(.+)?)\W*",
    re.I,
)
_BUSINESS = re.compile(
    r"\b(investor|client|customer|candidate|vendor|partner|recruiter|board|team|manager|interview|meeting|call|sync"
    r"|review|planning|demo|talk|1.1)s?\b",
    re.I,
)


def is_personal_title(title: str) -> bool:
    """Who with or where may follow. A word of business makes it a meeting, as in "Lunch with the investors"."""
    match = _TIME_FOR_ONESELF.fullmatch(title)
    return match is not None and not (match["detail"] and _BUSINESS.search(match["detail"]))


def is_personal(event: CalendarEvent) -> bool:
    """It takes up time, but is no meeting."""
    return not event.join_url and is_personal_title(event.title)


def title_of(event: CalendarEvent) -> str:
    return shorten(event.title, 120) or "Untitled event"


def bounds(facts: Facts, day: date) -> Stretch:
    return instant_on(day, facts.zone), instant_on(day + ONE_DAY, facts.zone)


def events_on(facts: Facts, day: date) -> list[CalendarEvent]:
    start, end = bounds(facts, day)
    return [event for event in facts.events if event.start < end and (event.end > start or event.start >= start)]


def meetings_on(facts: Facts, day: date) -> list[CalendarEvent]:
    return [event for event in events_on(facts, day) if event.kind == EventKind.MEETING and not is_personal(event)]


def listed_on(facts: Facts, day: date) -> list[CalendarEvent]:
    """For a schedule. A timed event that is `free` was declined or marked as not busy."""
    return [event for event in events_on(facts, day) if event.kind != EventKind.FREE or event.all_day]


def clashes_on(facts: Facts, day: date) -> dict[CalendarEvent, CalendarEvent]:
    """Each meeting to come that begins during another, with that other."""
    meetings = meetings_on(facts, day)
    last_to_end = accumulate(meetings, partial(max, key=attrgetter("end")))
    pairs = zip(last_to_end, meetings[1:], strict=False)
    return {later: earlier for earlier, later in pairs if facts.now <= later.start < earlier.end}


def meeting_time(facts: Facts, day: date) -> float:
    """Meetings that overlap count once."""
    start, end = bounds(facts, day)
    return end - start - _length(gaps((start, end), meetings_on(facts, day)))


def most_back_to_back(facts: Facts, day: date) -> int:
    longest = run = 0
    busy_until = 0.0
    for meeting in meetings_on(facts, day):
        if meeting.end > busy_until:
            run = run + 1 if meeting.start <= busy_until + BACK_TO_BACK_WITHIN else 1
            longest, busy_until = max(longest, run), meeting.end
    return longest


def working_hours(facts: Facts, day: date) -> Stretch:
    hours = facts.settings.working_hours or WAKING_HOURS
    last_day = day + ONE_DAY if hours.end <= hours.start else day
    return instant_on(day, facts.zone, hours.start), instant_on(last_day, facts.zone, hours.end)


def is_out_of_office(facts: Facts, stretch: Stretch) -> bool:
    return not any(gaps(stretch, facts.absences))


def is_day_off(facts: Facts, day: date) -> bool:
    is_weekend = WEEKDAYS[day.weekday()] not in facts.settings.working_days
    return is_weekend or is_out_of_office(facts, working_hours(facts, day))


def working_days(facts: Facts, first: date) -> Iterator[date]:
    """Those of the week that begins then."""
    return (day for offset in range(7) if not is_day_off(facts, day := first + timedelta(days=offset)))


def open_time(facts: Facts, day: date) -> float:
    """Working hours outside meetings and absences. Focus time is open."""
    busy = (event for event in facts.events if event.kind in (EventKind.MEETING, EventKind.AWAY))
    return _length(gaps(working_hours(facts, day), busy))


def free_slots(facts: Facts, first: date) -> Iterator[Stretch]:
    """In working hours from that day on, earliest first. A calendar that fails never reads as free."""
    if facts.calendar_problems:
        return
    booked = [event for event in facts.events if event.kind != EventKind.FREE]
    # Of two with the same times, only one may have ended.
    sharing = Counter((event.start, event.end) for event in booked)
    busy = [e for e in booked if (e.start, e.end) not in facts.ended_early or sharing[e.start, e.end] > 1]
    for day in working_days(facts, first):
        opens, closes = working_hours(facts, day)
        for gap_start, gap_end in gaps((opens, closes), busy):
            start = opens + ceil((max(gap_start, facts.now) - opens) / SLOTS_BEGIN_EVERY) * SLOTS_BEGIN_EVERY
            while gap_end - start >= SHORTEST_SLOT:
                yield start, min(gap_end, start + LONGEST_SLOT)
                start += LONGEST_SLOT


def say_hours(facts: Facts, stretch: Stretch) -> str:
    return f"{facts.clock(stretch[0])}–{facts.clock(stretch[1])}"


def say_slot(facts: Facts, slot: Stretch) -> str:
    return f"{say_day(local_date(slot[0], facts.zone), facts.today)} {say_hours(facts, slot)}"


def gaps(within: Stretch, events: Iterable[CalendarEvent]) -> Iterator[Stretch]:
    free_from, end = within
    for event in events:
        if free_from < event.start < end:
            yield free_from, event.start
        if event.start < end:
            free_from = max(free_from, event.end)
    if free_from < end:
        yield free_from, end


def _length(stretches: Iterable[Stretch]) -> float:
    return sum(end - start for start, end in stretches)
