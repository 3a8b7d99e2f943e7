"""Schemathesis against a real server. LULL_FUZZ_EXAMPLES=200 makes the heavy test search for longer."""

import os
import subprocess
import sys

import pytest

from tests.support.everything import needs_everything
from tests.support.fuzzing import run_schemathesis, sandboxed

REACH_OUTSIDE = {
    # Made-up input here could name a command to run, a file to read or an address to contact, so only the
    # heavy test, in its sandbox, has these.
    "PATCH /api/settings",
    "POST /api/calendars",
    "POST /api/repos",
    "PUT /api/model",
    "POST /api/model/test",
    "PATCH /api/phone",
    "POST /api/phone/test",
}


def test_no_input_that_the_description_suggests_gives_a_server_error(server, tmp_path):
    description = server.start().api.get("/openapi.json").json()
    for operation in REACH_OUTSIDE:
        method, path = operation.split()
        del description["paths"][path][method.lower()]
    assert run_schemathesis(server, description, tmp_path, "--max-examples", "3", "--phases", "fuzzing", "--seed", "1")
    assert server.api.get("/api/messages").json()["messages"], "no request got past the guard"


@needs_everything
@pytest.mark.needs("bwrap")
@pytest.mark.heavy
@pytest.mark.timeout(3600)
def test_nor_does_any_on_any_route_with_everything_on():
    examples = os.environ.get("LULL_FUZZ_EXAMPLES", "50")
    subprocess.run(sandboxed(sys.executable, "-m", "tests.support.fuzzing", examples), check=True)
