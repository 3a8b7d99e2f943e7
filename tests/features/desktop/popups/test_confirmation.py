"""A desktop that cannot tell whether it shows pop-ups, in `lull serve` and behind `lull sensor`."""

import json
from contextlib import asynccontextmanager

import pytest

from lull.core.requests import ChannelKind
from lull.features.desktop.checks import desktop_checks
from lull.features.desktop.popups.notifier import MAC_APP_ID
from lull.features.desktop.remote import RemoteDesktop
from lull.runtime.checks import Checkup
from lull.settings.schema import Settings
from tests.support.desktops import running
from tests.support.servers import Screen, receive, running_lull, soon

pytestmark = pytest.mark.usefixtures("user_at_the_desk")


@asynccontextmanager
async def desktop_of(live, notice="Pop-ups"):
    """Lull's own desktop, or a sensor's if the notice is another's."""
    desktop = live.lull.desktop if notice == "Pop-ups" else RemoteDesktop(Settings(), live.hub.home, "laptop")
    async with running(desktop.run()) as task:
        await soon(lambda: live.lull.delivery.channels)
        yield task


async def send(live, content):
    id = (await live.send(content, urgency=5, sender=content))["id"]
    await soon(lambda: (message := live.lull.inbox.get(id)).tried or message.status != "held")
    return await live.get(f"/api/messages/{id}")


async def step(live, name):
    (await live.api.post("/api/setup", json={"step": name})).raise_for_status()


async def take_test(live, answer):
    await step(live, "send_test")
    (id,) = (ticket.id for ticket in live.engine.held.values() if ticket.is_test)
    await live.wait("2s")
    while id in live.engine.held and "one delivery a minute" in live.engine.why_held(id):
        await live.wait("1s")
    await soon(lambda: (test := live.lull.inbox.get(id)).tried or test.status != "held")
    await step(live, answer)


def problem(live, name):
    condition = live.conditions.get(name)
    return condition.detail if condition and condition.level == "problem" else ""


async def doctor(home):
    found = [each for check in desktop_checks(Checkup(home, Settings(), ())) for each in await check]
    return next(condition for condition in found if condition.name == "Pop-ups")


@pytest.mark.parametrize("notice", ["Pop-ups", "Pop-ups on laptop"])
async def test_it_counts_from_a_yes_until_a_no(live, mac, notice):
    async with desktop_of(live, notice):
        assert "`lull setup`" in problem(live, notice)
        assert "Script Editor" in problem(live, notice)
        assert "so messages stay held" in (await live.api.get("/")).text
        first = await send(live, "first")
        assert (first["status"], first["unread"], first["delivered_at"]) == ("held", True, None)
        assert "lull setup" in mac.runs()[0][-1]

        await step(live, "seen")  # With no test, that is no answer.
        await take_test(live, "missed")
        assert problem(live, notice)
        await take_test(live, "seen")
        assert not problem(live, notice)
        await soon(lambda: not live.lull.inbox.get(first["id"]).unread)
        assert (await send(live, "second"))["status"] == "delivered"
        assert [run[-1] for run in mac.runs()[-2:]] == ["first", "second"]

        await take_test(live, "missed")
        assert problem(live, notice)
        assert (await send(live, "third"))["status"] == "held"


async def test_a_restart_keeps_the_answer_and_what_was_tried_and_the_doctor_needs_no_server(home, mac):
    assert "`lull setup`" in (await doctor(home)).detail
    async with running_lull(home) as live, desktop_of(live):
        await send(live, "first")
    assert (await doctor(home)).level == "problem"
    async with running_lull(home) as live, desktop_of(live):
        await take_test(live, "seen")
        await soon(lambda: not live.engine.held)
    assert [run[-1].partition("\n")[0][:6] for run in mac.runs()] == ["first", "If you", "first"]
    assert (await doctor(home)).detail == "Working."
    async with running_lull(home) as live, desktop_of(live):
        assert (await send(live, "second"))["status"] == "delivered"


async def test_a_test_seen_in_a_tab_vouches_for_no_desktop(live, mac):
    live.lull.delivery.attach("tab", "local", ChannelKind.CLIENT_IN_FRONT, Screen())
    await take_test(live, "seen")
    live.lull.delivery.detach("tab")
    async with desktop_of(live):
        await step(live, "seen")
        assert (await send(live, "first"))["status"] == "held"


async def test_a_test_vouches_for_neither_another_device_nor_another_way_of_showing(live, mac):
    async with desktop_of(live):
        await take_test(live, "seen")
        async with live.socket() as sensor:
            hello = {"type": "hello", "device": "laptop", "can_show": True, "desktop": True, "method": "osascript"}
            await sensor.send(json.dumps(hello))
            assert "lull setup" in (await receive(sensor, "error"))["detail"]
            assert (bool(problem(live, "Pop-ups")), bool(problem(live, "Pop-ups on laptop"))) == (False, True)
        await soon(lambda: not problem(live, "Pop-ups on laptop"))
    mac.bundle = MAC_APP_ID
    async with desktop_of(live):
        assert "banners" in problem(live, "Pop-ups")
        mac.allowed = False  # Back to osascript, which was confirmed.
        await soon(lambda: not problem(live, "Pop-ups"))
        assert (await send(live, "first"))["status"] == "delivered"


async def test_the_buttons_of_a_pop_up_work_before_it_counts(live, system):
    async with desktop_of(live):
        id = (await send(live, "first"))["id"]
        (toast,) = system.sent
        system.handle_button(toast.identifier, next(b.identifier for b in toast.buttons if b.title == "Snooze"))
        await soon(lambda: "put it off" in live.engine.why_held(id))


@pytest.mark.parametrize("notice", ["Pop-ups", "Pop-ups on laptop"])
async def test_a_library_that_cannot_start_is_a_notice_and_the_sensor_goes_on(live, system, notice):
    system.broken = {"open"}
    desktop = live.lull.desktop if notice == "Pop-ups" else RemoteDesktop(Settings(), live.hub.home, "laptop")
    async with running(desktop.run()) as task:
        await soon(lambda: "Class not registered" in problem(live, notice) and live.engine.situation.app == "Safari")
        system.broken = set()
        await soon(lambda: live.lull.delivery.channels)
        assert not task.done()
