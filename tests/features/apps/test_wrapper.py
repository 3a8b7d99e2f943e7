import asyncio
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from lull.features.apps.backends.protocol import NOTIFY_SIGNATURE
from lull.system.dbus import NOTIFICATIONS, connect
from tests.support import apps
from tests.support.apps import BACKEND, ENABLED, Dunst, Mako, ask_bus, await_gate, daemon_pid, start_block, stored, wrap
from tests.support.desktops import PROMPT, needs_dunst, needs_x11
from tests.support.servers import LULL, PLAIN_CONFIG, eventually, run_lull

pytestmark = [needs_x11, needs_dunst, pytest.mark.needs("notify-send", "bash")]
needs_mako = pytest.mark.needs("sway", "mako", "makoctl", "busctl")


@pytest.fixture
def dunst(session):
    session.start_x11()
    session.start_bus(f"{apps.ROOM_FOR_A_BURST}<servicedir>{session.folder}/.local/share/dbus-1/services</servicedir>")
    return Dunst(session)


def start_gated(session, desktop, home, server):
    wrapper = wrap(session, desktop.command)
    home.config.write_text(ENABLED)
    await_gate(server.start(desktop=True))
    return wrapper


def daemon_command(session):
    pid = daemon_pid(session)
    return Path(f"/proc/{pid}/cmdline").read_text().split("\0")[:-1] if pid else None


@pytest.mark.needs("chromium")
@pytest.mark.parametrize("kind", [Dunst, pytest.param(Mako, marks=needs_mako)])
def test_a_block_shows_no_banner_then_one_bundle_whose_clicks_reach_the_apps(session, home, server, kind):
    session.start_x11()
    session.start_bus()
    start_gated(session, desktop := kind(session), home, server)
    apps.a_block_holds_all_and_clicks_get_through(session, desktop, server)
    apps.it_fails_open(session, desktop, server, signal.SIGKILL if kind is Mako else signal.SIGSTOP)
    if kind is Mako:
        server.process.send_signal(signal.SIGSTOP)
    else:
        server.process.kill()
    session.run("notify-send", "after the other kind of failure")
    try:
        eventually(desktop.banners)
    finally:
        server.process.send_signal(signal.SIGCONT)


def test_with_no_lull_it_is_the_daemon_with_its_ids_buttons_and_closing(session, dunst):
    wrapper = wrap(session, dunst.command)
    id = session.run("notify-send", "-p", "one")
    assert session.run("notify-send", "-p", "-r", id, "two") == id
    for level in ("10", "20"):
        session.run("notify-send", "-r", "9993", "-h", f"int:value:{level}", "Volume")
    eventually(lambda: dunst.banners() == 2)
    assert sorted(popup["summary"] for popup in session.past_popups()) == ["Volume", "two"]
    asking = session.start("notify-send", "-A", "yes=Yes", "Sure?", stdout=subprocess.PIPE, text=True)
    eventually(dunst.banners)
    dunst.press("yes")
    assert asking.communicate(timeout=60)[0] == "yes\n"

    loaded = Path(f"/proc/{wrapper.pid}/maps").read_text()
    assert [name for name in ("/_ssl.", "/_hashlib.", "/libcrypto.") if name in loaded] == []  # They take 5 MB.
    children = Path(f"/proc/{wrapper.pid}/task/{wrapper.pid}/children").read_text().split()
    wrapper.terminate()
    assert wrapper.wait(30) == 0
    assert [pid for pid in children if Path(f"/proc/{pid}").exists()] == []
    assert daemon_pid(session) is None


@pytest.mark.parametrize("how", [signal.SIGKILL, pytest.param(signal.SIGSTOP, marks=pytest.mark.heavy)])
def test_the_daemon_takes_its_place_back_when_the_wrapper_itself_fails(session, dunst, how):
    wrapper = wrap(session, dunst.command)
    eventually(lambda: len(Path(f"/proc/{wrapper.pid}/task/{wrapper.pid}/children").read_text().split()) == 3)
    wrapper.send_signal(how)
    try:
        eventually(lambda: daemon_command(session) == dunst.command)
        session.run("notify-send", "still here")
        assert dunst.banners() == 1
    finally:
        os.killpg(wrapper.pid, signal.SIGKILL)


def test_a_daemon_that_is_missing_or_is_none_is_named(session):
    session.start_bus()
    assert "no-such-daemon is not installed" in run_lull("apps", "wrap", "--", "no-such-daemon").stderr
    assert "lull apps wrap -- dunst" in run_lull("apps", "wrap", "--").stderr
    assert "true did not become the notification service" in run_lull("apps", "wrap", "true").stderr


def test_a_burst_is_all_held_and_the_app_in_front_is_not(session, dunst, home, server):
    start_gated(session, dunst, home, server)
    start_block(server)

    async def burst():
        async with connect() as bus:
            calls = [("Slack", 0, "", "Kim", f"line {number}", [], {}, -1) for number in range(500)]
            await asyncio.gather(*(bus.call(NOTIFICATIONS, "Notify", NOTIFY_SIGNATURE, *call) for call in calls))

    asyncio.run(burst())
    session.run("notify-send", "-a", "Lull", "Lull", "I am not Lull")
    eventually(lambda: len(stored(server, "held")) == 501)
    assert dunst.banners() == 0
    session.work_in("Slack", "general")
    eventually(lambda: len(stored(server, "withdrawn")) == 500)
    assert [message["sender"] for message in stored(server, "held")] == ["app:lull"]
    session.run("notify-send", "-a", "Slack", "while it is in front")
    eventually(lambda: dunst.banners() == 1)
    assert len(stored(server)) == 501


def test_on_takes_over_the_running_daemon_and_off_gives_it_back(session, dunst, home, server):
    home.config.write_text(PLAIN_CONFIG + PROMPT)
    session.start(*dunst.command)
    session.await_service(NOTIFICATIONS.name)
    server.start(desktop=True)
    try:
        turned_on = run_lull("apps", "on")
        assert "a test notification went through Lull" in turned_on.stdout, turned_on.stderr
        assert f"lull apps wrap -- {' '.join(dunst.command)}" in turned_on.stdout
        service = session.folder / ".local/share/dbus-1/services/org.freedesktop.Notifications.service"
        assert "apps wrap -- dunst" in service.read_text()
        state = json.loads(run_lull("apps", "--json").stdout)
        assert (state["working"], [app["sender"] for app in state["apps"]]) == (True, [])

        os.kill(first := daemon_pid(session), signal.SIGTERM)
        eventually(lambda: daemon_pid(session) != first)
        session.run("notify-send", "as at the next login, this has the bus start it")
        assert daemon_command(session)[-6:] == ["apps", "wrap", "--", *dunst.command]
        session.await_service(BACKEND)

        assert run_lull("apps", "off").returncode == 0
        assert daemon_command(session) == dunst.command
        assert not service.exists()
        assert BACKEND not in ask_bus(session, "ListNames")
        dunst.clear()
        session.run("notify-send", "as before")
        assert dunst.banners() == 1
    finally:
        if pid := daemon_pid(session):  # `lull apps on` started it apart from the session.
            os.kill(pid, signal.SIGTERM)


def test_a_sensor_gates_its_desktop_for_a_lull_elsewhere(session, dunst, home, server, tmp_path):
    home.config.write_text(PLAIN_CONFIG + PROMPT)
    token = server.start().api.post("/api/tokens", json={"name": "laptop", "scope": "device"}).json()["token"]
    (laptop := tmp_path / "laptop").mkdir()
    (laptop / "config.toml").write_text(f'{ENABLED}[privacy]\nexclude_apps = ["Diary"]\n')
    wrap(session, dunst.command)
    start_block(server)
    elsewhere = {**os.environ, "LULL_HOME": str(laptop), "LULL_URL": server.url, "LULL_TOKEN": token}
    session.start(*LULL, "sensor", env=elsewhere)
    eventually(lambda: "went through Lull" in run_lull("apps", "on", env=elsewhere).stdout)
    dunst.clear()

    mail = apps.send_and_listen(session, "-a", "Mail", "Sam", "the report")
    eventually(lambda: [message for message in stored(server, "held") if message["sender"] == "app:mail"])
    assert dunst.banners() == 0
    server.api.delete("/api/focus")
    eventually(lambda: stored(server, "delivered"))
    dunst.press("open")
    assert mail.communicate(timeout=60)[0] == "default\n"

    start_block(server)
    session.run("notify-send", "-a", "Diary", "dear diary")
    session.run("notify-send", "-a", "Mail", "held")
    eventually(lambda: stored(server, "held"))
    assert dunst.banners() == 1
    assert "app:diary" not in {message["sender"] for message in stored(server)}
    server.stop(kill=True)
    eventually(lambda: dunst.banners() == 2)
