"""A user's folder with nothing of Lull's in it, and a PATH with only the programs that a test puts there."""

import os
import shutil

import pytest

from tests.support.servers import LULL

SYSTEMD = """case "$2" in
restart) {lull} serve --port 0 >{folder}/service.log 2>&1 & echo $! >{folder}/service.pid ;;
disable) [ ! -e {folder}/service.pid ] || kill "$(cat {folder}/service.pid)" ;;
esac"""
"""No service manager runs in a test, so this starts and stops Lull in its place."""


class NewUser:
    def __init__(self, folder, tools, monkeypatch):
        self.folder, self.tools = folder, tools
        folder.mkdir(exist_ok=True)
        (tools / "bin").mkdir(parents=True)
        self._path = os.environ["PATH"]
        monkeypatch.setenv("HOME", str(folder))
        monkeypatch.setenv("PATH", str(tools / "bin"))
        monkeypatch.setenv("COLUMNS", "100")
        for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "TODO_FILE", "TASKRC", "ZDOTDIR"):
            monkeypatch.delenv(name, raising=False)
        self.may_use("cat")

    def may_use(self, *programs):
        for name in programs:
            (self.tools / "bin" / name).symlink_to(shutil.which(name, path=self._path))

    def has_program(self, name, script=""):
        (path := self.tools / "bin" / name).write_text(f'#!/bin/sh\necho {name} "$@" >>{self.tools}/calls\n{script}\n')
        path.chmod(0o755)

    def has_systemd(self):
        lull = f"LULL_STARTED_AT_LOGIN=1 BROWSER=: {' '.join(LULL)}"
        self.has_program("systemctl", SYSTEMD.format(lull=lull, folder=self.tools))

    def has_file(self, name, text=""):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def calls(self):
        return (self.tools / "calls").read_text().splitlines()

    def files(self):
        paths = (path for path in self.folder.rglob("*") if path.is_file() or path.is_symlink())
        return {str(path.relative_to(self.folder)): path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture
def user(tmp_path, monkeypatch, _apart_from_the_real_desktop):
    return NewUser(tmp_path / "user", tmp_path / "tools", monkeypatch)


@pytest.fixture
def with_desktop(monkeypatch):
    """`live` has none, and would refuse the steps that change one."""
    monkeypatch.setattr("lull.features.desktop.service.DesktopService.is_watching", True)


def words(text):
    """Whatever the width that it was wrapped to."""
    return " ".join(text.split())
