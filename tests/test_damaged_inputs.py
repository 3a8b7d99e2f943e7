"""Each reader gives a usable value or a BadInput, whatever has happened to its input."""

import re
import tempfile
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lull.cli.dates import parse_day
from lull.errors import BadInput
from lull.features.calendars.ics import read_file
from lull.features.git.reflog import Repository
from lull.replay.arrivals import read_arrivals
from lull.replay.export import read_export
from lull.settings.file import load_settings
from lull.settings.home import Home
from lull.text import parse_duration
from tests.support.calendars import calendar, days, event

CALENDAR = calendar(
    ["BEGIN:VTIMEZONE", "TZID:Own", "BEGIN:STANDARD", "DTSTART:16011028T030000", "TZOFFSETTO:+0100"],
    ["RRULE:FREQ=YEARLY;BYMONTH=10;BYDAY=-1SU", "END:STANDARD", "END:VTIMEZONE"],
    event("DTSTART;TZID=Own:20260302T090000", "DURATION:PT1H", "RRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=MO,TU"),
    event("RECURRENCE-ID;RANGE=THISANDFUTURE:20260309T080000Z", "DTSTART:20260309T100000Z"),
)
EXPORT = b"""{"buckets": {"aw-watcher-window_desk": {"type": "currentwindow", "events": [
{"timestamp": "2026-03-02T08:00:00+00:00", "duration": 1200.5, "data": {"app": "Code", "title": "gate.py"}}]}}}"""
MESSAGES = b'{"at": "2026-03-02T09:05:00+01:00", "content": "done", "urgency": 4, "max_wait": 120}\n'
SETTINGS = b'timezone = "UTC"\nquiet_hours = "21:00-07:00"\n[git]\nevery = "1m"\n[[calendars]]\nurl = "a.ics"\n'
REFLOG = b"00 ab Kim <kim@example.com> 1700000000 +0100\tcommit (initial): Start\n"

NUMBERS = [b"0", b"-1", b"9" * 20, b"1e999", b"NaN", "\u00b2\u0663".encode()]
TIMES = [b"00010101T000000", b"99991231T235959Z", b'"0001-01-01T00:00:00+14:00"']
OTHERS = [b"", b"null", b"[]", b"{}", b'"\\ud800"', b"\xff", b"\0", b"\n", b'"', b":", b";", b",", b"="]


def damaged(good):
    words = [word.span() for word in re.finditer(rb'"[^"\n]*"|\w+|.', good, re.S)]
    harms = st.sampled_from(NUMBERS + TIMES + OTHERS) | st.binary(min_size=1, max_size=1)

    def spoil(changes):
        data = bytearray(good)
        for (start, end), harm in sorted(changes.items(), reverse=True):
            data[start:end] = harm
        return bytes(data)

    return st.dictionaries(st.sampled_from(words), harms, max_size=3).map(spoil)


def commit_times(log):
    (log.parent.parent / "HEAD").write_text("ref: refs/heads/main")
    return [commit.at for commit in Repository(log.parents[2]).commits]


READERS = {
    "work.ics": (CALENDAR, lambda file: [found.end for _, found in read_file(file, days()).occurrences]),
    "export.json": (EXPORT, lambda file: [read_export(file).end]),
    "messages.jsonl": (MESSAGES, lambda file: [arrival.at for arrival in read_arrivals(file)]),
    "config.toml": (SETTINGS, lambda file: [load_settings(Home.at(file.parent)).git.every]),
    ".git/logs/HEAD": (REFLOG, commit_times),
    "duration": (b"1h 30.5m", lambda file: [parse_duration(file.read_text(errors="surrogateescape"))]),
    "day": (b"2026-03-31", lambda file: [parse_day(file.read_text(errors="surrogateescape"), date.min).day]),
}


@pytest.mark.parametrize("name", READERS)
@given(data=st.data())
def test_damage_causes_nothing_but_a_clear_error(name, data):
    good, read_times = READERS[name]
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, name)).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(good)
        assert read_times(file)
        file.write_bytes(data.draw(damaged(good)))
        with suppress(BadInput):
            assert all(datetime.fromtimestamp(seconds, UTC).year >= 1970 for seconds in read_times(file))
