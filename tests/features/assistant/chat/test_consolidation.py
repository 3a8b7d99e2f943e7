import asyncio
import json

import pytest

from lull.core.vocabulary import LONG_AGO, NEVER
from lull.runtime.forgotten import ForgottenPeriod
from tests.support.assistant import chat, data_in, post, write_config
from tests.support.forgetting import carry_out
from tests.support.model_server import Failure
from tests.support.servers import running_lull, soon


def facts(*texts):
    return json.dumps({"memories": texts})


async def remembered(live):
    return [memory["text"] for memory in (await live.get("/api/memories"))["memories"]]


async def test_each_message_is_read_into_memory_once_even_across_a_restart(home, model):
    write_config(home, model)
    model.script("Noted", facts("The user's cat is Miso."), "Noted", facts("the user's cat is Miso", "Miso is ten."))
    async with running_lull(home) as live:
        await chat(live, "My cat is Miso")
        await asyncio.gather(*(live.lull.assistant.consolidate(asked=True) for _ in range(2)))
    async with running_lull(home) as live:
        assert (await live.lull.assistant.consolidate(asked=True)).result == "No new conversation"
        await chat(live, "She is ten")
        assert (await live.lull.assistant.consolidate(asked=True)).result == "Read 2 messages and kept 1 new fact"
        assert await remembered(live) == ["Miso is ten.", "The user's cat is Miso."]
    assert model.requests[-1]["model"] == "small"
    assert data_in(model.requests[-1]["messages"][1])["conversation"] == [
        {"user": "She is ten"},
        {"assistant": "Noted"},
    ]


@pytest.mark.parametrize("reply", [Failure(400, "No such model"), "Sure!", '{"memories": "cat"}', '{"memories": [1]}'])
async def test_a_failed_run_loses_nothing(with_model, model, reply):
    model.script("Noted", reply, facts("The cat is Miso."))
    await chat(with_model, "My cat is Miso")
    assert (await with_model.lull.assistant.consolidate(asked=True)).failed
    await with_model.lull.assistant.consolidate(asked=True)
    assert await remembered(with_model) == ["The cat is Miso."]


async def test_it_waits_for_the_conversation_to_end_and_for_the_user_to_be_there(with_model, model):
    assistant = with_model.lull.assistant
    model.script("Noted", facts())
    await chat(with_model, "Hello")
    assert (await assistant.consolidate()).result == "Waiting for the conversation to end"
    await with_model.wait("11m")
    await post(with_model, "/api/observer/context", locked=True)
    assert (await assistant.consolidate()).result == "No call while you are away"
    await post(with_model, "/api/observer/context", locked=False, idle_seconds=0)
    assert (await assistant.consolidate()).result == "Read 2 messages and kept 0 new facts"


async def test_a_long_conversation_is_read_in_parts(with_model, model):
    model.default = lambda request: "Noted" if request.get("stream") else facts()
    for _ in range(3):
        await chat(with_model, "word " * 350)
    results = [(await with_model.lull.assistant.consolidate(asked=True)).result for _ in range(2)]
    assert [result.partition(" and")[0] for result in results] == ["Read 4 messages", "Read 2 messages"]


async def test_forgetting_the_end_of_a_conversation_forgets_what_was_made_of_it(with_model, model):
    model.script("Hello", "Noted", facts("A secret."))
    await post(with_model, "/api/memories", text="An older note")
    await chat(with_model, "Hello")
    await with_model.wait("20m")
    await chat(with_model, "A secret")
    await with_model.lull.assistant.consolidate(asked=True)
    carry_out(with_model.lull.assistant.forget(ForgottenPeriod(with_model.clock.time - 60, NEVER)))
    assert await remembered(with_model) == ["An older note"]
    assert "secret" not in str([await with_model.get("/api/chat"), await with_model.get("/api/model", limit=9)])


async def test_a_conversation_forgotten_while_the_model_reads_it_leaves_no_memory(with_model, model):
    model.script("Noted", lambda _: model.release.wait() and facts("A secret."))
    await chat(with_model, "A secret")
    running = asyncio.ensure_future(with_model.lull.assistant.consolidate(asked=True))
    await soon(lambda: len(model.requests) == 2)
    carry_out(with_model.lull.assistant.forget(ForgottenPeriod(LONG_AGO, NEVER)))
    model.release.set()
    await running
    assert await remembered(with_model) == []


async def test_a_conversation_that_the_model_keeps_refusing_holds_up_no_later_one(with_model, model):
    model.script("Hm", *["I can't help with that."] * 3, "Noted", facts("The cat is Miso."))
    await chat(with_model, "Something odd")
    results = [(await with_model.lull.assistant.consolidate(asked=True)).result for _ in range(3)]
    await chat(with_model, "My cat is Miso")
    await with_model.lull.assistant.consolidate(asked=True)
    assert ["passed over" in result for result in results] == [False, False, True]
    assert ("odd" in str(model.requests[-1]), await remembered(with_model)) == (False, ["The cat is Miso."])
