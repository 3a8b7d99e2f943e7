from contextlib import aclosing

import pytest
from dbus_fast import Message, MessageType, Variant

from lull.features.desktop.probes.do_not_disturb import watch_do_not_disturb
from lull.system.dbus import NOTIFICATIONS, connect
from tests.support.desktops import needs_bus, needs_dunst, needs_x11, reading_where


@needs_x11
@needs_dunst
async def test_pausing_dunst_is_announced_even_if_it_starts_after_lull(session):
    session.start_x11(window_manager=False)
    session.start_bus()
    async with aclosing(watch_do_not_disturb(3600)) as readings:
        assert not (await anext(readings)).do_not_disturb
        session.start_dunst()
        assert not (await anext(readings)).do_not_disturb
        session.run("dunstctl", "set-paused", "true")
        await reading_where(readings, lambda reading: reading.do_not_disturb)
        session.run("dunstctl", "set-paused", "false")
        await reading_where(readings, lambda reading: not reading.do_not_disturb)


@needs_bus
@pytest.mark.parametrize(
    ("server", "question", "answer"),
    [
        ("Plasma", "Get", ("v", [Variant("b", True)])),
        ("mako", "ListModes", ("as", [["default", "do-not-disturb"]])),
        ("SwayNotificationCenter", "GetDnd", ("b", [True])),
        ("Xfce Notify Daemon", "GetProperty", ("v", [Variant("b", True)])),
    ],
)
async def test_each_other_service_is_asked_in_its_own_way(session, server, question, answer):
    session.start_bus()
    answers = {"GetServerInformation": ("ssss", [server, "", "", ""])}

    def play_the_service(message):
        if message.message_type is MessageType.METHOD_CALL and message.member in answers:
            return Message.new_method_return(message, *answers[message.member])
        return None

    async with connect() as bus, aclosing(watch_do_not_disturb(0.01)) as readings:
        bus.connection.add_message_handler(play_the_service)
        for name in (NOTIFICATIONS.name, "org.erikreider.swaync.cc", "org.xfce.Xfconf"):
            await bus.connection.request_name(name)
        assert not (await anext(readings)).do_not_disturb
        answers[question] = answer
        assert (await anext(readings)).do_not_disturb
