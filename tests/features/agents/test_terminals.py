"""Real tmux and real windows. The sensor's reports are posted, so that Lull's clock can be moved."""

import asyncio
import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from lull.client.origin import find_origin
from lull.core.requests import ChannelKind
from lull.features.agents import service, terminals
from scripts.write_reference import DOCS
from tests.support.desktops import PROMPT, needs_dunst, needs_x11
from tests.support.gateway import bearer, lull, messages, new_token, sense
from tests.support.servers import LULL, PLAIN_CONFIG, Screen, eventually, soon
from tests.support.terminals import Tmux, hook_line, needs_tmux

BLOCKED = {"tool_name": "Bash", "tool_input": {"command": "make"}}


class Desk:
    def __init__(self, session, live):
        self.session, self.live, self.screen = session, live, live.screen()
        session.start_x11()
        self.tmux = Tmux(session)
        self.terminal = self.tmux.attach_in_xterm()

    async def run_in(self, pane, line):
        """Returns the latest message, once the line has ended."""
        (ended := self.session.folder / "ended").unlink(missing_ok=True)
        self.tmux.type(pane, f"{line}; touch {ended}")
        await soon(ended.exists)
        await self.live.lull.agents.look()
        return (await messages(self.live))[-1]

    async def report(self, pane, event, run="a", **fields):
        return await self.run_in(pane, hook_line(self.session.folder, event, run, **fields))

    async def await_front(self, window):
        await soon(lambda: self.session.run("xdotool", "getactivewindow", check=False) == window)


@pytest.fixture
async def desk(session, live):
    desk = Desk(session, live)
    await desk.await_front(desk.terminal)
    await sense(live, app="Code")
    return desk


@needs_x11
@needs_tmux
async def test_what_happens_in_the_pane_in_front_is_seen_and_looking_at_another_later_marks_it_read(desk, live):
    tmux, hidden = desk.tmux, desk.tmux.new_pane()
    watched = await desk.run_in(tmux.first, f"{shlex.join(LULL)} run -- false")
    assert (watched["unread"], watched["reason"]) == (False, "You saw it in its terminal.")
    assert (await desk.report(hidden, "Stop"))["unread"]

    desk.session.work_in("Code", "gate.py")
    tmux("select-window", "-t", hidden)
    await live.lull.agents.look()
    assert (await messages(live))[-1]["unread"]
    desk.session.run("xdotool", "windowactivate", "--sync", desk.terminal)
    await live.wait("1s")
    await sense(live, app="Code")
    await live.lull.agents.look()
    await live.wait("10m")
    await live.lull.agents.look()
    assert ([message["unread"] for message in await messages(live)], desk.screen.popups) == ([False, False], [])


@needs_x11
@needs_tmux
async def test_tmux_is_left_alone_in_another_app_and_asked_again_on_the_return(desk, live, monkeypatch):
    asked, read_server = [], terminals.read_server
    monkeypatch.setattr(terminals, "read_server", lambda socket: asked.append(socket) or read_server(socket))
    monkeypatch.setattr(service, "LOOK_EVERY", 0.02)
    monkeypatch.setattr(service, "NAMED_WITHIN", -1)
    await desk.report(hidden := desk.tmux.new_pane(), "Stop")
    await soon(lambda: len(asked) > 20)  # It is called Code, but its window holds the terminal.

    desk.session.work_in("Firefox", "Docs")
    await sense(live, app="Firefox")
    monkeypatch.setattr(service, "FILES_CHECKED_EVERY", 3600)
    await soon(lambda: live.lull.agents._elsewhere.is_known("Firefox", live.hub.now()))
    desk.tmux("select-window", "-t", hidden)
    desk.session.run("xdotool", "windowactivate", "--sync", desk.terminal)
    asked.clear()
    await asyncio.sleep(0.2)
    assert (asked, (await messages(live))[-1]["unread"]) == ([], True)

    await sense(live, app="Code")
    await soon(lambda: live.lull.agents.counts()["done"] == 0)
    assert (await messages(live))[-1]["reason"] == "You saw it in its terminal."


@needs_x11
@needs_tmux
async def test_a_prompt_in_front_of_an_empty_chair_reaches_the_phone(desk, live):
    live.lull.delivery.attach("phone", "phone", ChannelKind.PHONE, phone := Screen())
    assert not (await desk.report(desk.tmux.first, "PermissionRequest", **BLOCKED))["unread"]
    await live.wait("4m")
    await live.lull.agents.look()
    await live.wait("20s")
    assert [popup.body for popup in phone.popups] == ["It asks to use Bash: make"]


@needs_x11
@needs_tmux
async def test_go_takes_the_blocked_before_the_finished_and_then_has_nowhere_to_go(desk, live):
    done, blocked = desk.tmux.new_pane(), desk.tmux.new_pane()
    result = await desk.report(done, "Stop", "done")
    await desk.report(blocked, "PermissionRequest", "blocked", **BLOCKED)
    desk.session.work_in("Code", "gate.py")

    assert await lull("go") == (0, "Its pane is in front.\n", "")
    await desk.await_front(desk.terminal)
    assert desk.tmux.active == blocked
    await desk.report(blocked, "PostToolUse", "blocked")
    await live.lull.agents.go()
    assert (desk.tmux.active, (await live.get(f"/api/messages/{result['id']}"))["unread"]) == (done, False)
    assert await lull("go") == (1, "", "lull: No agent is blocked, and none has finished unseen\n")

    await live.lull.agents.go("blo")
    assert desk.tmux.active == blocked
    desk.tmux("kill-pane", "-t", done)
    assert "pane has closed" in (await live.api.post("/api/go", json={"id": result["id"]})).text


@needs_x11
@needs_tmux
async def test_go_skips_a_run_whose_pane_has_closed_and_leaves_its_result_unread(desk, live):
    closed, still_open = desk.tmux.new_pane(), desk.tmux.new_pane()
    await desk.report(closed, "Stop", "closed")
    await desk.report(still_open, "Stop", "open")
    desk.tmux("kill-pane", "-t", closed)

    assert await live.lull.agents.go() == "Its pane is in front. Skipped 1 run with no terminal to go to."
    assert (desk.tmux.active, [run.run for run in live.lull.agents.waiting()]) == (still_open, ["closed"])
    assert "pane has closed. `lull inbox`" in (await live.api.post("/api/go", json={})).text


@needs_x11
@needs_tmux
async def test_of_two_windows_of_one_process_lull_guesses_neither(desk, live):
    session, pane = desk.session, desk.tmux.new_pane()
    twin = session.open_window("XTerm", "twin")
    owner = session.run("xdotool", "getwindowpid", desk.terminal)
    session.run("xprop", "-id", twin, "-f", "_NET_WM_PID", "32c", "-set", "_NET_WM_PID", owner)
    editor = session.work_in("Code", "gate.py")
    origin = {**find_origin(), "terminals": [{"pids": [int(owner)]}]}
    report = {"agent": "a", "run": "r", "event": "blocked", "origin": origin}
    await live.api.post("/api/agents", json=report)

    refused = await lull("go")
    assert (refused.status, "not sure which of 2 windows" in refused.err) == (1, True)
    assert session.run("xdotool", "getactivewindow") == editor

    await desk.report(pane, "Stop", "has-windowid")
    await live.lull.agents.go("has-windowid")
    await desk.await_front(desk.terminal)


@needs_x11
@needs_tmux
@pytest.mark.parametrize(("is_on", "is_in_front"), [(True, True), (True, False), (False, True)])
async def test_a_prompt_that_the_user_sends_is_a_break(desk, live, is_on, is_in_front):
    live.hub.edit_settings(lambda document: document.update(agents={"prompt_is_break": is_on}))
    await live.send()
    await desk.report(desk.tmux.first if is_in_front else desk.tmux.new_pane(), "UserPromptSubmit", prompt="go on")
    await live.wait("1s")
    assert len(desk.screen.popups) == (is_on and is_in_front)


@pytest.mark.needs("sway", "swaymsg", "foot")
async def test_on_sway_go_focuses_the_window_and_looking_at_it_marks_it_read(session, live):
    session.start_sway()
    session.set("SHELL", "/bin/sh")
    session.start("foot", "-T", "agent", "sh", "-c", f"{hook_line(session.folder, 'Stop')}; sleep 600")
    await soon(live.lull.agents.waiting)
    session.run("swaymsg", "workspace", "2")
    await sense(live, app="foot")
    await live.lull.agents.look()
    assert (await messages(live))[0]["unread"]

    session.run("swaymsg", "workspace", "1")
    await live.lull.agents.look()
    assert not (await messages(live))[0]["unread"]
    session.run("swaymsg", "workspace", "2")
    await live.lull.agents.go("a")
    assert [w["name"] for w in json.loads(session.run("swaymsg", "-t", "get_workspaces")) if w["focused"]] == ["1"]


async def test_a_run_whose_process_has_died_is_gone(live, tmp_path):
    (program := tmp_path / "claude").symlink_to(shutil.which("sh"))
    line = f"{hook_line(tmp_path, 'PermissionRequest', **BLOCKED)}; read _"
    with subprocess.Popen([program, "-c", line], stdin=subprocess.PIPE) as agent:
        await soon(live.lull.agents.waiting)
        assert await live.lull.agents.look()
        agent.kill()
    await live.lull.agents.look()
    await soon(lambda: not live.lull.agents.runs())
    assert (await messages(live))[0]["reason"] == "The agent's process has ended."


async def test_a_terminal_is_believed_only_from_the_owner_on_this_machine(live):
    report = {"agent": "a", "run": "r", "event": "blocked", "origin": find_origin()}
    await live.api.post("/api/agents", json=report, headers=bearer(await new_token(live, "box", "agent")))
    await live.api.post("/api/agents", json={**report, "origin": {**report["origin"], "machine": "another"}})
    assert [run.origin for run in live.lull.agents.runs()] == [None, None]
    assert (await live.api.post("/api/go", json={})).status_code == 409


def test_a_pane_that_was_only_inherited_is_not_the_callers(monkeypatch):
    monkeypatch.setenv("TMUX", "/run/tmux,999999999,0")
    monkeypatch.setenv("TMUX_PANE", "%1")
    assert "pane" not in find_origin()["terminals"][0]


async def test_on_macos_go_opens_the_terminals_app(live, tmp_path, monkeypatch):
    (program := tmp_path / "open").write_text(f'#!/bin/sh\necho "$@" >{tmp_path}/opened\n')
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("__CFBundleIdentifier", "com.googlecode.iterm2")
    monkeypatch.setattr(terminals, "sys", SimpleNamespace(platform="darwin"))
    await live.api.post("/api/agents", json={"agent": "a", "run": "r", "event": "blocked", "origin": find_origin()})
    assert await live.lull.agents.go() == "Its app is in front."
    assert (tmp_path / "opened").read_text() == "-b com.googlecode.iterm2\n"


@needs_x11
@needs_tmux
@needs_dunst
def test_the_pop_up_and_the_tmux_key_go_there_or_say_why_not(session, server):
    session.start_x11()
    session.start_bus()
    session.start_dunst()
    session.set("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    server.home.config.write_text(f"{PLAIN_CONFIG}{PROMPT}")
    server.start(desktop=True)
    server.api.put("/api/settings/interruption-mode", json={"mode": "active"}).raise_for_status()
    tmux = Tmux(session)
    terminal = tmux.attach_in_xterm()
    session.work_in("Code", "gate.py")

    def block():
        tmux.type(pane := tmux.new_pane(), hook_line(session.folder, "PermissionRequest", **BLOCKED))
        eventually(session.popups_on_screen)
        return pane

    pane = block()
    session.press_button("Go there")
    eventually(lambda: (session.run("xdotool", "getactivewindow"), tmux.active) == (terminal, pane))
    eventually(lambda: not session.popups_on_screen())

    pane = block()
    recipe = re.search(r"^tmux (bind-key g .*)", (DOCS / "recipes.md").read_text(), re.MULTILINE)
    tmux(*shlex.split(recipe[1]))
    session.run("xdotool", "key", "ctrl+b", "g")
    eventually(lambda: tmux.active == pane and "Its pane is in front." in tmux("show-messages"))
    eventually(lambda: not session.popups_on_screen())

    tmux("kill-pane", "-t", block())
    session.press_button("Go there")
    eventually(lambda: session.run("dunstctl", "count", "history") == "3" and session.popups_on_screen())
    eventually(lambda: "Its tmux pane has closed." in [popup["body"] for popup in session.past_popups()])


@needs_x11
@needs_dunst
def test_a_button_that_can_no_longer_answer_says_so_or_goes(session, server):
    session.start_x11()
    session.start_bus()
    session.start_dunst()
    server.home.config.write_text(f"{PLAIN_CONFIG}{PROMPT}")
    server.start(desktop=True)
    session.work_in("Code", "gate.py")

    def ask(text):
        sent = server.api.post("/api/messages", json={"content": text, "urgency": 5, "choices": ["Allow", "Deny"]})
        eventually(lambda: server.api.get(f"/api/messages/{sent.json()['id']}").json()["status"] == "delivered")
        return sent.json()["id"]

    late = ask("Late?")
    with closing(sqlite3.connect(server.home.database)) as db, db:  # As when a hook has waited its hour.
        db.execute("UPDATE messages SET choices = NULL WHERE id = ?", (late,))
    session.press_button("Allow")
    eventually(lambda: session.run("dunstctl", "count", "history") == "1" and session.popups_on_screen())
    eventually(lambda: "Lull did not take your answer" in [popup["summary"] for popup in session.past_popups()])

    ask("Stopped?")
    server.stop()
    (session.folder / "buttons").write_text("")
    session.press_button("Allow")
    eventually((session.folder / "buttons").read_text)
    assert (session.popups_on_screen(), session.buttons_offered() & {"Allow", "Deny"}) == (1, set())
