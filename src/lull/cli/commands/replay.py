"""Recorded days: playing them through the engine."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lull.cli.output import AsJson, print_json, progress_bar, say
from lull.core.vocabulary import CalendarEvent, Mode
from lull.errors import BadInput
from lull.text import one_line

if TYPE_CHECKING:
    from lull.replay.export import Recording
    from lull.replay.player import Replay
    from lull.settings.schema import Settings

app = typer.Typer()


@app.command()
def replay(
    export: Annotated[Path, typer.Argument(metavar="EXPORT", help="An ActivityWatch export, .json or .json.gz.")],
    messages: Annotated[
        Path | None, typer.Option(metavar="FILE", help="JSON Lines: bodies of POST /api/messages, each with `at`.")
    ] = None,
    calendar: Annotated[list[str] | None, typer.Option(metavar="FILE", help="An ICS file. May be repeated.")] = None,
    mode: Annotated[Mode, typer.Option(case_sensitive=False, help="The mode to play it in.")] = Mode.BALANCED,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the days as one web page.")] = None,
    as_json: AsJson = False,
) -> None:
    """See when Lull would have shown messages on days that ActivityWatch recorded.

    Needs no server, reads config.toml and changes nothing. Without --messages, the summary plays a busy day:
    eight chats and four mails for each hour at the desk.

    \b
    Examples:
      lull replay aw-buckets-export.json --html days.html
      lull replay aw-buckets-export.json --messages messages.jsonl --calendar work.ics --json
    """
    from lull.replay import report
    from lull.replay.arrivals import busy_arrivals, read_arrivals
    from lull.replay.export import read_export
    from lull.replay.player import Player
    from lull.settings.file import load_settings
    from lull.settings.home import Home

    settings = load_settings(Home.find())
    arrivals = read_arrivals(messages) if messages else []
    sampled = not (messages or as_json)
    with progress_bar("Replaying") as progress:
        recording = read_export(export)
        meetings = _read_calendars(calendar, recording, settings) if calendar else []
        arrivals = busy_arrivals(recording) if sampled else arrivals
        result = Player(recording, settings).play(arrivals, meetings, mode, progress)
    if html:
        _write_page(html, result)
    if as_json:
        print_json(report.as_json(result))
    else:
        say(*report.as_lines(result, sampled))


def _write_page(path: Path, result: "Replay") -> None:
    from lull.web.cockpit.today.standalone import replay_page

    try:
        path.write_text(replay_page(result), encoding="utf-8")
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}") from error


def _read_calendars(addresses: list[str], recording: "Recording", settings: "Settings") -> list[CalendarEvent]:
    from lull.features.calendars.reading import Query, merge
    from lull.features.calendars.source import Source, read_source

    query = Query(recording.start, recording.end, settings.zone, settings.me)
    readings = [read_source(Source.at(address), query) for address in addresses]
    for reading in readings:
        for warning in reading.warnings:
            print(one_line(warning), file=sys.stderr)
    return merge(readings)
