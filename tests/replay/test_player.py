from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lull.core.engine import Engine
from lull.core.events import Observed
from lull.core.vocabulary import CalendarEvent, Mode
from lull.replay.export import Recording, parse_export
from lull.replay.player import Player
from lull.replay.sensor import sensors
from tests.support.recordings import NINE, Workday, arrival, busy_days, delivery_times, plain_settings


def states(replay):
    return [(round(span.start - NINE), span.name) for span in replay.states]


def test_a_gap_is_a_silent_sensor_and_its_end_is_a_return():
    replay = Workday().use("Code", 600).gap(1000).use("Code", 600).play(arrival(200), arrival(900))
    assert states(replay) == [
        (0, "available"),
        (90, "deep_work"),
        (720, "away"),
        (1600, "transitioning"),
        (1900, "deep_work"),
    ]
    assert delivery_times(replay) == [1600, 1600]


def test_under_afk_idle_time_grows_until_the_user_is_away():
    replay = Workday().use("Code", 600).idle_in("Code", 7200).use("Code", 60).play(arrival(300))
    assert states(replay)[2:] == [(780, "available"), (2400, "away"), (7800, "transitioning")]
    assert delivery_times(replay) == [7800]


def test_even_urgency_5_is_shown_only_while_the_user_is_present():
    day = Workday().use("Code", 100).gap(20).use("Code", 100).idle_in("Code", 100).use("Code", 100)
    replay = day.play(arrival(10, urgency=5), arrival(110, urgency=5), arrival(220, urgency=5))
    assert delivery_times(replay) == [10, 120, 320]


def test_the_sensor_reports_at_least_every_30_seconds():
    (reports,) = sensors(Workday().use("Code", 500).idle_in("Code", 500).recording, plain_settings())
    times = [at for at, event in reports if isinstance(event, Observed)]
    assert (times[0], times[-1]) == (NINE, NINE + 1000)
    assert max(later - earlier for earlier, later in pairwise(times)) == 30


def test_a_month_away_takes_few_steps(monkeypatch):
    steps, step = [], Engine.step
    monkeypatch.setattr(Engine, "step", lambda *arguments: steps.append(1) or step(*arguments))
    Workday().use("Code", 60).gap(15 * 86400).idle_in("Code", 15 * 86400).use("Code", 60).play()
    assert len(steps) < 500


def test_a_meeting_holds_a_message_until_it_ends():
    meeting = CalendarEvent("Standup", NINE + 100, NINE + 1000)
    replay = Workday().use("Zoom", 2000).play(arrival(200), meetings=[meeting])
    assert (100, "in_meeting") in states(replay)
    assert delivery_times(replay) == [1000]


def test_it_ends_with_the_export_and_accounts_for_every_message():
    day = Workday().use("Code", 1000)
    early, brief, late = arrival(-500, urgency=5), arrival(200, expires_in=60), arrival(5000)
    replay = day.play(early, brief, arrival(900), late)
    assert [message.status for message in replay.messages] == ["delivered", "expired", "held", "held"]
    assert "deep work" in replay.messages[2].reason
    assert (replay.states[0].start, replay.states[-1].end) == (NINE, NINE + 1000)


def test_focus_mode_delivers_nothing():
    recording = Workday().use("Code", 600).gap(600).use("Code", 600).recording
    assert delivery_times(Player(recording, plain_settings()).play([arrival(10)], mode=Mode.FOCUS)) == [None]


def test_a_message_goes_to_the_host_that_is_in_use():
    laptop, desktop = Workday().use("Code", 600).idle_in("Code", 900), Workday("desktop").gap(600).use("Figma", 900)
    recording = parse_export({"buckets": {**laptop.buckets, **desktop.buckets}})
    replay = Player(recording, plain_settings()).play([arrival(100, urgency=5), arrival(700, urgency=5)])
    assert [delivery.channel for delivery in replay.deliveries] == ["laptop", "desktop"]


def test_private_windows_are_left_out_as_they_are_live():
    day = Workday().use("Code", 60).use("KeePassXC", 60).use("Firefox", 60, "Bank - Private Browsing")
    assert [span.name for span in day.play().apps] == ["Code"]


def test_hindsight_sets_each_delivery_beside_delivering_at_once():
    day = Workday().use("Code", 1200).gap(600).use("Code", 600)
    (outcome,) = day.play(arrival(600), arrival(700, urgency=1)).outcomes()
    assert outcome._asdict() == {"cut_in": False, "cut_in_at_once": True, "wait": 600}


def decisions(replay, before):
    history = [(message.id, entry) for message in replay.messages for entry in message.history if entry[0] < before]
    return history, [(span.start, span.name) for span in replay.states if span.start < before]


def cut_at(day, moment):
    """The export as ActivityWatch would have written it at that moment."""
    cut = Workday()
    for at, seconds, app in day:
        if at < moment and app == "afk":
            cut.status(at, min(seconds, moment - at))
        elif at < moment:
            cut.window(at, min(seconds, moment - at), app)
    return cut


@st.composite
def events(draw):
    day, now = [], 0
    for _ in range(draw(st.integers(10, 40))):
        seconds = draw(st.sampled_from([0, 3, 12, 25, 70, 200, 700]))
        day.append((now, seconds or (0 if day else 100), draw(st.sampled_from(["Code", "Slack", "Firefox", "Mail"]))))
        if day[1:] and draw(st.integers(0, 9)) == 0:
            day.append((now + 2, draw(st.sampled_from([30, 200, 2000])), "afk"))
        now = max(0, now + seconds + draw(st.sampled_from([0, 0, 0, 0, 1, -2, 150, 900])))
    return day, now + 1


@given(events(), st.data())
def test_cutting_a_recording_changes_no_earlier_decision(recorded, data):
    day, length = recorded
    moments = st.integers(1, length)
    sent = data.draw(st.dictionaries(moments, st.sampled_from([2, 3, 3, 3, 4, 5]), min_size=1, max_size=8))
    arrivals = [arrival(at, urgency=urgency) for at, urgency in sorted(sent.items())]
    whole, cut = cut_at(day, 10**6).play(*arrivals), cut_at(day, data.draw(moments)).play(*arrivals)
    assert decisions(cut, cut.recording.end) == decisions(whole, cut.recording.end)


def test_cutting_changes_nothing_once_habits_have_been_learned():
    recording = busy_days(hours=10).recording
    arrivals = [arrival(at) for at in range(500, 36000, 2500)]
    settings = plain_settings(budget={"balanced": 100})
    whole = Player(recording, settings).play(arrivals)
    seams = [message.delivered_at for message in whole.messages if "switch" in message.reason]
    assert len(seams) >= 3
    for end in [at + 0.5 for at in seams[-3:]]:
        kept = [s._replace(end=min(s.end, end)) for s in recording.spans if s.start < end]
        assert decisions(Player(Recording(kept, end), settings).play(arrivals), end) == decisions(whole, end)


def state_at(replay, offset):
    return next(span.name for span in replay.states if span.start <= NINE + offset < span.end)


@pytest.mark.parametrize(
    "lock_screen", ["LockApp.exe", "LogonUI.exe", "loginwindow", "com.apple.loginwindow", "i3lock"]
)
def test_a_lock_screen_is_an_absence_from_its_first_second(lock_screen):
    day = Workday().use("Code", 1200).use(lock_screen, 7200).use("Code", 1200).status(0, 9600, "not-afk")
    replay = day.play(arrival(2400, urgency=4))
    assert [(span.start - NINE, span.end - NINE) for span in replay.states if span.name == "away"] == [(1200, 8400)]
    assert delivery_times(replay)[0] >= 8400
    assert {span.name for span in replay.apps} == {"Code"}


def test_a_window_that_spans_a_gap_in_the_afk_bucket_is_an_absence():
    day = Workday().use("Code", 12000).use("firefox", 1200).status(0, 1200, "not-afk").status(12000, 1200, "not-afk")
    replay = day.play(arrival(3600, urgency=4))
    assert [state_at(replay, at) for at in (1100, 1330, 11990)] == ["deep_work", "away", "away"]
    assert delivery_times(replay)[0] >= 12000


@pytest.mark.parametrize("name", ["unknown", "Unknown", ""])
def test_while_the_app_is_unknown_lull_is_blind_but_still_knows_of_absences(name):
    replay = Workday().use(name, 3600).idle_in(name, 3600).use(name, 600).gap(3600).use(name, 60).play(arrival(1200))
    assert [state_at(replay, at) for at in (3000, 6000, 7700, 10000)] == ["available", "away", "available", "away"]
    assert (delivery_times(replay), replay.apps) == ([1200], [])


def test_a_brief_unknown_window_does_not_end_deep_work():
    replay = Workday().use("Code", 600).use("unknown", 5).use("Code", 300).play(arrival(500))
    assert (state_at(replay, 603), state_at(replay, 610), delivery_times(replay)) == ("deep_work", "deep_work", [None])
