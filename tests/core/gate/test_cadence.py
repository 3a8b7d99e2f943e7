import pytest

from lull.core.events import Committed
from lull.core.requests import DeclareBlock, Fail
from lull.core.timing.pace import DIAL, MOST_PILE, caution, pile_pressure
from tests.support.timeline import Timeline


def after_a_bundle(size=1, **settings):
    """It came at 10:20."""
    day = Timeline(**settings)
    day.work_in("Code")
    day.until("10:20")
    for _ in range(size):
        day.send()
    day.tell(Committed("app"))
    return day


def meeting(day):
    day.book("10:21", "10:24")


def block(day):
    day.tell(DeclareBlock(180))


def absence(day):
    day.sense(locked=True)


def come_back(day):
    day.until("10:24")
    day.sense(locked=False)


def test_ordinary_bundles_at_breaks_come_ten_minutes_apart():
    day = after_a_bundle()
    for _ in range(10):
        day.wait("2m")
        day.send()
        day.tell(Committed("app"))
    assert [delivery.at for delivery in day.deliveries] == [day.at(clock) for clock in ("10:20", "10:30", "10:40")]
    assert day.budget == 5


@pytest.mark.parametrize("kind", [{"urgency": 4}, {"requested": True}])
def test_what_is_urgent_or_requested_takes_any_break_and_brings_the_rest(kind):
    day = after_a_bundle()
    day.wait("2m")
    ordinary, pressing = day.send(), day.send(**kind)
    day.tell(Committed("app"))
    assert set(day.bundles[-1]) == {pressing, ordinary}


def test_a_pop_up_with_nothing_ordinary_in_it_or_one_that_failed_delays_no_bundle():
    day = after_a_bundle(size=0)
    day.wait("2m")
    day.send(urgency=5)
    day.wait("2m")
    day.confirming = False
    message = day.send()
    day.tell(Committed("app"))
    day.confirming = True
    day.tell(Fail(day.deliveries[-1].id, "It broke."))
    day.wait("10s")
    assert day.status(message) == "delivered"


@pytest.mark.parametrize("hold", [meeting, block, absence])
def test_only_the_first_bundle_after_a_meeting_a_block_or_an_absence_may_come_sooner(hold):
    day = after_a_bundle()
    day.until("10:21")
    hold(day)
    first = day.send()
    come_back(day)
    day.wait("2m")
    second = day.send()
    assert day.state == "transitioning"
    assert "at least 10 minutes apart" in day.reason(second)
    day.until("10:35")
    assert (day.delivered_at(first), day.status(second)) == ("10:24", "held")


@pytest.mark.parametrize(("size", "status"), [(1, "delivered"), (5, "held")])
def test_on_a_busy_day_what_arrives_well_after_the_return_waits_for_the_next_bundle(size, status):
    day = after_a_bundle(size)
    absence(day)
    come_back(day)
    day.wait("2m")
    assert day.status(day.send()) == status


def test_a_break_that_is_still_open_after_the_ten_minutes_is_used():
    day = after_a_bundle()
    day.until("10:29:45")
    message = day.send()
    day.tell(Committed("app"))
    day.wait("1m")
    assert (day.delivered_at(message), day.budget) == ("10:30", 5)


def test_active_mode_pays_for_a_break_that_comes_too_soon_rather_than_cut_in_later():
    day = after_a_bundle(mode="active")
    day.wait("2m")
    message = day.send()
    day.tell(Committed("app"))
    assert (day.delivered_at(message), day.budget) == ("10:22", 14)


@pytest.mark.parametrize(
    ("shown", "waiting", "risk", "status"),
    [(1, 1, 0.25, "delivered"), (5, 1, 0.25, "held"), (0, 1, 0.45, "held"), (0, 20, 0.45, "delivered")],
)
def test_a_busy_day_asks_more_of_a_seam_soon_after_a_pop_up_and_a_pile_asks_less(shown, waiting, risk, status):
    day = after_a_bundle(shown, timing={"adapt": False})
    day.engine.seams.risk = lambda signs: risk
    day.wait("2m")
    messages = [day.send() for _ in range(waiting)]
    day.wait("10m")
    day.work_in("Firefox")
    day.wait("45s")
    assert day.status(messages[0]) == status


def test_no_flood_makes_every_switch_a_seam_and_a_quieter_notch_holds_out_longer():
    assert pile_pressure(DIAL[3], 10_000, 3600) == MOST_PILE
    assert pile_pressure(DIAL[5], 4, 1200) < pile_pressure(DIAL[3], 4, 1200)
    assert caution(DIAL[5], 1800) > caution(DIAL[3], 1800) == 0
