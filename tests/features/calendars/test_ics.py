import pytest

from lull import limits
from lull.errors import BadInput, TooLarge
from lull.features.calendars.ics import read_file, read_ics
from lull.features.calendars.reading import merge
from tests.support.calendars import calendar, days, event, events_in, meeting, spans, starts

CLEAN = calendar(meeting("Café\\, then Straße"))
TEXT = CLEAN.decode()


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(TEXT.encode("utf-8-sig"), id="byte-order mark"),
        pytest.param(TEXT.encode("utf-16"), id="UTF-16"),
        pytest.param(TEXT.encode("utf-16-be"), id="UTF-16 with no mark"),
        pytest.param(TEXT.encode("cp1252"), id="Windows-1252"),
        pytest.param(CLEAN.replace(b"\r\n", b"\n"), id="LF"),
        pytest.param(CLEAN.replace(b"\r\n", b"\r"), id="CR"),
        pytest.param(CLEAN.replace(b"\r\n", b"\r\r\n"), id="CR CR LF"),
        pytest.param(CLEAN.replace(b"\r\n", b" \t\r\n"), id="trailing blanks"),
        pytest.param(b"\n\n  " + CLEAN.replace(b"\r\n", b"\n  "), id="indented"),
        pytest.param(CLEAN.replace(b"\xc3\xa9", b"\xc3\r\n \xa9"), id="fold inside a character"),
        pytest.param(CLEAN.replace(b"DTSTART", b"DTSTART\r\n\r\n\t"), id="fold after a blank line"),
        pytest.param(CLEAN.replace(b"DTSTART", b"dtstart").replace(b"VEVENT", b"vEvent"), id="lower case"),
        pytest.param(CLEAN.replace(b"SUMMARY", b'SUMMARY;ALTREP="cid:x;y";LANGUAGE=de'), id="quoted colon"),
        pytest.param(CLEAN.replace(b"SUMMARY", b'SUMMARY;X-CN=5" disk'), id="lone quote"),
        pytest.param(CLEAN.replace(b"DTEND", b"a line with no name\r\nEnd: 5 pm\r\nDTEND"), id="unfolded text"),
        pytest.param(CLEAN.replace(b"END:VEVENT\r\n", b""), id="event never ended"),
        pytest.param(CLEAN.replace(b"END:VEVENT", b"END:VEVNT"), id="misspelt end"),
        pytest.param(b"Saved from a mail\n" + CLEAN + b"\x1a", id="text around it"),
        pytest.param(calendar() + b"\xef\xbb\xbf" + CLEAN, id="two files joined"),
        pytest.param(CLEAN.replace(b"20260310T090000Z", b"2026-03-10T10:00:00+01:00"), id="ISO offset"),
        pytest.param(CLEAN.replace(b"T090000Z", b"T0900Z"), id="no seconds"),
        pytest.param(
            CLEAN.replace(b"Y:Caf\xc3\xa9", b"Y;ENCODING=QUOTED-PRINTABLE:Caf=C3=\r\n=A9"),
            id="quoted-printable",
        ),
    ],
)
def test_a_file_as_programs_save_it_reads_like_a_clean_one(data):
    reading = read_ics(data, days())
    assert reading == read_ics(CLEAN, days())
    assert [found.title for found in merge([reading])] == ["Café, then Straße"]


@pytest.mark.parametrize(
    ("lines", "span"),
    [
        (["DTSTART:20260310T090000Z"], ("03-10 09:00", "03-10 09:00")),
        (["DTSTART:20260310T090000Z", "DURATION:PT1H15M"], ("03-10 09:00", "03-10 10:15")),
        (["DTSTART:20260310T100000Z", "DTEND:20260310T090000Z"], ("03-10 09:00", "03-10 10:00")),
        (["DTSTART:20260310T220000Z", "DTEND:20260310T240000Z"], ("03-10 22:00", "03-11 00:00")),
        (["DTSTART:20260310T220000Z", "DTEND;VALUE=DATE:20260310"], ("03-10 22:00", "03-11 00:00")),
        (["DTSTART:20260310T090000Z", "DTEND:", "RRULE:", "EXDATE:"], ("03-10 09:00", "03-10 09:00")),
        (["DTSTART:20260328T120000", "DURATION:P1D"], ("03-28 11:00", "03-29 10:00")),
        (["DTSTART:20260328T120000", "DURATION:PT24H"], ("03-28 11:00", "03-29 11:00")),
        (["DTSTART;VALUE=DATE:20260310T090000Z"], ("03-10 09:00", "03-10 09:00")),
        (
            ["DTSTART;TZID=Europe/London:20260310T090000", "DTEND;TZID=America/New_York:20260310T130000"],
            ("03-10 09:00", "03-10 17:00"),
        ),
        (["DTSTART:20260310"], ("03-10", "03-11")),
        (["DTSTART;VALUE=DATE:20260310T000000"], ("03-10", "03-11")),
        (["DTSTART;VALUE=DATE:20260310T000000", "DTEND;VALUE=DATE:20260310T235959"], ("03-10", "03-11")),
        (["DTSTART;VALUE=DATE:20260310T000000", "DTEND;VALUE=DATE:20260310T010000"], ("03-09 23:00", "03-10 00:00")),
        (["DTSTART;VALUE=DATE:20260310T000000Z", "DURATION:PT30M"], ("03-10 00:00", "03-10 00:30")),
        (["DTSTART;VALUE=DATE;TZID=Asia/Tokyo:20260310T000000", "DURATION:PT1H"], ("03-09 15:00", "03-09 16:00")),
        (["DTSTART;VALUE=DATE:20260310T230000", "DTEND;VALUE=DATE:20260311T000000"], ("03-10 22:00", "03-10 23:00")),
        (["DTSTART;VALUE=DATE;TZID=Asia/Tokyo:20260310", "DTEND:20260310"], ("03-10", "03-11")),
        (["DTSTART:20260310", "DURATION:PT1W"], ("03-10", "03-17")),
        (["DTSTART:20260310", "DTEND:20260311T235959"], ("03-10", "03-12")),
        (["DTSTART:20260329", "DURATION:PT24H"], ("03-29", "03-30")),
        (["DTSTART:20250101", "DTEND:20270101"], ("01-01", "01-01")),
        (
            ["DTSTART:20260309T230000Z", "DTEND:20260310T230000Z", "X-MICROSOFT-CDO-ALLDAYEVENT:TRUE"],
            ("03-10", "03-11"),
        ),
    ],
)
def test_an_event_lasts_as_long_as_its_writer_meant(lines, span):
    assert spans(event(*lines)) == [span]


def test_the_window_takes_what_overlaps_it_and_excludes_its_end():
    ends_at_the_start = event("DTSTART:20260309T220000", "DTEND:20260310T000000", title="a")
    instant_at_the_start = event("DTSTART:20260310T000000", title="b")
    runs_over_the_end = event("DTSTART:20260310T233000", "DTEND:20260311T010000", title="c")
    starts_at_the_end = event("DTSTART:20260311T000000", title="d")
    parts = ends_at_the_start, instant_at_the_start, runs_over_the_end, starts_at_the_end
    assert [found.title for found in events_in(*parts, window=days("2026-03-10", "2026-03-11"))] == ["b", "c"]


def test_alarms_and_tasks_do_not_leak_into_events():
    alarm = "BEGIN:VALARM", "SUMMARY:Ring", "DURATION:PT2H", "END:VALARM"
    task = ["BEGIN:VTODO", "DTSTART:20260311T090000Z", "END:VTODO"]
    assert spans(event(*alarm, "DTSTART:20260310T090000Z"), task) == [("03-10 09:00", "03-10 09:00")]


def test_the_newest_version_wins_even_when_it_moved_out_of_the_window():
    assert starts(meeting("A", "SEQUENCE:10", day="20260311"), meeting("A", "SEQUENCE:9")) == ["03-11 09:00"]
    assert starts(meeting("A"), meeting("A", "SEQUENCE:1", day="20270310")) == []


def test_a_feed_that_gives_all_events_one_uid_loses_none():
    assert starts(meeting(), meeting(), meeting(day="20260311")) == ["03-10 09:00", "03-11 09:00"]


def test_events_with_one_uid_and_different_titles_are_all_kept_whatever_their_stamps():
    parts = [
        event(f"DTSTART:202603{day}T090000Z", f"DTSTAMP:202602{day}T090000Z", title=f"Part {day}", uid="77")
        for day in (10, 11, 12)
    ]
    assert starts(*parts) == ["03-10 09:00", "03-11 09:00", "03-12 09:00"]


def test_an_event_that_only_a_later_stamp_replaces_is_named_in_a_warning():
    parts = [meeting("Workshop", f"DTSTAMP:202602{day}T090000Z", day=f"202603{day}") for day in (10, 11)]
    reading = read_ics(calendar(*parts), days())
    assert len(reading.occurrences) == 1
    assert reading.warnings == ["the event 'Workshop' on 2026-03-10 is left out: a newer one has the same UID"]


def test_a_cancellation_cancels_only_the_events_of_its_own_calendar():
    data = calendar(meeting("Kept")) + calendar("METHOD:CANCEL", meeting("Off"))
    assert [found.title for found in merge([read_ics(data, days())])] == ["Kept"]


@pytest.mark.parametrize(
    ("lines", "warning", "kept"),
    [
        (["DTSTART:tomorrow"], "'Odd' is left out: 'tomorrow' is not a date", 1),
        (["DTSTART:20260230T090000"], "'Odd' is left out: '20260230T090000' is not a date", 1),
        (["DTSTART:20260310T090000", "DURATION:P1M"], "'P1M' is not a duration", 1),
        (["DTSTART:00010101", "DTEND:20260311", "RRULE:FREQ=DAILY"], "over ten years each time", 2),
        ([], "'Odd' is left out: it has no start", 1),
        (["DTSTART:20260310T090000", "DURATION:P999999999D"], "'Odd' is left out", 1),
        (["DTSTART:20260310T090000", "RRULE:FREQ=FORTNIGHTLY"], "'Odd' is read without its repeats", 2),
        (["DTSTART:20260310T090000", "RRULE:FREQ=DAILY;BYHOUR=25"], "'Odd' is read without its repeats", 2),
        (["DTSTART:20260310T090000", "RRULE:FREQ=DAILY;COUNT=3", "EXDATE:soon"], "one EXDATE is ignored", 4),
    ],
)
def test_a_broken_event_is_named_and_the_others_are_read(lines, warning, kept):
    reading = read_ics(calendar(event(*lines, title="Odd"), meeting()), days())
    assert warning in reading.warnings[0]
    assert len(reading.occurrences) == kept


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html><title>Sign in</title>", "web page"),
        (b"PK\3\4\x14\0", "archive"),
        (b"BEGIN:VCARD\nFN:Kim\nEND:VCARD\n", "not an iCalendar"),
        (CLEAN[:-30], "cut off"),
        (CLEAN[:30], "cut off"),
        (calendar(event("DTSTART:never")), "'never' is not a date"),
    ],
)
def test_what_is_no_whole_calendar_is_refused_rather_than_read_as_free(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_ics(data, days())


def test_an_oversize_file_is_refused_by_name(tmp_path):
    with (tmp_path / "big.ics").open("wb") as file:
        file.truncate(limits.FEED_BYTES + 1)
    with pytest.raises(TooLarge, match="size limit of 32 MB"):
        read_file(tmp_path / "big.ics", days())


def test_a_title_cannot_steer_a_terminal():
    assert events_in(meeting("\x1b[2JSync\\nline two"))[0].title == "[2JSync\nline two"


def test_one_end_too_many_does_not_end_the_event():
    assert spans(event("BEGIN:VALARM", "END:VALARM", "END:VALARM", "DTSTART:20260310")) == [("03-10", "03-11")]
