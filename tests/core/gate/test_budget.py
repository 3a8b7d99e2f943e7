import pytest

from lull.core.events import Committed
from lull.core.requests import ChooseMode, ShowEverything
from lull.core.vocabulary import Mode
from tests.support.timeline import Timeline


def spend(day, touchpoints):
    for _ in range(touchpoints):
        day.send(max_wait=0)
        day.wait("2m")


def in_the_editor(**settings):
    day = Timeline(**settings)
    day.work_in("Code")
    day.wait("10m")
    return day


def test_a_bundle_costs_one_touchpoint_and_is_free_with_anything_urgent_requested_or_scheduled():
    day = Timeline()
    for leader in ({"urgency": 4}, {"urgency": 5}, {"requested": True}, {"scheduled": "briefing"}, {}):
        assert day.budget == 5
        day.send(urgency=2)
        day.send(**leader)
        day.wait("2m")
    assert (day.budget, len(day.deliveries)) == (4, 5)


def test_the_allowance_is_the_modes_less_what_was_spent_in_any_mode():
    day = Timeline(mode="active")
    spend(day, 6)
    assert day.budget == 9
    day.tell(ChooseMode(Mode.BALANCED))
    assert day.budget == 0
    day.tell(ChooseMode(Mode.ACTIVE))
    assert day.budget == 9


def test_with_the_budget_spent_even_max_wait_waits_but_rides_along_with_a_free_delivery():
    day = Timeline()
    spend(day, 5)
    message = day.send(max_wait=0)
    day.wait("2h")
    assert "budget is spent" in day.reason(message)
    urgent = day.send(urgency=4)
    assert day.bundles[-1] == [urgent, message]


def test_it_refills_at_seven_local_time_and_not_at_any_hour_of_utc():
    day = Timeline("08:00", timezone="Asia/Tokyo", quiet_hours="")
    spend(day, 5)
    day.until("06:59", days=1)
    assert day.budget == 0
    day.until("07:00", days=1)
    assert day.budget == 5


def test_flying_west_refills_nothing():
    day = Timeline("08:00")
    spend(day, 5)
    day.engine.reconfigure(Timeline(timezone="America/Los_Angeles").settings)
    day.until("23:00")
    assert day.budget == 0


def test_what_waited_for_the_refill_does_not_expire_before_the_first_break_after_it():
    day = Timeline("07:30")
    day.work_in("Code")
    spend(day, 5)
    ordinary, low, lowest, timely = day.send(), day.send(urgency=2), day.send(urgency=1), day.send(expires_in="1h")
    day.until("18:00")
    day.sleep_until("11:00", days=1)
    assert day.status(timely) == "expired"
    day.work_in("Code")
    assert day.bundles[-1] == [ordinary, low, lowest]


def test_what_that_break_does_not_take_expires_then():
    day = Timeline("07:30", quiet_hours="", states={"transition": 0})
    day.work_in("Code")
    spend(day, 5)
    low = day.send(urgency=2)
    day.sleep_until("11:00", days=1)
    assert day.status(low) == "held"
    day.work_in("Code")
    day.wait("1s")
    assert day.status(low) == "expired"


@pytest.mark.parametrize(("mode", "allowance"), [("balanced", 0), ("balanced", 5), ("active", 0)])
def test_a_bundle_at_any_break_that_lull_saw_costs_nothing_and_needs_no_budget(mode, allowance):
    day = in_the_editor(mode=mode, budget={mode: allowance})
    at_a_commit = day.send()
    day.tell(Committed("app"))
    day.book("10:20", "10:30")
    day.until("10:25")
    after_the_meeting = day.send(urgency=2)
    day.until("10:40")
    day.stop_typing()
    day.wait("31m")
    on_return = day.send()
    day.work_in("Code")
    day.wait("20m")
    at_a_seam = day.send()
    day.work_in("Figma")
    day.wait("2m")
    assert day.bundles == [[at_a_commit], [after_the_meeting], [on_return], [at_a_seam]]
    assert day.budget == allowance


def test_a_deadline_costs_one_and_once_they_are_spent_a_message_waits_for_a_break():
    day = in_the_editor(budget={"balanced": 1})
    first = day.send()
    day.wait("61m")
    second = day.send()
    day.wait("3h")
    assert (day.delivered_at(first), day.budget) == ("11:10", 0)
    assert "budget is spent, so it waits for the next break" in day.reason(second)
    day.tell(Committed("app"))
    assert day.reason(second) == "You made a commit."


def test_active_modes_at_once_costs_one_and_then_waits_for_a_break():
    day = Timeline(mode="active", budget={"active": 1})
    day.work_in("Firefox")
    day.wait("2m")
    first = day.send()
    day.wait("2m")
    second = day.send()
    day.wait("30m")
    assert (day.bundles, day.budget) == ([[first]], 0)
    day.tell(Committed("app"))
    assert day.status(second) == "delivered"


def test_with_no_sensor_a_delivery_costs_one_but_the_end_of_a_meeting_is_still_a_break():
    day = Timeline(budget={"balanced": 2})
    day.book("10:00", "10:30")
    day.send()
    day.until("10:40")
    assert (len(day.deliveries), day.budget) == (1, 2)
    for _ in range(3):
        last = day.send()
        day.wait("2m")
    assert (len(day.deliveries), day.budget) == (3, 0)
    day.book("11:00", "11:30")
    day.until("12:00")
    assert day.delivered_at(last) == "11:30"


@pytest.mark.parametrize("sender", ["lull", "strategist"])
@pytest.mark.parametrize("company", [{}, {"urgency": 4}, {"requested": True}])
def test_lulls_own_advice_needs_and_costs_one_even_at_a_break_and_in_a_free_bundle(sender, company):
    day = in_the_editor(budget={"balanced": 1})
    for _ in range(2):
        other, advice = day.send(**company), day.send(sender=sender)
        day.tell(Committed("app"))
        day.wait("15m")
        assert day.budget == 0
    assert (len(day.bundles[0]), day.bundles[1]) == (2, [other])
    assert "advice waits for the refill" in day.reason(advice)
    day.tell(ShowEverything())
    assert day.status(advice) == "delivered"


@pytest.mark.parametrize("kind", [{"urgency": 4}, {"urgency": 1}, {"scheduled": "briefing"}, {"requested": True}])
def test_lulls_alerts_reports_and_answers_are_not_advice_nor_is_what_only_rides_along(kind):
    day = in_the_editor(budget={"balanced": 0})
    day.send()
    own = day.send(sender="lull", **kind)
    day.tell(Committed("app"))
    assert day.status(own) == "delivered"
