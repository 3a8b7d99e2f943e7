"""All of Lull in a Windows Python under Wine. Wine has no toasts, so a client of the socket shows the pop-ups."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread

import httpx
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from lull.settings.home import Home
from tests.support import git
from tests.support.desktops import PROMPT, needs_x11
from tests.support.servers import PLAIN_CONFIG, TIMEOUT_SECONDS, eventually

pytestmark = [pytest.mark.heavy, pytest.mark.needs("wine", "wineserver", "git"), needs_x11, pytest.mark.timeout(900)]

ROOT = Path(__file__).parents[3]
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
BRISK = "[states]\ndeep_in_any_app_after = 0.2\n[desktop]\ninterval = 0.2\n"
TEXT = "Grüße → 日本"


@pytest.fixture
def home(session, wine, monkeypatch):
    """Where Windows keeps it."""
    for name in ("LULL_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    session.start_x11()
    wine.boot()
    return Home.at(wine.user / "AppData/Local/lull")


def headers(home):
    return {"Authorization": f"Bearer {home.token.read_text()}"}


def get(home, path):
    url = home.address.read_text() + path
    return httpx.get(url, headers=headers(home), timeout=TIMEOUT_SECONDS, trust_env=False).json()


@contextmanager
def showing_popups(home):
    shown = []

    def confirm_each():
        with suppress(ConnectionClosed):
            for message in map(json.loads, socket):
                if message["type"] == "proactive":
                    shown.append(message["content"])
                    socket.send(json.dumps({"type": "ack", "delivery_id": message["delivery_id"]}))

    url = f"ws{home.address.read_text().removeprefix('http')}/ws"
    with connect(url, additional_headers=headers(home), proxy=None) as socket:
        socket.send(json.dumps({"type": "hello", "device": "local", "can_show": True}))
        Thread(target=confirm_each, daemon=True).start()
        yield shown


def test_lull_is_set_up_holds_a_message_until_a_commit_and_is_taken_out_again(session, wine, home, unused_tcp_port):
    home.create()
    home.config.write_text(PLAIN_CONFIG + PROMPT + BRISK)
    (wine.user / ".claude").mkdir()
    (claude := wine.user / ".claude/settings.json").write_text(before := '{"model": "größer"}')
    (wine.user / "todo.txt").write_text(f"(A) {TEXT}\n")
    (wine.user / "code").mkdir()
    git.commit(git.repository(wine.user / "code/app"), "Begin")

    # Wine hands the server this command's standard error, which therefore stays open.
    assert wine.start("-m", "lull", "service", "install", "--port", unused_tcp_port).wait() == 0
    eventually(home.address.exists)
    assert "pythonw.exe" in wine.registry(RUN_KEY)
    session.press_a_key()
    with showing_popups(home) as shown:
        popup, agents, calendar, tasks, repository = "y\ny\n", "y\n", "n\n", "y\ny\n\n", "y\ny\n\n"
        said = wine.lull("setup", input=popup + agents + calendar + tasks + repository)
        for proof in ("You saw the test", "hook of Claude Code, and heard it", "Read 1 open task", "Watching app"):
            assert proof in said
        assert len(shown) == 1

        session.start("wine", "notepad")
        find = ("xdotool", "search", "--onlyvisible", "--class", "notepad")
        session.run("xdotool", "windowactivate", "--sync", eventually(lambda: session.run(*find, check=False)))
        eventually(lambda: session.press_a_key() or get(home, "/api/observer/state")["user_state"] == "deep_work")
        id = wine.lull("notify", TEXT).split()[0]
        assert get(home, f"/api/messages/{id}")["status"] == "held"
        git.commit(wine.user / "code/app", "Finish")
        eventually(lambda: get(home, f"/api/messages/{id}")["status"] == "delivered")
        assert TEXT in shown[-1]

    # The toast library has been failing all this while.
    assert "Problem with Pop-ups: It failed (OSError" in wine.lull("status")
    assert get(home, "/api/observer/state")["sees_desktop"]
    assert (home.data_dir / "lull.log").read_text().count("Traceback") == 1

    wine.lull("setup", "--undo", "--yes")
    assert (claude.read_text(), "Lull" in wine.registry(RUN_KEY)) == (before, False)
    assert "nothing to take out" in wine.lull("setup", "--undo", "--yes")


def test_run_cmd_takes_a_clone_to_a_running_lull_that_answers_from_any_folder(session, wine, home, monkeypatch):
    """pip installs the lock file, so this needs the network."""
    clone = wine.drive / "My Code/lull"
    for name in subprocess.check_output(["git", "-C", ROOT, "ls-files"], text=True).splitlines():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.chdir(clone)
    with monkeypatch.context() as without:
        without.delenv("WINEPATH")
        refused = wine.run("cmd", "/c", "run.cmd")
    assert (refused.returncode, "Python 3.11 or newer is needed" in refused.stderr) == (1, True)

    run = wine.start_program("cmd", "/c", "run.cmd", "--port", "0")
    assert "running at" in run.stdout.readline(), run.stderr.read()
    monkeypatch.chdir(wine.drive)
    command = wine.user / "AppData/Local/Programs/Lull/lull.exe"
    assert r"\AppData\Local\Programs\Lull" in wine.registry("Environment")
    id = wine.run(command, "notify", f"{TEXT} & 100%PATH%").stdout.split()[0]
    assert get(home, f"/api/messages/{id}")["content"] == f"{TEXT} & 100%PATH%"

    os.killpg(run.pid, signal.SIGINT)  # Ctrl+C
    eventually(lambda: not home.address.exists())
