"""From a first start to another app's notification at a break, on a real X server with dunst and Chromium."""

import os
import signal

import pytest
from playwright.sync_api import expect

from tests.support import git
from tests.support.apps import BACKEND, chat_page, daemon_pid, stored
from tests.support.desktops import PROMPT, needs_dunst, needs_x11
from tests.support.servers import PLAIN_CONFIG, TIMEOUT_SECONDS, eventually, run_lull

pytestmark = [needs_x11, needs_dunst, pytest.mark.needs("chromium", "git", "notify-send")]

BRISK = "[states]\ndeep_in_tool_after = 0.2\n"
"""Only so that the test need not work for a minute and a half."""
PATIENCE = TIMEOUT_SECONDS * 1000


@pytest.fixture
def desktop(session, server, home):
    session.set("PATH", os.defpath)  # With none of this machine's coding agents.
    session.start_x11()
    session.start_bus(f"<servicedir>{session.folder}/.local/share/dbus-1/services</servicedir>")
    session.start_dunst()
    session.press_a_key()
    (session.folder / "code").mkdir()
    git.commit(git.repository(session.folder / "code/app"), "Begin")
    home.config.write_text(PLAIN_CONFIG + PROMPT + BRISK)
    server.start(desktop=True, env={"BROWSER": str(session.browser())})
    yield session
    run_lull("apps", "off")


def is_held_and_comes_at_a_commit(session, server, notify):
    session.run("dunstctl", "close-all")
    session.work_in("Code", "gate.py")
    eventually(lambda: server.api.get("/api/observer/state").json()["user_state"] == "deep_work")
    notify()
    eventually(lambda: stored(server, "held"))
    assert session.popups_on_screen() == 0
    git.commit(session.folder / "code/app", "Finish")
    eventually(lambda: stored(server, "delivered") and session.popups_on_screen())
    assert "anyone for lunch?" in session.past_popups()[-1]["body"]


def test_in_the_cockpit_that_the_first_start_opens(desktop, server):
    with chat_page() as chat:
        cockpit = chat.context.new_page()
        cockpit.goto(eventually(desktop.pages_opened)[0])
        cockpit.wait_for_selector("body[data-connected]")
        welcome, state = (cockpit.locator(f"#panel-{name}").bounding_box() for name in ("welcome", "state"))
        assert welcome["y"] < state["y"]
        cockpit.get_by_role("link", name="Set up Lull").click()
        cockpit.wait_for_selector("#page[data-page='settings/setup']")
        cockpit.get_by_role("button", name="Send a test message").click()
        eventually(desktop.popups_on_screen)
        cockpit.get_by_role("button", name="Yes").click()
        expect(cockpit.locator("#step-apps")).to_contain_text("Found dunst", timeout=PATIENCE)
        cockpit.get_by_role("button", name="Hold them").click()
        expect(cockpit.locator("#step-apps")).to_contain_text("It works", timeout=PATIENCE)
        cockpit.get_by_text("A git repository").click()
        cockpit.get_by_role("button", name="Watch").click()
        expect(cockpit.locator("#step-repository")).to_contain_text("Watching app on main", timeout=PATIENCE)
        cockpit.close()
        is_held_and_comes_at_a_commit(
            desktop, server, lambda: chat.evaluate("tell('Kim', {body: 'anyone for lunch?'})")
        )


def test_with_lull_setup_which_then_takes_it_all_back(desktop, server):
    done = run_lull("setup", input="y\ny\n" + "y\n" + "n\n" + "n\n" + "y\ny\n\n" + "n\n")
    assert done.returncode == 0, done.stdout + done.stderr
    assert [popup["summary"] for popup in desktop.past_popups()] in ([], ["Lull test"])
    is_held_and_comes_at_a_commit(desktop, server, lambda: desktop.run("notify-send", "Kim", "anyone for lunch?"))

    run_lull("focus", "1h")
    desktop.run("notify-send", "Kim", "one more thing")
    eventually(lambda: stored(server, "held"))
    undone = run_lull("setup", "--undo", "--yes").stdout
    assert all(part in undone for part in ("the process that dunst runs behind", "1 message that Lull still held"))
    eventually(lambda: desktop.popups_on_screen() and "one more thing" in desktop.past_popups()[-1]["body"])
    desktop.run("dunstctl", "close-all")
    assert not [path for path in (desktop.folder / ".local").rglob("*") if path.is_file()]
    desktop.run("notify-send", "Kim", "still there?")
    eventually(desktop.popups_on_screen)
    assert len(stored(server)) == 2


@pytest.mark.parametrize("starts_dunst", [True, False], ids=["started by the user's login", "started on demand"])
def test_holding_goes_on_after_the_next_login(desktop, server, starts_dunst):
    assert run_lull("setup", "apps", input="y\n").returncode == 0
    server.stop()
    os.kill(daemon_pid(desktop), signal.SIGTERM)
    eventually(lambda: daemon_pid(desktop) is None)
    if starts_dunst:
        desktop.start_dunst()
    server.start(desktop=True)

    def conditions():
        return {each["name"]: each["level"] for each in server.api.get("/api/observer/state").json()["sources"]}

    eventually(lambda: conditions().get("Other apps") == "ok")
    run_lull("focus", "1h")
    desktop.run("notify-send", "Kim", "day two")
    eventually(lambda: stored(server, "held"))
    assert desktop.popups_on_screen() == 0


def test_a_wrapper_that_is_killed_is_replaced(desktop, server):
    assert run_lull("setup", "apps", input="y\n").returncode == 0
    os.kill(first := daemon_pid(desktop), signal.SIGKILL)
    eventually(lambda: first != daemon_pid(desktop) == daemon_pid(desktop, BACKEND) is not None)
    run_lull("focus", "1h")
    desktop.run("notify-send", "Kim", "after the crash")
    eventually(lambda: stored(server, "held"))
