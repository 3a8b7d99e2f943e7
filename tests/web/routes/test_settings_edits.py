from tests.support.gateway import messages


async def test_a_muted_senders_messages_are_held_until_the_mute_ends_and_nobody_elses_are(live, home):
    screen = live.screen()
    muted = await live.api.post("/api/mutes", json={"sender": 'ci."nightly"', "duration": "1h"})
    await live.send("muted", sender='ci."nightly"', urgency=4)
    await live.send("heard", sender="ci", urgency=4)
    await live.wait("59m")
    assert muted.json() == {"muted_until": "2026-03-10T11:00:00.000+00:00"}
    assert (await messages(live))[0]["reason"] == "You muted its sender until 11:00."

    await live.wait("1m")
    assert [popup.body for popup in screen.popups] == ["heard", "muted"]


async def test_a_hundred_alarms_from_one_sender_are_two_pop_ups_and_drown_nobody(live):
    screen = live.screen()
    for number in range(100):
        await live.api.post("/loud?priority=5", content=f"alarm {number}")
        await live.wait("0.1s")
    await live.send("the other one", sender="calm", urgency=4)
    await live.wait("5m")

    first, rest = screen.popups
    assert first.body == "alarm 0"
    assert rest.body == "• loud (99): alarm 99\n• calm: the other one"
