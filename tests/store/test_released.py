"""Every released home opens whole. scripts/record_release.py adds one under released/. Never change one."""

import gzip
import json
import shlex
import shutil
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest

from lull.features.agents import hook_files
from lull.store.database import Database
from tests.support.assistant import post
from tests.support.forgetting import on_disk
from tests.support.released import USER, outside_world
from tests.support.servers import run_lull, running_lull, soon

RELEASES = sorted(path for path in Path(__file__).with_name("released").iterdir())
KEPT = ("outbox", "agent-reports")
pytestmark = pytest.mark.needs("gh", "openssl")
with_all_files = pytest.mark.parametrize(
    "release", [path for path in RELEASES if (path / "user").exists()], ids=lambda path: path.name
)


def holds(found, wanted):
    """Whether all that was there is still there. Later releases may add fields."""
    if isinstance(wanted, dict):
        return isinstance(found, dict) and all(key in found and holds(found[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list):
        return isinstance(found, list) and len(found) == len(wanted) and all(map(holds, found, wanted))
    return found == wanted


def open_database(release, path):
    path.write_bytes(gzip.decompress((release / "lull.db.gz").read_bytes()))
    return sqlite3.connect(path)


def assert_has_every_value(database, original):
    """Of every table that is no search index, in the columns that it had."""
    with closing(original), closing(sqlite3.connect(database)) as today:
        for (table,) in original.execute("SELECT name FROM pragma_table_list WHERE type = 'table'").fetchall():
            if not table.startswith("sqlite_"):
                columns = ", ".join(row[1] for row in original.execute(f"PRAGMA table_info({table})"))
                old, new = (Counter(db.execute(f"SELECT {columns} FROM {table}")) for db in (original, today))
                assert new == old, table


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def recorded(home, release, tmp_path):
    """Puts a released home in place, with what it was connected to, and gives what that release answered."""
    recorded = json.loads((release / "answers.json").read_text())
    left_out = shutil.ignore_patterns("answers.json", "user", *KEPT)
    shutil.copytree(release, home.data_dir, dirs_exist_ok=True, ignore=left_out)
    open_database(release, home.database).close()
    with outside_world(tmp_path) as (web, model, addresses):
        for name, then in recorded.get("addresses", {}).items():
            for file in (home.config, home.secrets):
                file.write_text(file.read_text().replace(then, addresses[name]))
        yield recorded | {"web": web, "model": model}


def test_migrating_changes_no_stored_value(release, tmp_path):
    open_database(release, tmp_path / "lull.db").close()
    Database(tmp_path / "lull.db").close()
    assert_has_every_value(tmp_path / "lull.db", open_database(release, tmp_path / "original.db"))


async def test_a_released_home_opens_whole(home, recorded):
    async with running_lull(home, recorded["at"]) as live:
        for path, answer in recorded["answers"].items():
            assert holds(await live.get(path), answer), path
        await live.lull.calendars.scan()  # It has moved, so its copy is made afresh.
        count = live.hub.db.value
        assert [
            table for table, rows in recorded["rows"].items() if count(f"SELECT count(*) FROM {table}") < rows
        ] == []
        token = {"Authorization": f"Bearer {recorded['send_token']}"}
        assert (await live.api.get("/api/messages", headers=token)).status_code == 200

        screen = live.screen()
        await live.api.post("/api/show-everything")
        await live.wait("1s")
        assert sorted(item.content for item in screen.popups[0].items) == sorted(recorded["held"])


async def test_what_a_release_wrote_is_forgotten_from_every_file(home, recorded):
    async with running_lull(home, recorded["at"]) as live:
        texts = [row[0] for row in live.hub.db.query("SELECT content FROM messages UNION SELECT text FROM memories")]
        stored = [text.lower().encode() for text in texts if len(text) > 12]
        assert stored
        assert all(text in on_disk(home) for text in stored)
        await post(live, "/api/forget", everything=True)
        assert [text for text in stored if text in on_disk(home)] == []


@with_all_files
async def test_its_secrets_still_reach_what_they_are_for(home, release, recorded):
    async with running_lull(home, recorded["at"]) as live:
        assert home.token.read_text() == (release / "token").read_text()
        (await live.api.post("/api/phone/test")).raise_for_status()
        await post(live, "/api/model/test")
        await soon(
            lambda: {asked.path for asked in recorded["web"].asked} == {"/made-up-secret.ics", "/heartbeat", "/phone"}
        )
        assert {headers["authorization"] for headers in recorded["model"].headers} == {"Bearer made-up-model-key"}


@with_all_files
async def test_what_waited_in_its_home_arrives(home, release, recorded):
    for name in KEPT:
        shutil.copytree(release / name, home.data_dir / name)
    async with running_lull(home, recorded["kept_at"]) as live:
        await soon(lambda: not any(any((home.data_dir / name).glob("*.json")) for name in KEPT))
        held = [message["content"] for message in (await live.get("/api/messages", status="held"))["messages"]]
        assert [held.count(content) for content in recorded["kept"]] == [1, 1]


@with_all_files
def test_its_backup_is_restored_whole(home, release, tmp_path):
    restored = run_lull("restore", release / "user/backup.zip")
    assert restored.returncode == 0, restored.stderr
    assert [file.read_text() == (release / file.name).read_text() for file in (home.config, home.soul)] == [True, True]
    assert_has_every_value(home.database, open_database(release, tmp_path / "original.db"))


@with_all_files
def test_its_hooks_still_report_and_are_upgraded_and_taken_out_cleanly(home, release, tmp_path, monkeypatch):
    shutil.copytree(release / "user", user := tmp_path / "user")
    monkeypatch.setenv("HOME", str(user))
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    settings = user / ".claude/settings.json"
    (installed,) = json.loads(settings.read_text())["hooks"]["Stop"][0]["hooks"]
    _, *arguments = shlex.split(installed["command"].replace(f"{USER}/lull", str(home.data_dir)))
    run_lull(*arguments, input=json.dumps({"hook_event_name": "Stop", "session_id": "old"}))
    assert [json.loads(path.read_text())["event"] for path in home.agent_reports.iterdir()] == ["finished"]

    own = {backup.with_suffix(""): backup.read_bytes() for backup in user.glob(".*/*.before-lull")}
    for agent in hook_files.AGENTS:
        for change in hook_files.plan(agent, installing=True):
            hook_files.install(change)
    assert {len(groups) for groups in json.loads(settings.read_text())["hooks"].values()} == {1}
    assert run_lull("hook", "uninstall").returncode == 0
    assert {path: path.read_bytes() for path in own} == own
    assert settings in own
