import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lull.features.assistant.llm.failures import ModelError
from lull.features.assistant.llm.replies import Reply

KEYS = "choices message delta content tool_calls function name arguments id index usage prompt_tokens data embedding"
KEYS += " reasoning_details extra_content type"
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
)


def chunk(**delta):
    return {"choices": [{"delta": delta}]}


def test_signed_reasoning_goes_back_whole_with_the_calls():
    sealed, signature = {"type": "reasoning.encrypted", "data": "x", "index": 1}, {"google": {"thought_signature": "s"}}
    reply = Reply()
    for piece in ({"text": "Look "}, {"text": "it up."}, {"text": None, "signature": "ok"}):
        reply.absorb(chunk(reasoning_details=[{"type": "reasoning.text", "index": 0, **piece}]))
    reply.absorb(chunk(reasoning_details=[sealed], tool_calls=[{"index": 0, "extra_content": signature}]))
    reply.absorb(chunk(tool_calls=[{"index": 0, "function": {"name": "get_goals"}}]))

    message = reply.as_message()
    thought = {"type": "reasoning.text", "index": 0, "text": "Look it up.", "signature": "ok"}
    assert (message["reasoning_details"], message["tool_calls"][0]["extra_content"]) == ([thought, sealed], signature)


def test_thinking_never_shows_while_a_reply_streams():
    reply, shown = Reply(), set()
    for character in "<think>secret</think>\n\n1 < 2":
        reply.absorb(chunk(content=character))
        shown.add(reply.text_so_far)
    assert shown == {"", "1", "1 < 2"}


def test_a_thought_that_the_template_opened_is_dropped():
    assert Reply("Let me see.</think>Hello").text == "Hello"


def test_an_endless_reply_is_cut_off():
    with pytest.raises(ModelError, match="past the limit"):
        Reply().absorb(chunk(content="x" * 100_000))


def test_arguments_given_as_an_object_are_understood():
    reply = Reply()
    call = {"function": {"name": "get_goal_progress", "arguments": {"goal_id": 3}}}
    reply.absorb({"choices": [{"message": {"tool_calls": [call]}}]})
    assert reply.record == 'get_goal_progress({"goal_id": 3})'


@given(ANY_JSON | ANY_JSON.map(lambda message: {"choices": [{"message": message}]}))
def test_any_answer_is_either_read_or_a_model_error(answer):
    reply = Reply()
    with contextlib.suppress(ModelError):
        reply.absorb(answer)
    assert isinstance(reply.record, str)
