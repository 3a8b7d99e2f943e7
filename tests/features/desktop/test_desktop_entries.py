import pytest

from lull.features.desktop.desktop_entries import is_installed_work_app
from tests.support.gateway import sense
from tests.support.recordings import Workday


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user"))
    monkeypatch.setenv("XDG_DATA_DIRS", f"{tmp_path}/missing:{tmp_path}/system")

    def install(name, *lines, into="system"):
        (folder := tmp_path / into / "applications").mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.desktop").write_text("\r\n".join(["# A comment", "[Desktop Entry]", *lines]))

    return install


def test_an_app_is_found_by_its_entry_its_window_class_or_its_program(install):
    assert not is_installed_work_app("quill")
    install("org.example.Quill", "Categories = Qt;TextEditor;", 'Exec="/opt/my apps/quill" -n %U', "StartupWMClass=Pen")
    assert all(map(is_installed_work_app, ["org.example.quill", "Quill", "pen"]))


def test_other_apps_and_shared_programs_are_not_work_apps(install):
    install("snake", "Categories=Development;IDE;", "Exec=python3 /opt/snake.py")
    install("paint", "Categories=Graphics;", "[Desktop Action shell]", "Categories=TerminalEmulator;")
    install("web-ide", "Categories=IDE;", "Exec=chromium --app-id=abc")
    install("removed", "Categories=IDE;")
    install("removed", "Categories=IDE;", "Hidden=true", into="user")
    assert [app for app in ("snake", "python3", "paint", "chromium", "removed") if is_installed_work_app(app)] == [
        "snake"
    ]


async def test_an_installed_terminal_is_deep_work_as_soon_as_a_known_one_live_and_in_replay(install, live):
    install("shellfish", "Categories=System;TerminalEmulator;")
    await sense(live, app="Shellfish", idle_seconds=0)
    await live.wait("95s")
    assert (await live.get("/api/observer/state"))["cause"] == "You are working in an IDE or terminal."
    assert Workday().use("Shellfish", 200).play().states == Workday().use("xterm", 200).play().states


async def test_a_sensor_on_another_machine_can_say_that_an_app_is_a_work_app(live):
    await sense(live, app="Shellfish", idle_seconds=0, is_work_app=True, device="laptop")
    await live.wait("95s")
    assert (await live.get("/api/observer/state"))["user_state"] == "deep_work"
