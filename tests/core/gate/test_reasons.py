import pytest

from tests.support.timeline import Timeline

RODE_ALONG = "It rode along with another message that was due."


@pytest.fixture
def day():
    day = Timeline()
    day.work_in("Code")
    day.wait("2m")
    return day


@pytest.mark.parametrize(
    ("fields", "ending"),
    [
        ({}, "It waits for the next break, for 1 hour at most."),
        ({"requested": True}, "It waits for the next break, for 5 minutes at most, as you are expecting it."),
        ({"urgency": 4, "requested": True, "max_wait": 120}, "for 2 minutes at most, as you are expecting it."),
        ({"urgency": 2, "requested": True}, "for 5 minutes at most, as you are expecting it."),
        ({"urgency": 2}, "the end of a meeting."),
    ],
)
def test_a_held_message_says_how_long_it_may_wait(day, fields, ending):
    assert day.reason(day.send(**fields)).endswith(ending)


def test_only_the_message_that_was_due_gives_the_cause_of_a_bundle(day):
    riders = [day.send(urgency=1), day.send(max_wait="30m")]
    day.wait("1m")
    due = day.send(max_wait="2m")
    day.wait("2m")
    assert [day.reason(id) for id in (due, *riders)] == ["Its longest wait, 2 minutes, was over.", *[RODE_ALONG] * 2]


def test_what_goes_with_an_alarm_does_not_claim_to_be_one(day):
    rider, alarm = day.send(), day.send(urgency=5)
    assert (day.reason(rider), day.reason(alarm)) == (RODE_ALONG, "Urgency 5 waits for no break.")


def test_a_mute_with_no_end_is_put_into_words():
    day = Timeline(senders={"ci": {"muted_until": "9999-12-31T23:59:59Z"}})
    assert day.reason(day.send(sender="ci")) == "You muted its sender until further notice."
