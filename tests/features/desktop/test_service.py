"""The real server on a real desktop: Xvfb, a window manager, windows and dunst."""

import json
import os
import signal
from contextlib import closing
from pathlib import Path

import pytest
from websockets.sync.client import connect

from lull.features.timing.store import find_rating
from lull.store.database import Database
from tests.support.desktops import PROMPT, needs_dunst, needs_sound, needs_x11
from tests.support.servers import PLAIN_CONFIG, eventually, run_lull
from tests.support.web_server import Answer, web_server

pytestmark = [needs_x11, needs_dunst]

BRISK = """
[states]
at_desk_for = {at_desk_for}
deep_in_tool_after = 0.2
call_ends_after = 0
[desktop]
interval = 0.2
"""


class Desktop:
    def __init__(self, session, server):
        self.session, self.server = session, server

    def start(self, config="", at_desk_for=180):
        self.server.home.config.write_text(config + PLAIN_CONFIG + PROMPT + BRISK.format(at_desk_for=at_desk_for))
        self.server.start(desktop=True, env={"BROWSER": str(self.session.browser())})
        eventually(lambda: self.state()["sees_desktop"])

    def state(self):
        return self.server.api.get("/api/observer/state").json()

    def send(self, content, **fields):
        return self.server.api.post("/api/messages", json={"content": content, **fields}).json()["id"]

    def message(self, id):
        return self.server.api.get(f"/api/messages/{id}").json()

    def pop_up(self, content, **fields):
        id = self.send(content, urgency=5, **fields)
        eventually(lambda: self.message(id)["status"] == "delivered" and self.session.popups_on_screen())
        return id


@pytest.fixture
def desktop(session, server):
    session.start_x11()
    session.start_bus()
    session.start_dunst()
    session.press_a_key()
    yield Desktop(session, server)
    server.stop()


def test_messages_are_held_during_work_and_come_as_one_bundle_at_the_break(desktop):
    session = desktop.session
    desktop.start(at_desk_for=4)
    session.work_in("Code", "gate.py")
    typing = session.start("sh", "-c", "while xdotool key shift; do sleep 0.2; done")
    eventually(lambda: desktop.state()["user_state"] == "deep_work")
    assert desktop.state()["active_window"] == "Code — gate.py"

    assert run_lull("notify", "build finished", "--sender", "ci").returncode == 0
    ids = [desktop.send("tests passed", sender="agent"), desktop.send("backup done", urgency=2)]
    assert [desktop.message(id)["status"] for id in ids] == ["held", "held"]
    assert session.popups_on_screen() == 0

    session.stop(typing)
    eventually(lambda: desktop.state()["device"] is None)
    assert session.popups_on_screen() == 0
    session.press_a_key()
    eventually(lambda: desktop.message(ids[0])["status"] == "delivered")
    assert desktop.message(ids[0])["delivered_at"] == desktop.message(ids[1])["delivered_at"]
    (bundle,) = session.past_popups()
    assert bundle["summary"] == "3 things while you were focused"
    assert bundle["body"].splitlines() == ["• ci: build finished", "• agent: tests passed", "• backup done"]


def test_each_button_does_what_it_says(desktop):
    session = desktop.session
    desktop.start()
    id = desktop.pop_up("Run the migration?", choices=["Allow", "Deny"])
    session.press_button("Deny")
    eventually(lambda: desktop.message(id)["answer"] == "Deny" and not session.popups_on_screen())
    assert session.buttons_offered() >= {"Allow", "Deny", "Open", "Snooze", "Helpful", "Not now", "Not useful"}

    id = desktop.pop_up("Review asked for", url=(url := "https://forge.example/pull/1?a=1&b=$(id)"))
    session.press_button("Open")
    eventually(lambda: url in session.pages_opened() and not session.popups_on_screen())
    assert desktop.message(id)["read_at"]

    desktop.pop_up("No address")
    session.press_button("Open")
    eventually(lambda: "/sign-in/" in session.pages_opened()[-1] and not session.popups_on_screen())

    id = desktop.pop_up("Stand up")
    session.press_button("Snooze")
    eventually(lambda: desktop.message(id)["status"] == "held" and not session.popups_on_screen())

    id = desktop.pop_up("Disk at 71%")
    session.press_button("Not useful")
    with closing(Database(desktop.server.home.database)) as db:
        eventually(lambda: find_rating(db, id) == "not_useful")


def test_a_pop_up_closes_when_its_message_is_withdrawn_or_read(desktop):
    desktop.start()
    for method, action in (("DELETE", ""), ("POST", "/read")):
        id = desktop.pop_up(f"Permission needed {action}")
        desktop.server.api.request(method, f"/api/messages/{id}{action}").raise_for_status()
        eventually(lambda: not desktop.session.popups_on_screen())


def test_a_paused_locked_or_missing_service_is_no_channel_until_it_is_back(desktop):
    session = desktop.session
    desktop.start('break_through = ["pager"]\n')

    def held_while(state, mend):
        id = desktop.send(f"Down while {state}", urgency=5, sender="pager")
        assert desktop.message(id)["status"] == "held"
        assert session.run("dunstctl", "count", "waiting", check=False) in ("0", "")
        mend()
        eventually(lambda: desktop.message(id)["status"] == "delivered")
        assert session.past_popups()[-1]["body"] == desktop.message(id)["content"]

    session.run("dunstctl", "set-paused", "true")
    eventually(lambda: desktop.state()["user_state"] == "deep_work")
    held_while("paused", lambda: session.run("dunstctl", "set-paused", "false"))

    session.run("xset", "s", "activate")
    eventually(lambda: desktop.state()["user_state"] == "away")
    held_while("locked", session.press_a_key)

    session.stop(session.dunst)
    eventually(lambda: "No notification service" in desktop.server.log)
    held_while("missing", session.start_dunst)


def test_a_presentation_app_added_while_lull_runs_hides_the_text_of_pop_ups(desktop):
    desktop.start()
    desktop.session.run("wmctrl", "-i", "-r", desktop.session.work_in("Okular", "talk.pdf"), "-b", "add,fullscreen")
    assert desktop.state()["user_state"] == "available"
    desktop.server.api.patch("/api/settings", json={"desktop": {"presentation_apps": ["Okular"]}}).raise_for_status()
    eventually(lambda: desktop.state()["user_state"] == "in_meeting")
    desktop.pop_up("Your results are in", title="Clinic")
    (shown,) = desktop.session.past_popups()
    assert (shown["summary"], shown["body"]) == ("Lull", "Hidden while you are presenting.")


@needs_sound
def test_a_call_holds_messages_even_across_a_restart_and_its_end_delivers_them(desktop):
    desktop.session.start_sound()
    call = desktop.session.record("Zoom")
    desktop.start()
    eventually(lambda: desktop.state()["user_state"] == "in_meeting")
    id = desktop.send("Deploy failed", urgency=4, max_wait=0)
    desktop.server.stop(kill=True)
    desktop.start()
    eventually(lambda: desktop.state()["user_state"] == "in_meeting")
    assert desktop.message(id)["status"] == "held"
    desktop.session.stop(call)
    eventually(lambda: desktop.message(id)["status"] == "delivered")


def test_stopping_lull_alone_ends_its_helpers_and_leaves_the_browser_that_it_opened(desktop):
    """As systemd stops it, with KillMode=process."""
    folder = desktop.session.folder
    (browser := folder / "stays").write_text(f"#!/bin/sh\necho $$ >{folder}/browser.pid\nexec sleep 600\n")
    browser.chmod(0o700)
    helper = f'[[on_state]]\ncommand = "echo $$ >{folder}/helper.pid; exec sleep 600"\n'
    desktop.server.home.config.write_text(PLAIN_CONFIG + helper)
    desktop.server.start(desktop=True, env={"BROWSER": str(browser)})
    desktop.server.api.post("/api/observer/context", json={"device": "laptop", "in_call": True}).raise_for_status()
    files = folder / "browser.pid", folder / "helper.pid"
    pids = [int(eventually(lambda file=file: file.exists() and file.read_text())) for file in files]
    try:
        desktop.server.stop()
        assert [Path(f"/proc/{pid}/cwd").exists() for pid in pids] == [True, False]
    finally:
        os.kill(pids[0], signal.SIGKILL)


def test_a_frozen_display_stalls_neither_requests_nor_the_exit(desktop):
    desktop.start()
    desktop.session.x_server.send_signal(signal.SIGSTOP)
    assert desktop.message(desktop.send("still here"))["content"] == "still here"
    process = desktop.server.process
    desktop.server.stop()
    desktop.session.x_server.send_signal(signal.SIGCONT)
    assert process.returncode == 0


def test_without_a_desktop_lull_runs_and_says_what_it_cannot_see(server):
    server.start(desktop=True)
    eventually(lambda: "cannot see the desktop" in server.log)
    assert "DISPLAY" in run_lull("status").stdout
    assert server.api.post("/api/messages", json={"content": "kept", "urgency": 5}).json()["status"] == "held"


def test_a_restart_does_not_refill_the_vision_models_allowance(desktop):
    desktop.session.work_in("Code", "gate.py")
    with web_server(lambda _: Answer({"choices": []})) as model:
        ocr = f'provider = "openai-compatible", base_url = "{model.url}", model = "eyes", interval = 0.01'
        for _ in range(2):
            desktop.start(f"ocr = {{ enabled = true, {ocr}, daily_calls = 2 }}\n")
            eventually(lambda: "ocr.daily_calls" in str(desktop.state()["sources"]))
            desktop.server.stop()
    assert len(model.asked) == 2


def test_a_cockpit_that_reconnects_before_the_first_look_is_handed_nothing(desktop):
    desktop.session.work_in("Code", "gate.py")
    desktop.start()
    id = desktop.send("Build finished")
    desktop.server.stop()
    desktop.session.x_server.send_signal(signal.SIGSTOP)
    server = desktop.server.start(desktop=True)
    token = {"Authorization": f"Bearer {server.token}"}
    with connect(f"ws{server.url[4:]}/ws", additional_headers=token, proxy=None) as cockpit:
        cockpit.send(json.dumps({"type": "hello", "device": "local", "can_show": True}))
        cockpit.ping().wait()
        desktop.send("Production is down", urgency=5, sender="pager")
        assert "on its way" not in desktop.message(id)["reason"]
    desktop.session.x_server.send_signal(signal.SIGCONT)
    eventually(desktop.session.popups_on_screen)


PAUSES_DUNST = """on_state = [{command = 'dunstctl set-paused $LULL_BUSY; echo $LULL_BUSY >> told'}]\n"""


def told(desktop):
    log = desktop.server.home.config_dir / "told"
    return log.read_text().split() if log.exists() else []


def test_a_pause_that_lulls_own_command_set_ends_with_the_block_even_across_a_restart(desktop):
    desktop.start(PAUSES_DUNST)
    desktop.server.api.put("/api/focus", json={"duration": "1h"})
    eventually(lambda: desktop.session.run("dunstctl", "is-paused") == "true")
    desktop.server.stop(kill=True)
    desktop.start(PAUSES_DUNST)
    id = desktop.send("Build finished")
    desktop.server.api.delete("/api/focus")
    eventually(lambda: desktop.session.run("dunstctl", "is-paused") == "false")
    eventually(lambda: desktop.message(id)["status"] == "delivered")

    desktop.server.api.put("/api/settings/interruption-mode", json={"mode": "focus"})
    eventually(lambda: desktop.session.run("dunstctl", "is-paused") == "true")
    desktop.session.work_in("Mail", "Inbox")  # Once Lull has seen this window, it has seen the earlier pause.
    eventually(lambda: "Mail" in str(desktop.state()["active_window"]))
    desktop.server.api.put("/api/settings/interruption-mode", json={"mode": "balanced"})
    eventually(lambda: desktop.session.run("dunstctl", "is-paused") == "false")


def test_the_users_own_pause_outlasts_a_start_a_block_and_lulls_pause(desktop):
    desktop.session.run("dunstctl", "set-paused", "true")
    desktop.start(PAUSES_DUNST)
    desktop.server.api.put("/api/focus", json={"duration": "1h"})
    desktop.server.api.delete("/api/focus")
    assert desktop.state()["cause"] == "Your desktop is set to do not disturb."
    assert run_lull("pause", "1h").returncode == 0
    eventually(lambda: len(told(desktop)) >= 4)
    assert (set(told(desktop)), desktop.session.run("dunstctl", "is-paused")) == ({"true"}, "true")
    desktop.session.run("dunstctl", "set-paused", "false")
    eventually(lambda: told(desktop)[-1] == "false")
    assert desktop.session.run("dunstctl", "is-paused") == "false"
