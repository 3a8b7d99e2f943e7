import json

from lull.features.clients import service as clients
from tests.support.servers import TUESDAY_AT_TEN, receive, running_lull, soon


async def hello(live, socket, device="laptop", **abilities):
    known = len(live.lull.delivery.channels)
    await socket.send(json.dumps({"type": "hello", "device": device, "can_show": True, **abilities}))
    await soon(lambda: len(live.lull.delivery.channels) > known)


async def ack(socket, delivery):
    await socket.send(json.dumps({"type": "ack", "delivery_id": delivery["delivery_id"]}))


async def test_a_message_is_delivered_when_the_client_acknowledges_it(live):
    async with live.socket() as socket:
        await hello(live, socket)
        message = await live.send("Q1 is behind", reasoning="Velocity fell")
        shown = await receive(socket, "proactive")
        assert (
            shown.items()
            >= {k: message[k] for k in ("id", "content", "urgency", "intervention_type", "reasoning")}.items()
        )
        assert message["id"] in live.hub.engine.held
        await ack(socket, shown)
        await soon(lambda: live.lull.inbox.get(message["id"]).status == "delivered")


async def test_what_was_not_acknowledged_comes_again_as_one_bundle_after_a_reconnect(live):
    async with live.socket() as socket:
        await hello(live, socket)
        first = await live.send("one")
        await receive(socket, "proactive")
    await soon(lambda: not live.lull.delivery.channels)
    second = await live.send("two", urgency=4)
    async with live.socket() as socket:
        await hello(live, socket)
        bundle = await receive(socket, "proactive_bundle")
    assert [item["id"] for item in bundle["items"]] == [second["id"], first["id"]]


async def meet_a_remote_sensor(home):
    async with running_lull(home) as live, live.socket() as sensor:
        await hello(live, sensor, "studio", desktop=True)


async def test_after_a_restart_a_cockpit_gets_nothing_before_the_remote_sensor_has_reported(home):
    await meet_a_remote_sensor(home)
    async with running_lull(home) as live, live.socket() as cockpit:
        await hello(live, cockpit, "studio")
        message = await live.send()
        await live.api.post("/api/observer/context", json={"device": "studio", "idle_seconds": 0, "in_call": True})
        alert = await live.send("fire", urgency=5)

        assert (await receive(cockpit, "proactive", "proactive_bundle"))["id"] == alert["id"]
        assert "in a meeting" in (await live.get(f"/api/messages/{message['id']}"))["reason"]


async def test_a_remote_sensor_that_does_not_come_back_is_waited_for_only_once(home, monkeypatch):
    await meet_a_remote_sensor(home)
    for timeout in (0.05, 3600):
        monkeypatch.setattr(clients, "SENSORS_RETURN_WITHIN", timeout)
        async with running_lull(home, TUESDAY_AT_TEN + timeout) as live, live.socket() as cockpit:
            await hello(live, cockpit)
            message = await live.send(urgency=5)
            await ack(cockpit, await receive(cockpit, "proactive"))
            await soon(lambda id=message["id"]: live.lull.inbox.get(id).status == "delivered")


async def test_a_client_that_says_no_hello_gets_copies_and_counts_for_nothing(live):
    async with live.socket() as watcher, live.socket() as client:
        await hello(live, client)
        message = await live.send()
        await ack(watcher, await receive(watcher, "proactive"))
        await watcher.send("{")
        await receive(watcher, "error")
        assert live.lull.inbox.get(message["id"]).status == "held"


async def test_the_presence_comes_on_connecting_and_on_change(live):
    async with live.socket() as socket:
        assert (await receive(socket, "ambient"))["state"] == "waiting"
        message = await live.send(urgency=1)
        assert (await receive(socket, "ambient"))["state"] == "has_insight"
        await live.api.delete(f"/api/messages/{message['id']}")
        assert (await receive(socket, "ambient"))["state"] == "waiting"
