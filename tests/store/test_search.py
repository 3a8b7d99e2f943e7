import pytest

from lull.core.draft import Draft
from lull.store import search
from lull.store.messages import set_content
from lull.store.search import Filter, bundle_of, index_some, known_senders, past_messages, scrub_index, search_messages


async def send(live, *texts, **fields):
    return [await live.lull.inbox.submit(Draft(content=text, **fields)) for text in texts]


def find(live, text):
    while index_some(live.hub.db):
        pass
    live.hub.db.execute("INSERT INTO message_search (message_search, rank) VALUES ('integrity-check', 1)")
    return [message.content for message in search_messages(live.hub.db, Filter(text), 10).messages]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("DEPLOY", ["deployed api-v2 to prod"]),
        ("prod dep", ["deployed api-v2 to prod"]),
        ("api-v2", ["deployed api-v2 to prod"]),
        ("uber", ["Überweisung 🎉"]),
        ("🎉", ["Überweisung 🎉"]),
        ("完了", ["ビルドが完了しました"]),
        ('"prod', ["deployed api-v2 to prod"]),
        ("prod OR uber", []),
        ("sender:x NEAR(*", []),
    ],
)
async def test_what_is_typed_is_words_and_never_syntax(live, typed, found):
    await send(live, "deployed api-v2 to prod", "Überweisung 🎉", "ビルドが完了しました")
    assert find(live, typed) == found


async def test_the_index_follows_changes_and_deletions_whether_or_not_it_had_caught_up(live, home):
    db = live.hub.db
    first, _ = await send(live, "alpha", "xylophone", urgency=1)
    assert find(live, "xylo") == ["xylophone"]
    (unindexed,) = await send(live, "gamma")
    set_content(db, first.id, "omega")
    set_content(db, unindexed.id, "delta")
    db.execute("DELETE FROM messages WHERE seq > ?", (first.seq,))
    await send(live, "takes a freed number")

    assert [find(live, word) for word in ("alpha", "xylo", "delta")] == [[], [], []]
    assert find(live, "omega") + find(live, "freed") == ["omega", "takes a freed number"]
    scrub_index(db)
    db.query("PRAGMA wal_checkpoint(TRUNCATE)")
    assert b"xylophone" not in home.database.read_bytes()


async def test_a_page_looks_back_over_a_fixed_stretch_and_the_next_goes_on_from_there(live, monkeypatch):
    monkeypatch.setattr(search, "STRETCH", 4)
    await send(live, "needle 1", "needle 2", *(f"hay {number}" for number in range(7)), "needle 3")
    find(live, "needle")
    pages, before = [], None
    while not pages or before:
        messages, before = search_messages(live.hub.db, Filter("needle"), 10, before)
        pages.append([message.content for message in messages])
    assert pages == [["needle 3"], [], ["needle 2", "needle 1"]]


async def test_a_bundle_is_one_entry_however_large(live):
    await send(live, *map(str, range(9)), sender="ci")
    await send(live, "urgent", urgency=4, sender="cron")
    live.screen()
    await live.wait("1s")
    await send(live, "still held", urgency=1)

    (entry,), older = past_messages(live.hub.db, 5)
    bundle = bundle_of(live.hub.db, entry.delivery_id, 3)
    assert (older, bundle.total, [message.content for message in bundle.messages]) == (None, 10, ["urgent", "7", "8"])
    assert known_senders(live.hub.db, 10) == ["ci", "cron", "unknown"]
