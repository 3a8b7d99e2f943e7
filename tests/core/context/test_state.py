from datetime import date

import pytest

from lull.core.context.apps import is_meeting_app, is_work_app
from lull.core.events import Observed, SensorFailed, Telemetry
from lull.core.requests import DeclareBlock, EndMeeting, ResumeMeeting
from tests.support.timeline import Timeline


def test_starting_lull_is_not_a_return():
    day = Timeline()
    assert day.state == "available"
    day.work_in("Firefox")
    assert day.state == "available"


def test_the_first_row_that_holds_wins():
    day = Timeline("22:00")
    day.book("22:00", "22:10")
    day.tell(DeclareBlock(20 * 60))
    day.work_in("Code", locked=True)
    assert day.state == "in_meeting"
    day.until("22:10")
    assert day.state == "deep_work"
    day.until("22:20")
    assert day.state == "away"
    day.sense(locked=False)
    assert day.state == "winding_down"


def test_a_meeting_starts_and_ends_on_its_minute_and_five_minutes_of_transition_follow():
    day = Timeline()
    day.book("10:07", "10:31")
    day.work_in("Code")
    for clock, state in [
        ("10:06:59", "deep_work"),
        ("10:07", "in_meeting"),
        ("10:30:59", "in_meeting"),
        ("10:31", "transitioning"),
        ("10:35:59", "transitioning"),
        ("10:36", "deep_work"),
    ]:
        day.until(clock)
        assert day.state == state, clock


@pytest.mark.parametrize(("kind", "state"), [("focus", "deep_work"), ("away", "winding_down"), ("free", "available")])
def test_calendar_events_that_are_no_meeting(kind, state):
    day = Timeline()
    day.book("10:00", "11:00", kind)
    assert day.state == state


def test_do_not_disturb_is_a_declared_block():
    day = Timeline()
    day.work_in("Firefox", do_not_disturb=True)
    assert (day.state, day.engine.situation.in_block) == ("deep_work", True)
    day.sense(do_not_disturb=False)
    assert day.state == "transitioning"


def test_ninety_seconds_among_ides_and_terminals_is_deep_work():
    day = Timeline()
    day.work_in("Code")
    day.wait("50s")
    day.work_in("kitty")
    day.wait("39s")
    assert day.state == "available"
    day.wait("1s")
    assert day.state == "deep_work"


def test_ten_steady_minutes_in_any_app_is_deep_work_and_a_word_in_a_title_is_not():
    day = Timeline()
    day.work_in("Firefox", title="Promo code - Terminal 5 - Visual Studio Code")
    day.wait("9m 59s")
    assert day.state == "available"
    day.wait("1s")
    assert day.state == "deep_work"


def test_a_glance_elsewhere_does_not_end_deep_work_but_a_stay_does():
    day = Timeline()
    day.work_in("Code")
    day.wait("5m")
    day.work_in("Firefox")
    day.wait("11s")
    assert day.state == "deep_work"
    day.work_in("Code")
    day.wait("1m")
    day.work_in("Firefox")
    day.wait("30s")
    assert day.state == "available"


def test_an_ide_left_in_front_overnight_is_not_deep_work():
    day = Timeline(quiet_hours="")
    day.work_in("Code")
    day.wait("5m")
    day.stop_typing()
    day.wait("3m")
    assert day.state == "available"
    day.wait("27m")
    assert day.state == "away"


def test_away_does_not_flicker_while_the_sensor_keeps_reporting():
    day = Timeline()
    day.work_in("Code")
    day.stop_typing()
    day.wait("30m")
    day.steps.clear()
    day.wait("2h")
    assert {step.situation.state for step in day.steps} == {"away"}
    day.work_in("Code")
    assert day.state == "transitioning"


def test_a_sensor_that_goes_silent_is_an_absence_and_its_flags_lapse():
    day = Timeline()
    day.work_in("zoom", in_call=True)
    day.silence()
    day.wait("119s")
    assert day.state == "in_meeting"
    day.wait("1s")
    assert day.state == "away"
    day.tell(Observed(idle_seconds=0))
    assert day.state == "transitioning"


def test_one_silent_sensor_of_two_is_no_absence():
    day = Timeline()
    day.work_in("Firefox", "desktop")
    day.work_in("Firefox", "laptop")
    day.silence("desktop")
    day.wait("5m")
    assert (day.state, day.engine.situation.desk) == ("available", "laptop")


def test_a_failed_sensor_leaves_it_to_the_clock_and_says_so():
    day = Timeline()
    day.work_in("Code")
    day.silence()
    day.tell(SensorFailed())
    day.wait("1h")
    assert day.state == "available"
    assert "cannot see the desktop" in day.engine.situation.cause


def test_input_in_the_cockpit_outweighs_a_silent_sensor():
    day = Timeline()
    day.work_in("Code")
    day.silence()
    day.wait("100s")
    day.tell(Telemetry(visible=True, interactions_per_minute=4))
    day.wait("1m")
    assert (day.state, day.engine.situation.blind) == ("available", True)


def test_a_report_without_idle_time_does_not_end_an_absence():
    day = Timeline()
    day.tell(Observed(app="Code", idle_seconds=4000))
    day.tell(Observed(title="(3) unread"))
    assert day.state == "away"


def test_a_sensor_that_never_reports_idle_time_shows_input_by_its_switches():
    day = Timeline()
    for minute in range(40):
        day.tell(Observed(app=f"app {minute}"))
        day.wait("1m")
    assert day.engine.situation.desk == "local"


def test_a_long_call_with_no_input_is_a_meeting_and_ends_a_minute_after_the_microphone_closes():
    day = Timeline()
    day.work_in("Firefox", in_call=True)
    day.stop_typing()
    day.wait("35m")
    assert day.state == "in_meeting"
    day.work_in("Firefox", in_call=False)
    day.wait("59s")
    assert day.state == "in_meeting"
    day.wait("1s")
    assert day.state == "transitioning"


def test_a_microphone_stuck_open_stops_counting_after_four_hours():
    day = Timeline()
    day.work_in("Firefox", in_call=True)
    day.until("13:59:59")
    assert day.state == "in_meeting"
    day.until("14:00")
    assert day.state == "transitioning"


@pytest.mark.parametrize(
    ("in_front", "title", "state"),
    [
        ("Firefox", "News", "transitioning"),
        ("Code", "zoom.py", "transitioning"),
        ("zoom", "", "in_meeting"),
        ("Google Chrome", "Meet - abc-defg-hij", "in_meeting"),
    ],
)
def test_a_call_that_ends_ends_its_meeting_unless_the_meeting_app_is_in_front(in_front, title, state):
    day = Timeline()
    day.book("10:00", "11:00")
    day.work_in("zoom", in_call=True)
    day.until("10:20")
    day.work_in(in_front, title=title, in_call=False)
    day.until("10:21")
    assert day.state == state


def test_a_call_that_runs_over_does_not_end_the_next_meeting():
    day = Timeline()
    day.book("10:00", "10:30")
    day.book("10:30", "11:00")
    day.work_in("Firefox", in_call=True)
    day.until("10:32")
    day.sense(in_call=False)
    day.until("10:40")
    assert day.state == "in_meeting"


def test_the_user_can_end_a_meeting_and_its_call_but_not_the_next():
    day = Timeline()
    day.book("10:00", "11:00")
    day.book("11:00", "12:00")
    day.work_in("zoom", in_call=True)
    day.until("10:20")
    day.tell(EndMeeting())
    assert day.state == "transitioning"
    day.until("11:00")
    assert day.state == "in_meeting"


def test_presenting_is_a_meeting():
    day = Timeline()
    day.work_in("Impress", presenting=True)
    assert day.state == "in_meeting"


def test_a_suspend_is_not_seven_hours_of_work():
    day = Timeline("02:00", quiet_hours="")
    day.work_in("Code")
    day.until("02:09")
    day.sleep_until("09:02")
    assert day.state == "away"
    assert day.engine.saved.time_present == 9 * 60
    day.work_in("Code")
    assert day.state == "transitioning"


def test_a_block_and_do_not_disturb_that_ended_during_a_suspend_are_over():
    day = Timeline()
    day.work_in("Code", do_not_disturb=True)
    day.tell(DeclareBlock(3600))
    day.sleep_until("12:00")
    day.work_in("Code")
    assert day.state == "transitioning"


def test_quiet_hours_are_local():
    assert Timeline("10:00", timezone="Asia/Tokyo").state == "available"
    assert Timeline("23:00", timezone="Asia/Tokyo").state == "winding_down"


def test_quiet_hours_end_on_the_wall_clock_when_the_clocks_change():
    day = Timeline("22:00", day=date(2026, 3, 28))
    day.wait("7h 59m")
    assert day.state == "winding_down"
    day.wait("1m")
    assert day.state == "available"


@pytest.mark.parametrize(
    "app",
    [
        "Code.exe",
        "Code",
        "Visual Studio Code",
        "Code - Insiders",
        "Code-insiders",
        "idea64",
        "devenv.exe",
        "com.microsoft.VSCode",
        "org.alacritty",
        "com.vscodium",
        "iTerm2",
        "com.googlecode.iterm2",
        "com.apple.Terminal",
        "jetbrains-pycharm-ce",
        "Gnome-terminal",
        "org.wezfurlong.wezterm",
        "WindowsTerminal.exe",
        "xfce4-terminal",
        "com.apple.dt.Xcode",
        "IntelliJ IDEA Ultimate",
        "org.kde.konsole",
        "XTerm ",
        "deepin-terminal",
        "Sakura",
        "Tilda",
        "org.kde.kate",
        "notepad++.exe",
        "org.gnome.TextEditor",
    ],
)
def test_an_ide_or_terminal_is_known_by_each_of_its_names(app):
    assert is_work_app(app)


@pytest.mark.parametrize(
    "app", ["Firefox", "Barcode Scanner", "OBS Studio", "jetbrains-toolbox", "Adobe Acrobat ", "7"]
)
def test_other_apps_are_not_ides(app):
    assert not is_work_app(app)


def test_apps_can_be_added_in_the_settings():
    assert is_work_app("Figma.exe", ("figma",))
    assert is_meeting_app("us.zoom.xos")
    assert is_meeting_app("Discord", ("discord",))


def test_the_minutes_after_a_meeting_are_a_transition_even_if_lull_started_after_it():
    day = Timeline("10:32")
    day.book("10:00", "10:30")
    assert day.state == "transitioning"
    day.until("10:35")
    assert day.state == "available"


def test_ending_a_meeting_leaves_the_one_around_it_and_its_call():
    day = Timeline()
    day.book("09:00", "12:00")
    day.book("10:00", "11:00")
    day.work_in("zoom", in_call=True)
    day.until("10:20")
    day.tell(EndMeeting())
    assert day.engine.situation.in_call
    assert "until 12:00" in day.engine.situation.cause
    day.tell(ResumeMeeting())
    assert "until 11:00" in day.engine.situation.cause


def test_a_call_that_was_ended_by_mistake_counts_again():
    day = Timeline()
    day.work_in("zoom", in_call=True)
    day.until("10:20")
    day.tell(EndMeeting())
    assert day.engine.context.has_dismissed_call
    day.tell(ResumeMeeting())
    assert day.state == "in_meeting"
