"""Interrupted exports, backups and restores. A named pipe in place of soul.md holds a backup up midway."""

import os
import signal
import subprocess

import pytest

from lull.errors import LullError
from lull.store.backup import write_whole
from lull.store.unfinished import leftovers
from tests.support.assistant import post
from tests.support.servers import LULL, eventually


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


async def test_forgetting_removes_what_an_older_lulls_restore_left_and_names_the_copy_that_stays(live, home):
    for name in ("tmpab12cd_4", "before-restore-1"):
        (home.data_dir / name).mkdir()
        (home.data_dir / name / "lull.db").write_text("aardvark")
    (kept,) = (await post(live, "/api/forget", since="1h"))["keeps"]
    assert [path.parent.name for path in home.data_dir.glob("*/lull.db")] == ["before-restore-1"]
    assert "before-restore-1" in kept
