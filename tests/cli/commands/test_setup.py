"""`lull setup` against a real server, with answers from a pipe or a terminal."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from lull.client.claim import is_claimed
from tests.support.calendars import calendar, meeting_at
from tests.support.new_user import words
from tests.support.servers import LULL, eventually, run_lull

pytestmark = pytest.mark.usefixtures("user")


def progress(server):
    return {step["name"]: step["progress"] for step in server.api.get("/api/setup").json()["steps"]}


def test_typos_are_asked_again_a_failure_does_not_stop_the_rest_and_skips_are_remembered(server, user, monkeypatch):
    user.has_file(".claude/settings.json", "{broken")
    user.has_file("work.ics", calendar(meeting_at("Design review", time.time() + 7200)).decode())
    user.has_file("lists/mine.md", "- [ ] write\n")
    monkeypatch.chdir(user.folder)
    server.start(desktop=True)
    answers = [
        *("maybe", "n"),
        "y",
        *("y", "9", "y", "6", "wrok.ics", "y", "6", "work.ics"),
        *("y", "lists/mien.md", "", "'lists/mine.md'"),
        *("n", "n"),
    ]
    done = run_lull("setup", input="\r\n".join(answers))
    said = words(done.stdout)
    assert (done.returncode, done.stderr) == (1, ""), done.stdout
    for part in (
        "Answer y or n",
        "Next: “Design review”",
        "Read 1 open task",
        "is “write”",
        "To try again: `lull setup agents`",
    ):
        assert part in said
    assert list(progress(server).values()) == [
        *("skipped", "unavailable", "failed", "done", "done", "done", "skipped", "skipped"),
    ]

    again = run_lull("setup", input="n\n")
    assert (again.returncode, again.stdout.count("Skipped before")) == (0, 3)
    hours = run_lull("setup", "hours", input="y\n9-5\nmon-thu\n\ny\n9am-5:30pm\n\n\n")
    assert "that reads as 09:00-05:00" in words(hours.stdout)
    assert "Done. Working 09:00-17:30, Mon-Thu." in hours.stdout


def test_with_no_answer_it_neither_hangs_nor_changes_anything(server, user):
    user.has_file(".claude/settings.json", "{}")
    server.start(desktop=True)
    before = user.files(), progress(server)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*LULL, "setup", "agents"], **pipes) as left_open:
        for ended in (run_lull("setup", input=""), run_lull("setup", "agents", input="what\n" * 100)):
            assert (ended.returncode, "No answer came" in ended.stderr) == (2, True)
        assert (left_open.wait(60), "Traceback" in left_open.stderr.read()) == (2, False)
    assert (user.files(), progress(server)) == before


@pytest.mark.skipif(not Path("/proc").exists(), reason="reads a process's state from /proc")
def test_ctrl_c_in_a_terminal_stops_it_cleanly(server):
    server.start(desktop=True)
    ours, theirs = os.openpty()
    with subprocess.Popen([*LULL, "setup"], stdin=theirs, stdout=theirs, stderr=theirs) as process:
        shown = b""
        while b"[Y/n]" not in shown:
            shown += os.read(ours, 4096)
        # Python's input() misses a signal that comes between its prompt and its read, which no person can hit.
        eventually(lambda: "(sleeping)" in Path(f"/proc/{process.pid}/status").read_text())
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert os.read(ours, 4096).strip().startswith(b"Stopped.")
    assert progress(server)["popup"] == "to_do"
    os.close(ours)
    os.close(theirs)


def test_with_no_server_it_starts_one_if_it_can_and_may(home, user):
    assert "with `./run` or `lull serve`" in run_lull("setup", input="y\n").stderr
    assert "run `lull setup` there" in run_lull("setup", input="y\n", env={"LULL_URL": "http://127.0.0.1:1"}).stderr
    user.has_systemd()
    for refusal in ("", "n\n"):
        assert run_lull("setup", input=refusal).returncode
    assert (user.files(), is_claimed(home)) == ({}, False)
    try:
        assert "Lull is running." in run_lull("setup", "login", input="y\n").stdout
        assert "is running as that service now" in words(run_lull("setup", "login", input="n\n").stdout)
    finally:
        run_lull("setup", "--undo", "--yes")
    eventually(lambda: not is_claimed(home))
    assert user.files() == {}
