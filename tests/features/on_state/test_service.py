import json

from lull.features.on_state import service as outbound
from tests.support.gateway import book, condition, sense
from tests.support.servers import soon
from tests.support.web_server import Answer, web_server


async def listen(live, **target):
    answer = await live.api.patch("/api/settings", json={"on_state": {"$add": target}})
    assert answer.status_code == 204, answer.text


def heard(server):
    return [(news["previous_state"], news["state"]) for news in (json.loads(asked.body) for asked in server.asked)]


async def test_a_webhook_hears_each_change_in_order_and_nothing_private(live):
    with web_server(lambda _: Answer()) as server:
        await listen(live, url=server.url.replace("//", "//me:p%40ss@"), headers={"X-Key": "k"})
        await sense(live, app="Zanzibar", title="Zanzibar")
        book(live, ("Zanzibar", 0, 1))
        await live.wait("1m")
        await soon(lambda: len(server.asked) == 3)

    assert heard(server) == [(None, "available"), ("available", "in_meeting"), ("in_meeting", "transitioning")]
    assert (server.asked[0].headers["X-Key"], server.asked[0].headers["Authorization"]) == ("k", "Basic bWU6cEBzcw==")
    assert "Zanzibar" not in repr(server.asked)


async def test_a_command_gets_the_state_in_variables_and_only_for_the_states_it_chose(live, tmp_path):
    (log := tmp_path / "log").touch()
    await listen(live, command=f'echo "$LULL_STATE $LULL_BUSY $LULL_SECONDS_TO_WAIT" >> {log}', states=["deep_work"])
    await live.api.put("/api/focus", json={"duration": "50m"})
    await live.api.put("/api/focus", json={"duration": "55m"})
    await live.wait("1h")
    await live.api.put("/api/focus", json={"duration": "1m"})

    await soon(lambda: log.read_text().count("\n") == 5)
    assert log.read_text().splitlines() == [
        "available false 0",
        "deep_work true 3000",
        "deep_work true 3300",
        "transitioning false 0",
        "deep_work true 60",
    ]


async def test_after_a_failure_the_latest_state_gets_through_and_the_notice_goes(live, monkeypatch):
    monkeypatch.setattr(outbound, "FIRST_RETRY", 0.01)
    with web_server(lambda _: Answer(status=500)) as server:
        await listen(live, url=f"{server.url}/secret")
        notice = await soon(lambda: condition(live, "on_state 1 (127.0.0.1)"))
        assert (notice.level, "500" in notice.detail, "secret" in notice.detail) == ("problem", True, False)

        await sense(live, locked=True)
        server.answer = lambda _: Answer()
        await soon(lambda: condition(live, notice.name).detail == "Told the state: away.")
        assert (await live.api.delete("/api/on-state/1")).status_code == 204
        await soon(lambda: condition(live, notice.name) is None)


async def test_a_command_that_hangs_holds_up_no_message_and_no_other_listener(live, tmp_path):
    screen = live.screen()
    await listen(live, command=["sleep", "600"])
    await listen(live, command=["touch", str(tmp_path / "told")])
    await live.send(urgency=5)
    await soon(lambda: screen.popups and (tmp_path / "told").exists())


async def test_a_listener_needs_exactly_one_destination(live):
    for target in ({"states": ["away"]}, {"command": "true", "url": live.url}, {"url": "file:///etc/passwd"}):
        assert (await live.api.patch("/api/settings", json={"on_state": [target]})).status_code == 422


async def test_do_not_disturb_that_no_command_switches_off_turns_out_to_be_the_users(live):
    await listen(live, command="true")
    await live.api.put("/api/focus", json={"duration": "1h"})
    await soon(lambda: any("deep work" in each.detail for each in live.conditions.values()))
    await sense(live, idle_seconds=0, do_not_disturb=True)
    await live.api.delete("/api/focus")
    await soon(lambda: any("transitioning" in each.detail for each in live.conditions.values()))
    await live.wait("10s")
    await sense(live, idle_seconds=0, do_not_disturb=True)
    assert (await live.get("/api/observer/state"))["cause"] == "Your desktop is set to do not disturb."
