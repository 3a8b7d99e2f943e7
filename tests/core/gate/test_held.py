import pytest

from lull.core.draft import Draft
from lull.core.events import Committed
from lull.core.requests import Dismiss, MarkRead, Snooze, Submit, Withdraw
from tests.support.timeline import Timeline


@pytest.fixture
def day():
    day = Timeline()
    day.work_in("Code")
    return day


def test_a_key_replaces_the_same_senders_message_and_keeps_its_waiting_time(day):
    first = day.send("50%", sender="ci", key="build")
    day.wait("40m")
    second = day.send("done", sender="ci", key="build")
    stranger = day.send("done", sender="cron", key="build")
    assert (day.status(first), day.reason(first)) == ("dropped", f"Replaced by the newer message {second}.")
    day.until("11:30")
    assert (day.bundles, day.delivered_at(second)) == ([[second, stranger]], "11:00")


def test_a_key_replaces_the_same_text_too_and_counts_it(day):
    first = day.send("building", key="build", urgency=4)
    second = day.send("building", key="build", urgency=2)
    assert (day.status(first), day.tickets[second].urgency, day.tickets[second].count) == ("dropped", 2, 2)


@pytest.mark.parametrize("key", [None, "disk"])
def test_saying_the_same_again_does_not_end_a_snooze(day, key):
    first = day.send("disk full", key=key)
    day.tell(Snooze(day.tickets[first], day.at("13:00")))
    day.send("disk full", key=key)
    day.until("14:00")
    assert (day.bundles, day.delivered_at(first)) == ([[first]], "13:00")


def test_the_same_text_folds_into_one_with_a_count(day):
    first = day.send("disk full", sender="cron")
    day.wait("40m")
    repeats = [day.send("disk full", sender="cron") for _ in range(2)]
    assert [day.status(repeat) for repeat in repeats] == ["dropped", "dropped"]
    assert "Folded into" in day.reason(repeats[0])
    day.until("11:30")
    assert (day.tickets[first].count, day.delivered_at(first)) == (3, "11:00")


def test_folding_never_weakens_a_more_urgent_repeat(day):
    day.send("disk full", urgency=2)
    alarm = day.send("disk full", urgency=5)
    assert (day.bundles, day.tickets[alarm].count) == ([[alarm]], 2)


@pytest.mark.parametrize(
    ("first", "repeat", "at"),
    [
        ({"urgency": 4}, {"max_wait": "50m", "expires_in": "1m"}, "10:10"),
        ({"requested": True}, {"max_wait": "2h"}, "10:05"),
        ({"max_wait": "20m"}, {}, "10:20"),
        ({}, {"max_wait": "20m"}, "10:20"),
    ],
)
def test_folding_neither_delays_the_first_message_nor_lets_it_expire(day, first, repeat, at):
    day.send("disk full", **first)
    survivor = day.send("disk full", **repeat)
    day.until("12:30")
    assert (day.bundles, day.delivered_at(survivor)) == ([[survivor]], at)


@pytest.mark.parametrize("is_away_meanwhile", [False, True])
def test_a_delayed_message_waits_for_a_break_from_its_time_on(day, is_away_meanwhile):
    day.tell(Submit("later", Draft(content="later"), not_before=day.at("12:00"), delayed=True))
    day.sense(locked=is_away_meanwhile)
    day.until("11:30")
    day.sense(locked=False)
    day.until("14:00")
    assert day.delivered_at("later") == "13:00"


def test_the_same_text_under_two_keys_is_two_messages(day):
    runs = [day.send("Finished", sender="agent", key=run) for run in "ab"]
    day.tell(Withdraw(runs[0]))
    assert [day.status(run) for run in runs] == ["withdrawn", "held"]


def test_a_repeat_of_a_delivered_message_is_new(day):
    day.send("done", urgency=5)
    assert day.status(day.send("done")) == "held"


def test_urgency_one_to_three_expires_after_a_day_and_four_and_five_never():
    day = Timeline(mode="focus")
    messages = [day.send(urgency=urgency) for urgency in range(1, 6)]
    brief = day.send(urgency=5, expires_in="10m")
    day.until("09:59", days=1)
    assert (day.status(messages[0]), day.history[brief][-1][:2]) == ("held", (day.at("10:10"), "expired"))
    day.until("10:00", days=30)
    assert [day.status(message) for message in messages] == ["expired"] * 3 + ["held"] * 2


def test_what_went_stale_during_a_suspend_expires_and_does_not_pop_up(day):
    message = day.send(expires_in="30m")
    day.sleep_until("12:00")
    day.work_in("Code")
    assert (day.status(message), day.deliveries) == ("expired", [])


@pytest.mark.parametrize(("act", "status"), [(Withdraw, "withdrawn"), (MarkRead, "delivered"), (Dismiss, "dropped")])
def test_a_message_that_has_ended_never_pops_up(day, act, status):
    message = day.send()
    day.tell(act(message))
    day.tell(Committed("app"))
    assert (day.status(message), day.deliveries, day.budget) == (status, [], 5)


def test_a_snoozed_message_rides_with_nothing_and_comes_back_on_time_for_free(day):
    message = day.send(urgency=2)
    day.tell(Snooze(day.tickets[message], day.at("10:45")))
    assert day.reason(message) == "You put it off until 10:45."
    day.send(urgency=5)
    day.until("11:00")
    assert (day.delivered_at(message), day.budget) == ("10:45", 5)


def test_a_delivered_message_can_be_snoozed_and_still_waits_out_a_meeting(day):
    message = day.send(urgency=4, max_wait=0)
    day.book("10:10", "10:30")
    day.tell(Snooze(day.tickets[message], day.at("10:15")))
    day.until("11:00")
    assert (day.bundles, day.delivered_at(message)) == ([[message], [message]], "10:30")


def test_a_reminder_for_after_the_meeting_waits_for_it_whatever_its_urgency(day):
    day.book("10:00", "10:30")
    reminder = day.send(urgency=5, after_meeting=True)
    day.until("11:00")
    assert day.delivered_at(reminder) == "10:30"


def test_a_reminder_that_fell_due_while_the_lid_was_shut_for_days_still_comes(day):
    reminder = day.send(not_before=day.at("09:00", days=1))
    day.sleep_until("08:30", days=4)
    day.work_in("Code")
    assert day.delivered_at(reminder) == "08:30"


def test_a_snooze_past_the_senders_expiry_says_so(day):
    alarm = day.send(urgency=5, expires_in="5m")
    day.tell(Snooze(day.tickets[alarm], day.at("10:20")))
    assert day.reason(alarm) == "You put it off until 10:20, but it expires at 10:05."


def test_a_reminder_for_next_week_does_not_expire_first():
    day = Timeline()
    reminder = day.send(not_before=day.at("15:00", days=7))
    day.until("16:00", days=7)
    assert day.delivered_at(reminder) == "15:00"


def test_a_muted_senders_message_outlasts_a_long_mute():
    day = Timeline(senders={"staging": {"muted_until": "2026-03-13T12:00:00+01:00"}})
    muted = day.send(sender="staging")
    day.until("13:00", days=3)
    assert day.delivered_at(muted) == "12:00"
