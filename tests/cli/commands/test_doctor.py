import json
import time

import pytest

from lull.app import SERVICES
from lull.cli.checkup import check_up
from lull.runtime.checks import attempt
from lull.runtime.health import Part
from lull.settings.schema import Settings
from tests.support.calendars import calendar, meeting_at
from tests.support.desktops import needs_dunst, needs_x11
from tests.support.git import repository
from tests.support.servers import PLAIN_CONFIG, run_lull
from tests.support.web_server import Answer, web_server


@pytest.fixture(autouse=True)
def _a_user_with_no_agents(session):
    """The session has a home folder of its own."""


def doctor(**env):
    done = run_lull("doctor", "--json", env=env)
    assert "Traceback" not in done.stderr
    return done.returncode, {each["name"]: (each["level"], each["detail"]) for each in json.loads(done.stdout)}


@pytest.mark.needs("git")
def test_with_no_server_each_source_is_tried_and_each_fault_has_its_fix(home):
    (home.config_dir / "work.ics").write_bytes(calendar(meeting_at("Planning", time.time())))
    repository(home.config_dir / "app")
    home.token.touch(0o644)
    with web_server(lambda _: Answer(status=404)) as gone:
        home.config.write_text(
            f"""{PLAIN_CONFIG}
            calendars = [{{url = "work.ics"}}, {{url = "{gone.url}/s3cret.ics", name = "Team"}}]
            git.repos = ["app", "missing"]
            llm = {{base_url = "{gone.url}", main_model = "small"}}
            activitywatch = {{enabled = true, url = "{gone.url}"}}
            ocr.enabled = true"""
        )
        status, found = doctor()
    expected = {
        "Server": ("off", "lull serve"),
        "Home": ("problem", "chmod 600"),
        "Start at login": ("off", "lull service install"),
        "Desktop": ("problem", "lull sensor"),
        "Pop-ups": ("problem", "DBUS_SESSION_BUS_ADDRESS"),
        "Calendar work.ics": ("ok", "1 event"),
        "Calendar Team": ("problem", "copy it from the calendar again"),
        "Git app": ("ok", "On main"),
        "Git missing": ("problem", "not a folder"),
        "ActivityWatch": ("problem", "404"),
        "Model": ("problem", "ends in /v1"),
        "Screen text": ("problem", "Start Lull from your desktop"),
        "Phone": ("off", "lull phone set"),
        "Agent hooks": ("off", "lull hook install"),
    }
    assert {name: (found[name][0], fix in found[name][1] and fix) for name, (_, fix) in expected.items()} == expected
    assert status == 1
    assert "s3cret" not in str(found)


@needs_x11
@needs_dunst
def test_on_a_working_desktop_it_says_so_and_shows_no_pop_up(home, session):
    session.start_x11()
    session.start_bus()
    session.start_dunst()
    _, found = doctor()
    assert found["Desktop (X11)"] == found["Pop-ups"] == ("ok", "Working.")
    assert not session.popups_on_screen()


def test_a_running_server_tells_of_what_only_it_knows_here_and_from_elsewhere(server, tmp_path):
    server.start()
    status, found = doctor()
    assert (status, found["Server"]) == (0, ("ok", f"Running at {server.url}."))
    assert "--no-desktop" in found["Desktop"][1]

    elsewhere = {"LULL_HOME": str(tmp_path / "laptop"), "LULL_URL": server.url}
    _, found = doctor(**elsewhere, LULL_TOKEN=server.token)
    assert (found["Server: Calendars"][0], found["Desktop"][0]) == ("off", "problem")
    assert doctor(**elsewhere, LULL_TOKEN="tk_wrong")[1]["Server"][0] == "problem"


def test_a_wrong_setting_and_a_damaged_database_are_named_and_the_rest_is_still_tried(home):
    home.config.write_text("quiet_hour = 3\n")
    home.database.write_bytes(b"not a database" * 100)
    done = run_lull("doctor")
    rows = {line[4:].split("  ")[0]: line for line in done.stdout.splitlines()}
    assert done.returncode == 2
    assert rows["Settings"].startswith("FIX")
    assert "quiet_hour: there is no such key" in rows["Settings"]
    assert "lull restore" in rows["Home"]
    assert rows["Calendars"].startswith("off")


@pytest.mark.parametrize("fails_while", ["listing", "running"])
async def test_a_bug_in_a_check_is_that_services_problem_and_the_rest_is_still_tried(home, monkeypatch, fails_while):
    def bug():
        raise KeyError("s3cret")

    def check(checkup):
        yield attempt(Part.GIT, lambda: "Working.")
        yield attempt(Part.REPOSITORY.of("app"), lambda: "On main.")
        yield attempt(Part.REPOSITORY.of("other"), bug) if fails_while == "running" else bug()

    monkeypatch.setattr(next(service for service in SERVICES if service.part is Part.GIT), "check", check)
    found = {condition.name: condition for condition in await check_up(home, Settings())}
    assert [found[name].level for name in ("Git", "Git app", "Phone")] == ["problem", "ok", "off"]
    assert "KeyError at test_doctor.py" in found["Git"].detail
    assert "s3cret" not in str(found)
