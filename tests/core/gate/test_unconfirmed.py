"""A channel that cannot tell whether it shows anything."""

import pytest

from lull.core.requests import ChannelKind, CloseChannel, OpenChannel, ShowEverything, Snooze
from tests.support.timeline import Timeline

UNCONFIRMED = OpenChannel("mac", "local", ChannelKind.DESKTOP, unconfirmed=True)
CONFIRMED = OpenChannel("mac", "local", ChannelKind.DESKTOP)
TAB = OpenChannel("tab", "local", ChannelKind.CLIENT)
TEST = {"sender": "lull", "key": "test", "urgency": 4, "max_wait": 0, "expires_in": 300}


def at_a_mac(**options):
    day = Timeline(desktop=False, **options)
    day.work_in("Safari")
    day.tell(UNCONFIRMED)
    return day


def test_it_is_given_each_message_once_and_delivers_none():
    day = at_a_mac()
    budget = day.budget
    first = day.send(max_wait=0)
    day.wait("2m")
    second = day.send(urgency=5)
    day.wait("3h")
    assert day.bundles == [[first], [second]]
    assert (day.status(first), day.status(second), day.budget) == ("held", "held", budget)
    assert not any(step.confirmed for step in day.steps)
    assert "lull setup" in day.reason(second)
    assert len(day.history[second]) == 2


def test_its_pop_ups_wait_for_the_rules_and_stay_a_minute_apart():
    day = at_a_mac()
    day.book("10:00", "10:30")
    first = day.send(urgency=4, max_wait=0)
    day.until("10:30")
    second = day.send(urgency=4, max_wait=0)
    day.wait("5m")
    assert [(sent.at, ids) for sent, ids in zip(day.deliveries, day.bundles, strict=True)] == [
        (day.at("10:30"), [first]),
        (day.at("10:31"), [second]),
    ]


@pytest.mark.parametrize("channel", [TAB, CONFIRMED], ids=["a tab", "a confirmation"])
def test_what_it_took_goes_at_once_to_a_channel_that_counts(channel):
    day = at_a_mac()
    id = day.send(max_wait=0)
    day.tell(channel)
    assert (day.channels, day.status(id)) == (["mac", channel.channel], "delivered")


def test_a_tab_at_the_desk_comes_first_and_one_elsewhere_second():
    day = at_a_mac()
    day.tell(TAB)
    day.send(urgency=5)
    assert day.channels == ["tab"]
    day.tell(CloseChannel("tab"))
    day.work_in("Code", device="tower")
    day.stop_typing("tower")
    day.tell(OpenChannel("tower", "tower", ChannelKind.DESKTOP))
    day.wait("10m")
    id = day.send(urgency=5)
    assert (day.channels[1:], day.status(id)) == (["mac", "tower"], "delivered")


def test_the_phone_gets_what_is_urgent_although_the_user_is_at_the_desk():
    day = at_a_mac(with_phone=True)
    id = day.send(urgency=5)
    day.wait("5m")
    assert (day.channels, day.status(id)) == (["mac", "phone"], "delivered")


def test_it_is_given_a_message_again_only_when_someone_asks():
    day = at_a_mac()
    id = day.send("disk full", urgency=5)
    for ask in (
        lambda: day.tell(ShowEverything()),
        lambda: day.tell(Snooze(day.tickets[id], day.now + 60)),
        lambda: day.send("disk full", urgency=5),
    ):
        before = len(day.deliveries)
        ask()
        day.wait("1h")
        assert day.bundles[before:] == [[id]]


def test_the_test_goes_to_it_alone_and_at_once_and_nowhere_else():
    day = at_a_mac(with_phone=True)
    day.tell(OpenChannel("tab", "local", ChannelKind.CLIENT_IN_FRONT))
    day.book("10:00", "10:02")
    other, test = day.send(), day.send(**TEST)
    day.wait("10m")
    assert list(zip(day.channels, day.bundles, strict=True)) == [("mac", [test]), ("tab", [other])]
    assert day.status(test) == "expired"


def test_on_a_screen_that_counts_a_second_test_needs_no_spacing_but_waits_for_a_meeting():
    day = Timeline()
    day.work_in("Safari")
    day.book("10:01", "10:03")
    first, second = day.send(**TEST), day.send(**TEST)
    assert day.bundles == [[first], [second]]
    day.wait("90s")
    assert day.status(day.send(**TEST)) == "held"
