"""Records this version for the tests of all later ones: python -m scripts.record_release

It writes the public names to tests/released/, and a home with every kind of data to tests/store/released/.
"""

import asyncio
import gzip
import json
import os
import shutil
import sqlite3
import tempfile
import time
import tomllib
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from unittest.mock import patch

from lull.core.events import Observed
from lull.settings.home import Home
from tests.support.model_server import ModelServer, calls, decision
from tests.support.released import FEED_START, USER, outside_world
from tests.support.servers import LULL, Live, run_lull, running_lull

ROOT = Path(__file__).parent.parent
CONFIG = """# A comment, which every edit keeps.
timezone = "Europe/Berlin"
quiet_hours = "22:00-07:00"
break_through = ["pager"]
senders.news.digest_only = true
jobs.evening_review.enabled = false
jobs.strategist_tick.enabled = false
jobs.memory_consolidation.enabled = false
"""
USERS_OWN_SETTINGS = {
    ".claude/settings.json": '{\n    "model": "opus"\n}\n',
    ".codex/config.toml": 'notify = ["say", "done"]  # Mine\n',
    ".gemini/settings.json": '{"theme": "dark"}\n',
}
PUT_OFF = ("Water the plants", "Call the bank")
ASKED = [
    *("/api/messages", "/api/settings/interruption-mode", "/api/goals", "/api/memories", "/api/chat", "/api/soul"),
    *("/api/agents", "/api/tokens", "/api/phone", "/system/observability/traits"),
]
_TABLES = "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
Scene = Callable[[Live, ModelServer], Awaitable[None]]


async def ask(live: Live, method: str, path: str, **body: object) -> Any:
    answer = await live.api.request(method, path, json=body)
    assert answer.is_success, (path, answer.text)
    return answer.text and json.loads(answer.text.splitlines()[-1])


async def work(live: Live, app: str, minutes: int) -> None:
    for _ in range(minutes):
        live.hub.tell(Observed(app=app, title=app, idle_seconds=0, locked=False, in_call=False))
        await ask(live, "POST", "/api/observer/telemetry", network="wifi:flat", interactions_per_minute=20)
        await live.lull.scheduler.settle()
        await live.wait("1m")


async def goals_and_chat(live: Live, model: ModelServer) -> None:
    await ask(live, "PUT", "/api/soul", text="# Kim\n\nKeep it short.\n")
    book = await ask(live, "POST", "/api/goals", title="Write the book", level="annual", target=12)
    chapter = await ask(live, "POST", "/api/goals", title="Chapter one", parent_id=book["id"], due_date="2026-03-10")
    await ask(live, "POST", "/api/goals", title="Find the sources", blocks=[chapter["id"]])
    await ask(live, "POST", f"/api/goals/{book['id']}/progress", amount=2)
    await ask(live, "POST", "/api/memories", text="Sam prefers mornings for reviews", about="Sync")
    model.script(calls(("propose_goal_change", {"goal_id": book["id"], "amount": 1})), "Shall I log it?")
    await ask(live, "POST", "/api/chat", text="I finished another chapter")
    model.script(decision("Start with the sources, as the chapter waits for them."))
    await ask(live, "POST", "/api/jobs/strategist_tick/run")
    await ask(live, "POST", "/api/jobs/goal_check/run")
    await ask(live, "PUT", "/api/model", embedding_model="words")
    await live.get("/api/memories", q="reviews")


async def a_morning(live: Live, _: ModelServer) -> None:
    live.screen()
    await ask(live, "POST", "/api/observer/telemetry", device_class="desktop", locale="de-DE", geohash="u33dc0")
    await work(live, "Code", 15)
    rated = await live.send("The nightly build passed", sender="ci", urgency=5, key="nightly", url="https://ci.example")
    await work(live, "Firefox", 5)
    await ask(live, "POST", f"/api/messages/{rated['id']}/feedback", verdict="helpful")
    question = await live.send("Deploy to staging now?", sender="deploy", choices=["Yes", "No"])
    await ask(live, "POST", f"/api/messages/{question['id']}/answer", choice="Yes")
    for number in range(12):
        await live.send(f"Line {number} of the channel", sender="chat")
    await ask(live, "POST", "/api/show-everything")
    await work(live, "Code", 70)
    await ask(live, "GET", "/api/timing")
    await ask(live, "PUT", "/system/observability/places/here", label="home")
    trait, *_ = (await live.get("/system/observability/traits"))["traits"]
    await ask(live, "DELETE", f"/system/observability/traits/{trait['key']}")


async def a_focus_block(live: Live, _: ModelServer) -> None:
    """It is still on when the home is recorded."""
    await ask(live, "PUT", "/api/focus", duration="2h")
    await live.send("The disk is nearly full", sender="monitor", urgency=4)
    await live.send("This week in gardening", sender="news")
    snoozed, reminder = PUT_OFF
    await ask(live, "POST", f"/api/messages/{(await live.send(snoozed))['id']}/snooze", duration="3h")
    await ask(live, "DELETE", f"/api/messages/{(await live.send('Never mind this one'))['id']}")
    await ask(live, "POST", "/api/reminders", content=reminder, when="in 4h")
    await ask(live, "POST", "/api/agents", agent="codex", run="first", event="blocked", project="api", at=1)


async def rules_apps_and_agents(live: Live, _: ModelServer) -> None:
    from tests.support.apps import notification

    await ask(live, "POST", "/api/rules", words=["joined the channel"], effect="drop")
    await ask(live, "POST", "/api/rules", sender="app:*", words=["incident"], effect="4")
    await ask(live, "PUT", "/api/apps", app="Signal", treatment="let_through")
    for number, text in enumerate(("There is an incident", "Sam joined the channel")):
        assert await live.lull.apps.offer(notification(body=text, ref=f"run-{number}"))
    origin = {"machine": "laptop", "folder": f"{USER}/api", "terminals": [{"pids": [2**22 + 1]}]}
    report = {"agent": "claude-code", "run": "second", "task": "Fix the tests", "text": "All of the tests pass now."}
    with patch("lull.features.agents.origin.name_this_machine", lambda: "laptop"):
        await ask(live, "POST", "/api/agents", event="finished", origin=origin, **report)


async def tasks_and_the_plan(live: Live, _: ModelServer) -> None:
    tasks = live.hub.home.resolve("tasks.md")
    tasks.write_text("- [ ] Send the invoice\n- [ ] Book the room\n")
    await ask(live, "PATCH", "/api/settings", tasks={"files": [tasks.name]}, github={"enabled": True})
    await live.lull.tasks.look()
    tasks.write_text("- [x] Send the invoice\n- [ ] Book the room\n")
    await live.lull.tasks.look()
    await live.lull.github.look()
    await ask(live, "PUT", "/api/plan/picks/goal-3", duration="45m")
    await ask(live, "PUT", "/api/plan/block/goal-3")
    await ask(live, "POST", "/api/setup", step="finish")


SCENES = (goals_and_chat, a_morning, a_focus_block, rules_apps_and_agents, tasks_and_the_plan)


async def live_a_day(home: Home, scenes: tuple[Scene, ...]) -> dict[str, Any]:
    """Returns what Lull then answers."""
    home.config.write_text(CONFIG)
    with outside_world(home.data_dir.parent) as (web, model, addresses):
        async with running_lull(home, FEED_START - 5 * 3600) as live:
            await live.lull.scheduler.settle()  # Or the briefing would take a reply that is meant for a scene.
            await ask(live, "PUT", "/api/model", base_url=model.url, key="made-up-model-key", main_model="large")
            await ask(live, "POST", "/api/calendars", name="work", address=f"{web.url}/made-up-secret.ics")
            await ask(live, "PUT", "/api/activitywatch/key", key="made-up-activitywatch-key")
            phone = {"url": f"json://{addresses['web']}/phone", "heartbeat_url": f"{web.url}/heartbeat"}
            await ask(live, "PATCH", "/api/phone", **phone)
            token = (await ask(live, "POST", "/api/tokens", name="ci"))["token"]
            for scene in scenes:
                await scene(live, model)
            await live.lull.scheduler.settle()
            answers = {path: await live.get(path) for path in ASKED}
            held = [each["content"] for each in answers["/api/messages"]["messages"] if each["status"] == "held"]
            held = [content for content in held if content not in PUT_OFF]
            return {
                "at": live.clock.time,
                "send_token": token,
                "addresses": addresses,
                "held": held,
                "answers": answers,
            }


def while_lull_is_down(user: Path) -> dict[str, Any]:
    for name, text in USERS_OWN_SETTINGS.items():
        (user / name).parent.mkdir()
        (user / name).write_text(text)
    stop = {
        "hook_event_name": "Stop",
        "session_id": "kept",
        "cwd": f"{USER}/api",
        "last_assistant_message": "Kept turn",
    }
    for done in (
        run_lull("backup", user / "backup.zip"),
        run_lull("hook", "install"),
        run_lull("notify", "Kept message", "--sender", "cron"),
        # With a token, a hook says nothing of this machine's processes.
        run_lull("hook", "claude-code", input=json.dumps(stop), env={"LULL_TOKEN": "made-up"}),
    ):
        assert done.returncode == 0, done.stderr
    return {"kept_at": time.time(), "kept": ["Kept message", "Kept turn"]}


def record_home(target: Path, scenes: tuple[Scene, ...] = SCENES) -> None:
    with tempfile.TemporaryDirectory() as folder:
        home, user = Home.at(Path(folder, "home")), Path(folder, "user")
        home.create()
        user.mkdir()
        with patch.dict(os.environ, PATH=os.environ["PATH"], HOME=str(user), LULL_HOME=str(home.data_dir), clear=True):
            recorded = asyncio.run(live_a_day(home, scenes)) | while_lull_is_down(user)
        with closing(sqlite3.connect(home.database)) as db:
            tables = [name for (name,) in db.execute(_TABLES)]
            rows = {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in tables}
        assert all(rows.values()), f"A table is empty: {rows}"

        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(home.data_dir, target, ignore=shutil.ignore_patterns("lull.db*", "lock", "address"))
        shutil.copytree(user, target / "user")
        (target / "lull.db.gz").write_bytes(gzip.compress(home.database.read_bytes(), mtime=0))
        (target / "answers.json").write_text(json.dumps(recorded | {"rows": rows}, indent=1, ensure_ascii=False) + "\n")
        for path in (target / "user").glob(".*/*"):
            text = path.read_text().replace(str(home.data_dir), f"{USER}/lull")
            path.write_text(text.replace(str(Path(LULL[0]).parent), f"{USER}/.local/bin"))


def main() -> None:
    from lull.web.app import ROUTERS
    from tests.support.public import public_names

    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    record_home(ROOT / "tests/store/released" / version)
    (ROOT / f"tests/released/{version}.txt").write_text("\n".join(public_names(ROUTERS)) + "\n")


if __name__ == "__main__":
    main()
