import pytest

from lull.core.draft import Draft
from lull.core.events import Committed
from lull.core.requests import ChooseMode, DeclareBlock, ShowEverything, Submit
from lull.core.vocabulary import Mode
from tests.support.timeline import Timeline


def focused(**options):
    """Five minutes into steady work in an IDE, at 10:05."""
    day = Timeline(**options)
    day.work_in("Code")
    day.wait("5m")
    return day


@pytest.mark.parametrize(
    ("mode", "urgency", "delivered"),
    [
        ("balanced", 1, None),
        ("balanced", 2, None),
        ("balanced", 3, "11:05"),
        ("balanced", 4, "10:15"),
        ("balanced", 5, "10:05"),
        ("active", 1, None),
        ("active", 2, None),
        ("active", 3, "10:10"),
        ("active", 4, "10:05"),
        ("active", 5, "10:05"),
        *[("focus", urgency, None) for urgency in range(1, 6)],
    ],
)
def test_the_latest_that_each_urgency_goes_in_unbroken_deep_work(mode, urgency, delivered):
    day = focused(mode=mode)
    message = day.send(urgency=urgency)
    day.until("12:00")
    assert day.delivered_at(message) == delivered


@pytest.mark.parametrize(("mode", "status"), [("active", "delivered"), ("balanced", "held")])
def test_only_active_delivers_urgency_three_at_once_to_someone_available(mode, status):
    day = Timeline(mode=mode)
    day.work_in("Firefox")
    assert day.status(day.send()) == status


def test_a_message_for_a_break_waits_for_one_even_in_active():
    day = Timeline(mode="active")
    day.work_in("Firefox")
    day.tell(Submit("pause", Draft(content="Take a pause"), at_break=True))
    day.wait("20m")
    day.tell(Committed("app"))
    assert day.delivered_at("pause") == "10:20"


def test_with_no_sensor_all_of_available_is_a_break():
    day = Timeline()
    assert day.status(day.send()) == "delivered"


def test_a_commit_is_a_break_for_what_was_waiting_and_not_for_what_comes_after():
    day = focused()
    day.tell(Committed("app"))
    day.wait("5s")
    message = day.send()
    day.wait("10m")
    day.tell(Committed("app"))
    assert (day.delivered_at(message), day.reason(message)) == ("10:15:05", "You made a commit.")


@pytest.mark.parametrize(("idle", "status"), [("170s", "held"), ("181s", "delivered")])
def test_input_after_three_idle_minutes_is_a_break(idle, status):
    day = focused()
    message = day.send()
    day.stop_typing()
    day.wait(idle)
    assert day.status(message) == "held"
    day.work_in("Code")
    assert day.status(message) == status


def test_the_end_of_focus_mode_is_a_break():
    day = focused(mode="focus")
    message = day.send()
    day.wait("1m")
    day.tell(ChooseMode(Mode.BALANCED))
    assert day.reason(message) == "You left Focus mode."


def test_the_end_of_quiet_hours_is_a_break():
    day = focused(start="06:30")
    message = day.send()
    day.until("07:10")
    assert day.delivered_at(message) == "07:00"


def test_one_switch_of_window_is_not_a_seam():
    day = focused()
    day.wait("20m")
    message = day.send()
    day.wait("5m")
    day.work_in("Firefox")
    day.wait("11s")
    day.work_in("Code")
    day.wait("5m")
    assert day.status(message) == "held"


def test_moving_on_to_other_work_is_a_seam():
    day = focused()
    day.wait("20m")
    message = day.send()
    day.wait("10m")
    for app in ("Firefox", "Slack", "Thunderbird"):
        day.work_in(app)
        day.wait("90s")
    assert day.status(message) == "delivered"


def test_a_meeting_holds_all_but_urgency_five_and_one_bundle_follows_it_most_urgent_first():
    day = focused()
    day.book("10:05", "11:30")
    first, second, third, fourth, alarm = (day.send(urgency=urgency) for urgency in range(1, 6))
    assert day.reason(third) == "You are in a meeting."
    day.until("12:00")
    assert day.bundles == [[alarm], [fourth, third, second, first]]
    assert day.deliveries[1].headline == "4 things while you were in a meeting"
    assert day.delivered_at(first) == day.delivered_at(fourth) == "11:30"


def test_urgency_two_goes_by_itself_in_a_transition_but_not_at_a_lesser_break():
    day = focused()
    message = day.send(urgency=2)
    day.tell(Committed("app"))
    day.book("10:30", "11:00")
    day.until("11:10")
    assert day.delivered_at(message) == "11:00"


def test_urgency_one_never_goes_by_itself():
    day = focused()
    day.book("10:05", "10:30")
    message = day.send(urgency=1, max_wait=0, requested=True)
    day.until("11:00")
    assert day.status(message) == "held"


@pytest.mark.parametrize(("in_call", "delivered"), [(False, "10:30"), (True, None)])
def test_urgency_four_goes_between_back_to_back_meetings_unless_a_call_is_live(in_call, delivered):
    day = Timeline()
    day.book("10:00", "10:30")
    day.book("10:30", "11:00")
    day.work_in("zoom", in_call=in_call)
    urgent, ordinary = day.send(urgency=4), day.send()
    day.until("10:31")
    late = day.send(urgency=4)
    day.until("10:59")
    assert (day.delivered_at(urgent), day.status(ordinary), day.status(late)) == (delivered, "held", "held")


def test_a_meeting_that_ends_inside_a_longer_one_leaves_no_gap():
    day = Timeline()
    day.book("10:00", "10:30")
    day.book("10:00", "11:00")
    message = day.send(urgency=4)
    day.until("11:00")
    assert day.delivered_at(message) == "11:00"


def test_quiet_hours_pass_urgency_four_and_requested_messages_only_at_the_desk():
    day = Timeline("22:00", mode="active")
    day.work_in("Firefox")
    ordinary, requested, urgent = day.send(), day.send(requested=True), day.send(urgency=4)
    day.wait("2m")
    assert [day.status(m) for m in (ordinary, requested, urgent)] == ["held", "delivered", "delivered"]
    day.stop_typing()
    day.wait("4m")
    unattended, alarm = day.send(urgency=4), day.send(urgency=5)
    assert (day.status(unattended), day.status(alarm)) == ("held", "delivered")


def test_the_longest_wait_counts_only_time_that_is_not_away():
    day = focused(states={"transition": 0})
    message = day.send(urgency=2, max_wait="20m")
    day.wait("15m")
    day.sense(locked=True)
    day.wait("2h")
    day.sense(locked=False)
    day.wait("10m")
    assert day.delivered_at(message) == "12:25"


@pytest.mark.parametrize("urgency", [2, 3, 4])
def test_max_wait_replaces_the_longest_wait(urgency):
    day = focused()
    message = day.send(urgency=urgency, max_wait="25m")
    day.until("11:00")
    assert day.delivered_at(message) == "10:30"


def test_max_wait_overrides_no_state():
    day = focused()
    day.book("10:05", "11:00")
    message = day.send(urgency=4, max_wait=0)
    day.until("11:00")
    assert day.delivered_at(message) == "11:00"


@pytest.mark.parametrize(("max_wait", "delivered"), [(None, "10:10"), ("20m", "10:25")])
def test_a_requested_message_waits_five_minutes_unless_it_says_otherwise_and_needs_no_budget(max_wait, delivered):
    day = focused(budget={"balanced": 0})
    message = day.send(requested=True, max_wait=max_wait)
    day.until("11:00")
    assert day.delivered_at(message) == delivered


def test_a_declared_block_holds_urgency_five_even_when_a_meeting_overlaps_it():
    day = focused()
    day.tell(DeclareBlock(25 * 60))
    day.book("10:00", "11:00")
    alarm = day.send(urgency=5)
    day.until("10:45")
    assert day.delivered_at(alarm) == "10:30"


def test_a_break_through_sender_passes_every_mode_and_state_and_takes_nothing_along():
    day = focused(start="22:00", mode="focus", break_through=["pager"])
    day.tell(DeclareBlock(3600))
    day.book("22:00", "23:00")
    day.send(urgency=5)
    page = day.send(sender="pager", urgency=2)
    assert day.bundles == [[page]]


def test_there_is_one_delivery_a_minute():
    day = Timeline()
    first = day.send()
    day.wait("10s")
    second, third = day.send(), day.send(urgency=4)
    assert "one delivery a minute" in day.reason(second)
    day.wait("2m")
    assert day.bundles == [[first], [third, second]]
    assert day.delivered_at(second) == "10:01"


def test_a_break_that_comes_within_the_minute_is_not_missed():
    day = focused()
    day.send(urgency=5)
    message = day.send()
    day.tell(Committed("app"))
    day.wait("5m")
    assert day.delivered_at(message) == "10:06"


def test_only_a_senders_first_urgency_five_in_a_minute_does_not_wait():
    day = focused()
    flood = [day.send(urgency=5, sender="monitor") for _ in range(100)]
    assert day.bundles == [flood[:1]]
    day.wait("5s")
    assert day.status(day.send(urgency=5, sender="deploy")) == "delivered"
    assert len(day.deliveries) == 2


def test_scheduled_messages_ignore_mode_budget_and_quiet_hours():
    day = Timeline("21:00", mode="focus")
    day.work_in("Firefox")
    day.send(urgency=2)
    review = day.send(scheduled="review")
    assert day.bundles == [[review]]


def test_a_scheduled_pop_up_waits_for_the_desk_and_the_end_of_meetings_and_blocks():
    day = Timeline("08:00")
    day.work_in("Firefox", locked=True)
    briefing = day.send(scheduled="briefing")
    day.until("08:20")
    day.sense(locked=False, presenting=True)
    day.until("08:30")
    day.tell(DeclareBlock(600))
    day.sense(presenting=False)
    day.until("09:00")
    assert day.delivered_at(briefing) == "08:40"


def test_urgency_two_goes_with_the_evening_review():
    day = focused(start="20:50")
    low = day.send(urgency=2)
    day.until("21:00")
    day.send()
    review = day.send(scheduled="review")
    assert day.bundles == [[review, low]]


def test_show_me_everything_passes_every_hold_and_is_free():
    day = focused(mode="balanced")
    day.tell(DeclareBlock(3600))
    messages = [day.send(urgency=urgency) for urgency in (3, 1)]
    day.tell(ShowEverything())
    assert (day.bundles, day.budget) == ([messages], 5)


def test_rules_raise_and_cap_a_senders_urgency_and_say_so():
    day = focused(senders={"boss": {"min_urgency": 5}, "ads": {"max_urgency": 2}})
    capped = day.send(sender="ads", urgency=5)
    assert "changed urgency 5 to 2" in day.history[capped][0][2]
    assert day.status(capped) == "held"
    assert day.status(day.send(sender="boss", urgency=1)) == "delivered"


def test_a_muted_sender_waits_until_the_mute_ends():
    day = Timeline(senders={"ci": {"muted_until": "2026-03-10T12:00:00+01:00"}})
    message = day.send(sender="ci", urgency=5)
    day.send()
    assert day.reason(message) == "You muted its sender until 12:00."
    day.until("13:00")
    assert day.delivered_at(message) == "12:00"


def test_a_digest_only_sender_goes_only_with_a_report():
    day = Timeline(senders={"news": {"digest_only": True}})
    news, other = day.send(sender="news"), day.send()
    day.until("21:00")
    review = day.send(scheduled="review")
    assert day.bundles == [[other], [review, news]]


def test_a_sender_can_be_allowed_during_blocks():
    day = Timeline(senders={"ci": {"during_focus": True}})
    day.tell(DeclareBlock(3600))
    day.send(urgency=5)
    allowed = day.send(sender="ci")
    assert day.bundles == [[allowed]]


def test_a_new_rule_applies_to_what_is_held_already():
    day = focused()
    message = day.send(sender="pager")
    day.engine.reconfigure(day.settings.model_copy(update={"break_through": ("pager",)}))
    day.wait("30s")
    assert day.status(message) == "delivered"


def test_urgency_four_at_the_desk_in_quiet_hours_waits_only_for_deep_work():
    evening = Timeline("22:00")
    evening.work_in("Code")
    assert evening.delivered_at(evening.send(urgency=4)) == "22:00"
    evening.wait("2m")
    later = evening.send(urgency=4)
    evening.wait("20m")
    assert evening.delivered_at(later) == "22:12"
