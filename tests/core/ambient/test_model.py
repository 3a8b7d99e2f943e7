"""Inference, the client's context and all the bridge's gates together, behind the engine."""

from lull import limits
from lull.core.ambient.bridge import ChangeKind
from lull.core.ambient.dimensions import Place
from lull.core.events import ClockJumped, Observed
from lull.core.vocabulary import NEVER
from lull.settings.fields import DAY, HOUR, MINUTE
from tests.support.ambient import BRIDGE, FLAT, OFFICE, STATION, Day


def test_opening_the_cockpit_starts_a_session_which_is_no_break():
    day = Day()
    for _page in range(4):
        day.connect()
        day.wait(10 * MINUTE)
    [trigger] = day.triggers
    assert (trigger.summary, trigger.is_break) == ("You opened the cockpit.", False)


def test_starting_lull_is_no_return():
    day = Day()
    day.potter(10 * MINUTE)
    assert not day.triggers


def test_a_session_resumes_after_thirty_minutes_and_not_before():
    day = Day()
    for minutes in (29, 31):
        day.tab(interactions_per_minute=3)
        day.wait(minutes * MINUTE)
    assert day.outcomes(ChangeKind.SESSION_RESUME) == []
    day.tab(interactions_per_minute=3)
    day.wait(5 * MINUTE)
    [trigger] = day.fired(ChangeKind.SESSION_RESUME)
    assert trigger.is_break
    assert "You are back after 31 minutes." in trigger.summary


def test_a_long_call_with_no_input_is_no_absence():
    day = Day()
    day.work(MINUTE)
    day.idle(35 * MINUTE, in_call=True)
    day.work(5 * MINUTE, in_call=False)
    assert day.outcomes(ChangeKind.SESSION_RESUME) == []


def test_opening_the_laptop_somewhere_else_is_one_trigger_and_a_break():
    day = Day("08:00")
    day.sensor(network="wifi:0f1a", charging=True)
    day.potter(10 * MINUTE)
    day.wait(HOUR)
    day.sensor(network="none")
    day.potter(10, every=10)
    day.sensor(network="wifi:77c2")
    day.potter(3 * MINUTE)
    [trigger] = day.triggers
    assert {event.kind for event in trigger.events} == {
        ChangeKind.SESSION_RESUME,
        ChangeKind.PLACE,
        ChangeKind.ATTENTION,
    }
    assert "Your place went from home to work." in trigger.summary
    assert day.engine.context.latest_break.reason == "You came back."


def test_a_commute_begins_and_ends_with_no_further_input():
    day = Day("08:00", bridge={"place_cooldown": "5m"}, working_hours="08:10-17:00")
    for cell in (FLAT, STATION, BRIDGE, OFFICE):
        day.tab(geohash=cell, network="wifi")
        day.wait(2 * MINUTE)
    day.wait(HOUR)
    assert [trigger.events[-1].value for trigger in day.fired(ChangeKind.PLACE)] == ["transit", "work"]


def test_a_guess_that_changes_with_the_clock_is_no_change_of_place():
    day = Day("16:30")
    day.sensor(network="wifi:77c2", charging=True)
    day.potter(HOUR)
    assert [visit.place for visit in day.ambient.knowledge.visits] == ["work"]
    assert day.outcomes(ChangeKind.PLACE) == []


def test_a_correction_is_no_change_of_place():
    day = Day()
    day.sensor(network="wifi:0f1a")
    day.potter(2 * MINUTE)
    day.correct(Place.HOME)
    day.potter(10 * MINUTE)
    assert day.outcomes(ChangeKind.PLACE) == []


def test_all_the_gates_in_one_morning():
    day = Day("09:00")

    def join(network, minutes, activity=day.potter):
        day.sensor(network=network)
        activity(minutes * MINUTE)

    join("wifi:77c2", 5)
    join("cellular", 1)  # The wifi drops for a minute.
    join("wifi:77c2", 5)
    join("cellular", 5)  # A coffee outside.
    join("wifi:77c2", 50)  # Back, too soon to tell again.
    join("cellular", 5, day.work)  # Tethered, and deep in the code.
    join("none", 5)  # Offline, so the place is a bare guess.
    assert day.outcomes(ChangeKind.PLACE) == ["unstable", "fired", "cooling", "focused", "unsure"]
    assert len(day.fired(ChangeKind.PLACE)) == 1


def test_nothing_fires_in_deep_focus_and_a_long_stretch_waits_for_its_end():
    day = Day("13:00")
    day.work(5 * HOUR)
    assert not day.triggers
    assert day.outcomes(ChangeKind.ENERGY) == ["focused"]
    day.potter(5 * MINUTE)
    [trigger] = day.fired(ChangeKind.LONG_STRETCH)
    assert "without a rest" in trigger.summary
    day.potter(HOUR)
    assert day.outcomes(ChangeKind.LONG_STRETCH) == ["fired"]


def test_while_the_user_is_away_nothing_fires_and_there_is_no_deadline():
    day = Day()
    day.sensor(network="wifi:77c2")
    day.potter(2 * MINUTE)
    day.sensor(network="cellular")
    assert day.ambient.deadline == day.now + 90
    day.tell(Observed(locked=True))
    day.sensor(battery_level=0.5)
    assert day.ambient.deadline == NEVER
    day.wait(HOUR)
    assert (day.triggers, day.outcomes(ChangeKind.PLACE)) == ([], ["lapsed"])


def test_what_was_under_way_before_a_suspend_does_not_fire_after_it():
    day = Day()
    day.connect()
    before, day.now = day.now, day.now + 8 * HOUR
    day.tell(ClockJumped(before))
    day.wait(HOUR)
    assert (day.triggers, day.outcomes(ChangeKind.SESSION_START)) == ([], ["lapsed"])


def test_it_carries_on_when_the_clock_is_set_back():
    day = Day()
    day.sensor(network="wifi:77c2")
    day.potter(2 * MINUTE)
    before, day.now = day.now, day.now - 7 * DAY
    day.tell(ClockJumped(before))
    for network in ("wifi:77c2", "cellular"):
        day.sensor(network=network)
        day.potter(5 * MINUTE)
    assert day.outcomes(ChangeKind.PLACE) == ["fired"]


def test_the_number_of_devices_is_bounded():
    day = Day()
    for number in range(limits.DEVICES + 5):
        day.tab(device=f"browser-{number}")
    assert len(day.ambient.devices) == limits.DEVICES


def browse(day, minutes, **signals):
    """With no sensor."""
    for _ in range(minutes):
        day.tab(visible=True, interactions_per_minute=10, **signals)
        day.wait(60)


def visits(day):
    return [visit.place for visit in day.ambient.knowledge.visits]


def test_a_correction_outlasts_signals_that_come_and_go_but_not_a_move():
    day = Day()
    browse(day, 2, charging=True)
    assert visits(day) == ["work"]
    day.correct("home")
    for signals in ({"charging": False}, {"geohash": FLAT}, {"charging": True}, {"geohash": ""}, {"geohash": FLAT}):
        browse(day, 3, **signals)
        assert (day.context.place.explanation, visits(day)) == ("You said so.", ["home"])
    assert len(day.ambient.knowledge.places.known) == 1
    browse(day, 3, geohash=OFFICE)
    assert visits(day) == ["home", "work"]


def test_a_correction_made_with_location_on_outlasts_turning_it_off_and_can_be_taken_back():
    day = Day()
    browse(day, 2, geohash=FLAT)
    day.correct("out")
    browse(day, 2, geohash="")
    assert (day.context.place.value, visits(day)) == ("out", ["out"])
    day.correct(None)
    browse(day, 1)
    assert (day.context.place.value, visits(day)) == ("work", ["work"])
