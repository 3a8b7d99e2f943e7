"""The icon of a real `lull serve` and a real `lull sensor`, on a real panel."""

import json

import httpx
import pytest

from lull.features.tray.linux import ITEM_PATH
from lull.features.tray.service import TrayService
from lull.features.tray.tray import NOTHING_DELIVERED
from lull.runtime.checks import Checkup
from lull.settings.schema import Settings
from tests.support.desktops import needs_dunst
from tests.support.panel import COCKPIT, DELIVER, FOCUS, MODE, Panel, needs_panel
from tests.support.servers import LULL, PLAIN_CONFIG, eventually, run_lull
from tests.support.terminals import Tmux, hook_line, needs_tmux

pytestmark = needs_panel


def state(server):
    return server.api.get("/api/observer/state").json()


def level(server):
    return {source["name"]: source["level"] for source in state(server)["sources"]}.get("Tray icon")


@needs_dunst
@pytest.mark.parametrize("shown_by", ["serve", "sensor"])
def test_every_entry_of_the_menu_works_by_mouse(panel, session, server, shown_by):
    session.set("BROWSER", browser := str(session.browser()))
    session.start_dunst()
    server.home.token.write_text("not-the-first-start")  # Which would open a browser.
    server.start(desktop=shown_by == "serve", env={"BROWSER": browser})
    if shown_by == "sensor":
        session.start(*LULL, "sensor")
    panel.start(dark=shown_by == "sensor")
    panel.wait_for("available")

    panel.choose(FOCUS, -2)
    panel.wait_for("deep_work")
    assert state(server)["focus_until"]
    without_count = panel.screenshot()
    server.api.post("/api/messages", json={"content": "Layoffs", "title": "Layoffs", "sender": "layoffs", "id": "m"})
    eventually(lambda: "1 unread, 1 held for later" in panel.labels() and panel.screenshot() != without_count)
    properties = panel.ask_icon(ITEM_PATH, "org.freedesktop.DBus.Properties.GetAll", "org.kde.StatusNotifierItem")
    assert "1 unread" in properties
    assert "layoffs" not in (properties + str(panel.labels())).lower()

    panel.choose(DELIVER)
    eventually(lambda: session.popups_on_screen() and "Nothing unread" in panel.labels())
    server.api.post("/api/messages/m/snooze").raise_for_status()
    eventually(lambda: any("1 held" in label for label in panel.labels()))
    panel.choose(DELIVER)
    eventually(lambda: NOTHING_DELIVERED in panel.labels())

    panel.choose(FOCUS)
    eventually(lambda: not state(server)["focus_until"] and "Start a focus block" in panel.labels())
    assert NOTHING_DELIVERED not in panel.labels()
    panel.choose(MODE, -1)
    eventually(lambda: state(server)["interruption_mode"] == "active")

    panel.choose(COCKPIT)
    (link,) = eventually(session.pages_opened)
    with httpx.Client(follow_redirects=True, trust_env=False) as tab:
        tab.get(link)
        assert tab.get(f"{server.url}/api/observer/state").status_code == 200

    server.stop(kill=True)
    eventually(panel.is_empty if shown_by == "serve" else lambda: panel.shows("unreachable"))
    if shown_by == "sensor":
        server.start()
        eventually(lambda: "Open Lull in the browser" in panel.labels())
    assert "Traceback" not in session.log


def test_it_follows_the_panel_and_the_setting(panel, server):
    server.start(desktop=True)
    eventually(lambda: level(server) == "off")
    for _ in range(2):
        panel.start()
        panel.wait_for("available")
        eventually(lambda: level(server) == "ok")
        panel.stop()
        eventually(lambda: level(server) == "off")
    panel.start()
    panel.wait_for("available")

    server.home.config.write_text(PLAIN_CONFIG + "desktop.tray = false\n")
    eventually(panel.is_empty)
    (told,) = (each for each in json.loads(run_lull("doctor", "--json").stdout) if each["name"] == "Tray icon")
    assert (told["level"], told["detail"][:10]) == ("off", "Turned off")
    server.home.config.write_text(PLAIN_CONFIG)
    panel.wait_for("available")


def test_a_sensor_with_a_devices_token_says_why_it_has_no_icon_and_goes_on(panel, session, server):
    server.start()
    token = server.api.post("/api/tokens", json={"scope": "device", "name": "laptop"}).json()["token"]
    sensor = session.start("env", f"LULL_TOKEN={token}", *LULL, "sensor", "--url", server.url)
    eventually(lambda: "Tray icon: not shown" in session.log and state(server)["sees_desktop"])
    assert sensor.poll() is None


async def test_the_doctor_needs_no_server_and_finds_no_fault_in_a_missing_panel(session, home):
    async def examine():
        (check,) = TrayService.check(Checkup(home, Settings(), ()))
        ((_, level, detail),) = await check
        return level, detail

    assert (await examine())[0] == "off"  # There is not even a bus.
    panel = Panel(session)
    level, detail = await examine()
    assert (level, detail[:8]) == ("off", "No panel")
    panel.start()
    assert (await examine())[0] == "ok"


@needs_tmux
def test_the_menu_counts_the_agents_and_goes_to_the_one_that_is_blocked(panel, session, server):
    server.start(desktop=True)
    panel.start()
    panel.wait_for("available")
    tmux = Tmux(session)
    terminal = tmux.attach_in_xterm()
    session.run("xdotool", "windowminimize", "--sync", terminal)
    tmux.type(pane := tmux.new_pane(), hook_line(session.folder, "PermissionRequest", tool_name="Bash"))
    eventually(lambda: "Agents: 1 blocked" in panel.labels())

    panel.choose(DELIVER - 1)
    eventually(lambda: (session.run("xdotool", "getactivewindow", check=False), tmux.active) == (terminal, pane))
