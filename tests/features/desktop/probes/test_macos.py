"""No Mac runs here: these test the decisions in macos.py over a stand-in for macos_api.py."""

import importlib.util
import json
import time
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from lull.errors import LullError
from lull.features.desktop import probes as desktop
from lull.features.desktop.privacy import is_private
from lull.features.desktop.probes.reporter import is_call, is_presenting
from lull.settings.desktop import DesktopSettings, PrivacySettings

BUNDLES = {1: "com.apple.dock", 2: "com.microsoft.VSCode", 3: "com.google.Chrome", 4: "com.apple.iWork.Keynote"}


def window(pid, layer=0, size=(800, 600), owner="Übersetzt", number=1):
    bounds = {"X": 0.0, "Y": 0.0, "Width": size[0], "Height": size[1]}
    names = {"Layer": layer, "OwnerPID": pid, "OwnerName": owner, "Bounds": bounds, "Number": number}
    return {f"kCGWindow{name}": value for name, value in names.items()}


@pytest.fixture
def mac(monkeypatch):
    api = SimpleNamespace(
        pooled=lambda read: read,
        idle_seconds=lambda: 42.0,
        session=lambda: {"kCGSSessionOnConsoleKey": True},
        windows=lambda: [window(1, layer=20), window(2)],
        screen_size=lambda: (1440.0, 900.0),
        bundle_id=BUNDLES.get,
        may_read_titles=lambda: True,
        focused_title=lambda pid: "Plans",
    )
    monkeypatch.setattr(desktop, "macos_api", api, raising=False)
    spec = importlib.util.find_spec("lull.features.desktop.probes.macos")
    spec.loader.exec_module(macos := importlib.util.module_from_spec(spec))
    return macos


async def test_the_front_app_is_the_first_ordinary_window_named_by_its_bundle(mac):
    reading = await anext(mac.probes()[0].watch(0.01))
    assert (reading.app, reading.title, reading.locked) == ("com.microsoft.VSCode", "Plans", False)
    assert 42 <= time.monotonic() - reading.last_input < 60


@pytest.mark.parametrize("session", [{"CGSSessionScreenIsLocked": True}, {"kCGSSessionOnConsoleKey": False}])
def test_a_locked_screen_or_another_users_turn_is_a_lock(mac, session):
    mac.api.session = lambda: session
    assert mac.read_screen().locked


def test_without_accessibility_the_app_is_seen_and_the_permission_is_named(mac):
    mac.api.may_read_titles, mac.api.ask_to_read_titles = lambda: False, Mock()
    reading = mac.read_screen()
    assert (reading.app, reading.title) == ("com.microsoft.VSCode", "")
    assert "Accessibility" in reading.blind_spot
    mac.api.ask_to_read_titles.assert_called_once()


@pytest.mark.parametrize(("mode", "private"), [("normal", False), ("incognito", True), ("", True)])
def test_chrome_is_asked_once_whether_its_window_is_private(mac, mode, private):
    answers = [mode, mode]  # Two, in case the period ends between the looks.
    mac.api.windows = lambda: [window(3)]
    mac.api.window_mode = lambda browser: answers.pop()
    for reading in [mac.read_screen() for _ in range(5)]:
        assert is_private(PrivacySettings(), reading.app, reading.title) == private
        assert bool(reading.blind_spot) == (not mode)


def test_a_slide_show_is_presenting_and_a_full_screen_editor_is_not(mac):
    mac.api.windows = lambda: [window(2, size=(1440, 900))]
    assert not is_presenting(mac.read_screen(), DesktopSettings())
    mac.api.windows = lambda: [window(4, layer=25, size=(1440, 900), owner="Keynote"), window(2)]
    assert is_presenting(mac.read_screen(), DesktopSettings())


def test_siri_is_no_call_and_an_old_system_says_that_it_cannot_tell(mac):
    mac.api.recording_apps = lambda: ["com.apple.CoreSpeech"]
    assert not is_call(mac.read_microphone(), DesktopSettings())
    mac.api.recording_apps = lambda: ["com.apple.CoreSpeech", "us.zoom.xos"]
    assert is_call(mac.read_microphone(), DesktopSettings())
    mac.api.recording_apps = lambda: None
    with pytest.raises(LullError, match="macOS 14"):
        mac.read_microphone()


def test_a_focus_mode_is_do_not_disturb(mac, tmp_path):
    file = tmp_path / "Assertions.json"
    assert not mac.read_focus(file).do_not_disturb
    file.write_text(json.dumps({"data": [{"storeInvalidationRecords": [{}]}]}))
    assert not mac.read_focus(file).do_not_disturb
    file.write_text(json.dumps({"data": [{"storeAssertionRecords": [{}]}]}))
    assert mac.read_focus(file).do_not_disturb


def test_network_and_battery_are_read(mac):
    battery = {"Type": "InternalBattery", "Current Capacity": 40, "Max Capacity": 80}
    mac.api.power_sources = lambda: [{"Type": "UPS"}, battery | {"Power Source State": "Battery Power"}]
    state = {
        "State:/Network/Global/IPv4": {"PrimaryService": "A"},
        "Setup:/Network/Service/A/Interface": {"Hardware": "AirPort"},
    }
    mac.api.network_state = lambda key: state.get(key, {})
    reading = mac.read_machine()
    assert (reading.network, reading.battery_level, reading.charging) == ("wifi", 0.5, False)
