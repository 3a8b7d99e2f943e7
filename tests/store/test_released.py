"""Every released home opens whole. Add a folder under released/ for each new format, and never change one."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from lull.store.export import export
from tests.support.assistant import post
from tests.support.forgetting import on_disk
from tests.support.servers import running_lull

RELEASES = sorted(path for path in Path(__file__).with_name("released").iterdir())


def holds(found, wanted):
    """Whether all that was there is still there. Later releases may add fields."""
    if isinstance(wanted, dict):
        return isinstance(found, dict) and all(key in found and holds(found[key], wanted[key]) for key in wanted)
    if isinstance(wanted, list):
        return isinstance(found, list) and len(found) == len(wanted) and all(map(holds, found, wanted))
    return found == wanted


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def recorded(home, request):
    """Puts a released home in place, and gives what that release answered."""
    shutil.copytree(request.param, home.data_dir, dirs_exist_ok=True, ignore=shutil.ignore_patterns("answers.json"))
    home.database.write_bytes(gzip.decompress((request.param / "lull.db.gz").read_bytes()))
    return json.loads((request.param / "answers.json").read_text())


async def test_a_released_home_opens_whole(home, recorded):
    async with running_lull(home, recorded["at"]) as live:
        for path, answer in recorded["answers"].items():
            assert holds(await live.get(path), answer), path
        await live.lull.calendars.scan()  # Its file has moved with the home, so its copy is made afresh.
        tables = json.loads("".join(export(home.database, live.hub.settings.zone, {})))
        assert {table: rows for table, rows in recorded["rows"].items() if len(tables[table]) < rows} == {}
        token = {"Authorization": f"Bearer {recorded['send_token']}"}
        assert (await live.api.get("/api/messages", headers=token)).status_code == 200

        screen = live.screen()
        await live.api.post("/api/show-everything")
        await live.wait("1s")
        assert [item.content for item in screen.popups[0].items] == recorded["held"]


async def test_what_a_release_wrote_is_forgotten_from_every_file(home, recorded):
    async with running_lull(home, recorded["at"]) as live:
        texts = [row[0] for row in live.hub.db.query("SELECT content FROM messages UNION SELECT text FROM memories")]
        stored = [text.lower().encode() for text in texts if len(text) > 12]
        assert stored
        assert all(text in on_disk(home) for text in stored)
        await post(live, "/api/forget", everything=True)
        assert [text for text in stored if text in on_disk(home)] == []
