from contextlib import closing

import pytest

from lull.core.activity import Track
from lull.core.vocabulary import Span
from lull.features.assistant.chat import store as chat
from lull.runtime.clock import VirtualClock
from lull.runtime.retention import RetentionClock
from lull.settings.fields import DAY, HOUR
from lull.store.database import Database
from lull.store.spans import save_spans
from lull.store.values import delete_value
from tests.support.assistant import post
from tests.support.servers import PLAIN_CONFIG, TUESDAY_AT_TEN, running_lull


async def some_history(live):
    live.screen()
    await live.send("delivered", urgency=5)
    await live.send("held", urgency=1)
    await live.wait("1m")
    chat.add_message(live.hub.db, live.clock.time, "user", "hello")
    save_spans(live.hub.db, [(Track.APP, Span(TUESDAY_AT_TEN - 60, TUESDAY_AT_TEN, "Code"))])


async def left_after_pruning(live):
    await live.lull.history.prune()
    live.lull.assistant.prune()
    tables = ("messages", "chat_messages", "spans WHERE track = 'app'")
    return [live.hub.db.value(f"SELECT count(*) FROM {table}") for table in tables]


@pytest.mark.parametrize(("typed", "words"), [("6m", "6 minutes"), ("90", "90 seconds"), (90, "90 seconds")])
@pytest.mark.parametrize("key", ["retention.activity", "retention.messages", "memory.keep_chat"])
async def test_less_than_a_day_is_refused_and_named_in_words(live, home, key, typed, words):
    section, name = key.split(".")
    answer = await live.api.patch("/api/settings", json={section: {name: typed}})
    assert answer.status_code == 422
    assert f"that is {words}, and the least is 1 day" in answer.json()["detail"]
    assert home.config.read_text() == PLAIN_CONFIG


async def test_months_and_years_are_understood(live):
    for typed, days in {"6 months": 183, "1 Year": 366, "2y": 732, "1mo 2w": 44.5, "1d": 1}.items():
        assert (await live.api.patch("/api/settings", json={"retention": {"messages": typed}})).status_code == 204
        assert live.hub.settings.retention.messages == days * DAY


async def test_a_short_retention_in_the_file_loads_erases_nothing_and_is_pointed_out(home):
    home.config.write_text(f'{PLAIN_CONFIG}retention = {{activity = "6m", messages = 90}}\nmemory.keep_chat = "6m"\n')
    async with running_lull(home) as live:
        await some_history(live)
        await live.wait("1h")
        assert await left_after_pruning(live) == [2, 1, 1]
        assert any("retention.activity: that is 6 minutes" in c.detail for c in live.conditions.values())
        assert (await live.api.patch("/api/settings", json={"quiet_hours": "22:00-06:00"})).status_code == 204


async def test_shortening_says_what_it_would_erase_and_erases_that(live):
    await some_history(live)
    live.clock.time += 3 * DAY
    shorter = {"activity": "2d", "messages": "2d"}
    assert (await post(live, "/api/retention/preview", retention={"messages": "1 month"}))["question"] is None
    assert (await post(live, "/api/retention/preview", retention=shorter))["erases"] == [
        "1 message older than 2 days",
        "1 day of the timeline, older than 2 days",
    ]
    assert await left_after_pruning(live) == [2, 1, 1]
    await live.api.patch("/api/settings", json={"retention": shorter})
    assert await left_after_pruning(live) == [1, 1, 0]


@pytest.mark.parametrize("is_upgrade", [False, True])
async def test_starts_with_the_clock_two_years_ahead_prune_nothing(home, is_upgrade):
    async with running_lull(home) as live:
        await some_history(live)
    if is_upgrade:
        with closing(Database(home.database)) as db:
            delete_value(db, "retention_clock")
    for now in (TUESDAY_AT_TEN + 730 * DAY, TUESDAY_AT_TEN + 730 * DAY + HOUR, TUESDAY_AT_TEN + HOUR):
        async with running_lull(home, now) as live:
            assert await left_after_pruning(live) == [2, 1, 1]
            assert live.hub.retention.now() == pytest.approx(TUESDAY_AT_TEN, abs=2 * HOUR)


async def test_a_jump_is_believed_once_lull_has_run_with_it_for_three_days(live):
    clock = VirtualClock(TUESDAY_AT_TEN)
    clock.longest_gap = 90
    retention = RetentionClock(live.hub.db, clock)
    clock.time += 400 * DAY
    lags = []
    for _ in range(73):
        lags.append(round((clock.time - retention.now()) / DAY))
        clock.time += HOUR
    assert lags == [400] * 72 + [0]


@pytest.mark.parametrize("typed", ["forever", "1,5 years", "20 years"])
async def test_what_is_no_retention_is_quoted_as_typed_with_examples_that_would_do(live, typed):
    answer = await live.api.patch("/api/settings", json={"retention": {"messages": typed}})
    assert f"{typed!r} is not a duration of up to 10 years: write one like 90 days" in answer.json()["detail"]
