import pytest

from lull.core.availability import availability
from lull.core.requests import AwaitBreak, DeclareBlock
from tests.support.timeline import Timeline


def test_the_next_good_time_is_after_the_block_and_every_meeting_that_follows_it_at_once():
    day = Timeline("10:00")
    day.tell(DeclareBlock(1800))
    day.book("10:20", "11:00")
    day.book("11:00", "11:30")
    day.book("11:45", "12:00")
    assert availability(day.engine) == (False, False, True, "The user is in a focus block.", day.at("11:30"))

    day.until("11:30")
    assert availability(day.engine) == (True, True, False, "The user is at a break.", day.now)


def test_in_quiet_hours_it_is_the_morning():
    night = Timeline("22:00")
    assert availability(night.engine).next_good_time == night.at("07:00", days=1)


@pytest.mark.parametrize(
    ("mode", "flags", "reason"),
    [
        ("balanced", {}, "deep work"),
        ("balanced", {"in_call": True}, "meeting"),
        ("balanced", {"locked": True}, "away"),
        ("focus", {}, "Focus mode"),
    ],
)
def test_no_time_is_promised_where_no_clock_says_one(mode, flags, reason):
    day = Timeline(mode=mode)
    day.work_in("Code", **flags)
    day.wait("5m")
    seen = availability(day.engine)
    assert (seen.good_time, reason in seen.reason, seen.next_good_time) == (False, True, None)


def test_a_seam_is_a_break_for_one_who_waits_though_nothing_is_held():
    day = Timeline()
    day.work_in("Code")
    day.wait("20m")
    day.work_in("Spotify")
    breaks = []
    for _ in range(30):
        day.tell(AwaitBreak())
        breaks.append(availability(day.engine).at_break)
        day.wait("5s")
    assert (breaks[0], any(breaks)) == (False, True)


@pytest.mark.parametrize(("mode", "at_break"), [("active", True), ("balanced", False)])
def test_in_active_mode_all_free_time_at_the_desk_is_a_break(mode, at_break):
    day = Timeline(mode=mode)
    day.work_in("Mail")
    assert availability(day.engine).at_break == at_break
