"""Runs docs/recipes.md, with its addresses turned to this test's own servers."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from tests.support.desktops import needs_x11
from tests.support.gateway import book, condition, finish, held_question, messages, run, start
from tests.support.servers import PLAIN_CONFIG, soon
from tests.support.web_server import Answer, web_server

PAGE = (Path(__file__).parents[1] / "docs/recipes.md").read_text()
RECIPES = dict(re.findall(r"^## ([^\n]+)\n.*?^```\w+\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))


class Kitchen:
    """A folder in which `make`, `restic` and `blink1-tool` only note how they were called."""

    def __init__(self, live, folder):
        self.live, self.folder = live, folder
        (folder / "calls").touch()
        for name, status in {"make": 0, "restic": 1, "blink1-tool": 0}.items():
            (folder / name).write_text(f'#!/bin/sh\necho {name} "$@" >> {folder}/calls\nexit {status}\n')
            (folder / name).chmod(0o700)

    @property
    def calls(self):
        return (self.folder / "calls").read_text().splitlines()

    def text(self, name, outside=None):
        text = RECIPES[name].replace("127.0.0.1:5855", self.live.url.removeprefix("http://"))
        text = re.sub(r"https://slack\.com|http://homeassistant\.local:8123", outside or "", text)
        assert set(re.findall(r"://(?:.*@)?([^:/]*)", text)) <= {"127.0.0.1"}
        return text

    async def start(self, name, then=""):
        return await start("bash", "-ec", self.text(name) + then, cwd=self.folder)

    async def run(self, name, then=""):
        return await finish(await self.start(name, then))

    def configure(self, name, outside=None):
        self.live.hub.home.config.write_text(PLAIN_CONFIG + self.text(name, outside))
        self.live.lull.files.reload_settings()
        assert condition(self.live, "Settings") is None


@pytest.fixture
def kitchen(live, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join((str(tmp_path), str(Path(sys.executable).parent), os.environ["PATH"])))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "*")
    return Kitchen(live, tmp_path)


def test_every_recipe_is_named_in_a_test():
    source = Path(__file__).read_text()
    assert len(RECIPES) == PAGE.count("\n## ")
    assert [name for name in RECIPES if f'"{name}"' not in source] == []


@pytest.mark.needs("curl", "jq", "ntfy")
@pytest.mark.parametrize(
    ("name", "exit_status", "expected"),
    [
        ("Tell me when a command ends", 0, ("run", 3, "held", "make test succeeded")),
        ("Hear from a cron job only when it fails", 1, ("backups", 4, "held", "restic backup")),
        ("Send with curl", 0, ("deploys", 4, "held", "Version 2.4 is live")),
        ("Send with ntfy's command", 0, ("nas", 3, "held", "90% full")),
        ("Send with Apprise", 0, ("media", 3, "held", "New episode")),
        ("Take a message back", 0, ("unknown", 3, "withdrawn", "The VPN is down")),
    ],
)
async def test_sending(live, kitchen, name, exit_status, expected):
    status, _, complaints = await kitchen.run(name)
    assert status == exit_status, complaints
    (message,) = await messages(live)
    assert (
        message["sender"],
        message["urgency"],
        message["status"],
        message["content"][: len(expected[3])],
    ) == expected


async def test_asking(live, kitchen):
    script = await kitchen.start("Ask before going on")
    await live.lull.inbox.answer(await held_question(live), "staging")
    assert ((await finish(script)).status, kitchen.calls) == (0, ["make deploy TARGET=staging"])


async def test_waiting(live, kitchen):
    book(live, ("Standup", 0, 15))
    looks = []
    live.hub.on_step.append(looks.append)
    script = await kitchen.start("Do something noisy at my next break")
    await soon(lambda: len(looks) >= 2)
    assert kitchen.calls == []
    await live.wait("15m")
    assert ((await finish(script)).status, kitchen.calls) == (0, ["make reindex"])


async def test_rules(live, kitchen):
    kitchen.configure("Set rules for senders")
    screen = live.screen()
    for sender in ("newsletter", "staging"):
        await live.send(sender=sender, urgency=5)
    await live.wait("5m")
    await live.api.put("/api/focus", json={"duration": "1h"})
    for sender, urgency in {"ci": 5, "family": 2, "pager": 1}.items():
        await live.send(sender=sender, urgency=urgency)
        await live.wait("2m")

    assert [popup.title for popup in screen.popups] == ["family", "pager"]
    held = [(message["sender"], message["urgency"]) for message in await messages(live, status="held")]
    assert held == [("newsletter", 5), ("staging", 5), ("ci", 3)]


async def test_the_prompt(kitchen):
    assert (await kitchen.run("Show the state in a prompt", 'echo "${PS1@P}"')).out.startswith("◇ available ")


@pytest.mark.needs("tmux")
async def test_tmux(kitchen, monkeypatch):
    monkeypatch.delenv("TMUX", raising=False)
    monkeypatch.setenv("TMUX_TMPDIR", str(kitchen.folder))
    await run("tmux", "-f", os.devnull, "new-session", "-d", "sleep 60")
    try:
        setting = (await kitchen.run("Show the state in tmux", "tmux show -gv status-right")).out
        assert "lull go" in (await run("tmux", "list-keys", "-T", "prefix", "g")).out
    finally:
        await run("tmux", "kill-session")
    assert (await run("sh", "-c", re.fullmatch(r"#\((.*)\)\n", setting)[1])).out == "#[fg=green]◇ available#[default]\n"


async def test_waybar(kitchen):
    module = json.loads("{" + kitchen.text("Show the state in waybar") + "}")["custom/lull"]
    assert json.loads((await run("sh", "-c", module["exec"])).out)["class"] == ["available"]


async def test_swiftbar(kitchen):
    menu = await kitchen.run("Show the state in the macOS menu bar", "PATH=/bin ./lull.10s.sh")
    assert "---\nAvailable, in balanced mode\n" in menu.out


@pytest.mark.needs("curl")
async def test_slack(live, kitchen):
    (kitchen.folder / ".slack-token").write_text("xoxp-1\n")
    with web_server(lambda _: Answer({"ok": True})) as slack:
        kitchen.configure("Pause Slack while I am busy", slack.url)
        await soon(lambda: slack.asked)
        book(live, ("Standup", 0, 15), ("Review", 15, 45))
        await soon(lambda: len(slack.asked) == 2)
        await soon(lambda: "in meeting" in condition(live, "on_state 1 (command)").detail)
        slack.answer = lambda _: Answer({"ok": False, "error": "invalid_auth"})
        await live.wait("45m")
        await soon(lambda: condition(live, "on_state 1 (command)").level == "problem")

    ended, snoozed = ("/api/dnd.endSnooze", b""), ("/api/dnd.setSnooze", b"num_minutes=45")
    assert [(asked.path, asked.body) for asked in slack.asked[:3]] == [ended, snoozed, ended]
    assert slack.asked[0].headers["Authorization"] == "Bearer xoxp-1"


async def test_the_busy_light(live, kitchen):
    with web_server(lambda _: Answer()) as house:
        kitchen.configure("Turn on a busy light", house.url)
        await soon(lambda: kitchen.calls)
        book(live, ("Standup", 0, 15))
        await live.wait("15m")
        await soon(lambda: len(kitchen.calls) == 3 and len(house.asked) == 3)

    assert [call.split()[1] for call in kitchen.calls] == ["--off", "--red", "--off"]
    assert [json.loads(asked.body)["busy"] for asked in house.asked] == [False, True, False]


@needs_x11
@pytest.mark.needs("dbus-daemon", "dunst", "dunstctl")
async def test_dunst_is_paused_for_a_block(kitchen, session):
    for start_part in (session.start_x11, session.start_bus, session.start_dunst):
        start_part()
    kitchen.configure("Pause all other notifications while I am busy")
    await kitchen.live.api.put("/api/focus", json={"duration": "1h"})
    await soon(lambda: session.run("dunstctl", "is-paused") == "true")
    await kitchen.live.api.delete("/api/focus")
    await soon(lambda: session.run("dunstctl", "is-paused") == "false")
