import json

import pytest

from lull.core.draft import LULL, Draft
from lull.store.messages import open_tickets
from tests.support.gateway import book, condition, lull, messages, ntfy_server, sense
from tests.support.servers import running_lull, soon
from tests.support.web_server import Answer, web_server


@pytest.fixture
async def ntfy(tmp_path):
    async with ntfy_server(tmp_path) as server:
        yield server


async def set_up(live, **fields):
    answer = await live.api.patch("/api/phone", json=fields)
    assert answer.status_code == 200, answer.text


async def settle(live):
    """Until no delivery is on its way."""
    await live.wait("0s")
    await soon(lambda: not any(task.get_name() == "Delivery" for task in live.hub._tasks))
    await live.wait("0s")


async def press(live, button):
    return await live.api.post(button["url"], content=button["body"], headers=button["headers"])


@pytest.mark.needs("ntfy")
async def test_what_is_urgent_reaches_the_phone_once_through_an_outage_and_a_restart(home, ntfy):
    async with running_lull(home) as live:
        said = await lull("phone", "set", "-", given=f"{ntfy.apprise_url}\r\n".encode())
        assert (said.status, "awake" in said.out) == (0, True)
        await sense(live, locked=True)
        await live.send("can wait", urgency=3)
        await live.send("Größe <b>1</b>", urgency=5, title="Disk", url="https://example.com/disk")
        await settle(live)

        await ntfy.stop()
        await live.wait("1m")
        late = await live.send("during the outage", urgency=4)
        await settle(live)
        assert (await live.get(f"/api/messages/{late['id']}"))["status"] == "held"
        assert condition(live, "Phone").detail.startswith("Sending to the phone failed: ntfy cannot be reached")
        assert "secret-topic" not in json.dumps([await live.get("/api/observer/state"), await messages(live)])

    async with running_lull(home, live.hub.now() + 1) as live:
        await sense(live, locked=True)
        await settle(live)
        await ntfy.start()
        await live.wait("10s")
        await settle(live)
        await live.wait("30m")

        first, second = await ntfy.received()
        assert (first["title"], first["message"], first["priority"]) == ("Disk", "Größe <b>1</b>", 5)
        assert (first["click"], "icon" in first) == ("https://example.com/disk", False)
        assert (second["message"], second["priority"]) == ("during the outage", 4)
        assert [message["status"] for message in await messages(live)] == ["held", "delivered", "delivered"]
        assert condition(live, "Phone").level == "ok"
    assert "secret-topic" not in home.config.read_text()


@pytest.mark.needs("ntfy")
async def test_a_pager_repeats_until_its_button_is_pressed_and_the_button_can_do_nothing_else(live, ntfy):
    await live.api.patch("/api/settings", json={"break_through": ["pager"]})
    await set_up(live, url=ntfy.apprise_url, lull_url=live.url)
    await sense(live, locked=True)
    await live.send("site is down", sender="pager")
    await settle(live)
    await live.wait("5m")
    await settle(live)

    first, _ = await ntfy.received()
    (button,) = first["actions"]
    assert (await live.api.get("/api/messages", headers=button["headers"])).status_code == 403
    assert (await press(live, button)).json() == {"acknowledged": 1}
    await live.wait("30m")
    await settle(live)
    assert len(await ntfy.received()) == 2
    assert (await lull("ack")).out == "Nothing is repeating.\n"


@pytest.mark.needs("ntfy")
async def test_a_question_is_answered_from_the_phone(live, ntfy):
    await set_up(live, url=ntfy.apprise_url, lull_url=live.url)
    await sense(live, locked=True)
    await live.send("Deploy?", urgency=4, choices=["Ja, 100%25 ✅", 'No; "never"'])
    await settle(live)

    ((yes, no),) = [note["actions"] for note in await ntfy.received()]
    assert (await press(live, yes)).status_code == 200
    assert (await press(live, no)).status_code == 422
    assert ((await messages(live))[0]["answer"], no["label"]) == ("Ja, 100%25 ✅", 'No; "never"')


@pytest.mark.needs("ntfy")
@pytest.mark.parametrize("others", [0, 1])
async def test_questions_that_come_together_each_have_their_own_buttons(live, ntfy, others):
    await set_up(live, url=ntfy.apprise_url, lull_url=live.url)
    await sense(live, locked=True)
    book(live, ("Planning", 0, 1))
    for text in ("Deploy?", "Merge?"):
        await live.send(text, urgency=4, choices=["Yes", "No"])
    for _ in range(others):
        await live.send(urgency=4)
    await live.wait("80s")
    await settle(live)

    *bundles, deploy, merge = await ntfy.received()
    assert (len(bundles), deploy["message"], merge["message"]) == (others, "Deploy?", "Merge?")
    await press(live, deploy["actions"][0])
    await press(live, merge["actions"][1])
    assert [message["answer"] for message in await messages(live)][:2] == ["Yes", "No"]


@pytest.fixture
async def service(live):
    """Another kind of service than ntfy."""
    with web_server(lambda _: Answer()) as server:
        await set_up(live, url=server.url.replace("http", "json"))
        yield server


async def test_the_phone_stays_quiet_at_the_desk_and_in_a_meeting(live, service):
    screen = live.screen()
    await sense(live, app="Mail")
    await live.send("at the desk", urgency=5)
    await settle(live)
    book(live, ("Offsite", 0, 60))
    await sense(live, locked=True)
    await live.send("in the meeting", urgency=4)
    await live.wait("59m")
    await settle(live)
    assert (len(screen.popups), service.asked) == (1, [])

    await live.wait("1m")
    await settle(live)
    assert [json.loads(asked.body)["message"] for asked in service.asked] == ["in the meeting"]
    assert "in the meeting" not in str(await live.get("/api/messages", unread="true"))


async def test_without_text_nothing_of_a_message_leaves_and_the_briefing_goes_only_if_asked_for(live, service):
    await sense(live, locked=True)
    await live.lull.inbox.submit(Draft(content="Zanzibar today", sender=LULL), scheduled="briefing")
    await set_up(live, without_text=True, briefing=True)
    await live.lull.inbox.submit(Draft(content="Zanzibar tomorrow", sender=LULL), scheduled="briefing")
    await settle(live)
    await live.send("Zanzibar", urgency=5, title="Zanzibar", sender="Zanzibar", url="https://example.com/Zanzibar")
    await settle(live)

    sent = [json.loads(asked.body)["message"] for asked in service.asked]
    assert sent == ["Your briefing is ready.", "1 message for you in Lull."]
    assert "Zanzibar" not in repr(service.asked)
    assert all(message["unread"] for message in (await live.get("/api/messages"))["messages"])


async def test_a_test_says_what_the_service_answered_and_a_forgotten_phone_gets_nothing(live, service):
    service.answer = lambda _: Answer(status=403)
    failed = await lull("phone", "test")
    assert (failed.status, "status 403" in failed.err) == (1, True)

    await set_up(live, url="")
    await live.send(urgency=5)
    await settle(live)
    assert (len(service.asked), (await live.get("/api/phone"))["service"]) == (1, None)


@pytest.mark.parametrize(("url", "cause"), [("my phone", "not an address"), ("ntfy://my.server:8080", "to ntfy.sh")])
async def test_an_address_that_would_go_nowhere_or_elsewhere_is_refused(live, home, url, cause):
    answer = await live.api.patch("/api/phone", json={"url": url})
    assert (answer.status_code, cause in answer.text, home.secrets.exists()) == (422, True, False)


async def test_the_heartbeat_keeps_calling_and_a_failure_is_shown_without_its_address(live):
    await live.api.patch("/api/settings", json={"phone": {"heartbeat_every": 0.05}})
    with web_server(lambda _: Answer()) as monitor:
        await set_up(live, heartbeat_url=f"{monitor.url}/secret-check")
        await soon(lambda: len(monitor.asked) >= 2)
        monitor.answer = lambda _: Answer(status=500)
        await soon(lambda: condition(live, "Heartbeat").level == "problem")
        assert "secret-check" not in condition(live, "Heartbeat").detail
        await set_up(live, heartbeat_url="")
        await soon(lambda: condition(live, "Heartbeat") is None)
    assert (monitor.asked[0].path, monitor.asked[0].body) == ("/secret-check", b"")


@pytest.mark.needs("ntfy")
async def test_the_button_acknowledges_nothing_that_the_phone_has_yet_to_get(live, ntfy):
    await live.api.patch("/api/settings", json={"break_through": ["pager"]})
    await set_up(live, url=ntfy.apprise_url, lull_url=live.url)
    live.screen()
    await sense(live, idle_seconds=600)
    await live.send("site is down", sender="pager")
    await settle(live)
    ((button,),) = [note["actions"] for note in await ntfy.received()]
    await ntfy.stop()
    await live.wait("1m")
    later = [(await live.send(sender, sender=sender, urgency=5))["id"] for sender in ("pager", "family")]
    await settle(live)

    assert (await press(live, button)).json() == {"acknowledged": 1}
    assert {ticket.id for ticket in open_tickets(live.hub.db)} == set(later)


@pytest.mark.needs("ntfy")
async def test_a_link_arrives_as_it_was_and_a_bundle_shows_its_one_question_first(live, ntfy):
    await set_up(live, url=ntfy.apprise_url, lull_url=live.url)
    await sense(live, locked=True)
    await live.send("Failed", urgency=4, url=(link := "https://ci.example.com/job/feature%2Flogin/?q=a+b"))
    await settle(live)
    for number in range(5):
        await live.send(f"Result {number}", urgency=4)
    await live.send("Deploy?", urgency=4, choices=["Yes", "No"])
    await live.wait("1m")
    await settle(live)

    alone, bundle = await ntfy.received()
    assert (alone["message"], "click" in alone) == (f"Failed\n\n{link}", False)
    assert (bundle["message"][:9], [button["label"] for button in bundle["actions"]]) == ("• Deploy?", ["Yes", "No"])
