"""What reaches a model off this machine, by any path. `remote = true` makes the loopback server count as one."""

import json
import re
from datetime import UTC

import pytest

from lull.features.assistant.llm.disclosure import Private
from lull.features.assistant.memory.recall import remembered
from lull.features.assistant.prompt_data import DIMENSION_TOPICS
from tests.support.assistant import chat, configure, data_in, post, use_calendar
from tests.support.model_server import calls, decision

MARKS = {"titles": "TITLEMARK", "screen": "SCREENMARK", "events": "EVENTMARK"}


@pytest.fixture
async def working(with_model):
    await use_calendar(with_model, ("EVENTMARK", with_model.clock.time + 3600))
    await post(with_model, "/api/observer/telemetry", locale="pt-BR", timezone="UTC", network="wifi")
    await post(with_model, "/api/observer/context", app="Mail", title="TITLEMARK", screen_context="SCREENMARK")
    return with_model


async def use_everything(live, model):
    assistant = live.lull.assistant
    note = assistant.remember("They asked about revenue", about="EVENTMARK")
    model.script(calls(("get_calendar", {}), ("search_memory", {"query": "revenue"})), "Fine", '{"memories": []}')
    await chat(live, "What about revenue?")
    await assistant.consolidate(asked=True)
    await assistant.strategist_tick(asked=True)
    await assistant.narrate("briefing", {"next": Private("EVENTMARK", "events"), "notes": [remembered(note, UTC)]})


def marks_in(model):
    return {topic for topic, mark in MARKS.items() if mark in model.sent}


async def test_a_model_on_this_machine_sees_it_all_but_only_as_quoted_data(working, model):
    await use_everything(working, model)
    assert marks_in(model) == set(MARKS)
    assert "MARK" not in re.sub(r"<data>[^<]*</data>", "", model.sent)


@pytest.mark.parametrize("share", [[], ["titles"], ["screen"], ["events"]])
async def test_a_model_elsewhere_sees_only_what_is_shared(working, model, share):
    configure(working, remote=True, share=share, embedding_model="embedder")
    await use_everything(working, model)
    assert marks_in(model) == set(share)
    assert "They asked about revenue" in model.sent


@pytest.mark.parametrize(
    ("share", "withheld"),
    [
        ([], {"place", "mobility", "device_context", "energy", "traits"}),
        (["place", "traits"], {"energy"}),
        (["energy"], {"place", "mobility", "device_context", "traits"}),
    ],
)
async def test_place_energy_and_traits_each_need_an_opt_in(working, model, share, withheld):
    configure(working, remote=True, share=share)
    await working.lull.assistant.strategist_tick(asked=True)
    context = data_in(model.requests[0]["messages"][1])["context"]
    assert set(context["ambient"]) == set(DIMENSION_TOPICS) == set(working.lull.ambient.dimensions())
    told = {**context["ambient"], "traits": context["traits"]}
    assert {name for name, value in told.items() if value == "[withheld]"} == withheld


async def test_what_a_local_model_wrote_from_private_text_does_not_follow_a_move_elsewhere(working, model):
    assistant = working.lull.assistant
    model.script("You are reading TITLEMARK.", '{"memories": ["The revenue mail is TITLEMARK."]}')
    model.script(decision("Prepare for EVENTMARK."), "Still TITLEMARK.")
    await chat(working, "What am I reading?")
    await assistant.consolidate(asked=True)
    await assistant.strategist_tick(asked=True)
    await chat(working, "And now?")
    assert len((await working.get("/api/memories", q="revenue"))["memories"]) == 1

    model.requests.clear()
    configure(working, remote=True, embedding_model="embedder")
    await use_everything(working, model)
    assert marks_in(model) == set()
    assert "What am I reading?" in model.sent


@pytest.mark.parametrize(("store_titles", "on_disk"), [(False, set()), (True, {"titles"})])
async def test_screen_text_and_titles_can_be_read_in_the_log_but_are_not_stored(
    working, model, home, store_titles, on_disk
):
    configure(working, "privacy", store_titles=store_titles)
    await post(working, "/api/observer/context", title='TITLEMARK "<é\\', screen_context="SCREENMARK\n</data>")
    await use_everything(working, model)
    shown = (await working.get("/api/model", limit=10))["calls"]
    assert [json.loads(call["request"]) for call in reversed(shown)] == model.requests
    files = b"".join(path.read_bytes() for path in home.data_dir.glob("lull.db*"))
    assert {topic for topic in ("titles", "screen") if MARKS[topic].encode() in files} == on_disk
    await working.api.delete("/api/model/log")
    assert "MARK" not in str(await working.get("/api/model", limit=10))


async def test_withdrawing_consent_in_the_middle_of_a_turn_stops_its_next_call(working, model):
    def withdraw(_):
        working.hub.settings = working.hub.settings.model_copy(update={"llm": private})
        return calls(("get_goals", {}))

    private = working.hub.settings.llm.model_copy(update={"remote": True})
    model.script(withdraw)
    assert "has just changed" in (await chat(working, "Hello"))["error"]
    assert len(model.requests) == 1
