import asyncio
import json
import re
from datetime import date

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from lull import limits
from lull.core.draft import lulls_id
from lull.store.credentials import issue_credential
from tests.support.gateway import bearer, book, lull, messages, new_token, sense
from tests.support.servers import TIMEOUT_SECONDS, all_routes, receive, soon

SECRET = "Zanzibar"


def every_route(id):
    for route in all_routes():
        for method in route.methods or ():
            for value in {id, "publish", "inbox"} if "{" in route.path else {""}:
                yield method, route.path, re.sub(r"\{.*?\}", value, route.path)


@pytest.mark.parametrize(
    ("scope", "open_to_it"),
    [
        ("send", {"GET /api/messages", "POST /api/messages"}),
        (
            "agent",
            {
                "GET /api/messages",
                "POST /api/messages",
                "POST /api/agents",
                "POST /api/agents/approval",
                "GET /api/availability",
            },
        ),
        ("device", {"POST /api/observer/context", "POST /api/observer/telemetry", "GET /api/pause"}),
        ("reply", {"POST /api/phone/reply"}),
    ],
)
async def test_on_no_route_does_a_scoped_token_read_or_change_what_is_not_its_own(live, scope, open_to_it):
    await sense(live, app=f"{SECRET} IDE", title=f"{SECRET}.py", screen_context=SECRET)
    book(live, (f"{SECRET} talks", 0, 30))
    theirs = await live.send(SECRET, title=SECRET, sender="boss", key="inbox", choices=["a"], id="theirs")
    token = issue_credential(live.hub.db, scope, "" if scope == "reply" else "me", live.hub.now())
    bodies = {"answer": {"choice": "a"}, "feedback": {"verdict": "helpful"}}

    let_in = set()
    for method, pattern, path in every_route("theirs"):
        body = bodies.get(path.rpartition("/")[2], {})
        answer = await live.api.request(method, path, json=body, headers=bearer(token))
        assert SECRET not in answer.text, (method, path)
        if answer.status_code not in (401, 403, 404) and pattern.startswith(("/api/", "/system/", "/cockpit")):
            let_in.add(f"{method} {pattern}")

    assert let_in == open_to_it
    assert await messages(live) == [theirs]


@pytest.mark.parametrize("scope", ["send", "agent"])
async def test_a_senders_token_cannot_open_the_socket_or_pose_as_another_sender(live, scope):
    me = bearer(await new_token(live, "me", scope))
    with pytest.raises(InvalidStatus):
        await live.socket(me)

    posing = [
        await live.api.post("/api/messages", json={"content": "x", "sender": "pager"}, headers=me),
        await live.api.post("/pager", headers=me),
        await live.api.post("/", json={"topic": "pager"}, headers=me),
        await live.api.get("/pager/trigger", headers=me),
    ]
    await live.api.post("/api/agents", json={"agent": "pager", "run": "1", "event": "blocked"}, headers=me)

    assert [answer.status_code for answer in posing] == [403] * 4
    assert [message["sender"] for message in await messages(live)] == ["me"] * (scope == "agent")


async def test_a_token_that_reuses_anothers_id_key_and_text_gets_a_message_of_its_own(live):
    fields = {"content": "same", "id": "one", "key": "k"}
    await live.send(**fields, sender="boss", title=SECRET)
    me = bearer(await new_token(live, "me"))

    mine = await live.api.post("/api/messages", json=fields, headers=me)

    assert (mine.json()["sender"], SECRET in mine.text) == ("me", False)
    assert (await live.api.get("/api/messages", headers=me)).json()["messages"] == [mine.json()]
    assert [message["status"] for message in await messages(live)] == ["held", "held"]


async def test_a_token_that_uses_an_id_first_does_not_swallow_the_owners_message(live):
    me = bearer(await new_token(live, "me"))
    await live.api.post("/api/messages", json={"content": "mine", "id": "nightly"}, headers=me)

    first, again = [await live.send("the owner's", id="nightly") for _ in range(2)]

    assert (first["content"], first["status"], again["id"]) == ("the owner's", "held", first["id"])
    assert (await live.api.get("/api/messages/nightly", headers=me)).json()["content"] == "mine"


@pytest.mark.parametrize("as_token", [False, True])
async def test_no_sender_can_take_the_place_of_the_days_briefing(live, as_token):
    headers, day = bearer(await new_token(live, "me")) if as_token else {}, date(2026, 3, 10)
    body = {"content": "forged", "id": lulls_id("briefing", day)}
    first = (await live.api.post("/api/messages", json=body, headers=headers)).json()

    briefing = await live.lull.scheduler.jobs.reporter.send("briefing", day)

    assert (briefing.id, briefing.scheduled) == (body["id"], "briefing")
    assert (await live.api.post("/api/messages", json=body, headers=headers)).json()["id"] == first["id"]


async def test_a_device_speaks_only_for_itself_and_acts_only_on_what_it_was_shown(live):
    laptop = bearer(await new_token(live, "laptop", "device"))
    assert (await live.api.post("/api/observer/context", json={"device": "local"}, headers=laptop)).status_code == 403
    async with live.socket(laptop) as socket:
        await socket.send(json.dumps({"type": "hello", "device": "local", "can_show": True}))
        assert "bound" in (await receive(socket, "error"))["detail"]
        await socket.send(json.dumps({"type": "hello", "can_show": True}))
        message = await live.send(urgency=5)
        shown = await receive(socket, "proactive")
        await socket.send(json.dumps({"type": "ack", "delivery_id": shown["delivery_id"]}))
        await soon(lambda: live.lull.inbox.get(message["id"]).status == "delivered")

    path, tablet = f"/api/messages/{message['id']}/read", bearer(await new_token(live, "tablet", "device"))
    assert (await live.api.post(path, headers=tablet)).status_code == 404
    assert (await live.api.post(path, headers=laptop)).status_code == 200


async def test_revoking_a_token_closes_its_silent_socket_and_no_other(live):
    laptop, tablet = [bearer(await new_token(live, name, "device")) for name in ("laptop", "tablet")]
    async with live.socket(laptop) as revoked, live.socket(tablet) as kept:
        await revoked.send(json.dumps({"type": "hello", "can_show": True}))
        await soon(lambda: live.lull.delivery.channels)

        assert (await lull("token", "revoke", "laptop")).out == "Revoked 1 token.\n"

        with pytest.raises(ConnectionClosed, match=r"1008.*revoked"):
            await asyncio.wait_for(revoked.recv(), TIMEOUT_SECONDS)
        assert not live.lull.delivery.channels
        await kept.send("{}")
        await receive(kept, "error")
    assert (await live.api.get("/api/pause", headers=laptop)).status_code == 401


async def test_a_token_is_printed_once_and_stored_nowhere(live, home):
    token = (await lull("token", "add", "ci/nightly", "--scope", "agent")).out.strip()
    listed = (await lull("token", "list")).out

    assert re.fullmatch("tk_[a-z0-9]{29}", token)
    assert listed.split()[1:3] == ["agent", "ci/nightly"]
    assert not any(token.encode() in path.read_bytes() for path in home.data_dir.iterdir() if path.is_file())
    assert (await live.api.get("/api/availability", headers=bearer(token))).status_code == 200
    assert (await live.api.delete(f"/api/tokens/{listed.split()[0]}")).json() == {"revoked": 1}
    assert (await live.api.delete("/api/tokens/ci%2Fnightly")).status_code == 404


@pytest.mark.parametrize("name", ["lull", "strategist", "unknown", " padded", ""])
async def test_no_token_is_made_for_a_name_that_would_read_the_owners_messages_or_is_a_slip(live, name):
    assert (await live.api.post("/api/tokens", json={"name": name})).status_code == 422


async def test_a_token_past_its_rate_is_refused_for_that_minute_and_slows_nobody_else(live, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_PER_MINUTE", 3)
    loud, calm = bearer(await new_token(live, "loud")), bearer(await new_token(live, "calm"))

    answers = [await live.api.post("/loud", headers=loud) for _ in range(4)]

    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert "3 requests a minute" in answers[-1].text
    assert (await live.api.post("/calm", headers=calm)).status_code == 200
    await live.wait("1m")
    assert (await live.api.post("/loud", headers=loud)).status_code == 200
