"""When a repeating CalDAV task is next due.

Most programs move its dates on when it is ticked off. Others, such as Thunderbird, leave them and add a finished copy
with a RECURRENCE-ID.
"""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from itertools import islice

from lull.features.calendars.rules import parse_rule
from lull.features.calendars.syntax import Component
from lull.features.calendars.times import CalendarTime, moment, periods

_LOOKED_AHEAD = timedelta(days=5 * 366)
_MOST_REPEATS = 20_000


def next_due(
    todo: Component, copies: Sequence[Component], today: date, day_of: Callable[[CalendarTime], date]
) -> date | None:
    """None once no repeat is left. Of several that were missed it is the latest, as one go makes up for them all."""
    start = moment(todo, "DTSTART") or moment(todo, "DUE")
    assert start, "the caller has checked for a date"
    lasts = day_of(moment(todo, "DUE") or start) - day_of(start)
    rule = parse_rule(todo.value("RRULE"), whole_days=start.is_date)
    replaced = {day_of(when): copy for copy in copies if (when := moment(copy, "RECURRENCE-ID"))}
    done_through = max((day for day, copy in replaced.items() if is_done(copy)), default=date.min)
    skipped = replaced.keys() | {day_of(period.start) for period in periods(todo, "EXDATE")}
    last = start.wall + max(today - day_of(start), timedelta()) + _LOOKED_AHEAD
    missed = None
    for wall in islice(rule.expand_with_start(start.wall, start.wall, last), _MOST_REPEATS):
        day = day_of(start._replace(wall=wall))
        if rule.until and day > day_of(rule.until):
            break
        if day > done_through and day not in skipped:
            if day + lasts > today:
                return missed or day + lasts
            missed = day + lasts
    return missed


def is_done(todo: Component) -> bool:
    status = todo.value("STATUS").upper()
    return status == "COMPLETED" or (not status and "COMPLETED" in todo.lines)
