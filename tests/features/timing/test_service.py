import json
import sqlite3
from contextlib import closing
from copy import deepcopy

import pytest

from lull.core.events import Observed
from lull.core.timing.habits import Move
from lull.runtime.forgotten import ForgottenApp, ForgottenPeriod
from lull.store.database import MIGRATIONS
from lull.store.values import read_value
from tests.support.forgetting import carry_out
from tests.support.servers import running_lull


async def work(live, app, minutes, title="a secret title"):
    for _ in range(2 * minutes):
        live.hub.tell(Observed(app=app, title=title, idle_seconds=0))
        await live.wait("30s")


async def rate(live, message, verdict):
    answer = await live.api.post(f"/api/messages/{message['id']}/feedback", json={"verdict": verdict})
    assert answer.status_code == 200, answer.text
    return answer.json()["effect"]


async def delivered_at_a_seam(live, *contents):
    live.screen()
    await work(live, "Code", 10)
    messages = [await live.send(content) for content in contents]
    await work(live, "Code", 10)
    await work(live, "Mail", 2)
    messages = [await live.get(f"/api/messages/{message['id']}") for message in messages]
    assert {message["status"] for message in messages} == {"delivered"}
    return messages


async def test_not_useful_quiets_a_sender_but_never_urgency_4(live):
    assert "will not interrupt" in await rate(live, await live.send(sender="news"), "not_useful")
    later = [await live.send(f"story {urgency}", sender="news", urgency=urgency) for urgency in (2, 3, 4, 5)]
    assert [message["urgency"] for message in later] == [1, 1, 4, 5]
    assert "not useful" in later[0]["history"][0]["reason"]
    assert (await live.send(sender="ci"))["urgency"] == 3


async def test_helpful_or_the_user_lifts_the_quiet(live):
    first, second = await live.send(sender="news"), await live.send(sender="ci", key="nightly")
    await rate(live, first, "not_useful")
    await rate(live, second, "not_useful")
    assert [topic["key"] for topic in (await live.get("/api/timing"))["quieted"]] == [None, "nightly"]
    assert "may interrupt again" in await rate(live, first, "helpful")
    assert (await live.api.delete("/api/timing?sender=ci")).json()["quieted"] == []
    assert (await live.api.delete("/api/timing?sender=ci")).status_code == 404


async def test_not_now_teaches_timing_once_for_a_bundle(live):
    first, second = await delivered_at_a_seam(live, "one", "two")
    answer = await live.api.post(f"/api/deliveries/{first['delivery_id']}/feedback", json={"verdict": "not_now"})
    assert "avoid moments like that" in answer.json()["effect"]
    await rate(live, second, "not_now")
    assert (await live.get("/api/timing"))["extra_wait"] == 0.1

    await work(live, "Mail", 10)
    await work(live, "Code", 20)
    third = await live.send("three")
    await work(live, "Mail", 2)
    assert (await live.get(f"/api/messages/{third['id']}"))["status"] == "held"


async def test_not_now_on_what_never_popped_up_teaches_nothing(live):
    assert "no moment to learn from" in await rate(live, await live.send(), "not_now")
    assert (await live.get("/api/timing"))["extra_wait"] == 0


@pytest.mark.parametrize(("id", "verdict", "status"), [("known", "meh", 422), ("unknown", "helpful", 404)])
async def test_a_wrong_verdict_or_id_is_refused(live, id, verdict, status):
    await live.send(id="known")
    assert (await live.api.post(f"/api/messages/{id}/feedback", json={"verdict": verdict})).status_code == status


async def test_a_delivery_is_judged_five_minutes_later_beside_at_once(live):
    await delivered_at_a_seam(live, "one")
    assert (await live.get("/api/timing"))["week"] is None
    await work(live, "Mail", 5)
    assert (await live.get("/api/timing"))["week"] == {"messages": 1, "cut_in": 0, "cut_in_at_once": 1, "wait": 660}


async def test_what_is_learned_outlives_a_restart_holds_no_title_and_can_be_reset(home):
    async with running_lull(home) as live:
        await rate(live, await live.send(sender="news"), "not_useful")
        for app in ["Code", "Mail"] * 5:
            await work(live, app, 6)
        before = await live.get("/api/timing")
    assert [(switch["from"], switch["to"]) for switch in before["seams"]] == [("Code", "Mail"), ("Mail", "Code")]
    assert b"secret title" not in home.database.read_bytes()

    async with running_lull(home, now=live.clock.time) as live:
        after = await live.get("/api/timing")
        assert (after["seams"], after["quieted"]) == (before["seams"], before["quieted"])
        assert live.engine.seams.learned.habits.goes_on(Move("Code", "Mail", False)) < 0.3
        await live.api.delete("/api/timing")
    async with running_lull(home, now=live.clock.time) as live:
        knowledge = json.dumps(await live.get("/api/timing"))
    assert "Mail" not in knowledge
    assert "news" not in knowledge


async def test_forgetting_an_app_or_a_period_leaves_no_name_behind(live):
    def stored():
        return json.dumps(read_value(live.hub.db, "timing"))

    for app in ["Code", "Mail", "Tinder"] * 3:
        await work(live, app, 6)
    live.hub.checkpoint()
    carry_out(live.lull.timing.forget(ForgottenApp("tinder")))
    assert "Mail" in stored()
    assert "Tinder" not in stored()
    carry_out(live.lull.timing.forget(ForgottenPeriod(live.clock.time - 3600, live.clock.time)))
    assert "Mail" not in stored()


async def withdraw(live, message):
    return await live.api.delete(f"/api/messages/{message['id']}/feedback")


async def quieted(live):
    return [(quiet["sender"], quiet["key"]) for quiet in (await live.get("/api/timing"))["quieted"]]


async def test_not_useful_on_plain_messages_quiets_only_the_same_text(live):
    for text in ("lunch?", "tea?", "coffee?", "cake?"):
        assert "this same text" in await rate(live, await live.send(text), "not_useful")
    assert (await live.send("backup FAILED"))["urgency"] == 3
    message = await live.send("soup?")
    await live.api.post(f"/api/messages/{message['id']}/read")
    await rate(live, message, "not_useful")
    assert (await live.send("soup?"))["urgency"] == 1


@pytest.mark.parametrize("then", ["not_now", "helpful", None])
async def test_changing_or_withdrawing_not_useful_lifts_the_quiet(live, then):
    message = await live.send(sender="news")
    await rate(live, message, "not_useful")
    effect = await rate(live, message, then) if then else (await withdraw(live, message)).json()["effect"]
    assert "news may interrupt again" in effect
    assert (await live.send("more", sender="news"))["urgency"] == 3


async def test_what_is_quiet_follows_from_the_ratings_that_are_left(live):
    a, b, c, praised = [await live.send(key, sender="ci", key=key) for key in "abcd"]
    for message in (a, b, c):
        await rate(live, message, "not_useful")
    await rate(live, praised, "helpful")
    assert ("ci", None) not in await quieted(live)
    await withdraw(live, praised)
    assert ("ci", None) in await quieted(live)
    await withdraw(live, a)
    assert await quieted(live) == [("ci", "b"), ("ci", "c")]
    assert (await withdraw(live, a)).status_code == 404

    await live.api.delete("/api/timing?sender=ci&key=b")
    await rate(live, a, "not_now")
    assert await quieted(live) == [("ci", "c")]
    assert [given["id"] for given in (await live.get("/api/timing"))["ratings"]] == [a["id"], c["id"]]


async def test_withdrawing_not_now_undoes_the_wait_and_the_habit_after_a_restart(home):
    async with running_lull(home) as live:
        first, second = await delivered_at_a_seam(live, "one", "two")
        before = deepcopy(live.engine.seams.learned.habits.moves)
        await live.api.post(f"/api/deliveries/{first['delivery_id']}/feedback", json={"verdict": "not_now"})
        assert live.engine.seams.learned.habits.moves != before
    async with running_lull(home, now=live.clock.time) as live:
        await withdraw(live, first)
        assert (await live.get("/api/timing"))["extra_wait"] == 0.1
        await rate(live, second, "helpful")
        assert (await live.get("/api/timing"))["extra_wait"] == 0
        assert live.engine.seams.learned.habits.moves == before


async def test_ratings_stored_by_the_first_release_can_be_taken_back(home):
    async with running_lull(home) as live:
        for message in (await live.send("tea?"), await live.send(id="news", sender="news")):
            await rate(live, message, "not_useful")
    with closing(sqlite3.connect(home.database)) as db:
        as_released = json.dumps([[sender, None, live.clock.time] for sender in ("unknown", "news")])
        db.execute("UPDATE named_values SET json = ? WHERE name = 'quieted'", (as_released,))
        db.executescript("""DROP INDEX verdicts_by_time;
            ALTER TABLE verdicts DROP COLUMN rated_at; ALTER TABLE verdicts DROP COLUMN popup_at""")
        db.executescript(next(MIGRATIONS.glob("*_ratings.sql")).read_text())
    async with running_lull(home, now=live.clock.time + 60) as live:
        assert (await live.send("backup FAILED"))["urgency"] == 3
        await withdraw(live, {"id": "news"})
        assert [quiet["text"] for quiet in (await live.get("/api/timing"))["quieted"]] == ["tea?"]
