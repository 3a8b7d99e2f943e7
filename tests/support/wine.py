"""The Windows Python of scripts/test-desktops, under Wine, with the lock file's Windows wheels."""

import os
import subprocess
from pathlib import Path

import pytest

import lull


class Wine:
    def __init__(self, session):
        self.session = session
        systems = Path(os.environ["LULL_TEST_SYSTEMS"])
        self.python = ("wine", systems / "winpy/python.exe")
        session.set("WINEPREFIX", str(systems / "wine"))
        session.set("WINEDEBUG", "-all")
        session.set("WINEDLLOVERRIDES", "mscoree,mshtml=")
        session.set("WINEPATH", f"Z:{systems}/winpy/Library/bin")
        session.set("PYTHONPATH", f"Z:{Path(lull.__file__).parents[1]}")

    def boot(self):
        """Call it once the display is up."""
        self.session.start("wine", "wineboot").wait()

    def start(self, *arguments):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)  # Wine's Python takes no file.
        return self.session.start(*self.python, *arguments, encoding="utf-8", errors="replace", **pipes)

    def run(self, *arguments, input=""):
        process = self.start(*arguments)
        said = process.communicate(input, timeout=240)
        return subprocess.CompletedProcess(process.args, process.returncode, *said)

    def lull(self, *arguments, input=""):
        done = self.run("-m", "lull", *arguments, input=input)
        assert "Traceback" not in done.stderr, done.stderr
        return done


@pytest.fixture
def wine(session):
    yield Wine(session)
    session.run("wineserver", "--kill", check=False)  # The server of this prefix alone.
