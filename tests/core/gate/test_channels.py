import pytest

from lull.core.events import Telemetry
from lull.core.requests import ChannelKind, CloseChannel, Confirm, DeclareBlock, Fail, MarkRead, OpenChannel, Withdraw
from tests.support.timeline import Timeline


def test_with_no_channel_a_message_stays_held_and_says_why():
    day = Timeline(desktop=False)
    message = day.send(urgency=5)
    day.wait("1h")
    assert "No channel" in day.reason(message)
    day.tell(OpenChannel("tab", "laptop", ChannelKind.CLIENT))
    assert day.status(message) == "delivered"


def test_only_a_confirmation_delivers_and_spends():
    day = Timeline()
    day.confirming = False
    message = day.send()
    assert (day.status(message), day.budget) == ("held", 5)
    day.tell(Confirm(day.deliveries[0].id))
    day.tell(Confirm(day.deliveries[0].id))
    assert (day.status(message), day.budget) == ("delivered", 4)


def test_an_unconfirmed_delivery_is_tried_again_with_growing_pauses_and_one_line_of_history():
    day = Timeline()
    day.confirming = False
    message = day.send()
    day.wait("3m")
    assert [delivery.at - day.at("10:00") for delivery in day.deliveries] == [0, 35, 75, 125]
    assert len(day.history[message]) == 2


def test_a_retry_passes_the_gate_again():
    day = Timeline()
    day.confirming = False
    message = day.send()
    day.book("10:00", "10:30")
    day.tell(Fail(day.deliveries[0].id, "The bus is gone."))
    day.confirming = True
    day.until("11:00")
    assert day.delivered_at(message) == "10:30"


def test_a_channel_that_closes_hands_its_delivery_to_the_next_at_once():
    day = Timeline()
    day.tell(OpenChannel("tab", "local", ChannelKind.CLIENT))
    day.confirming = False
    day.send(urgency=5)
    day.tell(CloseChannel("desktop"))
    assert day.channels == ["desktop", "tab"]


def test_a_message_withdrawn_on_its_way_stays_withdrawn():
    day = Timeline()
    day.confirming = False
    message = day.send()
    day.tell(Withdraw(message))
    day.tell(Confirm(day.deliveries[0].id))
    assert day.status(message) == "withdrawn"


def test_the_device_with_the_latest_input_gets_it():
    day = Timeline(mode="active", desktop=False)
    for device in ("tower", "laptop"):
        day.tell(OpenChannel(device, device, ChannelKind.DESKTOP))
        day.work_in("Firefox", device)
    day.stop_typing("laptop")
    day.wait("30s")
    day.send()
    assert day.channels == ["tower"]


def test_urgency_three_waits_for_the_desk_while_four_pops_up_on_an_unlocked_desktop():
    day = Timeline(mode="active")
    day.work_in("Firefox")
    day.stop_typing()
    day.wait("5m")
    ordinary, urgent = day.send(), day.send(urgency=4)
    assert (day.bundles, day.reason(ordinary)) == ([[urgent]], "It waits until you are at a desk.")


def test_a_locked_desktop_is_no_channel():
    day = Timeline()
    day.work_in("Firefox", locked=True)
    alarm = day.send(urgency=5)
    day.wait("1h")
    day.sense(locked=False)
    assert day.delivered_at(alarm) == "11:00"


def test_a_pop_up_shows_no_text_while_the_user_presents():
    day = Timeline()
    day.work_in("Impress", presenting=True)
    day.send(urgency=5)
    assert day.deliveries[0].hide_text


def away_with_a_phone(**options):
    day = Timeline(with_phone=True, **options)
    day.work_in("Code", locked=True)
    return day


def test_the_phone_stays_silent_at_the_desk():
    day = Timeline(with_phone=True)
    day.work_in("Code")
    day.send(urgency=5)
    day.sense(locked=True)
    day.wait("1h")
    assert day.channels == ["desktop"]


def test_away_holds_nothing_urgent_for_the_phone():
    day = away_with_a_phone()
    day.send()
    urgent = day.send(urgency=4)
    assert (day.channels, day.bundles) == (["phone"], [[urgent]])
    assert day.reason(urgent).startswith("Sent to your phone")


def test_a_desk_with_no_channel_leaves_it_to_the_phone_at_the_usual_time():
    day = Timeline(with_phone=True, desktop=False)
    day.work_in("Code")
    urgent = day.send(urgency=4)
    day.wait("1h")
    assert (day.channels, day.delivered_at(urgent)) == (["phone"], "10:10")


@pytest.mark.parametrize("hold", ["meeting", "block", "focus", "quiet"])
def test_meetings_blocks_focus_and_quiet_hours_hold_for_the_phone(hold):
    day = away_with_a_phone(
        start="22:00" if hold == "quiet" else "10:00", mode="focus" if hold == "focus" else "active"
    )
    if hold == "meeting":
        day.book("10:00", "11:00")
    day.tell(DeclareBlock(3600 if hold == "block" else 0))
    day.send(urgency=4)
    day.wait("30m")
    assert day.deliveries == []


def test_a_pop_up_to_an_empty_chair_still_goes_to_the_phone_through_an_outage():
    day = Timeline(with_phone=True)
    day.work_in("Code")
    day.stop_typing()
    day.wait("5m")
    day.confirming = False
    alarm = day.send(urgency=5)
    on_screen, to_phone = day.deliveries
    day.tell(Confirm(on_screen.id))
    day.tell(Fail(to_phone.id, "The service is down."))
    day.confirming = True
    day.wait("1h")
    assert (day.channels, day.delivered_at(alarm)) == (["desktop", "phone", "phone"], "10:05")


def test_a_break_through_message_repeats_on_the_phone_until_it_is_acknowledged():
    day = away_with_a_phone(break_through=["pager"])
    page = day.send(sender="pager")
    day.wait("11m")
    day.tell(MarkRead(page))
    day.wait("1h")
    assert (day.channels, day.delivered_at(page)) == (["phone"] * 3, "10:00")


@pytest.mark.parametrize("wanted", [True, False])
def test_the_briefing_goes_to_the_phone_only_by_choice(wanted):
    day = away_with_a_phone(phone={"briefing": wanted})
    day.send(scheduled="briefing")
    assert day.channels == ["phone"] * wanted


def test_what_goes_to_the_phone_from_an_unlocked_desk_pops_up_there_too():
    day = Timeline(with_phone=True)
    day.work_in("Code")
    day.stop_typing()
    day.wait("4m")
    day.send(urgency=4)
    assert day.channels == ["desktop", "phone"]


def test_the_desks_own_client_goes_before_one_that_is_only_taken_to_be_there():
    day = Timeline(mode="active", desktop=False)
    day.work_in("Firefox")
    for device in ("local", "tablet"):
        day.tell(OpenChannel(device, device, ChannelKind.CLIENT))
    day.send()
    assert day.channels == ["local"]


@pytest.mark.parametrize("walks_off", [True, False])
def test_a_page_follows_a_user_who_had_just_walked_off(walks_off):
    day = Timeline(with_phone=True, break_through=["pager"])
    day.work_in("Code")
    if walks_off:
        day.stop_typing()
    day.wait("2m")
    day.send(sender="pager")
    day.wait("1m")
    day.sense(locked=True)
    day.wait("4m")
    assert day.channels == ["desktop", "phone"][: 1 + walks_off]


@pytest.mark.parametrize(("key", "last"), [("db", "resolved"), (None, "down")])
def test_a_newer_page_takes_the_place_of_one_that_is_repeating(key, last):
    day = away_with_a_phone(break_through=["pager"])
    for text in ("down", "down", last):
        newest = day.send(text, sender="pager", key=key)
        day.wait("1m")
    day.wait("10m")
    assert day.bundles[2:] == [[newest]] * 3


def test_a_touch_on_a_phones_cockpit_does_not_end_the_desktops_do_not_disturb():
    day = Timeline()
    day.work_in("Code", do_not_disturb=True)
    day.stop_typing()
    day.wait("10s")
    day.tell(Telemetry(device="phone-tab", visible=True, interactions_per_minute=1))
    assert (day.engine.situation.desk, day.engine.situation.in_block) == ("phone-tab", True)
