from dataclasses import replace

import pytest

from lull.core.events import Observed, SensorFailed, Telemetry
from lull.features.desktop.probes.reading import ProbeReading, combine
from lull.features.desktop.probes.reporter import SensorReporter
from lull.settings.desktop import DesktopSettings

EDITOR = ProbeReading(app="Code", title="gate.py", last_input=0.0, network="wifi")


@pytest.fixture
def look():
    reporter = SensorReporter(DesktopSettings(), "laptop")

    def look(now, kind=Observed, slept=0, **changes):
        reports = reporter.report(replace(EDITOR, **changes), now, 1e9 + now + slept)
        return next((report for report in reports if isinstance(report, kind)), None)

    return look


def test_a_still_desktop_is_reported_with_the_heartbeat_alone(look):
    assert [now for now in range(0, 80, 5) if look(now)] == [0, 25, 50, 75]


def test_steady_typing_is_too(look):
    assert [now for now in range(0, 80, 5) if look(now, last_input=now - 0.1)] == [0, 25, 50, 75]


@pytest.mark.parametrize(
    "change",
    [
        {"app": "Slack"},
        {"title": "rules.py"},
        {"locked": True},
        {"do_not_disturb": True},
        {"presenting": True},
        {"microphone_users": (("Zoom",),)},
    ],
)
def test_a_change_is_reported_at_once(look, change):
    look(0)
    assert look(1, **change)
    assert not look(2, **change)


def test_input_after_a_pause_is_reported_at_once(look):
    look(0)
    assert look(200).idle_seconds == 200
    assert look(201, last_input=201.0).idle_seconds == 0


def test_a_window_that_changes_at_an_empty_desk_waits_for_the_heartbeat_but_a_lock_does_not(look):
    look(400)
    assert not look(401, title="next song")
    assert look(402, title="next song", locked=True)


def test_a_night_asleep_counts_as_idle_though_the_desktops_clock_stood_still(look):
    look(0)
    assert look(25, slept=7 * 3600).idle_seconds == 7 * 3600 + 25
    assert look(26, slept=7 * 3600, last_input=26.0).idle_seconds == 0


def test_a_clock_set_back_makes_no_idle_time_negative(look):
    look(0)
    assert look(25, slept=-3600).idle_seconds == 25


def test_blindness_is_said_once_and_seeing_returns_at_once(look):
    look(0)
    assert look(1, SensorFailed, last_input=None) == SensorFailed("laptop")
    assert not look(100, object, last_input=None)
    assert look(101)


def test_the_input_rate_rises_with_typing_falls_with_rest_and_is_sent_on_change(look):
    typing = [look(now, Telemetry, last_input=float(now)) for now in range(0, 105, 5)]
    assert [t.interactions_per_minute for t in typing if t] == [1, 6, 11, 12]
    resting = [look(now, Telemetry, last_input=100.0) for now in range(105, 300, 5)]
    assert [t.interactions_per_minute for t in resting if t] == [8, 3, 0]


@pytest.mark.parametrize(
    ("app", "title", "presenting"),
    [
        ("Code", "talk.md", False),
        ("firefox", "A film", False),
        ("Soffice", "Presenting: Talk", True),
        ("POWERPNT.EXE", "", True),
        ("firefox", "Talk - Google Slides", True),
    ],
)
def test_only_slides_make_a_full_screen_a_presentation(look, app, title, presenting):
    assert not look(0, app=app, title=title).presenting
    assert look(25, app=app, title=title, fullscreen=True).presenting == presenting


def test_the_first_probe_to_know_is_believed_and_any_may_raise_a_flag():
    readings = [
        ProbeReading(app=""),
        ProbeReading(app="Code", last_input=0.0, locked=True),
        ProbeReading(charging=False),
    ]
    assert combine(readings) == ProbeReading(app="", last_input=0.0, locked=True, charging=False)
