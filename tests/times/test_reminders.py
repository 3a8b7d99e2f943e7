from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lull.errors import BadInput
from lull.times.reading import Purpose, is_length, read_time
from lull.times.reminders import split_reminder

BERLIN = ZoneInfo("Europe/Berlin")
SATURDAY = datetime(2026, 3, 28, 10, tzinfo=BERLIN)
"""The clocks go forward in the night that follows."""


def parse_when(typed):
    return read_time(typed, SATURDAY, Purpose.REMINDER).timestamp()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("15:00", "03-28T15:00+01:00"),
        (" At 3 PM. ", "03-28T15:00+01:00"),
        ("3pm", "03-28T15:00+01:00"),
        ("15.30", "03-28T15:30+01:00"),
        ("3.30 pm", "03-28T15:30+01:00"),
        ("noon", "03-28T12:00+01:00"),
        ("9:00", "03-29T09:00+02:00"),
        ("tomorrow", "03-29T09:00+02:00"),
        ("Tomorrow morning", "03-29T09:00+02:00"),
        ("8am tomorrow", "03-29T08:00+02:00"),
        ("on friday at 14:00", "04-03T14:00+02:00"),
        ("sat 9:00", "04-04T09:00+02:00"),
        ("in 20m", "03-28T10:20+01:00"),
        ("In 1 hour 30 minutes", "03-28T11:30+01:00"),
        ("in an hour", "03-28T11:00+01:00"),
        ("24h", "03-29T11:00+02:00"),
        ("2026-04-01 12:00", "04-01T12:00+02:00"),
        ("on Apr 20 at 10:00", "04-20T10:00+02:00"),
        ("3pm on the 2nd of May", "05-02T15:00+02:00"),
        ("30 march", "03-30T09:00+02:00"),
        ("Sept 1st, 8:30", "09-01T08:30+02:00"),
        ("10:00 May 4", "05-04T10:00+02:00"),
        ("on 2026-04-01", "04-01T09:00+02:00"),
        ("2026-04-01T12:00:00Z", "04-01T14:00+02:00"),
    ],
)
def test_times_are_read_as_people_type_them(typed, meant):
    assert parse_when(typed) == datetime.fromisoformat(f"2026-{meant}").timestamp()


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("soon", "is not a time"),
        ("25:00", "is not a time"),
        ("feb 30", "is not a time"),
        ("in 20", "is not a time"),
        ("in 1 hour 30", "is not a time"),
        ("april 31", "no such date"),
        ("3/4/2027", "is not a time"),
        ("3pm Atlantis time", "is not a time"),
        ("tomorrow at 2:30", "2:30am or 2:30pm"),
        ("friday 7.15", "7:15am or 7:15pm"),
        ("5 March at 4", "4am or 4pm"),
        ("at 3 o'clock", "3am or 3pm"),
        ("3pm IST", "several zones"),
        ("7am in the evening", "not in the evening"),
        ("at 2 at night", "2 at night is past midnight"),
        ("tonight at 12", "12 at night is past midnight"),
        ("monday 5 March 2028", "is a Sunday"),
        ("at 3", "3am or 3pm"),
    ],
)
def test_what_is_not_clearly_a_time_ahead_is_refused_with_the_cause(typed, cause):
    with pytest.raises(BadInput, match=cause):
        parse_when(typed)


@pytest.mark.parametrize(
    ("sentence", "what", "when"),
    [
        ("Remind me at 15:00 to call the bank", "call the bank", "at 15:00"),
        ("me to log in to the VPN in 20 minutes", "log in to the VPN", "in 20 minutes"),
        ("send the notes after this meeting", "send the notes", "after this meeting"),
        ("order 2 pizzas tomorrow at 6pm", "order 2 pizzas", "tomorrow at 6pm"),
        ("remind me at 15:00", "You asked to be reminded.", "at 15:00"),
        ("20m check the oven", "check the oven", "20m"),
        ("send the report on Jan 20 at 10:00", "send the report", "on Jan 20 at 10:00"),
        ("20 Jan renew it", "renew it", "20 Jan"),
        ("at 15:00 book a table for tomorrow", "book a table for tomorrow", "at 15:00"),
        ("plan the next release at 16:00", "plan the next release", "at 16:00"),
        ("release 1.2.3 at 5pm", "release 1.2.3", "at 5pm"),
        ("at 3pm eat lunch", "eat lunch", "at 3pm"),
        ("at 3pm family time", "family time", "at 3pm"),
        ("at 3pm PR review", "PR review", "at 3pm"),
        ("in 2 hours, 12 eggs", "12 eggs", "in 2 hours"),
        ("tomorrow, 12 eggs", "12 eggs", "tomorrow"),
        ("photograph the sun 2 Aug", "photograph the sun", "2 Aug"),
        ("meet the team 3pm", "meet the team", "3pm"),
        ("move Friday's demo at 16:00", "move Friday's demo", "at 16:00"),
    ],
)
def test_a_sentence_is_split_into_what_and_when(sentence, what, when):
    assert split_reminder(sentence, SATURDAY) == (what, when)


@pytest.mark.parametrize(
    ("when", "meant"),
    [
        ("tomorrow at 4:45 p.m.", "2026-03-29T16:45+02:00"),
        ("at 4 P.M. tomorrow", "2026-03-29T16:00+02:00"),
        ("at 12:10 a.m.", "2026-03-29T00:10+01:00"),
        ("tomorrow at 06:30", "2026-03-29T06:30+02:00"),
        ("tomorrow, 14:30", "2026-03-29T14:30+02:00"),
        ("in 1 hour and 30 minutes", "2026-03-28T11:30+01:00"),
        ("in 1 day, 2 hours and 5 minutes", "2026-03-29T13:05+02:00"),
        ("in an hour and a half", "2026-03-28T11:30+01:00"),
        ("in two and a half hours", "2026-03-28T12:30+01:00"),
        ("in half an hour", "2026-03-28T10:30+01:00"),
        ("in forty-five minutes", "2026-03-28T10:45+01:00"),
        ("at 7:30 in the evening", "2026-03-28T19:30+01:00"),
        ("tomorrow at 3 in the afternoon", "2026-03-29T15:00+02:00"),
        ("at 6:15 in the morning", "2026-03-29T06:15+02:00"),
        ("at 10:30 at night", "2026-03-28T22:30+01:00"),
        ("tonight at 8", "2026-03-28T20:00+01:00"),
        ("at 7:30 this evening", "2026-03-28T19:30+01:00"),
        ("on 5 March 2028", "2028-03-05T09:00+01:00"),
        ("on Sunday, March 5th, 2028 at 3pm", "2028-03-05T15:00+01:00"),
        ("2026-04-01 at 3pm", "2026-04-01T15:00+02:00"),
        ("at 3pm EST", "2026-03-28T15:00-05:00"),
        ("at 3pm ET", "2026-03-28T15:00-04:00"),
        ("tomorrow 9am pst", "2026-03-29T09:00-08:00"),
        ("at 15:00 UTC", "2026-03-28T15:00+00:00"),
        ("at 3pm JST", "2026-03-29T15:00+09:00"),
        ("at 3pm UTC+5:30", "2026-03-28T15:00+05:30"),
        ("at 3pm New York time", "2026-03-28T15:00-04:00"),
        ("at 3pm Pacific Standard Time", "2026-03-28T15:00-08:00"),
        ("monday 15:00 Europe/London", "2026-03-30T15:00+01:00"),
    ],
)
def test_every_word_of_a_time_counts_at_either_end_of_a_sentence(when, meant):
    assert parse_when(when) == datetime.fromisoformat(meant).timestamp()
    for sentence in (f"me {when} to call Sam", f"call Sam {when}"):
        assert split_reminder(sentence, SATURDAY) == ("call Sam", when)


def test_a_date_that_has_passed_is_next_years():
    assert parse_when("jan 20") == datetime.fromisoformat("2027-01-20T09:00+01:00").timestamp()


@pytest.mark.parametrize(
    ("sentence", "unclear"),
    [
        ("renew on the 15th at 9am", "the 15th"),
        ("call mum in 2 days at 9am", "in 2 days"),
        ("call Sam next friday at 5pm", "next"),
        ("water the plants day after tomorrow", "day after"),
        ("take the bins out tomorrow evening at 8:00", "evening"),
        ("tomorrow call Sam at 10:00", "tomorrow"),
        ("stretch every monday", "every"),
        ("at 9am next week to pay", "next week"),
        ("pay on 4/5 at 9am", "on 4/5"),
        ("at 15:00 call Sam tomorrow", "tomorrow"),
        ("in 20m say that lunch is at 1pm", "in 20m"),
        ("tomorrow at 9:00 call Sam in the evening", "in the evening"),
        ("leave at half past 3pm", "half past"),
        ("leave 10 minutes before 3pm", "10 minutes before"),
        ("renew a week from tomorrow", "a week from"),
        ("in 1 hour 30 to stir", "30"),
        ("on 5 March 28 to renew", "28"),
        ("tomorrow at midnight to look", "at midnight"),
        ("at 3pm or 4pm call Sam", "or 4pm"),
        ("at 3pm CT scan", "CT"),
        ("call Sam tomorrow around 3pm", "tomorrow around"),
        ("in 2 hours 15 stir", "15"),
        ("tomorrow after lunch call Sam", "after lunch"),
        ("stretch every day at 9am", "every day"),
        ("stretch every other week at 9am", "every other week"),
        ("stretch weekdays at 9am", "weekdays"),
        ("stretch on Mondays at 9am", "on mondays"),
        ("call Sam tomorow at 9am", "tomorow"),
        ("at 9am tmrw call Sam", "tmrw"),
        ("call Sam yesterday at 5pm", "yesterday"),
        ("renew in January at 9am", "in january"),
        ("pay at the end of the month at 9am", "end of the month"),
        ("call mum on Christmas Eve at 9am", "on christmas eve"),
        ("tomorrow 2pm-3pm dentist", "2pm-3pm"),
        ("tomorrow 4pm-ish dentist", "4pm-ish"),
        ("dentist 2-3pm tomorrow", "2-3pm"),
        ("dentist from 2pm to 3pm", "from 2pm to"),
        ("at 3pm Berlin call Sam", "berlin"),
        ("at 3pm New York call Sam", "new york"),
    ],
)
def test_half_a_time_is_refused_and_not_taken_for_the_whole(sentence, unclear):
    with pytest.raises(BadInput, match=f"what '{unclear}' means"):
        split_reminder(sentence, SATURDAY)


def test_a_number_in_a_sentence_is_not_taken_for_its_time():
    with pytest.raises(BadInput, match="say when"):
        split_reminder("review change 15", SATURDAY)


@given(st.lists(st.sampled_from(["in", "at", "on", "0", "9", "1e9", "24:00", "d", "fri", "today", "0001-01-01", "²"])))
def test_any_phrase_is_a_time_or_is_refused(words):
    try:
        instant = parse_when(" ".join(words))
    except BadInput:
        return
    assert instant > SATURDAY.timestamp() or {"today", "0001-01-01", "0"} & set(words)


def test_a_length_is_told_from_a_time_of_day():
    assert all(map(is_length, ["30m", "in 20m", "in an hour", "in 1 hour and 30 minutes", "in half an hour"]))
    assert not any(map(is_length, ["15:00", "3pm", "tomorrow 9am", "2026-03-10", "1773136800", "after this meeting"]))


@pytest.mark.parametrize("what", ["wake Sam", "send the notes from yesterday", "catch the 5pm train", "plan Christmas"])
def test_words_of_time_that_are_plainly_the_text_stay_in_it(what):
    for sentence in (f"at 3pm {what}", f"{what} at 3pm"):
        assert split_reminder(sentence, SATURDAY) == (what, "at 3pm")
