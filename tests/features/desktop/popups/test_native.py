"""Windows and macOS: the real desktop-notifier, over a stand-in for the system."""

import asyncio
import sys

import pytest

from lull.errors import LullError
from lull.features.desktop.popups import macos, native
from lull.features.desktop.popups.channel import DesktopChannel, examine
from lull.features.desktop.popups.notifier import MAC_APP_ID, Button, DesktopNotification
from lull.runtime import retry
from lull.runtime.popup import Item, Popup
from tests.support.desktops import needs_dunst, needs_x11, running
from tests.support.servers import soon

SNOOZE = DesktopNotification("id", "Lull", "text", buttons=(Button("open", "Open"), Button("snooze", "Snooze")))
POPUP = Popup("delivery", "Lull", "text", 3, 1, [Item("a", "text", 3, "advisory")])


@needs_x11
@needs_dunst
async def test_the_library_confirms_only_what_was_taken(session):
    """Its Linux back end stands in for theirs."""
    session.start_x11(window_manager=False)
    session.start_bus()
    presses = []
    async with native.open_notifier(lambda *press: presses.append(press)) as notifier:
        with pytest.raises(LullError, match="refused"):
            await notifier.show(SNOOZE)
        session.start_dunst()
        await notifier.show(SNOOZE)
        await soon(session.popups_on_screen)
        session.press_button("Snooze")
        assert await soon(lambda: presses) == [("id", "snooze")]


async def test_a_toast_that_has_timed_out_keeps_its_buttons(system):
    presses, long_id = [], "x" * 200
    async with native.open_notifier(lambda *press: presses.append(press)) as notifier:
        await notifier.show(DesktopNotification(long_id, "Lull", "text", buttons=SNOOZE.buttons))
        (toast,) = system.sent
        assert len(toast.identifier) <= 64
        # Once it has timed out, the library's back end has only the identifiers.
        await asyncio.to_thread(system.handle_button, toast.identifier, toast.buttons[1].identifier, None)
        system.handle_clicked(toast.identifier, None)
        system.handle_clicked("of an earlier run", None)
        await soon(lambda: len(presses) == 2)
    assert presses == [(long_id, "snooze"), (long_id, "open")]


async def test_the_same_labels_keep_their_identifiers_and_a_refusal_confirms_nothing(system):
    async with native.open_notifier(print) as notifier:
        await notifier.show(SNOOZE)
        await notifier.show(DesktopNotification("2", "Lull", "", buttons=(Button("a", "Open"), Button("b", "Snooze"))))
        system.allowed = False
        with pytest.raises(LullError, match="turned off"):
            await notifier.show(SNOOZE)
    first, second = ([button.identifier for button in sent.buttons] for sent in system.sent)
    assert (first, len(set(first))) == (second, 2)


@pytest.mark.parametrize("call", ["import", "open", "check"])
async def test_a_library_that_fails_to_start_is_tried_less_and_less_often(system, monkeypatch, caplog, call):
    problems, pauses, sleep = [], [], asyncio.sleep
    monkeypatch.setattr(retry.asyncio, "sleep", lambda pause: (pause >= 1 and pauses.append(pause), sleep(0.001))[1])
    system.broken = {call}
    if call == "import":
        monkeypatch.setitem(sys.modules, native.__name__, None)
    channel = DesktopChannel(print, problems.append)
    async with running(channel.run()):
        await soon(lambda: len(pauses) > 7)
        assert not channel.works
    assert pauses[:7] == [1, 2, 4, 8, 16, 30, 30]
    assert set(problems) == {(await examine())[0]}
    assert caplog.text.count("Trying again") == 1


@pytest.mark.parametrize("call", ["check", "close", "press"])
async def test_a_failure_around_one_pop_up_stands_as_a_notice_until_the_next_works(system, call):
    problems = []
    channel = DesktopChannel(lambda _: system.note("press"), problems.append)
    async with running(channel.run()):
        await soon(lambda: channel.works)
        await channel.show(POPUP)
        system.broken = {call}
        system.handle_clicked(system.sent[0].identifier)
        if call == "check":
            with pytest.raises(LullError, match="Class not registered"):
                await channel.show(POPUP)
        await soon(lambda: f"in {call}" in (problems[-1] or ""))
        system.broken = set()
        await channel.show(POPUP)
        assert (problems[-1], system.calls.count("open")) == (None, 1)


@pytest.mark.parametrize("bundle", [None, "org.python.python"])
async def test_outside_lull_app_macos_pop_ups_go_through_osascript(mac, bundle):
    mac.bundle = bundle
    assert await examine() == (None, "osascript")


async def test_lull_app_is_registered_and_tried_in_a_child_before_it_is_used(mac):
    mac.bundle = MAC_APP_ID
    assert await examine() == (None, "lull-app")
    assert [run[:2] for run in mac.runs()] == [["lsregister", "-f"], ["Lull", "-P"]]


@pytest.mark.parametrize("fault", ["abort", "exception", "refusal"])
async def test_lull_app_falls_back_on_osascript(mac, tmp_path, fault):
    mac.bundle, mac.allowed, mac.broken = MAC_APP_ID, fault != "refusal", {"open"} if fault == "exception" else set()
    if fault == "abort":
        (tmp_path / "Lull").write_text("#!/bin/sh\nexit 134\n")
    assert await examine() == (None, "osascript")
    assert ("open" in mac.calls) == (fault != "abort")


async def test_the_systems_prompt_may_stay_open_for_as_long_as_the_user_likes(mac, monkeypatch):
    monkeypatch.setattr(macos, "ANSWERS_WITHIN", 0.01)
    mac.bundle, answer = MAC_APP_ID, asyncio.Event()
    mac.request_authorisation = answer.wait
    channel = DesktopChannel(print, print)
    async with running(channel.run()):
        await soon(lambda: channel.method == "osascript")
        answer.set()
        await soon(lambda: channel.method == "lull-app")


async def test_osascript_gets_the_text_as_arguments_and_its_failure_confirms_nothing(mac):
    await macos.AppleScript().show(DesktopNotification("id", "-e", '" & do shell script "id'))
    ((_, _, script, *texts),) = mac.runs()
    assert texts == ["--", "-e", '" & do shell script "id']
    assert "shell" not in script
    with pytest.raises(LullError, match="osascript failed"):
        await macos.AppleScript().show(DesktopNotification("id", "fail", ""))
