"""The wheel, on the oldest version of each dependency that pyproject.toml allows. Every one of them is put to work."""

import json
import os
import pty
import re
import sys
import time
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from lull.cli.app import SECTIONS
from tests.support import installed, servers
from tests.support.calendars import calendar, meeting_at
from tests.support.google import google_server
from tests.support.installed import ROOT, build_wheel, install, lull, run
from tests.support.panel import Panel
from tests.support.radicale import PASSWORD, radicale
from tests.support.recordings import Workday
from tests.support.servers import PLAIN_CONFIG, eventually
from tests.support.web_server import Answer, web_server

pytestmark = [
    pytest.mark.needs("uv", "curl", "tesseract", "Xvfb", "openbox", "xterm", "xdotool", "dbus-daemon", "gdbus"),
    pytest.mark.needs("xfce4-panel"),
    pytest.mark.timeout(900),
]

DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
NOTE_IMPORTS = """
import sys

class Notes:
    def find_spec(name, path, target=None):
        if path is None:
            with open(sys.prefix + "/imported", "a") as notes:
                print(name, file=notes)

sys.meta_path.insert(0, Notes)
"""
"""It runs at the start of each of Lull's processes."""
PACKAGES = "import importlib.metadata as m, json; print(json.dumps(m.packages_distributions()))"
EVERY_HELP = """
import typer.main
from lull.cli.app import build

def show(command, name, parent=None):
    context = command.make_context(name, [], parent, resilient_parsing=True)
    print(command.get_help(context))
    for child in getattr(command, "list_commands", lambda _: [])(context):
        show(command.get_command(context, child), child, context)

show(typer.main.get_command(build()), "lull")
"""
"""In one process, as there are about a hundred."""


def floors_on_this_system():
    wanted = [each for each in map(Requirement, DECLARED) if not each.marker or each.marker.evaluate()]
    return {each.name: next(Version(s.version) for s in each.specifier if s.operator == ">=") for each in wanted}


@pytest.fixture
def python(tmp_path, monkeypatch):
    """Pinned, as uv's `--resolution lowest-direct` passes over a floor that cannot be installed."""
    pins = [f"{name}=={version}" for name, version in floors_on_this_system().items()]
    venv = install(tmp_path, monkeypatch, build_wheel(tmp_path), *pins)
    site = next(venv.glob("lib/*/site-packages"))
    (site / "note_imports.py").write_text(NOTE_IMPORTS)
    (site / "note_imports.pth").write_text("import note_imports")
    return venv / "bin/python"


def test_lull_works_on_its_declared_floors(python, session, server, model, tmp_path):
    session.set("PATH", os.defpath)  # With none of this machine's coding agents.

    helps = run(python, "-c", EVERY_HELP)
    for name in [*" ".join(SECTIONS.values()).split(), "calendar add"]:
        assert f"Usage: lull {name} " in helps
    assert options_in(helps) == options_in(run(sys.executable, "-c", EVERY_HELP))
    assert servers.run_lull("nonsense").stderr == "lull: No such command 'nonsense'. See --help\n"

    settings = f'rules = []\nllm = {{ base_url = "{model.url}", main_model = "large", cheap_model = "small" }}\n'
    server.home.config.write_text(PLAIN_CONFIG.replace('timezone = "UTC"\n', "") + settings)
    server.start(env={"TZ": "Asia/Tokyo", "PYTHONTZPATH": ""})  # As on Windows, the zone comes from tzdata.
    installed.check_holding_and_delivery(server)
    installed.check_mcp(server)
    reminder = json.loads(lull("remind", "stretch", "--at", "20 Jan 9am", "--json"))
    assert (reminder["created_at"][-6:], "09:00" in reminder["promise"]) == ("+09:00", True)
    assert "Lull will remind you" in lull("remind", "stretch in forty-five minutes")
    server.api.post("/api/rules", json={"words": ["incident"], "effect": "4"}).raise_for_status()
    assert "incident" in server.home.config.read_text()
    check_calendars(tmp_path)
    check_phone()
    check_model(server, model)
    installed.check_setup(server)
    installed.check_cockpit(server)
    server.stop()
    check_desktop(session, server)
    check_progress_bar(tmp_path)
    check_usual_home(session)

    packages = json.loads(run(python, "-c", PACKAGES))
    imported = set((python.parent.parent / "imported").read_text().split())
    used = {canonicalize_name(name) for module in imported for name in packages.get(module, ())}
    assert set(floors_on_this_system()) - used == set(), "This test should use every dependency"


def options_in(helps):
    return set(re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", helps))


def check_calendars(folder):
    daily = meeting_at("Standup", time.time() - 30 * 86400 + 7200, 30, "RRULE:FREQ=DAILY")
    with radicale(folder) as caldav:
        caldav.request("MKCALENDAR", "/kim/work/").raise_for_status()
        caldav.put("/kim/work/standup.ics", content=calendar("PRODID:test", daily)).raise_for_status()
        assert "Standup" in lull("calendar", "add", caldav.base_url, "--username", "kim", input=f"{PASSWORD}\n")
    with google_server() as google:
        google.pages = [[{"summary": "Sabbatical", "start": {"date": "2020-01-01"}, "end": {"date": "2999-01-01"}}]]
        (client := folder / "client.json").write_text(google.client_file)
        browser = {"BROWSER": "curl --silent --location --noproxy 127.0.0.1 %s &"}
        assert "Sabbatical" in lull("calendar", "add", google.calendar, "--google", client, env=browser)


def check_phone():
    with web_server(lambda _: Answer({})) as phone:
        lull("phone", "set", phone.url.replace("http", "json"))
        lull("phone", "test")
        assert "Lull" in json.loads(phone.asked[-1].body)["title"]


def check_model(server, model):
    model.default = "That is all."
    reply = server.api.post("/api/chat", json={"text": "What is left?"}).text.splitlines()[-1]
    assert json.loads(reply)["message"]["text"] == "That is all."


def check_desktop(session, server):
    panel = Panel(session)
    panel.start()
    text = "printf '\\n  Quarterly budget review\\n'; sleep 600"
    session.start("xterm", "-class", "Code", "-fa", "DejaVu Sans Mono", "-fs", "14", "-e", "sh", "-c", text)
    server.home.config.write_text(f"{PLAIN_CONFIG}ocr = {{ enabled = true, interval = 1 }}\n")
    server.start(desktop=True)
    session.press_a_key()
    eventually(lambda: "budget" in (server.api.get("/api/observer/state").json()["screen_context"] or ""))
    eventually(lambda: not panel.is_empty())
    assert any("Lull" in label for label in panel.labels())
    server.stop()


def check_progress_bar(folder):
    """It is drawn only on a terminal."""
    command = [*servers.LULL, "replay", Workday().use("Code", 3600).save(folder / "export.json")]
    screen, terminal = pty.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb") as stderr:
        run(*command, env=os.environ | {"TERM": "xterm"}, stderr=stderr)
        assert b"Replaying" in shown.read(4096)


def check_usual_home(session):
    lull("notify", "Kept for later", env={"LULL_HOME": ""})
    assert (session.folder / ".local/share/lull").is_dir()
