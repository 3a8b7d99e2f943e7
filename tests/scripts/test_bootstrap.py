"""`./run` in a clone of its own. To be quick, its lock file has one package, and its `lull` prints its arguments."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import eventually

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.needs("uv", "sh")
LULL = "import six, sys\ndef main(): print(six.__version__, sys.argv[1:])\n"


class Clone:
    def __init__(self, folder):
        self.folder, self.home, self.programs = folder / "my clone", folder / "a user", folder / "bin"
        self.home.mkdir()
        self.programs.mkdir()
        for name in ("scripts", "src/lull/cli", "src/lull/settings"):
            shutil.copytree(ROOT / name, self.folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("run", "check", "pyproject.toml", "README.md", "LICENSE", "src/lull/__init__.py"):
            shutil.copy(ROOT / name, self.folder / name)
        (self.folder / "src/lull/__main__.py").write_text(LULL)
        self.pin("six==1.16.0")
        (self.programs / "python3").symlink_to(Path(sys.executable).resolve())
        for name in ("dirname", "realpath", "sleep", "uv"):
            (self.programs / name).symlink_to(shutil.which(name))
        self.environment = {name: value for name, value in os.environ.items() if not name.endswith("_CACHE_DIR")}
        self.environment |= {"HOME": str(self.home), "PATH": f"{self.programs}:{self.home}/.local/bin"}

    def pin(self, line):
        for lock in ("requirements.lock", "requirements-dev.lock"):
            (self.folder / lock).write_text(line)

    def replace(self, name, script):
        (self.programs / name).unlink(missing_ok=True)
        (self.programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.programs / name).chmod(0o755)

    def start(self, *command):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        command = command or [self.folder / "run"]
        return subprocess.Popen(command, env=self.environment, cwd="/", start_new_session=True, **pipes)

    def run(self, *command):
        return finish(self.start(*command))


def finish(process):
    out, said = process.communicate(timeout=150)
    assert "Traceback" not in said
    return subprocess.CompletedProcess(process.args, process.returncode, out.strip(), said)


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


@pytest.mark.parametrize("installer", ["uv", pytest.param("pip", marks=pytest.mark.heavy)])
def test_run_installs_once_and_lull_then_works_anywhere_even_after_a_pull_and_a_move(installer, clone):
    if installer == "pip":
        (clone.programs / "uv").unlink()
    first = clone.run(clone.folder / "run", "--host", "a b")
    assert first.stdout == "1.16.0 ['serve', '--host', 'a b']", first.stderr
    assert first.stderr.splitlines()[-1].startswith("`lull` now works from any folder")
    assert clone.run("lull", "mcp").stdout == "1.16.0 ['mcp']"
    assert clone.run().stderr == ""

    clone.pin("six==1.17.0")
    assert clone.run().stdout == "1.17.0 ['serve']"

    clone.folder = clone.folder.rename(clone.folder.with_name("moved"))
    assert clone.run().stdout == "1.17.0 ['serve']"
    assert clone.run("lull").stdout == "1.17.0 []"


def test_of_two_runs_at_once_one_installs_and_both_serve(clone):
    done = [finish(process) for process in [clone.start(), clone.start()]]
    assert [each.stdout for each in done] == ["1.16.0 ['serve']"] * 2
    assert sum("Installing" in each.stderr for each in done) == 1


@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_an_install_that_was_cut_short_is_begun_afresh(stop, clone):
    half = clone.folder / ".venv/half a package"
    clone.replace("uv", f': >"{half}"; exec sleep 100')
    process = clone.start()
    eventually(half.exists)
    os.killpg(process.pid, getattr(signal, stop))
    assert finish(process).returncode != 0

    clone.replace("uv", f'exec "{shutil.which("uv")}" "$@"')
    assert clone.run().stdout == "1.16.0 ['serve']"
    assert not half.exists()


def test_without_a_network_check_says_so_and_neither_touches_the_home_nor_spoils_run(clone):
    assert clone.run(clone.folder / "scripts/setup", "requirements.lock").returncode == 0
    shutil.rmtree(clone.home / ".cache")
    (clone.folder / "requirements-dev.lock").write_text("six==1.17.0")
    clone.environment["UV_OFFLINE"] = "1"
    failed = clone.run(clone.folder / "check")
    assert (failed.returncode, failed.stderr.endswith("This step needs the network\n")) == (1, True)
    assert list(clone.home.iterdir()) == []
    assert clone.run().stdout == "1.16.0 ['serve']"


def test_a_python_that_is_too_old_is_named_unless_a_newer_one_is_there(clone):
    (clone.programs / "uv").unlink()
    clone.replace("python3", '[ "$1" = --version ] && echo Python 3.9.6')
    assert "3.11 or newer is needed, and this machine has Python 3.9.6" in clone.run().stderr
    (clone.programs / "python3.12").symlink_to(Path(sys.executable).resolve())
    assert "scripts/setup takes" in clone.run(clone.folder / "scripts/setup").stderr


def test_a_python_without_debians_venv_package_says_what_to_install(clone, tmp_path):
    (clone.programs / "uv").unlink()
    (tmp_path / "ensurepip.py").write_text("raise ModuleNotFoundError")
    clone.environment["PYTHONPATH"] = str(tmp_path)
    assert clone.run().stderr.endswith(f"sudo apt install python3.{sys.version_info.minor}-venv\n")
