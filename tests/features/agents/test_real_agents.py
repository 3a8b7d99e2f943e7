"""The real agents in tmux, on a real desktop, against a scripted model. scripts/test-agents runs these."""

import time

import pytest

from tests.support.coding_agents import CodingAgents
from tests.support.desktops import needs_dunst, needs_x11
from tests.support.scripted_model import scripted_model
from tests.support.servers import LULL, eventually, run_lull
from tests.support.terminals import Tmux, needs_tmux

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.timeout(600),
    pytest.mark.needs("node"),
    needs_x11,
    needs_dunst,
    needs_tmux,
]

CLAUDE = ("claude", "--permission-mode", "default")
IS_READY = {"claude": "for shortcuts", "codex": "for shortcuts", "gemini": "Type your message"}


class Desk:
    """The user works in an editor, with the agents' tmux in another window."""

    def __init__(self, session, server, model):
        self.session, self.server, self.folder = session, server, session.folder / "api"
        self.agents = CodingAgents(session.folder / "agents", model, [self.folder])
        self.agents.environment["LULL_HOME"] = server.home.data_dir
        self.tmux = Tmux(session, self.agents.only_their_environment)
        self.terminal = self.tmux.attach_in_xterm()
        self.editor = session.work_in("Code", "gate.py")
        self.panes = []

    def as_agent(self, *command):
        return self.session.run(*self.agents.only_their_environment, *command)

    def start(self, *command):
        # A new pane gets the PATH of whoever asks tmux for it, and not the server's.
        program, path = self.agents.programs / command[0], f"PATH={self.agents.environment['PATH']}"
        pane = self.tmux.new_pane("env", path, program, *command[1:], folder=self.folder)
        self.panes.append(pane)

        if command[0] == "codex" and len(self.panes) == 1:
            eventually(lambda: "Hooks need review" in self.tmux.text(pane))
            self.press(pane, "Down", "Enter")
        eventually(lambda: IS_READY[command[0]] in self.tmux.text(pane))
        return pane

    def press(self, pane, *keys):
        for key in keys:
            time.sleep(1)  # An agent takes keys that come at once for a paste.
            self.tmux("send-keys", "-t", pane, key)
        time.sleep(0.5)

    def prompt(self, pane, text):
        self.session.press_a_key()
        self.tmux("send-keys", "-t", pane, "-l", text)
        self.press(pane, "Enter")

    def look_away(self):
        self.session.run("xdotool", "windowactivate", "--sync", self.editor)

    def is_at(self, pane):
        return (self.session.run("xdotool", "getactivewindow"), self.tmux.active) == (self.terminal, pane)

    def states(self):
        return sorted(run["state"] for run in self.server.api.get("/api/agents").json()["agents"])

    def message(self, words):
        """The latest that says them, once there is one."""

        def find():
            listed = self.server.api.get("/api/messages").json()["messages"]
            return next((message for message in listed if words in message["content"]), None)

        return eventually(find)

    def await_popup(self, words):
        eventually(lambda: self.message(words)["delivery_id"] and self.session.popups_on_screen())
        return self.message(words)

    def await_end(self, pane, turns):
        eventually(lambda: self.tmux.text(pane).count("The tool has ended.") >= turns and "finished" in self.states())


@pytest.fixture
def desk(session, server):
    session.start_x11()
    session.start_bus()
    session.start_dunst()
    with scripted_model() as model:
        server.start(desktop=True)
        yield (desk := Desk(session, server, model))
        print(desk.tmux("list-panes", "-a", "-F", "#{pane_id} #{pane_title}"))
        print(*(session.run(*desk.tmux.command, "capture-pane", "-p", "-t", p, check=False) for p in desk.panes))
        assert [s for s in server.api.get("/api/observer/state").json()["sources"] if s["name"] == "Agent hooks"] == []


@pytest.mark.parametrize(
    ("agent", "command", "yes"),
    [("claude-code", CLAUDE, "Enter"), ("codex", ("codex", "--no-daemon"), "y"), ("gemini", ("gemini",), "Enter")],
)
def test_block_go_approve_in_the_terminal_finish_escape_and_die(desk, agent, command, yes):
    desk.as_agent(*LULL, "hook", "install", agent)
    pane = desk.start(*command)

    desk.prompt(pane, "run touch task-one")
    blocked = desk.await_popup("touch task-one")
    assert (desk.states(), blocked["choices"]) == (["blocked"], [])
    desk.session.press_button("Go there")
    eventually(lambda: desk.is_at(pane))
    desk.press(pane, yes)
    desk.await_end(pane, 1)
    assert (desk.folder / "task-one").exists()
    watched = desk.message("The tool has ended.")
    assert eventually(lambda: desk.message("has ended")["read_at"])
    assert desk.message("has ended")["delivery_id"] is None
    assert ("Mend task-one" in watched["title"]) == (agent != "gemini")

    desk.look_away()
    desk.prompt(pane, "say All done.")
    assert desk.message("All done.")["unread"]
    assert "1 done" in run_lull("status", "--format", "tmux").stdout
    assert run_lull("go").returncode == 0
    eventually(lambda: desk.is_at(pane))
    assert not desk.message("All done.")["unread"]

    desk.look_away()
    desk.prompt(pane, "run touch refused")
    desk.await_popup("touch refused")
    desk.press(pane, "Escape")
    eventually(lambda: desk.states() == ["finished"] and not desk.session.popups_on_screen())

    desk.prompt(pane, "run touch abandoned")
    desk.await_popup("touch abandoned")
    desk.session.run("kill", "-KILL", "--", f"-{desk.tmux('display', '-p', '-t', pane, '#{pane_pid}')}")
    eventually(lambda: desk.states() == [] and not desk.session.popups_on_screen())


def test_claude_code_is_allowed_and_denied_from_the_pop_up_and_keeps_its_own_prompt(desk):
    desk.as_agent(*LULL, "hook", "install", "claude-code", "--approve")
    pane = desk.start(*CLAUDE)

    for turn, (name, button) in enumerate({"allowed": "Allow", "denied": "Deny"}.items(), 1):
        desk.prompt(pane, f"run touch {name}")
        desk.await_popup(f"touch {name}")
        desk.session.press_button(button)
        desk.await_end(pane, turn)
    desk.prompt(pane, "run touch by-key")
    desk.await_popup("touch by-key")
    desk.press(pane, "Enter")
    eventually(lambda: not desk.message("touch by-key")["choices"] and desk.states() == ["finished"])
    desk.prompt(pane, "run touch escaped")
    desk.await_popup("touch escaped")
    desk.press(pane, "Escape")
    eventually(lambda: not desk.message("touch escaped")["choices"] and desk.states() == ["finished"])
    assert sorted(path.name for path in desk.folder.iterdir()) == ["allowed", "by-key"]

    desk.prompt(pane, "ask Which colour?")
    assert desk.await_popup("Which colour? (Red / Blue)")["choices"] == []
    desk.press(pane, "Escape")
    desk.prompt(pane, "say Goodbye.")
    desk.message("Goodbye.")
    desk.prompt(pane, "/exit")
    eventually(lambda: not desk.message("Goodbye.")["unread"])


def test_codex_waits_for_lull_only_while_the_user_is_away(desk):
    desk.as_agent(*LULL, "hook", "install", "codex", "--approve")
    pane = desk.start("codex", "--no-daemon")
    desk.prompt(pane, "run touch at-desk")
    eventually(lambda: "Would you like to run" in desk.tmux.text(pane))
    assert desk.message("touch at-desk")["choices"] == []
    desk.press(pane, "Escape")

    desk.session.run("xset", "s", "activate")  # Which Lull takes for a lock.
    eventually(lambda: desk.server.api.get("/api/observer/state").json()["device"] is None)
    for turn, (name, choice) in enumerate({"allowed": "Allow", "denied": "Deny", "on-return": None}.items(), 1):
        desk.tmux("send-keys", "-t", pane, "-l", f"run touch {name}")
        desk.press(pane, "Enter")
        question = desk.message(f"touch {name}")
        assert question["choices"] == ["Allow", "Deny"]
        if choice:
            assert run_lull("answer", question["id"], choice).returncode == 0
            desk.await_end(pane, turn)
    desk.session.press_a_key()
    eventually(lambda: "Would you like to run" in desk.tmux.text(pane))
    assert [path.name for path in desk.folder.iterdir()] == ["allowed"]


@pytest.mark.parametrize(("agent", "command"), [("claude-code", CLAUDE), ("codex", ("codex",))])
def test_go_visits_two_runs_in_one_folder_in_the_order_that_they_blocked(desk, agent, command):
    """Codex runs under its daemon here, where both hooks get the first one's pane."""
    desk.as_agent(*LULL, "hook", "install", agent)
    first, second = desk.start(*command), desk.start(*command)
    for pane, task in ((second, "task-two"), (first, "task-one")):
        desk.prompt(pane, f"run touch {task}")
        desk.message(f"touch {task}")
    eventually(lambda: run_lull("agents").stdout.count("Mend task-") == 2)
    assert "2 blocked" in run_lull("status", "--format", "prompt").stdout

    for turn, pane in enumerate((second, first), 1):
        assert run_lull("go").stderr == ""
        eventually(lambda pane=pane: desk.is_at(pane))
        desk.press(pane, "Enter")
        eventually(lambda turn=turn: desk.states().count("finished") == turn)
    eventually(lambda: run_lull("go").returncode == 1)


@pytest.mark.parametrize(("agent", "program"), [("claude-code", "claude"), ("codex", "codex"), ("gemini", "gemini")])
def test_the_mcp_server_is_registered_with_its_home(desk, agent, program):
    for _ in range(2):
        desk.as_agent(*LULL, "hook", "install", agent, "--mcp")
    settings = {"claude": ".claude.json", "codex": ".codex/config.toml", "gemini": ".gemini/settings.json"}[program]
    assert (desk.agents.environment["HOME"] / settings).read_text().count("LULL_HOME") == 1
    assert "--mcp" not in desk.as_agent(*LULL, "hook", "install", agent)
