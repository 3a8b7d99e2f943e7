"""What stored reports know of a forgotten period, and what a model added to a report that is being redacted."""

import re
from datetime import time, tzinfo
from functools import partial

from lull.core.days import ONE_DAY, instant_on, local_date
from lull.core.vocabulary import LONG_AGO
from lull.runtime.forgotten import Erasure, ForgottenPeriod, ForgottenQuotes, counted
from lull.runtime.quotes import Quote
from lull.runtime.report_text import without_narrative
from lull.settings.fields import DAY
from lull.store.database import Database
from lull.store.messages import set_content
from lull.store.rows import Rows

# Stored reports keep the wording that they were written with, so these must go on matching Lull 0.1.0's.
_SCHEDULE_LINE = re.compile(r"^- (?:(\d\d:\d\d)|All day) — (.{1,120}?)(?: \((?:prep:|overlaps) .*)?$", re.MULTILINE)


def briefed_events(db: Database, period: ForgottenPeriod, zone: tzinfo, now: float) -> list[Quote]:
    """The period's events as briefings list them. Of one that was missed or cancelled there is no other record."""
    briefings = Rows.between(db, "messages", "created_at", period.start - DAY, period.end)
    quotes = []
    for created_at, content in briefings.only("scheduled = 'briefing'").select("created_at, content"):
        day = local_date(created_at, zone)
        midnight, day_end = instant_on(day, zone), instant_on(day + ONE_DAY, zone)
        for clock, title in _SCHEDULE_LINE.findall(content):
            start = instant_on(day, zone, time.fromisoformat(clock)) if clock else midnight
            if start in period and start <= now and (clock or min(now, day_end) <= period.end):
                quotes.append(Quote(title, if_shared=(LONG_AGO, LONG_AGO)))
    return quotes


def narratives(db: Database, what: ForgottenQuotes) -> Erasure:
    """A narrative may retell a quote in other words, so it goes whole."""
    reports = Rows.between(db, "messages", "created_at", what.redactor.since, what.redactor.until)
    shortened = {}
    for id, at, text in reports.only("scheduled IS NOT NULL").select("id, created_at, content"):
        facts = without_narrative(text)
        if facts != text and not what.is_erased(at) and (redacted := what.redactor.redact(facts, at)) != facts:
            shortened[id] = redacted
    description = counted(len(shortened), "closing remark", "that a model added to such a report")
    return Erasure(description, partial(_replace, db, shortened))


def _replace(db: Database, contents: dict[str, str]) -> None:
    with db.transaction():
        for id, content in contents.items():
            set_content(db, id, content)
