import pytest

from lull.features.assistant.llm.replies import Reply
from lull.features.assistant.strategist.decision import Silence, read_decision
from tests.support.model_server import decision

ADVICE = "Send the deck to Ana before lunch."


@pytest.mark.parametrize(
    "wrapping",
    ["{}", "```json\n{}\n```", "Here it is:\n```\n{}\n```\nHope that helps!", "<think>Is {{it}} wise?</think>\n{}"],
)
def test_a_decision_is_read_through_fences_and_thoughts(wrapping):
    assert read_decision(Reply(wrapping.format(decision(ADVICE)))).content == ADVICE


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "[]",
        "null",
        ADVICE,
        "[" * 5000,
        decision(ADVICE)[:-5],
        f"[{decision(ADVICE)}]",
        f"<think>{decision(ADVICE)}",
        decision(ADVICE, should_intervene=False),
        decision(ADVICE, should_intervene="false"),
        decision(ADVICE, should_intervene="true"),
        decision(ADVICE, should_intervene=1),
        decision(ADVICE, urgency=99),
        decision(ADVICE, urgency=0),
        decision(ADVICE, urgency="3"),
        decision(ADVICE, urgency=True),
        decision(ADVICE, intervention_type="siren"),
        decision([ADVICE]),
        decision("  ..."),
    ],
    ids=lambda reply: reply[:12],
)
def test_anything_malformed_means_silence(reply):
    assert isinstance(read_decision(Reply(reply)), Silence)


@pytest.mark.parametrize(
    "content",
    [
        "Best to stay quiet.",
        "No intervention needed.",
        "No action is required right now.",
        "There is no need to interrupt.",
        "Nothing to report.",
        "I won't disturb you.",
        "The user is in deep work.",
        "N/A",
    ],
)
def test_talk_of_staying_silent_is_not_a_message(content):
    assert isinstance(read_decision(Reply(decision(content))), Silence)


@pytest.mark.parametrize(
    "content", ["Turn on do not disturb for the afternoon.", "Keep quiet hours tonight.", "Book the user interviews."]
)
def test_advice_that_only_sounds_like_it_is_a_message(content):
    assert read_decision(Reply(decision(content))).content == content


def test_urgency_is_capped_at_four():
    assert read_decision(Reply(decision(ADVICE, urgency=5))).urgency == 4
