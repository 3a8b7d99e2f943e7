import asyncio
import json
import time
from email.utils import formatdate

import pytest

from tests.support.assistant import chat, configure, notice, post, write_config
from tests.support.model_server import HANG, CutOff, Failure, ModelServer, Raw, calls, decision
from tests.support.servers import TUESDAY_AT_TEN, running_lull, soon


async def tick(live):
    return await live.lull.assistant.strategist_tick(asked=True)


async def test_the_daily_cap_covers_every_purpose_and_outlasts_a_restart_and_a_cleared_log(home, model):
    write_config(home, model, "daily_calls = 3\n")
    async with running_lull(home) as live:
        await chat(live, "Hello")
        await tick(live)
        await live.lull.assistant.narrate("briefing", {})
        await live.api.delete("/api/model/log")
    async with running_lull(home, TUESDAY_AT_TEN + 60) as live:
        assert "limit of 3 model calls" in (await chat(live, "Hello"))["error"]
        assert "limit of 3 model calls" in notice(live)
        assert len(model.requests) == 3
    async with running_lull(home, TUESDAY_AT_TEN + 14 * 3600) as live:
        assert "message" in await chat(live, "It is midnight")


async def test_background_calls_have_a_cap_of_their_own_that_keeps_room_for_the_reports(with_model, model):
    configure(with_model, background_calls=3)
    model.default = "Onwards."
    told = [
        await with_model.lull.assistant.narrate(kind, {}) for kind in ("goals", "goals", "briefing", "review", "review")
    ]
    assert told == ["Onwards.", None, "Onwards.", "Onwards.", None]
    assert "message" in await chat(with_model, "Hello")


async def test_calls_made_at_once_cannot_slip_past_the_cap(with_model, model):
    configure(with_model, daily_calls=2)
    await asyncio.gather(*(chat(with_model, "Hello") for _ in range(6)))
    assert len(model.requests) == 2


async def test_tokens_are_counted_for_every_call_and_estimated_where_the_server_is_silent(with_model, model):
    await chat(with_model, "Hello")
    await tick(with_model)
    model.usage = None
    await tick(with_model)
    estimated, counted, streamed = (await with_model.get("/api/model", limit=5))["calls"]
    for call in (counted, streamed):
        assert (call["tokens_in"], call["tokens_out"], call["estimated"]) == (100, 10, False)
    assert estimated["estimated"]
    assert estimated["tokens_in"] > 100
    today = (await with_model.get("/api/model"))["today"]
    assert [(row["purpose"], row["calls"]) for row in today] == [("strategist", 2), ("chat", 1)]


async def test_the_log_holds_exactly_what_the_server_received_until_it_is_pruned(with_model, model):
    await chat(with_model, "Grüße <b>")
    (call,) = (await with_model.get("/api/model", limit=5))["calls"]
    assert [json.loads(call["request"])] == model.requests
    with_model.clock.time += 8 * 86400
    with_model.lull.assistant.prune()
    (call,) = (await with_model.get("/api/model", limit=5))["calls"]
    assert (call["request"], call["tokens_in"]) == (None, 100)


@pytest.mark.parametrize("status", [429, 500, 503])
async def test_a_struggling_server_is_left_alone_for_longer_each_time(with_model, model, status):
    model.script(Failure(status), Failure(status))
    for pause, made in (("0s", 1), ("29s", 1), ("2s", 2), ("119s", 2)):
        await with_model.wait(pause)
        await tick(with_model)
        assert len(model.requests) == made
        assert f"answered {status}" in notice(with_model)
    await with_model.wait("2s")
    await tick(with_model)
    assert notice(with_model) is None


async def test_retry_after_is_honoured(with_model, model):
    model.script(Failure(429, retry_after=600))
    await tick(with_model)
    await with_model.wait("9m")
    assert "until 10:10" in (await chat(with_model, "Hello"))["error"]
    assert len(model.requests) == 1


async def test_a_refused_key_stops_all_calls_visibly_even_after_a_restart(home, model, monkeypatch):
    monkeypatch.setenv("LULL_LLM_API_KEY", "sk-wrong")
    write_config(home, model)
    model.script(Failure(401, "Incorrect key: sk-wrong"))
    async with running_lull(home) as live:
        await tick(live)
    async with running_lull(home, TUESDAY_AT_TEN + 5 * 86400) as live:
        await tick(live)
        await chat(live, "Hello")
        assert len(model.requests) == 1
        assert "401: Incorrect key: [key]. Lull has stopped" in json.dumps(await live.get("/api/observer/state"))
        monkeypatch.setenv("LULL_LLM_API_KEY", "sk-right")
        assert "message" in await chat(live, "Hello")
    assert b"sk-wrong" not in home.database.read_bytes()


async def test_testing_the_model_lifts_a_stop(with_model, model):
    model.script(Failure(402, "Out of credit"), "Hello there")
    await tick(with_model)
    assert await post(with_model, "/api/model/test") == {"reply": "Hello there"}
    assert notice(with_model) is None


async def test_a_hanging_model_delays_no_message_and_no_request(with_model, model):
    model.default = HANG
    screen, assistant = with_model.screen(), with_model.lull.assistant
    work = (tick(with_model), chat(with_model, "Hello"), assistant.narrate("briefing", {}))
    waiting = [asyncio.ensure_future(call) for call in work]
    await soon(lambda: len(model.requests) == 3)
    await with_model.send("The server is down", urgency=5)
    await post(with_model, "/api/memories", text="A note")
    await soon(lambda: screen.popups)
    assert "still waiting" in (await tick(with_model)).result
    assert not any(call.done() for call in waiting)
    model.release.set()
    await asyncio.gather(*waiting)


async def test_a_timeout_is_named_and_pauses_only_the_background(with_model, model):
    model.default = HANG
    configure(with_model, timeout=1)
    outcome = await tick(with_model)
    assert (outcome.failed, outcome.result) == (True, "The model did not answer within 1 second")
    model.default = "Here"
    configure(with_model, timeout=60)
    assert await with_model.lull.assistant.narrate("briefing", {}) is None
    assert (await chat(with_model, "Hello"))["message"]["text"] == "Here"


@pytest.mark.parametrize(
    "answer",
    [Raw("<html>Welcome</html>", "text/html"), Raw("{"), Raw("[]"), Raw('{"choices": []}'), Raw('{"choices": [7]}')],
)
async def test_an_answer_that_is_no_completion_is_a_failure_with_a_notice(with_model, model, answer):
    model.default = answer
    assert (await tick(with_model)).failed
    assert "model server" in notice(with_model)
    assert "model server" in (await chat(with_model, "Hello"))["error"]


async def test_a_server_that_is_not_running_is_named(home):
    with ModelServer() as model:
        write_config(home, model)
    async with running_lull(home) as live:
        assert f"The model server at {model.url} is down" in (await chat(live, "Hello"))["error"]


async def test_a_prompt_follows_no_redirect_and_no_proxy(with_model, model, monkeypatch):
    with ModelServer() as elsewhere:
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", elsewhere.url.removesuffix("/v1"))
        model.script(Raw("", status=307, location=f"{elsewhere.url}/chat/completions"))
        assert "307" in (await tick(with_model)).result
        assert elsewhere.requests == []


async def test_credentials_meant_for_openai_go_to_no_other_server(with_model, model, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "for-openai-alone")
    await tick(with_model)
    assert "for-openai-alone" not in str(model.headers[0])


@pytest.mark.parametrize(
    ("key", "refusal"),
    [
        ("tools", Failure(400, "registry.ollama.ai/library/gemma does not support tools")),
        ("tools", Failure(500, "tools param requires --jinja flag")),
        ("tools", Failure(404, "No endpoints found that support tool use")),
        ("tools", Failure(422, "Bad request")),
        ("response_format", Failure(400, "This response_format type is unavailable now")),
        ("temperature", Failure(400, "Unsupported value: 'temperature' does not support 0.4")),
        ("max_tokens", Failure(400, "Use 'max_completion_tokens' instead")),
    ],
)
async def test_a_feature_that_the_server_lacks_is_left_out_from_then_on(with_model, model, key, refusal):
    model.default = lambda request: refusal if key in request else decision("Ring the bank.")
    assert (await tick(with_model)).drafts[0].content == "Ring the bank."
    await tick(with_model)
    assert [key in request for request in model.requests] == [True, False, False]
    assert notice(with_model) is None


async def test_a_model_that_takes_tools_only_without_reasoning_keeps_its_tools(with_model, model):
    refusal = Failure(400, "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'.")
    model.default = lambda request: decision() if request.get("reasoning_effort") == "none" else refusal
    await tick(with_model)
    assert [("tools" in sent, sent.get("reasoning_effort")) for sent in model.requests] == [
        (True, None),
        (True, "none"),
    ]


async def test_a_routers_refusal_gives_its_providers_cause(with_model, model):
    error = {"message": "Provider returned error", "metadata": {"raw": "This model is retired"}}
    model.default = Raw(json.dumps({"error": error}), status=400)
    assert "This model is retired" in (await tick(with_model)).result


async def test_a_prompt_that_is_too_long_is_not_sent_again(with_model, model):
    model.default = Failure(400, "request (3031 tokens) exceeds the available context size")
    assert "context size" in (await tick(with_model)).result
    assert len(model.requests) == 1


async def outcomes(live):
    return [call["outcome"] for call in reversed((await live.get("/api/model", limit=9))["calls"])]


@pytest.mark.parametrize("text", ["", "<think>On and on", '{"reasoning": "On and'])
async def test_a_model_that_runs_out_of_tokens_is_a_failure_that_names_the_setting(with_model, model, text):
    model.default = CutOff(text)
    assert (await tick(with_model)).failed
    assert "llm.reply_tokens" in notice(with_model)
    assert "ran out of tokens" in (await outcomes(with_model))[0]


async def test_what_is_whole_in_a_cut_off_reply_is_used_and_the_log_says_that_it_was_cut(with_model, model):
    model.script(CutOff(decision("Ring the bank.") + "\n" * 9), CutOff("A calm day. Begin with the"), "")
    assert (await tick(with_model)).drafts[0].content == "Ring the bank."
    assert await with_model.lull.assistant.narrate("briefing", {}) == "A calm day."
    await tick(with_model)
    assert await outcomes(with_model) == ["cut off", "cut off", "empty"]


async def test_a_model_that_takes_neither_tools_nor_no_reasoning_chats_without_tools(with_model, model):
    def answer(request):
        if "reasoning_effort" in request:
            return Failure(400, "Unsupported value: 'reasoning_effort' does not support 'none' with this model.")
        return Failure(400, "Function tools with reasoning_effort are not supported") if "tools" in request else "Hi"

    model.default = answer
    assert [(await chat(with_model, "Hello"))["message"]["text"] for _ in range(2)] == ["Hi", "Hi"]
    assert len(model.requests) == 3 + 1
    assert "refuses tools" in (await post(with_model, "/api/model/test"))["warning"]


async def test_the_test_call_fails_where_chat_would(with_model, model):
    model.default = lambda request: Failure(403, "No streaming") if request.get("stream") else "Hi"
    assert "No streaming" in (await with_model.api.post("/api/model/test")).json()["detail"]
    model.default = ""
    assert "empty" in (await with_model.api.post("/api/model/test")).json()["detail"]


@pytest.mark.parametrize(
    "failure",
    [
        Failure(500, "error parsing tool call: raw='{\"support', err=unexpected end of JSON input"),
        Failure(500, "tool runner crashed"),
        Failure(400, "Failed to call a function. Please adjust your prompt."),
    ],
)
async def test_one_botched_tool_call_does_not_turn_tools_off(with_model, model, failure):
    model.script(failure, "Hi", "Hi")
    assert ["message" in await chat(with_model, "Hello") for _ in range(2)] == [True, True]
    assert ["tools" in request for request in model.requests] == [True, False, True]


LIMITED = {"error": {"code": 429, "message": "Provider returned error", "metadata": {"raw": "Slow down"}}}


@pytest.mark.parametrize(
    ("ask", "answer"),
    [
        (tick, Raw(json.dumps(LIMITED))),
        (tick, Raw(json.dumps({"choices": [{"message": {"content": ""}, **LIMITED}]}))),
        (lambda live: chat(live, "Hello"), Raw(json.dumps(LIMITED))),
        (lambda live: chat(live, "Hello"), Raw(f"data: {json.dumps(LIMITED)}\n\n", "text/event-stream")),
    ],
)
async def test_an_error_inside_a_200_counts_as_its_own_status(with_model, model, ask, answer):
    model.script(answer)
    await ask(with_model)
    assert "429: Provider returned error: Slow down" in notice(with_model)
    assert "until 10:00" in (await chat(with_model, "Hello"))["error"]


@pytest.mark.parametrize("as_date", [False, True])
async def test_a_402_with_retry_after_passes(with_model, model, as_date):
    model.script(Failure(402, "In flight", formatdate(time.time() + 300, usegmt=True) if as_date else 300))
    for pause, made in (("0s", 1), ("4m", 1), ("2m", 2)):
        await with_model.wait(pause)
        await tick(with_model)
        assert len(model.requests) == made
    assert notice(with_model) is None


SLOPPY_CALL = {"function": {"name": "get_goals", "arguments": {}}, "extra_content": {"signature": "s"}}
SLOPPY = json.dumps(
    {"choices": [{"message": {"tool_calls": [SLOPPY_CALL], "reasoning_details": [{"data": "x"}]}}], "error": None}
)


@pytest.mark.parametrize(
    "answer",
    [
        Raw(SLOPPY),
        Raw(f"data: {SLOPPY}\n\n", "text/event-stream"),
        Raw(f"data: {SLOPPY.replace('message', 'delta')}\n\n", "text/event-stream"),
    ],
)
async def test_a_sloppy_tool_call_is_answered_with_its_extra_fields_and_logged_as_sent(with_model, model, answer):
    model.script(answer, calls(("get_goals", {})), "None.")
    assert (await chat(with_model, "My goals?"))["message"]["text"] == "None."
    echoed = model.requests[1]["messages"][-2]
    assert echoed["reasoning_details"] == [{"data": "x"}]
    assert echoed["tool_calls"][0]["extra_content"] == {"signature": "s"}
    logged = (await with_model.get("/api/model", limit=3))["calls"]
    assert [json.loads(call["request"]) for call in reversed(logged)] == model.requests


async def test_an_embedding_request_holds_only_what_the_log_shows(with_model, model):
    configure(with_model, embedding_model="embedder")
    with_model.lull.assistant.remember("A note")
    await with_model.get("/api/memories", q="note")
    (call,) = (await with_model.get("/api/model", limit=3))["calls"]
    assert [json.loads(call["request"])] == model.requests == [{"model": "embedder", "input": ["note", "A note"]}]
