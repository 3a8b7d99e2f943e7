from dataclasses import astuple

import pytest

from lull.core.timing.detector import Learned, Seam, SeamDetector
from lull.core.timing.habits import MOST_APPS_IN_A_HABIT, MOST_HABITS, Habits, Move
from lull.core.timing.pace import DIAL, MOST_DRIFT, MOST_RELUCTANCE, Pace
from lull.core.timing.scoring import summarise
from lull.core.timing.trail import Mix
from lull.core.vocabulary import NEVER
from lull.replay.arrivals import sample_arrivals
from lull.replay.player import Player
from lull.settings.timing import TimingSettings
from tests.support.recordings import NINE, Workday, arrival, busy_days, delivery_times, plain_settings

HOUR = 3600
EVERY_DIAL = pytest.mark.parametrize("dial", DIAL)


@EVERY_DIAL
def test_steady_work_in_an_ide_waits_for_the_deadline_however_often_the_file_changes(dial):
    day = Workday()
    for number in range(500):
        day.use("Code", 25, f"file {number}")
    assert delivery_times(day.play(arrival(30), timing={"dial": dial})) == [30 + HOUR * DIAL[dial].stretch]


@EVERY_DIAL
def test_an_editor_and_its_terminal_are_one_piece_of_work(dial):
    day = Workday()
    for seconds in [15, 90, 40, 200] * 10:
        day.use("Code", 240).use("kitty", seconds)
    assert delivery_times(day.play(arrival(600), timing={"dial": dial})) == [600 + HOUR * DIAL[dial].stretch]


@EVERY_DIAL
@pytest.mark.parametrize("glance", [2, 11, 19])
def test_a_glance_away_from_steady_work_is_no_seam(dial, glance):
    day = Workday()
    for number in range(45):
        day.use("Writer", 280).use(f"app {number}", glance)
    assert delivery_times(day.play(arrival(600), timing={"dial": dial})) == [600 + HOUR * DIAL[dial].stretch]


def test_a_look_of_under_a_minute_is_no_seam_either_until_habits_say_so():
    day = Workday().use("Code", 1800).use("Firefox", 50).use("Code", 900)
    assert delivery_times(day.play(arrival(600))) == [None]


@EVERY_DIAL
@pytest.mark.parametrize("worked", [120, 600, 3000])
def test_a_move_to_other_work_delivers_within_a_minute(dial, worked):
    replay = Workday().use("Code", worked).use("Mail", 600).play(arrival(100), timing={"dial": dial})
    assert worked + 20 <= delivery_times(replay)[0] <= worked + 60
    assert replay.messages[0].reason == "You had left what you were working on for something else."


@pytest.mark.parametrize("stay", [4, 11, 25, 45])
def test_so_does_leaving_the_work_to_flit_between_apps(stay):
    day = Workday().use("Code", 1800)
    for app in ["Slack", "Firefox", "Mail"] * 30:
        day.use(app, stay)
    assert 1820 <= delivery_times(day.play(arrival(600)))[0] <= 1800 + 120


def test_a_move_is_noticed_although_a_private_window_came_between():
    day = Workday().use("Code", 1800).use("1Password", 8).use("Mail", 600)
    assert 1820 <= delivery_times(day.play(arrival(600)))[0] <= 1800 + 120


def test_the_words_of_titles_decide_nothing():
    day, renamed = busy_days(hours=6), busy_days(hours=6)
    for event in renamed.windows:
        event["data"]["title"] = f"Promo code terminal {event['data']['title'][::-1]}"
    arrivals = sample_arrivals(day.recording)
    assert delivery_times(day.play(*arrivals)) == delivery_times(renamed.play(*arrivals))


def test_it_learns_which_switch_is_a_detour_and_which_a_seam():
    day = busy_days(hours=20)
    player = Player(day.recording, plain_settings(budget={"balanced": 100}))
    replay = player.play([arrival(at) for at in range(5 * HOUR, 20 * HOUR, 2000)])
    habits = player.engine.seams.learned.habits
    assert habits.goes_on(Move("Writer", "Docs", False)) > 0.7
    assert habits.goes_on(Move("Writer", "Mail", False)) < 0.2
    figures = summarise(replay.outcomes())
    assert figures.cut_in < 0.15 < 0.5 < figures.cut_in_at_once
    assert not any(app in message.reason for message in replay.messages for app in ("Mail", "Docs", "Writer"))


def test_with_adapting_off_it_learns_nothing():
    player = Player(busy_days(hours=3).recording, plain_settings(timing={"adapt": False}))
    player.play([arrival(1000)])
    assert player.engine.seams.learned == Learned()


def test_the_dial_trades_waiting_against_cutting_in():
    day, arrivals = busy_days(hours=20), [arrival(at) for at in range(HOUR, 20 * HOUR, 2000)]
    soonest, quietest = (
        summarise(day.play(*arrivals, timing={"dial": dial}, budget={"balanced": 100}).outcomes()) for dial in (1, 5)
    )
    assert soonest.wait < quietest.wait
    assert soonest.cut_in > quietest.cut_in


def test_the_bar_falls_as_a_message_waits():
    seam = Seam("", excess=0.05, unlearned_excess=lambda: 0.05)
    assert [seam.opens(waited, HOUR, 3) for waited in (0, 1200, 2400)] == [False, False, True]


def test_nothing_learned_delays_urgency_4():
    def deliver(urgency, reluctant):
        player = Player(Workday().use("Code", 900).use("Mail", 900).recording, plain_settings())
        if reluctant:
            player.engine.seams.learned.pace = Pace(-MOST_DRIFT, MOST_RELUCTANCE)
            for lasted in [True, False] * 20:
                player.engine.seams.learned.habits.learn_move(Move("Code", "Mail", lasted), 1.0)
        return delivery_times(player.play([arrival(800, urgency=urgency)]))

    assert deliver(4, reluctant=True) == deliver(4, reluctant=False) == deliver(3, reluctant=False) == [960]
    assert deliver(3, reluctant=True) == [None]


def test_the_bar_drifts_toward_the_wait_that_the_dial_asks_for_and_no_further_than_its_bound():
    budget_exhausted, spoilt = Pace(), Pace()
    for _ in range(2000):
        budget_exhausted.pass_time(600, DIAL[3])
        spoilt.pass_time(600, DIAL[3])
        spoilt.offer(0.0, DIAL[3])
    assert (budget_exhausted.drift, spoilt.drift) == (MOST_DRIFT, -MOST_DRIFT)


def test_habits_are_bounded():
    habits, mix = Habits(), Mix({}, {f"app {number}": 5.0 for number in range(50)})
    for number in range(2 * MOST_HABITS):
        habits.learn(Move("Code", str(number), False), (str(number), ""), mix, mix)
    assert len(habits.next_apps) == len(habits.moves) == len(habits.windows) == MOST_HABITS
    assert {len(habit.shares) for habit in habits.next_apps.values()} == {MOST_APPS_IN_A_HABIT}


def test_settled_work_wakes_nobody():
    detector = SeamDetector(TimingSettings())
    detector.see(NINE, "Code", "a")
    detector.see(NINE + 600, "Mail", "b")
    looks = 0
    while detector.next_look != NEVER:
        detector.look(detector.next_look, wanted=False)
        looks += 1
    assert 1 < looks < 15


def test_a_clock_that_is_set_back_leaves_no_negative_time():
    detector = SeamDetector(TimingSettings())
    detector.see(NINE, "Code", "a")
    detector.see(NINE + 900, "Mail", "b")
    detector.look(NINE + 930, wanted=True)
    detector.leave(NINE + 300)
    detector.see(NINE + 300, "Slack", "c")
    assert detector.trail.mix(NINE, NINE + 1000).apps == {"Code": 300, "Slack": 700}
    assert detector.look(NINE + 360, wanted=True).opens(0, HOUR, 3)


@pytest.mark.parametrize("order", [(1, 2), (2, 1), (1,), (2,)])
def test_withdrawing_not_now_leaves_the_habit_as_if_it_had_never_been_said(order):
    move, rated, unrated = Move("Code", "Mail", False), Habits(), Habits()
    for popup_at in (0, 1, 2):
        for habits in (rated, unrated):
            if popup_at and (habits is rated or popup_at not in order):
                habits.learn_not_now(move, popup_at)
            for outcome in (0.0, 0.3, 0.0, 1.0):
                habits.learn_move(move, outcome)
    for popup_at in order:
        rated.withdraw_not_now(popup_at)
    assert astuple(rated.moves[move]) == pytest.approx(astuple(unrated.moves[move]))
