"""Real terminals for tests: a private tmux server, and programs that run hooks as an agent does."""

import json
import shlex
from itertools import count

import pytest

from tests.support.servers import LULL, eventually

needs_tmux = pytest.mark.needs("tmux")
_numbers = count()


class Tmux:
    def __init__(self, session, prefix=()):
        self._session = session
        self.command = ("tmux", "-u", "-f", "/dev/null", "-S", session.folder / "tmux")
        session.start(*prefix, *self.command, "-D")
        eventually((session.folder / "tmux").exists)
        self("set", "-g", "default-shell", "/bin/sh")
        self.first = self("new-session", "-d", "-x", 120, "-y", 40, "-P", "-F", "#{pane_id}")

    def __call__(self, *arguments):
        return self._session.run(*self.command, *arguments)

    def new_pane(self, *command, folder="/"):
        """In a window of its own, in the background."""
        return self("new-window", "-d", "-c", folder, "-P", "-F", "#{pane_id}", *command)

    def attach_in_xterm(self):
        """Returns the window's id."""
        clients = len(self("list-clients").splitlines())
        process = self._session.start("xterm", "-geometry", "120x40", "-e", *self.command, "attach")
        eventually(lambda: len(self("list-clients").splitlines()) > clients)
        search = ("xdotool", "search", "--onlyvisible", "--pid", process.pid)
        return eventually(lambda: self._session.run(*search, check=False)).split()[-1]

    @property
    def active(self):
        return self("display", "-p", "-t", "$0", "#{pane_id}")

    def text(self, pane):
        return self("capture-pane", "-p", "-t", pane)

    def type(self, pane, line):
        self("send-keys", "-t", pane, "-l", line)
        self("send-keys", "-t", pane, "Enter")


def hook_line(folder, event, run="a", **fields):
    """A line for a shell that reports as Claude Code does."""
    path = folder / f"event-{next(_numbers)}.json"
    path.write_text(json.dumps({"session_id": run, "cwd": f"/code/{run}", "hook_event_name": event, **fields}))
    return f"{shlex.join(LULL)} hook claude-code <{path}"
