from lull.core.gate.feedback import MOST_QUIETED, Feedback, Subject
from lull.settings.timing import TimingSettings

DAY = 86400


def test_a_topic_is_quiet_for_two_weeks_and_its_sender_is_not():
    feedback = Feedback(TimingSettings())
    feedback.quiet(Subject("ci", "nightly"), 0)
    assert "this topic" in feedback.quiets(Subject("ci", "nightly"), 13 * DAY)
    assert not feedback.quiets(Subject("ci", "nightly"), 14 * DAY)
    assert not feedback.quiets(Subject("ci", "deploy"), 1)
    assert not feedback.quiets(Subject("ci", None), 1)


def test_the_third_topic_quiets_the_sender():
    feedback = Feedback(TimingSettings())
    quieted = [feedback.quiet(Subject("ci", key), 0) for key in "aabc"]
    assert quieted == [Subject("ci", "a"), Subject("ci", "a"), Subject("ci", "b"), Subject("ci")]
    assert "this sender" in feedback.quiets(Subject("ci", "d"), 1)


def test_the_oldest_makes_room():
    feedback = Feedback(TimingSettings())
    for number in range(MOST_QUIETED + 1):
        feedback.quiet(Subject(str(number)), number)
    assert list(feedback.quieted) == [Subject(str(number)) for number in range(1, MOST_QUIETED + 1)]
