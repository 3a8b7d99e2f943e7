import json
from datetime import UTC, datetime
from pathlib import Path

import pytest

from lull.cli.app import main
from lull.errors import BadInput
from tests.support.calendars import calendar, event, meeting
from tests.support.servers import run_lull

MARCH = "--from", "2026-03-10", "--to", "2026-03-12"
EXTRA_CASES = Path(__file__).parents[4] / "shared" / "calendars" / "expected.json"


@pytest.fixture
def work(home):
    declined = meeting("Vendor", "ATTENDEE;PARTSTAT=DECLINED:mailto:me@example.com", day="20260311")
    trip = event("DTSTART:20260310", "DTEND:20260313", title="Out of office")
    (path := home.config_dir / "work.ics").write_bytes(calendar(declined, trip))
    return str(path)


def test_json_gives_times_with_an_offset_and_days_with_an_exclusive_end(work, capsys):
    main(["agenda", "--calendar", work, *MARCH, "--tz", "Asia/Tokyo", "--me", "me@example.com", "--json"])
    assert json.loads(capsys.readouterr().out) == [
        {"title": "Out of office", "start": "2026-03-10", "end": "2026-03-13", "all_day": True, "kind": "away"},
        {
            "title": "Vendor",
            "start": "2026-03-11T18:00:00+09:00",
            "end": "2026-03-11T19:00:00+09:00",
            "all_day": False,
            "kind": "free",
        },
    ]


def test_with_no_options_it_reads_the_configured_calendars_for_people(home, work, capsys):
    home.config.write_text('timezone = "Europe/Berlin"\n[[calendars]]\nurl = "work.ics"\n')
    main(["agenda", *MARCH])
    assert capsys.readouterr().out.splitlines() == [
        "Tuesday 10 March 2026",
        "  all day      away     Out of office (until 12 March)",
        "Wednesday 11 March 2026",
        "  10:00-11:00  meeting  Vendor",
    ]


def test_a_refused_calendar_or_rule_is_named_and_the_rest_is_shown(work, tmp_path):
    (flood := tmp_path / "flood.ics").write_bytes(calendar(event("DTSTART:20260101T000000Z", "RRULE:FREQ=SECONDLY")))
    done = run_lull("agenda", "--calendar", flood, "--calendar", work, "--calendar", "gone.ics", *MARCH, "--json")
    assert (done.returncode, len(json.loads(done.stdout))) == (2, 2)
    first, second = done.stderr.splitlines()
    assert first.startswith("lull: Calendar flood.ics: the event 'Sync' is left out: its rule (FREQ=SECONDLY)")
    assert second == "lull: Calendar gone.ics: it cannot be read: No such file or directory. Check its path"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--from", "10/03/2026"], "--from: '10/03/2026' is not a clear date"),
        (["--from", "2026-03-10", "--to", "2026-03-10"], "must be later"),
        (["--to", "9999-12-31"], "outside the years"),
        (["--tz", "Mars/Olympus"], "--tz: 'Mars/Olympus' is not a time zone"),
    ],
)
def test_a_wrong_option_is_named(home, options, cause):
    with pytest.raises(BadInput, match=cause):
        main(["agenda", *options])


if EXTRA_CASES.exists():

    @pytest.mark.parametrize("case", json.loads(EXTRA_CASES.read_bytes()), ids=lambda case: case["file"])
    def test_calendars_as_real_programs_write_them(home, capsys, case):
        options = [f"--{name}={case[name]}" for name in ("from", "to", "tz", "me") if name in case]
        for file in filter(None, (case.get("parse_first"), case["file"])):
            main(["agenda", "--json", f"--calendar={EXTRA_CASES.with_name(file)}", *options])
            found = json.loads(capsys.readouterr().out)
        for each in (each for each in found if not each["all_day"]):
            for side in ("start", "end"):
                each[side] = f"{datetime.fromisoformat(each[side]).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        fields = list(case["events"][0])
        assert sorted([each[f] for f in fields] for each in found) == sorted(list(e.values()) for e in case["events"])
