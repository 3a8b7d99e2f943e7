import json
import sys
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import Annotated
from zoneinfo import ZoneInfo

import typer

from lull.cli.dates import parse_day
from lull.cli.output import AsJson, say
from lull.core.days import local_date
from lull.core.vocabulary import CalendarEvent
from lull.errors import BadInput, LullError, TooLarge
from lull.text import one_line, shorten

app = typer.Typer()

_DAYS_SHOWN = 7


@app.command()
def agenda(
    calendar: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="An .ics file or feed to read instead of yours.")
    ] = None,
    first: Annotated[str, typer.Option("--from", metavar="DATE", help="The first day.")] = "today",
    until: Annotated[
        str | None, typer.Option("--to", metavar="DATE", help="The day after the last. A week on, if left out.")
    ] = None,
    tz: Annotated[str | None, typer.Option(metavar="ZONE", help="The time zone, if not yours.")] = None,
    me: Annotated[
        list[str] | None, typer.Option(metavar="ADDRESS", help="Your address, to find what you declined.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Show the events that Lull reads from your calendars. Lull need not be running.

    \b
    Examples:
      lull agenda
      lull agenda --calendar work.ics --from 2026-03-09 --to 2026-03-14 --json
    """
    from lull.features.calendars.reading import Query, merge
    from lull.features.calendars.setup import configured
    from lull.features.calendars.source import Source, read_source
    from lull.settings.file import load_settings
    from lull.settings.home import Home

    settings = load_settings(home := Home.find())
    zone = settings.zone if tz is None else _zone(tz)
    query = Query.of_days(*_days(first, until, zone), zone, tuple(me or settings.me))
    sources = [Source.at(address) for address in calendar] if calendar else configured(home, settings)

    readings, failures = [], []
    for source in sources:
        try:
            readings.append(reading := read_source(source, query))
        except LullError as error:
            failures.append(error)
            continue
        refused = reading.warnings[:1] if reading.past_limit else []
        failures += map(TooLarge, refused)
        _warn(reading.warnings[len(refused) :])

    if readings or not failures:
        events = merge(readings)
        if as_json:
            # An event a line: for thousands, indenting every field takes longer than reading them.
            print("[", ",\n  ".join(json.dumps(_as_json(event, zone)) for event in events), "]")
        elif events or sources:
            show_events(events, zone)
        else:
            say("Lull has no calendar yet. Add one with `lull calendar add`.")
    if failures:
        _warn(failures[:-1])
        raise failures[-1]


def show_events(events: Sequence[CalendarEvent], zone: ZoneInfo) -> None:
    for day, of_that_day in groupby(events, lambda event: local_date(event.start, zone)):
        say(f"{day:%A} {day.day} {day:%B %Y}")
        for event in of_that_day:
            start, end = (datetime.fromtimestamp(instant, zone) for instant in (event.start, event.end))
            last = local_date(max(event.start, event.end - 1), zone)
            hours = "all day" if event.all_day else f"{start:%H:%M}-{end:%H:%M}"
            runs_on = f" (until {last.day} {last:%B})" if last > day else ""
            say(f"  {hours:11}  {event.kind:7}  {shorten(event.title, 80) or '(no title)'}{runs_on}")
    if not events:
        say("No events on these days.")


def _as_json(event: CalendarEvent, zone: ZoneInfo) -> dict[str, object]:
    moments = (datetime.fromtimestamp(instant, zone) for instant in (event.start, event.end))
    start, end = ((moment.date() if event.all_day else moment).isoformat() for moment in moments)
    return {"title": event.title, "start": start, "end": end, "all_day": event.all_day, "kind": event.kind}


def _warn(lines: Sequence[object]) -> None:
    for line in lines:
        print("lull:", one_line(str(line)), file=sys.stderr)


def _zone(name: str) -> ZoneInfo:
    from lull.settings.schema import known_zone

    try:
        return ZoneInfo(known_zone(name))
    except ValueError as error:
        raise BadInput(f"--tz: {error}") from error


def _days(first: str, until: str | None, zone: ZoneInfo) -> tuple[date, date]:
    start = _day("--from", first, zone)
    end = start + timedelta(days=_DAYS_SHOWN) if until is None else _day("--to", until, zone)
    if end <= start:
        raise BadInput(f"--to is the day after the last, so it must be later than {start}")
    return start, end


def _day(option: str, text: str, zone: ZoneInfo) -> date:
    try:
        day = parse_day(text, datetime.now(zone).date())
    except BadInput as error:
        raise BadInput(f"{option}: {error}") from error
    if not 1600 <= day.year < 9000:
        raise BadInput(f"{option}: {day} is outside the years 1600 to 8999")
    return day
