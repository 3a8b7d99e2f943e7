"""Against a real llama-server. The tiny model judges at chance: this proves the plumbing, not the advice.

Set LULL_TEST_GGUF to a chat model's file, and put `llama-server` on PATH.
"""

import json
import os
import re
import subprocess
from types import SimpleNamespace

import pytest

from lull.features.assistant.strategist.decision import Decision
from tests.support.assistant import chat, configure, notice, post, use_calendar, write_config
from tests.support.servers import eventually, running_lull

pytestmark = [pytest.mark.heavy, pytest.mark.needs("llama-server"), pytest.mark.timeout(900)]

KEY = "sk-llama"


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    log = tmp_path_factory.mktemp("llama") / "log"
    options = f"--host 127.0.0.1 --port 0 --offline -c 2048 --seed 1 --api-key {KEY} --embeddings --pooling mean"
    with log.open("w") as output:
        command = ["llama-server", "-m", os.environ["LULL_TEST_GGUF"], *options.split()]
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        address = eventually(lambda: re.search(r"listening on (http://127\.0\.0\.1:\d+)", log.read_text()))
        yield SimpleNamespace(url=f"{address[1]}/v1")
    finally:
        process.terminate()
        process.wait()


@pytest.fixture
async def real(home, llama, monkeypatch):
    monkeypatch.setenv("LULL_LLM_API_KEY", KEY)
    write_config(home, llama, 'reply_tokens = 250\ntimeout = "10m"\nnarrative_wait = "10m"\n')
    home.soul.write_text("Name: Ada\nHealth comes first.")
    async with running_lull(home) as live:
        live.api.timeout = 600
        await post(live, "/api/goals", title="Launch the MVP", due_date="2026-03-13")
        await use_calendar(live, ("Investor call", live.clock.time + 4 * 3600))
        yield live


async def latest_call(live):
    return (await live.get("/api/model", limit=1))["calls"][0]


async def test_chat_streams_in_pieces_and_the_server_counts_the_tokens(real):
    answer = await real.api.post("/api/chat", json={"text": "What should I do today?"})
    *pieces, last = map(json.loads, answer.text.splitlines())
    assert len(pieces) > 1
    assert "".join(piece["text"] for piece in pieces) == last["message"]["text"]
    call = await latest_call(real)
    assert (call["outcome"], call["estimated"]) == ("ok", False)
    assert call["tokens_in"] > 100


async def test_a_model_that_calls_no_tools_still_decides_by_the_schema(real):
    outcome = await real.lull.assistant.strategist_tick(asked=True)
    assert not outcome.failed
    Decision.model_validate_json((await latest_call(real))["reply"])
    assert all(draft.urgency <= 4 for draft in outcome.drafts)


async def test_a_conversation_is_consolidated_once(real):
    configure(real, reply_tokens=20)
    await chat(real, "My sister is called Ines.")
    configure(real, reply_tokens=600)
    assert (await real.lull.assistant.consolidate(asked=True)).result.startswith("Read 2 messages")
    assert (await real.lull.assistant.consolidate(asked=True)).result == "No new conversation"


async def test_the_briefing_keeps_its_meeting_whatever_the_model_writes(real):
    (briefing,) = (await post(real, "/api/jobs/daily_briefing/run"))["messages"]
    assert re.search("14:00.*Investor call", briefing["content"])
    assert (await latest_call(real))["purpose"] == "briefing"


async def test_the_servers_embeddings_join_recall(real):
    configure(real, embedding_model="any")
    for note in ("The cat is called Miso", "Invoices go out on Fridays"):
        real.lull.assistant.remember(note)
    assert (await real.get("/api/memories", q="When do invoices go out?"))["memories"][0]["text"].startswith("Invoices")
    assert real.hub.db.value("SELECT count(*) FROM memory_vectors") == 2


async def test_a_prompt_past_the_context_is_explained(real):
    assert "context size" in (await chat(real, "a b " * 2000))["error"]


async def test_a_wrong_key_stops_all_calls(real, monkeypatch):
    monkeypatch.setenv("LULL_LLM_API_KEY", "sk-wrong")
    for _ in range(2):
        await chat(real, "Hello")
    assert "stopped" in notice(real)
    assert (await real.get("/api/model"))["today"][0]["calls"] == 1
