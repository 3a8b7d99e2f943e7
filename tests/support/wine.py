"""The Windows Python of scripts/test-desktops, under Wine, with the lock file's Windows wheels."""

import getpass
import os
import subprocess
from pathlib import Path

import pytest

import lull


class Wine:
    def __init__(self, session):
        self.session = session
        winpy = Path(os.environ["LULL_TEST_SYSTEMS"], "winpy")
        self.python = ("wine", winpy / "python.exe")
        self.drive = session.folder / "wine/drive_c"
        self.user = self.drive / "users" / getpass.getuser()
        session.set("WINEPREFIX", str(self.drive.parent))
        session.set("WINEDEBUG", "-all")
        session.set("WINEDLLOVERRIDES", "mscoree,mshtml,winebrowser.exe=")
        session.set("WINEPATH", f"Z:{winpy};Z:{winpy}/Library/bin")
        session.set("PYTHONPATH", f"Z:{Path(lull.__file__).parents[1]}")

    def boot(self):
        """Makes a new Windows 10, where Wine's own choice is 7. Call it once the display is up."""
        assert self.session.start("wine", "winecfg", "-v", "win10").wait() == 0

    def start(self, *arguments):
        return self.start_program(self.python[1], *arguments)

    def start_program(self, *command):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)  # Wine's Python takes no file.
        return self.session.start("wine", *command, encoding="cp1252", errors="replace", **pipes)

    def run(self, *command, input=""):
        process = self.start_program(*command)
        out, errors = process.communicate(input, timeout=120)
        assert "Traceback" not in errors, errors
        return subprocess.CompletedProcess(process.args, process.returncode, out, errors)

    def lull(self, *arguments, input=""):
        """What it printed. It must succeed."""
        done = self.run(self.python[1], "-m", "lull", *arguments, input=input)
        assert done.returncode == 0, done.stdout + done.stderr
        return " ".join(done.stdout.split())

    def registry(self, key):
        return self.run("reg", "query", rf"HKCU\{key}").stdout


@pytest.fixture
def wine(session):
    yield Wine(session)
    session.run("wineserver", "--kill", check=False)  # The server of this prefix alone.
