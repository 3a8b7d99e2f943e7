import pytest

from lull import limits
from lull.core.ambient.dimensions import Place
from lull.settings.fields import HOUR, MINUTE
from tests.support.ambient import BRIDGE, FLAT, OFFICE, STATION, Day

NETWORKS = {"flat": {"network": "wifi:0f1a"}, "office": {"network": "wifi:77c2"}, "cafe": {"network": "wifi:cafe"}}
CELLS = {"flat": {"geohash": FLAT}, "office": {"geohash": OFFICE}, "cafe": {"geohash": STATION}}
BATTERY = {"flat": {"network": "wifi", "charging": False}, "office": {"network": "wifi", "charging": True}}


def spend(day, hours, signals, at_work=False):
    day.sensor(**signals)
    if at_work:
        day.work(hours * HOUR, every=100)
    else:
        day.potter(hours * HOUR, every=100)
    return day.context.place


def night_shift(day, places):
    """From 22:00: work until 05:00, an hour at home, sleep until 14:00, and two more hours at home."""
    at_night = spend(day, 7, places["office"], at_work=True)
    day.wait(HOUR)
    spend(day, 1, places["flat"])
    day.wait(7 * HOUR)
    by_day = spend(day, 2, places["flat"])
    day.wait(6 * HOUR)
    return at_night, by_day


@pytest.mark.parametrize("places", [NETWORKS, CELLS, BATTERY], ids=["networks", "cells", "battery habit"])
def test_a_night_workers_home_and_office_are_learned_against_the_heuristic(places):
    day = Day("22:00")
    assert spend(day, 0, places["office"]).value == "home"
    fortnight = []
    for date in range(14):
        if date % 7 < 5:
            fortnight.append(night_shift(day, places))
        else:
            day.wait(16 * HOUR)
            spend(day, 6, places["flat"])
            day.wait(2 * HOUR)

    assert fortnight[0][1].value == "work"  # The first afternoon at home is still a guess.
    assert {(office.value, flat.value) for office, flat in fortnight[1:]} == {("work", "home")}
    for first, last in zip(fortnight[1], fortnight[-1], strict=True):
        assert 0.6 < first.confidence < last.confidence < 1


def test_what_is_learned_counts_from_the_twentieth_observation():
    day = Day("07:00")
    spend(day, 1, NETWORKS["flat"])
    day.wait(7 * HOUR)  # Asleep by day.
    [flat] = day.ambient.knowledge.places.known.values()
    while flat.observations < 19:
        day.potter(MINUTE)
    assert day.context.place.explanation.startswith("A guess")
    day.potter(15 * MINUTE)
    assert (flat.observations, day.context.place.explanation) == (20, "You have spent 1 night here.")


def test_a_burst_of_reports_is_one_observation():
    day = Day()
    for _ in range(100):
        day.tab(geohash=FLAT, interactions_per_minute=5)
    assert [place.observations for place in day.ambient.knowledge.places.known.values()] == [1]


def test_the_heuristics_own_guesses_teach_nothing():
    day = Day("09:00")
    for _ in range(5):
        spend(day, 2, NETWORKS["cafe"])
        day.wait(22 * HOUR)
    assert spend(day, 1, NETWORKS["cafe"]).explanation.startswith("A guess")


def test_a_computer_left_at_the_office_overnight_does_not_make_it_home():
    day = Day("09:00")
    for _ in range(5):
        place = spend(day, 9, NETWORKS["office"], at_work=True)
        day.wait(15 * HOUR)
    assert place.value == "work"
    assert place.confidence > 0.8


def test_a_short_night_between_two_long_days_is_spent_where_the_laptop_was_last_opened():
    day = Day("08:00")
    for _ in range(3):
        place = spend(day, 13, NETWORKS["office"], at_work=True)
        spend(day, 1, NETWORKS["flat"])
        day.wait(10 * HOUR)
    assert place.value == "work"


def test_once_home_is_known_a_place_of_short_visits_is_out():
    day = Day("09:00")
    spend(day, 1, NETWORKS["flat"])
    day.correct(Place.HOME)
    for _ in range(4):
        place = spend(day, 1.5, NETWORKS["cafe"])
        day.wait(22.5 * HOUR)
    assert place.value == "out"


def test_a_correction_wins_at_once_and_for_good():
    day = Day("09:00")
    assert spend(day, 8, NETWORKS["flat"], at_work=True).value == "work"
    day.correct(Place.HOME)
    assert day.context.place == ("home", 1.0, "You said so.")
    day.wait(16 * HOUR)
    assert spend(day, 8, NETWORKS["flat"], at_work=True).value == "home"
    assert spend(day, 0, NETWORKS["office"]).explanation.startswith("A guess")


def test_the_phone_knows_a_place_by_the_cell_that_the_laptop_saw_there():
    day = Day()
    day.tab(geohash=FLAT)
    spend(day, 0.5, NETWORKS["flat"])
    day.correct(Place.HOME)
    day.tab(device="phone", network="cellular", geohash=FLAT, interactions_per_minute=3)
    assert day.context.place.value == "home"


def test_a_laptop_that_moves_with_its_tab_closed_leaves_its_cell_behind():
    day = Day()
    day.tab(geohash=FLAT)
    spend(day, 0.5, NETWORKS["flat"])
    spend(day, 0.5, NETWORKS["office"])
    assert [place.cell for place in day.ambient.knowledge.places.known.values()] == [FLAT, None]


def test_cells_passed_on_a_commute_are_not_kept():
    day = Day()
    for cell in (FLAT, STATION, BRIDGE, OFFICE):
        day.tab(geohash=cell, interactions_per_minute=3)
        day.wait(2 * MINUTE)
    assert {place.cell for place in day.ambient.knowledge.places.known.values()}.isdisjoint({BRIDGE, OFFICE})


def test_a_deleted_place_is_not_learned_again_by_its_network_or_by_its_cell():
    day = Day()
    day.tab(geohash=FLAT)
    spend(day, 1, NETWORKS["flat"])
    places = day.ambient.knowledge.places
    places.forget(*places.known.values())
    spend(day, 1, NETWORKS["flat"])
    day.tab(device="phone", geohash=FLAT, interactions_per_minute=3)
    assert not places.known
    assert FLAT not in "".join(day.ambient.knowledge.forgotten)


def test_the_number_of_places_is_bounded_and_the_least_known_go_first():
    day = Day()
    spend(day, 1, NETWORKS["flat"])
    for number in range(limits.PLACES + 10):
        day.tab(device="laptop", network=f"wifi:{number}", interactions_per_minute=3)
    known = day.ambient.knowledge.places.known.values()
    assert len(known) == limits.PLACES
    assert "wifi:0f1a" in {place.network for place in known}


def test_the_night_is_not_credited_to_the_place_where_the_laptop_was_shut():
    day = Day("09:00")
    spend(day, 8, NETWORKS["office"], at_work=True)
    day.wait(6 * HOUR)
    day.work(30)
    spend(day, 1, NETWORKS["flat"])
    assert [place.nights for place in day.ambient.knowledge.places.known.values()] == [0, 0]


def test_docking_on_the_same_router_keeps_the_place_and_its_correction():
    day = Day()
    spend(day, 1, NETWORKS["flat"])
    day.correct(Place.HOME)
    assert spend(day, 1, {"network": "ethernet:0f1a"}).explanation == "You said so."
