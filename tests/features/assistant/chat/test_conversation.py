import json

from tests.support.assistant import chat, data_in, post, use_calendar
from tests.support.model_server import CutOff, Failure, Stall, calls
from tests.support.servers import soon


async def transcript(live):
    return [(message["role"], message["text"]) for message in (await live.get("/api/chat"))["messages"]]


async def read_until(lines, wanted):
    shown = ""
    while shown != wanted:
        shown += json.loads(await anext(lines))["text"]


async def test_a_reply_is_seen_before_the_model_has_finished_it(with_model, model):
    model.script(Stall("<think>hm</think>First this,", rest=" then that."))
    async with with_model.api.stream("POST", "/api/chat", json={"text": "Hello"}) as answer:
        lines = answer.aiter_lines()
        await read_until(lines, "First this,")
        model.release.set()
        last = [json.loads(line) async for line in lines][-1]
    assert last["message"]["text"] == "First this, then that."
    assert await transcript(with_model) == [("user", "Hello"), ("assistant", "First this, then that.")]
    assert model.requests[0]["model"] == "large"


async def test_closing_the_connection_stops_the_model_and_keeps_what_was_said(with_model, model):
    model.script(Stall("So far"))
    async with with_model.api.stream("POST", "/api/chat", json={"text": "Hello"}) as answer:
        await read_until(answer.aiter_lines(), "So far")
    await soon(lambda: with_model.hub.db.value("SELECT count(*) FROM chat_messages") == 2)
    assert (await transcript(with_model))[1] == ("assistant", "So far […]")
    assert (await with_model.get("/api/model", limit=1))["calls"][0]["outcome"] == "cancelled"


async def test_a_stream_that_breaks_off_is_not_taken_for_a_whole_reply(with_model, model):
    model.script(Stall("Half a"))
    model.release.set()
    assert "broke off" in (await chat(with_model, "Hello"))["error"]
    assert (await transcript(with_model))[1] == ("assistant", "Half a […]")


async def test_chat_knows_the_soul_the_context_goals_and_memories_without_any_tool(with_model, model, home):
    home.soul.write_text("Name: Ada")
    await use_calendar(with_model, ("Investor call", with_model.clock.time + 4 * 3600))
    await post(with_model, "/api/goals", title="Launch the MVP")
    await post(with_model, "/api/memories", text="The investors care about churn")
    await post(with_model, "/api/observer/context", app="Code", title="api.py")
    await chat(with_model, "What should I tell the investors?")
    told = data_in(model.requests[0]["messages"][0])
    assert told["soul"] == "Name: Ada"
    assert told["memories"] == [{"noted": "2026-03-10", "text": "The investors care about churn"}]
    assert told["goals"][0]["title"] == "Launch the MVP"
    assert told["context"]["window_title"] == "api.py"
    assert told["context"]["calendar"] == [{"title": "Investor call", "when": "14:00 to 14:30", "kind": "meeting"}]


async def test_tools_read_further_days_and_a_wrong_call_is_explained_to_the_model(with_model, model):
    await use_calendar(with_model, ("Dentist", with_model.clock.time + 7 * 86400))
    asked = [("get_calendar", {"first": "2026-03-17"}), ("get_calendar", {"first": "soon"}), ("delete_goal", {})]
    model.script(calls(*asked), "The dentist.")
    assert (await chat(with_model, "What is on next Tuesday?"))["message"]["text"] == "The dentist."
    events, wrong, unknown = map(data_in, model.requests[1]["messages"][-3:])
    assert events == [{"title": "Dentist", "when": "Tue 17 Mar 10:00 to 10:30", "kind": "meeting"}]
    assert "YYYY-MM-DD" in wrong["error"]
    assert "no such tool" in unknown["error"]


async def test_turns_still_alternate_after_a_question_went_unanswered(with_model, model):
    model.script("Hello", Failure(400, "No such model"), "Yes")
    for text in ("One", "Two", "Three"):
        await chat(with_model, text)
    turns = [(message["role"], message["content"]) for message in model.requests[-1]["messages"][1:]]
    assert turns == [("user", "One"), ("assistant", "Hello"), ("user", "Two\n\nThree")]


async def test_an_empty_reply_is_an_error_with_its_likely_cause(with_model, model):
    model.script("<think>On and on")
    assert "llm.reply_tokens" in (await chat(with_model, "Hello"))["error"]


async def test_without_a_model_chat_says_how_to_set_one_up(live):
    answer = await live.api.post("/api/chat", json={"text": "Hello"})
    assert (answer.status_code, "No model is set up" in answer.text) == (409, True)


async def test_messages_half_an_hour_apart_are_separate_conversations(with_model):
    start = with_model.clock.time
    for pause in ("0s", "5m", "2h"):
        await with_model.wait(pause)
        await chat(with_model, "Hello")
    assert with_model.lull.assistant.conversations(start, start + 86400) == 2


async def test_days_that_lull_has_not_read_or_not_listed_do_not_pass_for_free(with_model, model):
    await use_calendar(with_model, *((f"Slot {number}", with_model.clock.time + number * 60) for number in range(41)))
    model.script(calls(("get_calendar", {"first": "2026-03-25"}), ("get_calendar", {})), "I do not know.")
    await chat(with_model, "Am I free?")
    far, full = map(data_in, model.requests[1]["messages"][-2:])
    assert far == [{"warning": "Lull knows only the days from 2026-03-09 to 2026-03-24"}]
    assert "left out" in full[-1]["warning"]


async def test_what_was_said_on_another_day_carries_its_date_and_a_late_ok_confirms_nothing(with_model, model):
    model.script(calls(("propose_goal_change", {"title": "Demo"})), "Shall I?", "You are welcome.")
    assert (await chat(with_model, "My demo is tomorrow"))["message"]["proposals"]
    await with_model.wait("2d")
    assert (await chat(with_model, "ok thanks"))["message"]["text"] == "You are welcome."
    assert model.requests[-1]["messages"][1]["content"] == "(Said on 2026-03-10) My demo is tomorrow"
    assert (await with_model.get("/api/goals"))["goals"] == []


async def failures(live):
    return [message["failure"] for message in (await live.get("/api/chat"))["messages"]]


async def test_a_cut_off_reply_is_marked_and_a_retry_asks_the_same_question(with_model, model):
    model.script(CutOff("Half a"), "A whole one.")
    await chat(with_model, "Hello")
    assert "llm.reply_tokens" in (await failures(with_model))[1]
    await with_model.api.post("/api/chat/retry")
    assert model.requests[1]["messages"][1:] == [{"role": "user", "content": "Hello"}]
    assert (await transcript(with_model))[1:] == [("assistant", "Half a […]"), ("assistant", "A whole one.")]
    assert (await with_model.api.post("/api/chat/retry")).status_code == 422


async def test_a_question_that_a_crash_left_unanswered_is_marked_but_not_one_that_is_being_answered(with_model, model):
    with_model.lull.assistant.conversation.add_question("Hello")
    assert await failures(with_model) == ["The reply was stopped"]
    model.script(Stall("So far", rest="."))
    async with with_model.api.stream("POST", "/api/chat/retry") as answer:
        lines = answer.aiter_lines()
        await read_until(lines, "So far")
        assert await failures(with_model) == [None]
        assert (await with_model.api.post("/api/chat/retry")).status_code == 422
