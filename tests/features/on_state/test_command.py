import asyncio
import os

import pytest

from lull.errors import LullError
from lull.features.on_state import command as user_command
from lull.features.on_state.command import run_command
from tests.support.servers import TIMEOUT_SECONDS, soon


async def test_a_failure_gives_the_status_and_the_last_complaint(tmp_path):
    with pytest.raises(LullError, match=r"status 3: given and set$"):
        await run_command('echo first >&2; echo "$(cat) and $A" >&2; exit 3', b"given", {"A": "set"}, tmp_path)
    with pytest.raises(LullError, match=r"cannot be started.*no-such-light"):
        await run_command(["no-such-light"], b"", {}, tmp_path)


async def test_what_a_command_leaves_running_is_not_waited_for_and_lives_on(tmp_path):
    await run_command("(until [ -e go ]; do sleep 0.05; done; touch done) &", b"", {}, tmp_path)
    (tmp_path / "go").touch()
    await soon((tmp_path / "done").exists)


async def test_a_command_that_hangs_is_ended_with_all_that_it_started(tmp_path, monkeypatch):
    monkeypatch.setattr(user_command, "TIMEOUT_SECONDS", 1.0)
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as reader:
        with pytest.raises(LullError, match="did not finish"):
            await asyncio.wait_for(run_command("sleep 600 > pipe; true", b"", {}, tmp_path), TIMEOUT_SECONDS)
        await soon(lambda: reader.read(1) == b"")  # Nobody holds it open for writing any more.
