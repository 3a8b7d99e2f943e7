import asyncio
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import run_lull


def test_text_that_the_output_cannot_encode_is_no_failure(server):
    server.start()
    run_lull("notify", "done ✅")
    assert "done ?" in run_lull("inbox", env={"PYTHONIOENCODING": "cp1252"}).stdout


def test_a_day_on_the_command_line(server):
    server.start()
    assert "Holding everything until" in run_lull("focus", "50m").stdout
    sent = json.loads(
        run_lull("notify", "-", "--sender", "ci", "--max-wait", "10m", "--json", input="done\x1b[2J\n").stdout
    )
    assert (sent["content"], sent["sender"], sent["status"]) == ("done\x1b[2J", "ci", "held")
    listed = run_lull("inbox").stdout
    assert (sent["id"] in listed, "\x1b" in listed) == (True, False)
    assert "focus block" in run_lull("why", sent["id"]).stdout
    assert "Holding 1 message" in run_lull("status").stdout
    assert run_lull("mode", "active").stdout.startswith("active, with 15 interruptions left today\n")
    assert "You put it off until" in run_lull("snooze", sent["id"], "1h").stdout
    run_lull("focus", "off")
    run_lull("read", sent["id"])
    assert json.loads(run_lull("inbox", "--json").stdout)["messages"][0]["status"] == "delivered"


def test_notify_with_no_server_keeps_the_message_for_the_next_start_and_says_so(server, home):
    kept = run_lull("notify", "while it was down")
    assert (kept.returncode, "kept for the next start" in kept.stderr) == (0, True)
    (home.outbox / "damaged.json").write_text("{")
    server.start()
    assert [m["content"] for m in server.api.get("/api/messages").json()["messages"]] == ["while it was down"]
    assert "damaged.refused" in run_lull("status").stdout


def test_what_was_kept_for_another_machine_goes_with_the_next_message(server, tmp_path):
    port = int(server.start().url.rpartition(":")[2])
    server.stop()
    elsewhere = {"LULL_HOME": str(tmp_path / "elsewhere"), "LULL_URL": server.url, "LULL_TOKEN": server.token}
    run_lull("notify", "first", env=elsewhere)
    server.start(port=port)
    run_lull("notify", "second", env=elsewhere)
    assert [m["content"] for m in server.api.get("/api/messages").json()["messages"]] == ["second", "first"]


def test_a_kept_message_keeps_its_sender_and_its_expiry_and_blocks_no_other(server, tmp_path):
    port = int(server.start().url.rpartition(":")[2])
    elsewhere = {"LULL_HOME": str(tmp_path / "elsewhere"), "LULL_URL": server.url}
    pager, backups = (elsewhere | {"LULL_TOKEN": run_lull("token", "add", n).stdout} for n in ("pager", "backups"))
    server.stop()
    run_lull("notify", "stale", "--expires-in", "0.1s", env=pager)
    run_lull("notify", "mistyped", "--sender", "pagre", env=pager)
    server.start(port=port)

    run_lull("notify", "saved", env=backups)
    done = run_lull("notify", "fresh", env=pager)

    assert (done.returncode, ".refused" in done.stderr) == (0, True)
    assert [(m["content"], m["sender"], m["status"]) for m in server.api.get("/api/messages").json()["messages"]] == [
        ("fresh", "pager", "held"),
        ("stale", "pager", "expired"),
        ("saved", "backups", "held"),
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["notify", "x", "--urgency", "99"], 2, "urgency"),
        (["notify", "x", "--max-wait", "soon"], 2, "not a duration"),
        (["notify", "t\udcff"], 2, "surrogate"),
        (["notify"], 2, "TEXT"),
        (["mode", "loud"], 2, "loud"),
        (["focus", "a while"], 2, "not a duration"),
        (["frobnicate"], 2, "frobnicate"),
        (["status"], 1, "not running"),
    ],
)
def test_a_failure_is_one_line_with_its_cause(home, arguments, status, cause):
    done = run_lull(*arguments)
    assert (done.returncode, done.stderr.count("\n"), cause in done.stderr) == (status, 1, True), done.stderr
    assert not home.outbox.exists()


def test_a_wrong_setting_exits_two_naming_the_file_and_the_key(home):
    home.config.write_text("[gate]\nspacing = 'often'\n")
    done = run_lull("serve", "--no-desktop")
    assert (done.returncode, f"{home.config}: gate.spacing" in done.stderr) == (2, True)


def test_a_second_server_on_one_home_is_refused_and_harms_nothing(server):
    server.start()
    second = run_lull("serve", "--port", "0", "--no-desktop")
    assert (second.returncode, "already running" in second.stderr) == (1, True)
    assert run_lull("status").returncode == 0


def test_a_port_in_use_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run_lull("serve", "--port", port, "--no-desktop")
    assert (done.returncode, f"127.0.0.1:{port}" in done.stderr) == (1, True)


def test_the_shell_completes_commands():
    asking = {**os.environ, "_LULL_COMPLETE": "complete_bash", "COMP_WORDS": "lull noti", "COMP_CWORD": "1"}
    done = subprocess.run([Path(sys.executable).with_name("lull")], env=asking, capture_output=True, text=True)
    assert done.stdout.split() == ["notify"]


def test_outside_text_forges_no_line(server):
    server.start()
    forged = "".join(f"{gap}FORGED" for gap in ("\n", "\r\n", "\x0b", "\x85", "\u2028", "\x1b[1E"))
    message = {"content": "Build finished", "title": f"ci{forged}", "sender": f"ci{forged}", "key": f"k{forged}"}
    id = server.api.post("/api/messages", json=message).raise_for_status().json()["id"]
    server.api.post("/api/observer/context", json={"app": f"Mail{forged}", "idle_seconds": 0}).raise_for_status()
    printed = {}
    for command in (f"why {id}", "inbox", "status", "review", f"read {id}", f"rate {id} not_useful", "timing"):
        done = run_lull(*command.split())
        assert done.returncode == 0, done.stderr
        assert not [line for line in done.stdout.splitlines() if line.startswith("FORGED") or "\x1b" in line], command
        printed[command] = done.stdout
    assert "From ci FORGED FORGED" in printed[f"why {id}"]


async def test_why_says_that_a_message_was_only_counted_and_markdown_is_listed_plain(live):
    sent = [await live.send(f"**main** passed: [run {n}](https://ci.example/{n})", sender="ci") for n in range(5)]
    live.screen()
    await live.wait("1s")
    commands = [("inbox",), ("why", sent[0]["id"]), ("why", sent[-1]["id"])]
    listed, counted, shown = [(await asyncio.to_thread(run_lull, *command)).stdout for command in commands]
    assert "ci  main passed: run 4\n" in listed
    assert ("still unread" in counted, "still unread" in shown) == (True, False)
