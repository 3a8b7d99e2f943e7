import pytest

from lull import limits
from lull.features.assistant.memory import sentence_model
from tests.support.assistant import configure, notice, post
from tests.support.model_server import Failure

NOTES = [
    "The investors asked about revenue",
    "Zoë runs the café in Straße 4",
    "季度报告星期五交",
    "Встреча с юристом в среду",
    "मेरी बहन का जन्मदिन",
    "The spare key is with the neighbour",
]


async def search(live, query):
    return [memory["text"] for memory in (await live.get("/api/memories", q=query))["memories"]]


def remember_all(live):
    return [live.lull.assistant.remember(note) for note in NOTES]


async def test_words_are_found_in_any_form_and_script_with_no_model(live):
    remember_all(live)
    queries = ["What did an investor ask?", "zoe CAFE strasse", "报告什么时候交", "ЮРИСТОМ", "बहन", "keys"]
    assert [await search(live, query) for query in queries] == [[note] for note in NOTES]


async def test_a_query_is_never_read_as_syntax(live):
    remember_all(live)
    for query in ['"revenue', "revenue AND NOT (", "words:revenue*", "NEAR(revenue", "revenue'; --", "revenue\0 🙂"]:
        assert await search(live, query) == [NOTES[0]]
    assert await search(live, '*"-') == []


async def test_a_meeting_gets_its_own_notes_newest_first_and_no_strangers(live):
    assistant = live.lull.assistant
    assistant.remember("Call the plumber")
    assistant.remember("The design of the logo is final")
    assistant.remember("The investors asked about revenue")
    assistant.remember("They want a demo", about="Investor call")
    assert [n.text for n in assistant.notes_about("Investor call")] == [
        "They want a demo",
        "The investors asked about revenue",
    ]
    assert [n.text for n in assistant.notes_about("Investor update", limit=1)] == ["They want a demo"]
    assert assistant.notes_about("Database schema design review") == []
    assert assistant.notes_about("") == []


async def test_a_deleted_memory_leaves_no_trace_in_the_files(with_model, home):
    configure(with_model, embedding_model="embedder", keep_sent=0)
    remember_all(with_model)
    secret = await post(with_model, "/api/memories", text="xyzzyplugh")
    assert (await search(with_model, "xyzzyplugh"))[0] == "xyzzyplugh"
    assert (await with_model.api.delete(f"/api/memories/{secret['id']}")).status_code == 200
    assert not any(b"yzzyplugh" in path.read_bytes() for path in home.data_dir.glob("lull.db*"))
    assert (await with_model.api.delete(f"/api/memories/{secret['id']}")).status_code == 404


async def test_an_empty_or_overlong_note_is_refused(live):
    for text, status in ((" \n", 422), ("x" * (limits.NOTE_CHARS + 1), 413)):
        assert (await live.api.post("/api/memories", json={"text": text})).status_code == status


async def test_the_servers_embeddings_find_what_shares_no_word_and_each_memory_is_embedded_once(with_model, model):
    configure(with_model, embedding_model="embedder")
    model.embed = lambda text: [1, -1] if "revenue" in text or "income" in text else [-1, 1]
    remember_all(with_model)
    assert await search(with_model, "income") == await search(with_model, "income") == [NOTES[0]]
    assert [len(request["input"]) for request in model.requests] == [1 + len(NOTES), 1]
    assert (await with_model.get("/api/model"))["today"][0]["calls"] == 2


async def test_another_embedding_model_starts_afresh(with_model, model):
    remember_all(with_model)
    for name in ("one", "another"):
        configure(with_model, embedding_model=name)
        await search(with_model, "revenue")
    assert [len(request["input"]) for request in model.requests] == [1 + len(NOTES)] * 2


@pytest.mark.parametrize("embed", [Failure(501, "Start it with --embeddings"), lambda _: [], lambda _: [float("nan")]])
async def test_failing_embeddings_fall_back_to_words_and_say_so(with_model, model, embed):
    configure(with_model, embedding_model="embedder")
    model.embed = embed
    remember_all(with_model)
    assert await search(with_model, "revenue") == [NOTES[0]]
    assert "by their words alone" in notice(with_model, "Recall")
    assert notice(with_model) is None


async def test_a_folder_with_no_sentence_model_is_named(live):
    configure(live, "memory", embedding_folder="nowhere")
    remember_all(live)
    assert await search(live, "revenue") == [NOTES[0]]
    assert "nowhere needs tokenizer.json" in notice(live, "Recall")


@pytest.mark.heavy
async def test_the_downloaded_sentence_model_finds_a_paraphrase(live, home):
    remember_all(live)
    question = "I am locked out, who can let me in?"
    assert await search(live, question) == []
    sentence_model.download(sentence_model.model_folder(home, live.hub.settings.memory))
    assert (await search(live, question))[0] == NOTES[-1]


@pytest.mark.parametrize(
    ("title", "text", "about", "belongs"),
    [
        ("Kim / Sam 1:1", "She may resign", "Kim / Priya 1:1", False),
        ("Sprint review", "We are 8% over", "Budget review", False),
        ("Team sync", "New boots for the football team", "", False),
        ("1:1", "Flat 1 has the key", "", False),
        ("1:1", "Ask for feedback", "1:1", True),
        ("Team sync", "Raise on-call at the team sync", "", True),
    ],
)
async def test_a_note_on_another_person_or_meeting_is_no_preparation(live, title, text, about, belongs):
    live.lull.assistant.remember(text, about=about)
    assert bool(live.lull.assistant.notes_about(title)) == belongs


async def test_a_word_is_found_by_any_beginning_and_a_whole_word_comes_first(live):
    for note in ("The key", "A keyboard", "Meetings in Zürich"):
        live.lull.assistant.remember(note)
    for word in ("meetings", "zurich"):
        for length in range(1, len(word)):
            assert await search(live, word[:length]) == ["Meetings in Zürich"]
    assert await search(live, "key") == ["The key", "A keyboard"]
    assert await search(live, "board") == []


async def test_an_edit_leaves_nothing_of_the_old_text(with_model, model, home):
    configure(with_model, embedding_model="embedder", keep_sent=0)
    note = await post(with_model, "/api/memories", text="xyzzyplugh", about="Standup")
    await search(with_model, "standup")
    path = f"/api/memories/{note['id']}"
    assert (await with_model.api.patch(path, json={"text": " "})).status_code == 422
    assert (await with_model.api.patch(path, json={"text": "Bring cake"})).json() == note | {"text": "Bring cake"}
    assert not any(b"yzzyplugh" in file.read_bytes() for file in home.data_dir.glob("lull.db*"))
    assert await search(with_model, "cak") == ["Bring cake"]
    assert model.requests[-1]["input"] == ["cak", "Standup: Bring cake"]


async def test_a_deletion_can_be_undone_once_and_for_ten_minutes(live):
    note = await post(live, "/api/memories", text="Bring cake", about="Standup")
    path = f"/api/memories/{note['id']}"
    await live.api.delete(path)
    await live.wait("9m")
    assert await post(live, f"{path}/restore") == note
    assert await search(live, "cake") == ["Bring cake"]
    assert (await live.api.post(f"{path}/restore")).status_code == 404
    await live.api.delete(path)
    await live.wait("11m")
    assert (await live.api.post(f"{path}/restore")).status_code == 404
