from lull.core.gate.feedback import MOST_QUIETED, Feedback, Topic
from lull.settings.timing import TimingSettings

DAY = 86400


def test_a_topic_is_quiet_for_two_weeks_and_its_sender_is_not():
    feedback = Feedback(TimingSettings())
    feedback.quiet(Topic("ci", "nightly"), 0)
    assert "this topic" in feedback.quiets(Topic("ci", "nightly"), 13 * DAY)
    assert not feedback.quiets(Topic("ci", "nightly"), 14 * DAY)
    assert not feedback.quiets(Topic("ci", "deploy"), 1)
    assert not feedback.quiets(Topic("ci", None), 1)


def test_the_third_topic_quiets_the_sender():
    feedback = Feedback(TimingSettings())
    quieted = [feedback.quiet(Topic("ci", key), 0) for key in "aabc"]
    assert quieted == [Topic("ci", "a"), Topic("ci", "a"), Topic("ci", "b"), Topic("ci")]
    assert "this sender" in feedback.quiets(Topic("ci", "d"), 1)


def test_the_oldest_makes_room():
    feedback = Feedback(TimingSettings())
    for number in range(MOST_QUIETED + 1):
        feedback.quiet(Topic(str(number)), number)
    assert list(feedback.quieted) == [Topic(str(number)) for number in range(1, MOST_QUIETED + 1)]
