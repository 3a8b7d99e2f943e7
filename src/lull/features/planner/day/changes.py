"""How today's meetings differ from what Lull knew of them on an earlier day. It keeps hashes, and no title."""

from datetime import timedelta
from typing import NamedTuple
from zlib import crc32

from lull.core.vocabulary import CalendarEvent
from lull.features.planner.advice import day_plan
from lull.features.planner.advice.facts import Facts
from lull.store.database import Database
from lull.store.values import delete_value, read_value, write_value

DAYS_AHEAD = 4
"""So that Friday's copy serves Monday."""

_NAME = "meetings_seen"


class CalendarChanges(NamedTuple):
    new: list[CalendarEvent]
    moved_from: dict[CalendarEvent, float]
    cancelled: list[float]
    """The times at which they were to start, of those that are still ahead."""


def note_meetings(db: Database, facts: Facts) -> None:
    """Today's copy stays as it was last seen on an earlier day."""
    if facts.calendar_problems or not facts.events:
        return
    before = read_value(db, _NAME) or {}
    ahead = (facts.today + timedelta(days=days) for days in range(1, DAYS_AHEAD + 1))
    seen = {str(day): [[_digest(m), m.start] for m in day_plan.meetings_on(facts, day)] for day in ahead}
    if (today := str(facts.today)) in before:
        seen[today] = before[today]
    if seen != before:
        write_value(db, _NAME, seen)


def calendar_changes(db: Database, facts: Facts) -> CalendarChanges:
    changes = CalendarChanges([], {}, [])
    known = (read_value(db, _NAME) or {}).get(str(facts.today))
    if known is None or facts.calendar_problems or not facts.settings.calendars:
        return changes
    meetings = day_plan.meetings_on(facts, facts.today)
    gone = [entry for entry in known if entry not in [[_digest(m), m.start] for m in meetings]]
    for meeting in (m for m in meetings if [_digest(m), m.start] not in known):
        if was := next((entry for entry in gone if entry[0] == _digest(meeting) or entry[1] == meeting.start), None):
            gone.remove(was)
            if was[1] != meeting.start:  # Or else it was only renamed.
                changes.moved_from[meeting] = was[1]
        else:
            changes.new.append(meeting)
    changes.cancelled.extend(start for _, start in gone if start > facts.now)
    return changes


def forget_meetings(db: Database) -> None:
    delete_value(db, _NAME)


def _digest(meeting: CalendarEvent) -> int:
    return crc32(meeting.title.encode(errors="replace"))
