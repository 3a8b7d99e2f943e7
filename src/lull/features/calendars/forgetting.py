"""Keeps forgotten meetings out of the calendars' copies, though the calendars still have them."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import tzinfo
from typing import NamedTuple

from lull.core.days import say_time
from lull.core.vocabulary import CalendarEvent
from lull.features.calendars.reading import CalendarReading, Occurrence
from lull.runtime.forgotten import meeting_quote, whole_days
from lull.runtime.quotes import REDACTED, Quote, Redactor
from lull.settings.fields import DAY
from lull.store.database import Database
from lull.store.values import read_value, write_value

_STORED_AS = "forgotten_events"


class Blank(NamedTuple):
    """A period that was forgotten. Only its times are stored."""

    start: float
    end: float
    forgotten_at: float

    def covers(self, event: CalendarEvent) -> bool:
        """Whether all of the event that had taken place lay in the period."""
        has_begun = self.start <= event.start < min(self.end, self.forgotten_at + 0.001)
        return has_begun and min(event.end, self.forgotten_at) <= self.end


def load_blanks(db: Database) -> list[Blank]:
    return [Blank(*times) for times in read_value(db, _STORED_AS) or ()]


def save_blanks(db: Database, blanks: Iterable[Blank]) -> None:
    write_value(db, _STORED_AS, list(blanks))


def without_forgotten(reading: CalendarReading, blanks: list[Blank]) -> CalendarReading:
    """An event that was still going on loses only its name and link, so that it goes on holding messages."""
    kept, gone = [], []
    for occurrence in reading.occurrences:
        event = occurrence.event
        covering = [blank for blank in blanks if blank.covers(event)]
        if not covering:
            kept.append(occurrence)
            continue
        gone.append(Quote(event.title))
        if all(event.end > blank.forgotten_at for blank in covering):
            kept.append(Occurrence("", replace(event, title=REDACTED, join_url=None)))
    redactor = Redactor(gone)
    return replace(reading, occurrences=kept, warnings=[redactor.redact(text, 0) for text in reading.warnings])


def quotes_of(event: CalendarEvent, zone: tzinfo) -> list[Quote]:
    # The review of the day before lists it with its time, which tells it from that day's meeting of the same name.
    previewed = f"{say_time(event.start, event.start, zone)} {event.title}"
    midnight = whole_days(event.start, event.end, zone)[0]
    return [
        meeting_quote(event.title, event.start, max(event.end, event.start + 1), zone),
        Quote(previewed, midnight - DAY, midnight),
    ]
