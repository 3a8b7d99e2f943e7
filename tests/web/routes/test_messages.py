import asyncio

import pytest

from lull import limits
from tests.support.servers import running_lull


async def test_a_message_has_the_public_shape_and_a_reason(live):
    message = await live.send("build finished", title="CI", sender="ci")
    assert message == await live.get(f"/api/messages/{message['id']}")
    assert (message["status"], message["urgency"], message["delivered_at"]) == ("held", 3, None)
    assert message["created_at"] == "2026-03-10T10:00:00.000+00:00"
    assert message["history"] == [{"at": message["created_at"], "status": "held", "reason": message["reason"]}]


@pytest.mark.parametrize(
    ("urgency", "kind"), [(1, "nudge"), (2, "nudge"), (3, "advisory"), (4, "advisory"), (5, "alert")]
)
async def test_the_intervention_type_follows_the_urgency(live, urgency, kind):
    assert (await live.send(urgency=urgency))["intervention_type"] == kind


async def test_sending_an_id_again_returns_the_first_message_even_at_the_same_instant(live):
    answers = await asyncio.gather(*(live.send(f"try {n}", id="once") for n in range(8)))
    assert len({answer["content"] for answer in answers}) == 1
    assert len((await live.get("/api/messages"))["messages"]) == 1


async def test_pages_run_newest_first_and_mark_nothing_as_read(live):
    for number in range(5):
        await live.send(str(number))
    first = await live.get("/api/messages", limit=3)
    second = await live.get("/api/messages", limit=3, cursor=first["next"])
    assert [m["content"] for m in first["messages"] + second["messages"]] == list("43210")
    assert second["next"] is None
    assert len((await live.get("/api/messages", status="held"))["messages"]) == 5


async def test_blank_filters_are_none_and_a_page_that_is_too_long_is_cut(live, monkeypatch):
    monkeypatch.setattr("lull.limits.PAGE_MESSAGES", 2)
    for content in "abc":
        await live.send(content)
    for query in ({"status": "", "limit": "", "cursor": ""}, {"limit": 10**30}):
        page = await live.get("/api/messages", **query)
        rest = await live.get("/api/messages", cursor=page["next"])
        assert [[m["content"] for m in part["messages"]] for part in (page, rest)] == [["c", "b"], ["a"]]


@pytest.mark.parametrize(
    ("method", "action", "status"),
    [("DELETE", "", "withdrawn"), ("POST", "/read", "delivered"), ("POST", "/dismiss", "dropped")],
)
async def test_a_message_that_the_user_or_sender_ended_never_pops_up(live, method, action, status):
    message = await live.send()
    assert (await live.api.request(method, f"/api/messages/{message['id']}{action}")).json()["status"] == status
    screen = live.screen()
    await live.wait("5m")
    assert screen.popups == []


async def test_withdrawing_a_delivered_message_closes_its_pop_up(live):
    screen, message = live.screen(), await live.send()
    await live.wait("1s")
    assert (await live.api.delete(f"/api/messages/{message['id']}")).json()["status"] == "delivered"
    assert screen.retracted == [message["id"]]


async def test_a_bundle_shows_the_first_few_folds_a_flood_and_counts_the_rest(live):
    for number in range(30):
        await live.send(f"retry {number}", sender="flaky", urgency=4)
    for sender in "abcde":
        await live.send("done", sender=sender)
    await live.send("done", sender="a")
    screen = live.screen()
    await live.wait("1s")
    (popup,) = screen.popups
    assert popup.title == "35 things for you"
    assert popup.body.split("\n") == [
        "• flaky (30): retry 29",
        "• a: done (×2)",
        "• b: done",
        "• c: done",
        "• d: done",
        "and 1 more, from e",
    ]
    delivered = (await live.get("/api/messages", status="delivered"))["messages"]
    assert len({message["delivered_at"] for message in delivered}) == 1


async def test_a_briefing_in_a_bundle_has_its_own_lines_and_is_never_folded(live):
    for number in range(30):
        await live.send(f"advice {number}", sender="lull")
    for _ in range(2):
        await live.api.post("/api/jobs/daily_briefing/run")
    briefing = (await live.get("/api/messages"))["messages"][0]
    assert briefing["status"] == "held"
    screen = live.screen()
    await live.wait("1s")
    assert screen.popups[0].body == "• Morning briefing, below\n• lull (30): advice 29\n\nNothing to report."


async def test_no_text_leaves_for_a_screen_that_is_being_presented(live):
    screen = live.screen()
    await live.api.post("/api/observer/context", json={"presenting": True, "idle_seconds": 0})
    await live.send("secret", title="secret", sender="secret", urgency=5, reasoning="secret")
    await live.wait("1s")
    assert "secret" not in str(screen.popups[0].to_wire())


async def test_a_snoozed_bundle_comes_back_as_one(live):
    await live.send("one")
    await live.send("two")
    screen = live.screen()
    await live.wait("1s")
    await live.api.post(f"/api/deliveries/{screen.popups[0].delivery_id}/snooze")
    await live.wait("14m")
    assert [m["delivered_at"] for m in (await live.get("/api/messages"))["messages"]] == [None, None]
    await live.wait("2m")
    assert [popup.total for popup in screen.popups] == [2, 2]


async def test_show_me_everything_now(live):
    screen = live.screen()
    await live.api.put("/api/focus", json={"duration": 3600})
    await live.send(urgency=1)
    assert (await live.api.post("/api/show-everything")).json()["sent"] == 1
    await live.wait("1s")
    assert len(screen.popups) == 1


async def test_a_question_takes_one_of_its_choices_once(live):
    path = f"/api/messages/{(await live.send('Deploy?', choices=['yes', 'no']))['id']}/answer"
    answers = [await live.api.post(path, json={"choice": choice}) for choice in ("maybe", "yes", "no")]
    assert [answer.status_code for answer in answers] == [422, 200, 422]
    assert answers[1].json()["answer"] == "yes"


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"content": ', 422, "not valid JSON"),
        (b'{"content": "x", "urgency": 99}', 422, "urgency"),
        (b'{"content": "x", "urgency": true}', 422, "urgency"),
        (b'{"content": "t\\ud835"}', 422, "surrogate"),
        (b'{"content": "x", "t\\ud835": 1}', 422, ""),
        (b'{"content": "x", "urgancy": 5}', 422, "urgancy"),
        (b'{"content": "x", "expires_in": 1e999}', 422, "expires_in"),
        (b'{"content": "x", "max_wait": NaN}', 422, "max_wait"),
        (b'{"content": "x", "id": "a/b"}', 422, "id"),
        (b'{"content": " "}', 422, "content"),
        (b'{"content": "\xff"}', 422, "UTF-8"),
        (b"[]", 422, "body"),
        pytest.param(b"[" * 100_000, 422, "nested", id="nested"),
        pytest.param(b'{"content": "%b"}' % (b"x" * (limits.CONTENT_CHARS + 1)), 422, "65536", id="long"),
        pytest.param(b'{"content": "%b"}' % (b"x" * 10_000_000), 413, "limit", id="10 MB"),
    ],
)
async def test_bad_input_is_refused_with_its_cause_and_loses_nothing(live, body, status, cause):
    kept = await live.send()
    answer = await live.api.post("/api/messages", content=body)
    assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text
    assert (await live.get("/api/messages"))["messages"] == [kept]


async def test_a_body_with_no_stated_length_meets_the_same_limit(live):
    async def chunks(size):
        yield b'{"content": "x"'
        for _ in range(size):
            yield b" " * 1024
        yield b"}"

    assert (await live.api.post("/api/messages", content=chunks(10))).status_code == 200
    assert (await live.api.post("/api/messages", content=chunks(2000))).status_code == 413


async def test_waiting_time_snoozes_and_counts_outlast_a_restart(home):
    async with running_lull(home) as live:
        await live.api.put("/api/settings/interruption-mode", json={"mode": "focus"})
        waiting = await live.send("low", urgency=2, max_wait=1800)
        await live.send("low", urgency=2, max_wait=1800)
        snoozed = await live.send("later")
        await live.api.post(f"/api/messages/{snoozed['id']}/snooze", json={"duration": 7200})
        await live.wait("20m")
    async with running_lull(home, live.clock.time + 3600) as live:
        screen = live.screen()
        await live.api.put("/api/settings/interruption-mode", json={"mode": "balanced"})
        await live.wait("1h")
        assert (await live.get(f"/api/messages/{waiting['id']}"))["delivered_at"].startswith("2026-03-10T11:30")
        assert [popup.body for popup in screen.popups] == ["low (×2)", "later"]
