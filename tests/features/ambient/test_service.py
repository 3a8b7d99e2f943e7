import pytest

from lull.core.events import Observed
from lull.features.ambient.store import KEPT_OUTCOMES
from lull.runtime.forgotten import ForgottenPeriod
from tests.support.ambient import FLAT, OFFICE, on_disk, potter, report
from tests.support.forgetting import carry_out
from tests.support.servers import running_lull, soon

KNOWN = "/system/observability"


async def messages(live):
    return (await live.get("/api/messages"))["messages"]


async def step_away(live, minutes):
    for idle in range(0, minutes * 60, 60):
        live.hub.tell(Observed(idle_seconds=idle))
        await live.wait("1m")


async def test_a_change_of_place_is_a_break_for_a_held_message(live):
    screen = live.screen()
    await report(live, network="wifi:77c2")
    await potter(live, 10)
    held = await live.send()
    await report(live, network="cellular")
    await potter(live, 2)
    assert not screen.popups
    await potter(live, 1)
    message = await live.get(f"/api/messages/{held['id']}")
    assert (message["status"], message["reason"]) == ("delivered", "You changed place.")


async def test_in_active_mode_a_long_stretch_proposes_a_pause_at_the_next_break(live):
    screen = live.screen()
    await live.api.put("/api/settings/interruption-mode", json={"mode": "active"})
    await potter(live, 4 * 60 + 5)
    [pause] = await messages(live)
    assert (pause["status"], screen.popups) == ("held", [])
    await step_away(live, 4)
    await potter(live, 1)
    [pause] = await messages(live)
    assert pause["status"] == "delivered"
    assert pause["content"].startswith("You have been at it for 4 hours")


async def test_the_pause_is_withdrawn_if_the_user_rests_first(live):
    screen = live.screen()
    await live.api.put("/api/settings/interruption-mode", json={"mode": "active"})
    await potter(live, 4 * 60 + 5)
    await step_away(live, 12)
    await potter(live, 2)
    assert [message["status"] for message in await messages(live)] == ["withdrawn"]
    assert not screen.popups


@pytest.mark.parametrize(("mode", "proposes"), [("balanced", True), ("active", False)])
async def test_no_pause_is_proposed_in_another_mode_or_when_turned_off(live, mode, proposes):
    live.hub.edit_settings(lambda config: config.update(ambient={"tired_after": "20m", "propose_pause": proposes}))
    await live.api.put("/api/settings/interruption-mode", json={"mode": mode})
    await potter(live, 30)
    assert ("long_stretch", "fired") in [(event.kind, event.outcome) for event in live.lull.ambient.recent_events(9)]
    assert await messages(live) == []


async def test_connecting_a_cockpit_starts_a_session(live):
    async with live.socket():
        await soon(lambda: live.engine.ambient.deadline < live.hub.now() + 100)
        await live.wait("3m")
    [event] = (await live.get(KNOWN))["patterns"]["events"]
    assert (event["kind"], event["outcome"]) == ("session_start", "fired")


async def test_what_was_learned_and_deleted_and_each_cooldown_outlast_a_restart(home):
    async with running_lull(home) as live:
        await report(live, locale="de-DE", network="wifi:77c2", geohash=OFFICE)
        await potter(live, 20)
        await live.api.put(f"{KNOWN}/places/here", json={"label": "home"})
        await live.api.delete(f"{KNOWN}/traits/region")
        await report(live, network="cellular", geohash="")
        await potter(live, 5)
        before, now = await live.get(KNOWN), live.hub.now()

    async with running_lull(home, now) as live:
        after = await live.get(KNOWN)
        assert {**after, "ambient": None} == {**before, "ambient": None}
        await report(live, locale="de-DE", network="cellular")
        await potter(live, 1)
        await report(live, network="wifi:77c2")
        await potter(live, 3)
        known = await live.get(KNOWN)
        assert known["ambient"]["place"]["value"] == "home"
        assert [trait["key"] for trait in known["traits"]] == ["language"]
        assert known["patterns"]["events"][0]["outcome"] == "cooling"


async def test_a_night_with_the_computer_switched_off_is_still_a_night(home):
    async with running_lull(home) as live:
        await report(live, network="wifi:0f1a")
        await potter(live, 5)
        morning = live.hub.now() + 8 * 3600
    async with running_lull(home, morning) as live:
        await report(live, network="wifi:0f1a")
        await potter(live, 1)
        assert live.lull.ambient.here().nights == 1


async def test_a_deleted_place_leaves_no_trace_on_disk(live, home):
    await report(live, geohash=FLAT, interactions_per_minute=3)
    await live.wait("1m")
    assert FLAT.encode() in on_disk(home)
    await live.api.delete(f"{KNOWN}/places/here")
    await report(live, geohash=FLAT, interactions_per_minute=3)
    await live.wait("20m")
    assert FLAT.encode() not in on_disk(home)


async def test_forgetting_a_period_takes_its_new_places_visits_and_events(live):
    await report(live, network="wifi:77c2")
    await potter(live, 5)
    start = live.hub.now()
    await report(live, network="cellular", geohash=FLAT)
    await potter(live, 5)
    assert len((await live.get(KNOWN))["places"]) == 2
    await step_away(live, 5)
    carry_out(live.lull.ambient.forget(ForgottenPeriod(start, live.hub.now())))
    known = await live.get(KNOWN)
    assert [place["network"] for place in known["places"]] == ["wifi:77c2"]
    assert [visit["place"] for visit in known["patterns"]["recent_places"]] == ["work"]
    assert known["patterns"]["events"] == []


async def test_places_unseen_for_the_retention_period_go_unless_the_user_named_them(live):
    live.hub.edit_settings(lambda config: config.update(retention={"activity": "1d"}))
    for network in ("wifi:0f1a", "wifi:cafe"):
        await report(live, network=network, interactions_per_minute=3)
    await live.api.put(f"{KNOWN}/places/here", json={"label": "out"})
    await live.wait("2d")
    await report(live, network="cellular", interactions_per_minute=3)
    assert [place["network"] for place in (await live.get(KNOWN))["places"]] == ["wifi:cafe"]


async def test_the_log_of_events_is_bounded(live):
    for turn in range(2 * KEPT_OUTCOMES + 50):
        live.hub.tell(Observed(app="Mail", idle_seconds=0, do_not_disturb=turn % 2 == 1))
        live.clock.time += 5
    await live.wait("5m")
    assert live.hub.db.value("SELECT count(*) FROM bridge_events") == KEPT_OUTCOMES


@pytest.mark.parametrize(
    ("corrected_with", "restarted_with", "holds"),
    [
        ({"geohash": FLAT}, None, True),
        ({"geohash": FLAT}, {"network": "4g"}, True),
        ({"battery": {"charging": True}}, {"battery": {"charging": False}}, True),
        ({"geohash": FLAT}, {"geohash": OFFICE}, False),
        ({"network": "wifi"}, {"network": "cellular"}, False),
        ({"network": "wifi:77c2"}, {"network": "wifi:0b1d"}, False),
    ],
)
async def test_a_correction_outlasts_a_restart_but_not_a_move(home, corrected_with, restarted_with, holds):
    async with running_lull(home) as live:
        await report(live, **corrected_with)
        await potter(live, 2)
        await live.api.put(f"{KNOWN}/places/here", json={"label": "home"})
    async with running_lull(home, live.clock.time + 30) as live:
        if restarted_with:
            await report(live, **restarted_with)
        await potter(live, 2)
        place = (await live.get("/api/observer/state"))["ambient"]["place"]
        assert (place["explanation"] == "You said so.") == holds
