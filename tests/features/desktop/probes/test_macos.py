"""No Mac runs here: these test the decisions in macos.py over a stand-in for macos_api.py."""

import importlib.util
import json
import os
import time
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from lull.errors import LullError
from lull.features.desktop import probes as desktop
from lull.features.desktop.privacy import is_private
from lull.features.desktop.probes import browser_modes
from lull.features.desktop.probes.reporter import is_call, is_presenting
from lull.settings.desktop import DesktopSettings, PrivacySettings
from tests.support.servers import eventually

BUNDLES = {1: "com.apple.dock", 2: "com.microsoft.VSCode", 3: "com.google.Chrome", 4: "com.apple.iWork.Keynote"}
BUNDLES[5] = "com.apple.WindowManager"


def window(pid, layer=0, size=(800, 600), owner="Übersetzt", number=1, left=0.0):
    bounds = {"X": left, "Y": 0.0, "Width": size[0], "Height": size[1]}
    names = {"Layer": layer, "OwnerPID": pid, "OwnerName": owner, "Bounds": bounds, "Number": number}
    return {f"kCGWindow{name}": value for name, value in names.items()}


def focused(frame=(0, 0, 800, 600), is_full_screen=False):
    return lambda pid: SimpleNamespace(title="Plans", frame=frame, is_full_screen=is_full_screen)


@pytest.fixture
def osascript(tmp_path, monkeypatch):
    """It notes each question, and answers with the file `mode` once there is one."""
    script = f"#!/bin/sh\necho >>{tmp_path}/asked\nuntil cat {tmp_path}/mode; do sleep 0.02; done\n"
    (tmp_path / "osascript").write_text(script)
    (tmp_path / "osascript").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(browser_modes, "ANSWERS_WITHIN", 60)
    yield SimpleNamespace(answer=(tmp_path / "mode").write_text, asked=lambda: len((tmp_path / "asked").read_text()))
    (tmp_path / "mode").touch()


@pytest.fixture
def mac(monkeypatch):
    api = SimpleNamespace(
        pooled=lambda read: read,
        idle_seconds=lambda: 42.0,
        session=lambda: {"kCGSSessionOnConsoleKey": True},
        windows=lambda: [window(1, layer=20), window(2)],
        displays=lambda: [(0.0, 0.0, 1440.0, 900.0), (1440.0, 0.0, 1920.0, 1080.0)],
        bundle_id=BUNDLES.get,
        may_read_titles=lambda: True,
        focused_app=lambda: None,
        focused_window=focused(),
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
def test_chrome_is_asked_once_whether_its_window_is_private(mac, osascript, mode, private):
    osascript.answer(mode)
    mac.api.windows = lambda: [window(3)]
    for reading in [mac.read_screen() for _ in range(5)]:
        assert is_private(PrivacySettings(), reading.app, reading.title) == private
        assert bool(reading.blind_spot) == (not mode)
    assert osascript.asked() == 1


def test_the_automation_prompt_may_stay_open_and_holds_up_no_look(mac, osascript, monkeypatch):
    mac.api.windows = lambda: [window(3)]
    with monkeypatch.context() as patch:
        patch.setattr(browser_modes, "ANSWERS_WITHIN", 0.05)
        assert all("Automation" in mac.read_screen().blind_spot for _ in range(5))
    osascript.answer("normal")
    eventually(lambda: mac.read_screen().title == "Plans")
    assert osascript.asked() == 2  # The late answer may have been about another window.


def test_an_answer_that_may_be_about_the_next_window_is_not_kept(mac, osascript):
    private, normal = window(3, number=1), window(3, number=2)
    osascript.answer("normal")
    mac.api.windows = Mock(side_effect=[[private, normal], [normal, private]])
    reading = mac.read_screen()
    assert (reading.title, reading.blind_spot) == ("Plans (Incognito)", None)
    osascript.answer("incognito")
    mac.api.windows = lambda: [private, normal]
    assert mac.read_screen().title == "Plans (Incognito)"


def test_the_app_in_front_is_the_one_with_the_keyboard_and_never_stage_manager(mac):
    mac.api.windows = lambda: [window(5), window(4), window(2)]
    assert mac.read_screen().app == "com.apple.iWork.Keynote"
    mac.api.focused_app = lambda: 2
    assert mac.read_screen().app == "com.microsoft.VSCode"


def test_the_window_to_capture_is_the_one_whose_title_was_read(mac):
    mac.api.focused_app = lambda: 2
    mac.api.windows = lambda: [window(4, number=7), window(2, size=(300, 20), number=8), window(2, number=9)]
    assert mac.read_screen().window == "9"
    for frame in (None, (5, 5, 800, 600)):
        mac.api.focused_window = focused(frame)
        assert mac.read_screen().window is None


def test_slides_are_seen_below_a_notch_and_on_a_second_display(mac):
    mac.api.windows = lambda: [window(4, size=(1440, 868))]
    assert not is_presenting(mac.read_screen(), DesktopSettings())
    mac.api.focused_window = focused(is_full_screen=True)
    assert is_presenting(mac.read_screen(), DesktopSettings())
    mac.api.focused_window = focused()
    mac.api.windows = lambda: [window(4), window(4, layer=25, size=(1920, 1080), left=1440.0, owner="Keynote")]
    assert is_presenting(mac.read_screen(), DesktopSettings())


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
