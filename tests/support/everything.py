"""A real `lull serve` with every source switched on, on a desktop of its own. The benchmarks use it too.

All is real but GitHub, a loopback server behind the real `gh`, and the agents, which are shells named `claude`.
"""

import json
import os
import shutil
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime

import pytest
from websockets.sync.client import connect

from lull.features.calendars import setup
from lull.features.calendars.source import Source
from lull.features.github.search import Reason
from lull.settings.fields import DAY
from tests.support.apps import ROOM_FOR_A_BURST, Dunst, wrap
from tests.support.calendars import calendar, meeting_at
from tests.support.desktops import login
from tests.support.git import commit, repository
from tests.support.github import github_on_loopback
from tests.support.panel import Panel
from tests.support.radicale import PASSWORD, radicale
from tests.support.servers import PLAIN_CONFIG, Server, eventually
from tests.support.terminals import Tmux, hook_line

needs_everything = pytest.mark.needs(
    *("Xvfb", "openbox", "xterm", "xdotool", "dbus-daemon", "gdbus", "xfce4-panel", "dunst", "dunstctl", "notify-send"),
    *("pulseaudio", "pactl", "bash", "tmux", "git", "task", "gh", "openssl"),
)

CONFIG = """{plain}gate.spacing = 0
apps.enabled = true
github.enabled = true
git.repos = ["~/code"]
tasks = {{ files = ["~/notes"], taskwarrior = true }}
senders.news.digest_only = true

[[rules]]
contains = ["joined the channel"]
drop = true

[[rules]]
sender = "app:*"
contains = ["@kim", "incident"]
urgency = 4
"""
NOTES = 100
PARTS = ("Other apps", "Tray icon", "GitHub", "Tasks ~/notes", "Tasks Taskwarrior", "Tasks work", "Calendar work")
_OF_THE_REAL_USER = (
    "XDG_",
    "TMUX",
    "TASK",
    "CLAUDE",
    "CODEX",
    "GEMINI",
    "CURSOR",
    "LULL_URL",
    "LULL_TOKEN",
    "LULL_LLM",
)


class Everything:
    """`server` is not yet started. All else outlives it, so it may be killed and started again."""

    def __init__(self, home, session, github, caldav):
        self.home, self.session, self.github, self.server = home, session, github, Server(home)
        self.caldav = caldav
        self.notes = session.folder / "notes"
        home.config.write_text(CONFIG.format(plain=PLAIN_CONFIG))
        self._start_desktop()
        self._write_tasks()
        self._add_account(caldav)
        commit(repository(session.folder / "code"), "Retry webhooks")
        github.add(Reason.REVIEW, 1)

    def start(self):
        """Returns once every source has been read."""
        self.server.start(desktop=True)
        try:
            eventually(lambda: not self.not_working())
        except AssertionError:
            raise AssertionError(f"Not everything works: {self.not_working()}") from None

    def not_working(self):
        sources = {each["name"]: each for each in self.server.api.get("/api/observer/state").json()["sources"]}
        failing = [each for each in sources.values() if each["level"] == "problem"]
        return failing + [name for name in PARTS if sources.get(name, {}).get("level") != "ok"]

    def start_agent(self, run, *events):
        """In a tmux pane in the background, which runs the real hook for each of Claude Code's events."""
        folder = self.session.folder
        hooks = [hook_line(folder, event, run, transcript_path=str(folder / f"{run}.jsonl")) for event in events]
        (folder / f"{run}.jsonl").write_text("{}\n")
        script = "; ".join([*hooks, f"touch {folder}/{run}.told", "read -r _"])
        pane = self.tmux.new_pane(folder / "claude", "-c", script)
        eventually((folder / f"{run}.told").exists)
        return pane

    @contextmanager
    def open_tab(self, in_front):
        """The socket of a cockpit tab."""
        address, headers = self.server.url.replace("http", "ws"), {"Authorization": f"Bearer {self.server.token}"}
        # Like a browser, it sends no pings.
        with connect(
            f"{address}/ws", additional_headers=headers, proxy=None, ping_interval=None, max_queue=None
        ) as tab:
            tab.send(json.dumps({"type": "hello", "changes": True, "can_show": True, "in_front": in_front}))
            yield tab

    def _start_desktop(self):
        session = self.session
        self.panel = Panel(session, ROOM_FOR_A_BURST)
        self.panel.start()
        session.start_sound()
        self.dunst = Dunst(session)
        self.wrapper = wrap(session, [*self.dunst.command, "-print"])
        shutil.copy(shutil.which("bash"), session.folder / "claude")
        self.tmux = Tmux(session)
        self.terminal = self.tmux.attach_in_xterm()
        session.work_in("Code", "gate.py")

    def _write_tasks(self):
        today = datetime.now(UTC).date()
        self.notes.mkdir()
        for number in range(NOTES):
            (self.notes / f"{number}.md").write_text(f"# Note {number}\n\n- [ ] Follow up on note {number}\n")
        (self.notes / "work.md").write_text(f"- [ ] Send the invoice 📅 {today}\n")
        (self.session.folder / ".taskrc").write_text("data.location=~/.task\n")
        (self.session.folder / ".task").mkdir()
        self.session.run("task", "add", "Renew the domain", "due:tomorrow")

    def _add_account(self, caldav):
        todo = ["BEGIN:VTODO", "UID:room", "SUMMARY:Book the room", "END:VTODO"]
        caldav.request("MKCALENDAR", "/kim/work/").raise_for_status()
        for name, entry in {"room": todo, "standup": meeting_at("Standup", time.time() + DAY)}.items():
            caldav.put(f"/kim/work/{name}.ics", content=calendar("PRODID:test", entry)).raise_for_status()
        setup.save(self.home, Source("work", str(caldav.base_url), "caldav", "kim", PASSWORD), overwrite=False)


@contextmanager
def everything_on(home):
    with ExitStack() as stack:
        environment = stack.enter_context(pytest.MonkeyPatch.context())
        for name in list(os.environ):
            if name.startswith(_OF_THE_REAL_USER):
                environment.delenv(name)
        environment.setenv("LULL_HOME", str(home.data_dir))
        session = stack.enter_context(login())
        github = stack.enter_context(github_on_loopback(session.folder))
        everything = Everything(home, session, github, stack.enter_context(radicale(session.folder)))
        stack.callback(everything.server.stop)
        yield everything
