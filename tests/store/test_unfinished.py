"""Interrupted exports, backups and restores. A named pipe in place of soul.md holds a backup up midway."""

import os
import signal
import subprocess
import sys

import pytest

from lull.errors import LullError
from lull.store.backup import back_up, write_whole
from lull.store.unfinished import leftovers
from tests.support.assistant import post
from tests.support.forgetting import on_disk
from tests.support.servers import LULL, eventually, running_lull

STOPPED_MIDWAY = """
import os, signal, sys
from lull.__main__ import main
from lull.store import backup, export

def stop(*_):
    os.kill(os.getpid(), stop_signal)

stop_signal = int(sys.argv.pop(1))
export._readable = stop  # At the export's first record.
backup.is_sound = stop  # Once the restore has unpacked its database.
main()
"""
EXIT_STATUS = {signal.SIGINT: 130, signal.SIGTERM: 130, signal.SIGKILL: -signal.SIGKILL}


def stop_midway(stop, *command):
    done = subprocess.run([sys.executable, "-c", STOPPED_MIDWAY, str(stop.value), *command], capture_output=True)
    assert (done.returncode, b"Traceback" in done.stderr) == (EXIT_STATUS[stop], False)


def test_a_failed_export_leaves_no_file(home, tmp_path):
    def pieces():
        yield b"{"
        raise OSError(28, "No space left on device")

    (folder := tmp_path / "out").mkdir()
    with pytest.raises(LullError, match="No space left"):
        write_whole(home, folder / "all.json", pieces())
    assert (list(folder.iterdir()), list(home.data_dir.glob(".*"))) == ([], [])


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
async def test_a_stopped_backup_leaves_no_copy_that_forgetting_misses(live, home, tmp_path, stop):
    await live.send("aardvark", urgency=1)
    (folder := tmp_path / "out").mkdir()
    os.mkfifo(home.soul)
    with subprocess.Popen([*LULL, "backup", folder / "lull.zip"], stderr=subprocess.DEVNULL) as backup:
        eventually(lambda: list(folder.glob("*/backup.zip")))
        backup.send_signal(stop)
    home.soul.unlink()
    assert not (folder / "lull.zip").exists()
    assert len(leftovers(home)) == (stop == signal.SIGKILL)

    done = await post(live, "/api/forget", since="1h")

    assert ("interrupted" in done["done"]) == (stop == signal.SIGKILL)
    assert (list(folder.iterdir()), list(home.data_dir.glob(".*"))) == ([], [])


@pytest.mark.parametrize("stop", EXIT_STATUS)
async def test_a_stopped_export_leaves_no_cut_file_and_no_copy_that_forgetting_misses(live, home, tmp_path, stop):
    await live.send("aardvark", urgency=1)
    (folder := tmp_path / "out").mkdir()
    stop_midway(stop, "export", folder / "all.json")
    assert not (folder / "all.json").exists()
    assert len(list(folder.iterdir())) == (stop == signal.SIGKILL)

    await post(live, "/api/forget", since="1h")

    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
async def test_a_stopped_restore_changes_nothing_and_leaves_no_copy_that_forgetting_misses(home, tmp_path, stop):
    async with running_lull(home) as live:
        await live.send("aardvark", urgency=1)
        back_up(home, tmp_path / "lull.zip")
        later = await live.send("sent after the backup", urgency=1)
    stop_midway(stop, "restore", tmp_path / "lull.zip")
    assert len(list(home.data_dir.glob("*/lull.db"))) == (stop == signal.SIGKILL)

    async with running_lull(home) as live:
        assert (await live.get(f"/api/messages/{later['id']}"))["status"] == "held"
        await post(live, "/api/forget", everything=True)
        assert b"aardvark" not in on_disk(home)


async def test_forgetting_removes_what_an_older_lulls_restore_left_and_names_the_copy_that_stays(live, home):
    for name in ("tmpab12cd_4", "before-restore-1"):
        (home.data_dir / name).mkdir()
        (home.data_dir / name / "lull.db").write_text("aardvark")
    (kept,) = (await post(live, "/api/forget", since="1h"))["keeps"]
    assert [path.parent.name for path in home.data_dir.glob("*/lull.db")] == ["before-restore-1"]
    assert "before-restore-1" in kept
