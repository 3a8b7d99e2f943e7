from lull.core.events import Committed
from lull.core.requests import ChooseMode
from lull.core.vocabulary import Mode
from tests.support.timeline import Timeline


def spend(day, touchpoints):
    for _ in range(touchpoints):
        day.send()
        day.tell(Committed("app"))
        day.wait("2m")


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
