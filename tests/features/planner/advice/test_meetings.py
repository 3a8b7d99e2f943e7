import pytest

from lull.core.vocabulary import EventKind, Mode
from lull.features.planner.advice.meetings import meeting_advice, next_meeting_moment
from tests.support.planning import at, event, facts, note

CALL = event("Investor call", "14:00", "1h", join_url="https://meet.example/abc")


def advice(now, events=(CALL,), **given):
    return list(meeting_advice(facts(now, events=events, **given)))


def test_active_mode_prepares_ten_minutes_ahead_with_notes_and_the_reminder_ends_at_the_start():
    notes = {"Investor call": [note("They asked about revenue.")]}
    (reminder,) = advice("13:50", mode=Mode.ACTIVE, preparation=notes)
    assert reminder.content == "Investor call starts at 14:00. Prep: They asked about revenue."
    assert (reminder.urgency, reminder.until, reminder.url) == (4, CALL.start, CALL.join_url)
    assert advice("13:49", mode=Mode.ACTIVE) == advice("14:00", mode=Mode.ACTIVE) == advice("13:55") == []


@pytest.mark.parametrize("seen", [{"app": "Code"}, {"app": "firefox", "title": "Pull requests"}])
def test_typing_elsewhere_during_a_meeting_is_an_alert(seen):
    (alert,) = advice("14:03", seen=seen)
    assert (alert.urgency, alert.url) == (5, CALL.join_url)
    assert alert.content == "Investor call started at 14:00, and you seem to be missing it."


def test_renaming_a_meeting_that_is_being_missed_is_no_new_alert():
    (first,), (second,) = (advice("14:03", [event(title, "14:00")]) for title in ("Budget", "Budget (room 4)"))
    assert first.id == second.id


@pytest.mark.parametrize(
    "doubt",
    [
        {"seen": {"desk": None, "app": None}},
        {"seen": {"app": None}},
        {"seen": {"input_at": at("14:01")}},
        {"seen": {"in_call": True}},
        {"seen": {"presenting": True}},
        {"seen": {"app": "zoom.us"}},
        {"seen": {"app": "Google Chrome", "title": "Meet – abc-defg-hij"}},
        {"seen": {"app": "Google Chrome", "title": "Investor call | Our own tool"}},
        {"seen": {"app": "Google Chrome"}},
        {"joined_at": at("14:01")},
        {"events": [event("Offsite", "00:00", "24h", EventKind.AWAY), CALL]},
        {"events": [event("Declined", "14:00", kind=EventKind.FREE)]},
        {"events": [event("Brown bag", "14:00", attendance="optional")]},
        {"events": [event("🍜 Lunch", "14:00")]},
        {"settings": {"advice": {"missed_meeting": False}}},
    ],
    ids=str,
)
def test_without_positive_evidence_no_meeting_is_missed(doubt):
    assert advice("14:03", **doubt) == []


def test_the_alert_gives_a_moment_to_join_and_stops_when_it_is_too_late():
    assert advice("14:01") == advice("14:40") == []


def test_a_note_is_offered_as_a_meeting_ends_unless_there_is_one():
    (offer,) = advice("14:59", cockpit="http://127.0.0.1:5855")
    assert (offer.urgency, offer.url) == (2, "http://127.0.0.1:5855/cockpit/memory?about=Investor+call")
    assert advice("14:20", ended_early=[(CALL.start, CALL.end)])[0].id == offer.id
    assert advice("15:05", notes=[note("Send the deck", "15:01", about="Investor call")]) == []
    assert advice("15:05", notes=[note("The investor call went well", "15:01")]) == []
    assert advice("15:31") == []


def test_nobody_is_asked_what_came_of_a_meeting_that_they_missed():
    (alert,) = advice("14:03")
    assert advice("15:00", given={alert.id}) == []
    assert len(advice("15:00", given={alert.id}, joined_at=at("14:05"))) == 1


def test_only_the_two_longest_meetings_of_a_day_may_spend_a_touchpoint_on_a_note():
    events = [event("Standup", "09:00", "15m"), event("Planning", "11:00", "2h"), CALL]
    assert [advice(now, events)[0].urgency for now in ("09:15", "13:00", "15:00")] == [1, 2, 2]


def test_each_moment_at_which_advice_could_begin_is_known_ahead():
    moments = [next_meeting_moment(facts(now, events=[CALL])) for now in ("13:00", "13:50", "14:00", "14:02", "14:40")]
    assert moments == [at(time) for time in ("13:50", "14:00", "14:02", "14:02:30", "14:59")]
