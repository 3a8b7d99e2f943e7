"""The service managers cannot run in a test, so scripts that note their arguments stand in for them."""

import json
import os
import plistlib
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

from lull.cli.app import main
from lull.errors import LullError
from lull.features.setup.login import launchd, systemd, windows
from lull.features.setup.login.launch import Launch, write
from lull.settings.home import Home
from tests.support.servers import eventually, run_lull

AWKWARD = 'my 100% "own" $HOME `x` \\ é'


class Machine:
    def __init__(self, folder):
        self.folder = folder
        self.calls = folder / "calls"
        (folder / "bin").mkdir()

    def program(self, name, then=""):
        (path := self.folder / "bin" / name).write_text(f'#!/bin/sh\necho {name} "$@" >> {self.calls}\n{then}\n')
        path.chmod(0o755)
        return path

    def was_told(self):
        return self.calls.read_text().splitlines()


@pytest.fixture
def machine(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("LULL_HOME", str(tmp_path / AWKWARD))
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("LULL_LLM_API_KEY", "s3cret")
    machine = Machine(tmp_path)
    machine.program("systemctl")
    return machine


@pytest.mark.needs("systemd-analyze")
def test_on_linux_a_unit_that_systemd_accepts_is_started_and_taken_away_again(machine, monkeypatch, capsys):
    monkeypatch.setenv("DISPLAY", "unused")
    main(["service", "install", "--port", "8080"])
    assert "does not get this shell's LULL_LLM_API_KEY" in capsys.readouterr().out
    assert machine.was_told()[1:] == [
        "systemctl --user import-environment DISPLAY",
        "systemctl --user enable lull.service",
        "systemctl --user restart lull.service",
    ]
    unit = systemd.entry(Home.find())
    assert "s3cret" not in unit.read_text()
    verify = "systemd-analyze", "verify", "--man=no", "--generators=no", unit
    parsed = subprocess.run(verify, env=os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}, capture_output=True, text=True)
    assert parsed.returncode == 0
    assert "KillMode: process\n" in parsed.stdout  # Or a restart would close a browser that Lull opened.
    assert f"Environment: LULL_HOME={machine.folder / AWKWARD}\n" in parsed.stdout
    assert f"Command Line: {sys.executable} -P -m lull serve --port 8080\n" in parsed.stdout

    main(["service", "uninstall"])
    assert "systemctl --user disable --now lull.service" in machine.was_told()
    assert not any(path.is_file() for path in (machine.folder / ".config").rglob("*"))
    main(["service", "uninstall"])
    assert capsys.readouterr().out.endswith("Lull was not set to start at login.\n")


@pytest.mark.needs("gio")
def test_the_autostart_entry_hands_systemd_the_desktop_or_without_systemd_starts_lull_itself(machine):
    def log_in(until):
        machine.calls.write_text("")
        subprocess.run(["gio", "launch", machine.folder / ".config/autostart/lull.desktop"], check=True)
        return eventually(lambda: until in machine.calls.read_text() and machine.was_told())

    python = machine.program("python", f'printf "%s\\n" "$LULL_HOME" done >> {machine.calls}')
    launch = Launch.of_this_lull(["serve"])._replace(python=python)
    systemd.install(launch)
    assert "import-environment DISPLAY" in log_in(until="restart lull.service")[0]

    machine.program("systemctl", "echo No bus >&2; exit 1")
    assert "systemd does not answer (No bus)" in systemd.install(launch)[1]
    assert log_in(until="done") == ["python -P -m lull serve", str(machine.folder / AWKWARD), "done"]


def test_on_macos_the_program_inside_lull_app_runs_lull(machine, monkeypatch):
    monkeypatch.setattr(launchd, "LSREGISTER", machine.program("lsregister"))
    machine.program("codesign")
    machine.program("launchctl", '[ "$1" != print ]')
    launch = Launch.of_this_lull(["--version"])
    launchd.install(launch)
    agent = plistlib.loads(launchd.entry(launch.home).read_bytes())
    app = machine.folder / "Applications/Lull.app"
    assert agent["ProgramArguments"][0] == f"{app}/Contents/MacOS/Lull"
    assert machine.was_told()[-3:] == [
        f"codesign --force --deep --sign - {app}",
        f"lsregister -f {app}",
        f"launchctl bootstrap gui/{os.getuid()} {launchd.entry(launch.home)}",
    ]
    environment = agent["EnvironmentVariables"] | {"LD_LIBRARY_PATH": f"{sys.base_prefix}/lib"}
    said = subprocess.check_output(agent["ProgramArguments"], env=environment, text=True)
    assert said == f"Lull {version('lull-guardian')}\n"

    launchd.uninstall(launch.home)
    assert machine.was_told()[-1] == f"lsregister -u {app}"
    assert not app.exists()
    assert not launchd.entry(launch.home).exists()


def test_doctor_says_what_to_do_about_a_service_that_has_not_started_lull(machine):
    write(systemd.entry(Home.find()), b"")
    (found,) = [line for line in json.loads(run_lull("doctor", "--json").stdout) if line["name"] == "Start at login"]
    assert (found["level"], "`lull service install` again" in found["detail"]) == ("problem", True)


def test_on_macos_another_app_of_the_same_name_is_left_alone(machine):
    (machine.folder / "Applications/Lull.app").mkdir(parents=True)
    with pytest.raises(LullError, match="is another program"):
        launchd.install(Launch.of_this_lull(["serve"]))


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_on_windows_a_script_runs_lull_with_its_home_and_a_log(machine):
    pythonw = machine.program("pythonw.exe", f'LULL_HOME=elsewhere exec {sys.executable} "$@"')
    launch = Launch.of_this_lull(["doctor", "--json"])._replace(python=Path(pythonw))
    windows.install(launch)
    eventually(lambda: launch.log.exists() and "\n]\n" in launch.log.read_text())
    assert json.dumps(f"Data is in {launch.home.data_dir}.") in launch.log.read_text()
