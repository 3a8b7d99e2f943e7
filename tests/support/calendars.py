"""Small calendars, written as their lines, and what Lull reads from them."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

from lull.features.calendars.ics import read_ics
from lull.features.calendars.reading import Query, merge

BERLIN = ZoneInfo("Europe/Berlin")


def event(*lines, title="Sync", uid=None):
    return ["BEGIN:VEVENT", f"UID:{uid or title}", f"SUMMARY:{title}", *lines, "END:VEVENT"]


def meeting(title="Sync", *lines, day="20260310"):
    return event(f"DTSTART:{day}T090000Z", f"DTEND:{day}T100000Z", *lines, title=title)


def meeting_at(title, start, minutes=30, *lines):
    begins, ends = (datetime.fromtimestamp(at, UTC) for at in (start, start + 60 * minutes))
    return event(f"DTSTART:{begins:%Y%m%dT%H%M%SZ}", f"DTEND:{ends:%Y%m%dT%H%M%SZ}", *lines, title=title)


def calendar(*parts):
    lines = [line for part in parts for line in ([part] if isinstance(part, str) else part)]
    return "\r\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *lines, "END:VCALENDAR", ""]).encode()


def days(first="2026-03-01", until="2026-04-08", me=()):
    return Query.of_days(date.fromisoformat(first), date.fromisoformat(until), BERLIN, me)


def events_in(*parts, window=None):
    reading = read_ics(calendar(*parts), window or days())
    assert reading.warnings == []
    return merge([reading])


def when(found, instant):
    """In UTC, or the date of an all-day event."""
    if found.all_day:
        return f"{datetime.fromtimestamp(instant, BERLIN):%m-%d}"
    return f"{datetime.fromtimestamp(instant, UTC):%m-%d %H:%M}"


def starts(*parts, window=None):
    return [when(found, found.start) for found in events_in(*parts, window=window)]


def spans(*parts, window=None):
    return [(when(found, found.start), when(found, found.end)) for found in events_in(*parts, window=window)]
