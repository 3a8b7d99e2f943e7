"""What `run`, `check` and `scripts/setup` do, on every system. It needs only the standard library."""

import hashlib
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import venv
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NoReturn

WINDOWS = sys.platform == "win32"
ROOT = Path(__file__).resolve().parent.parent
TOOLS, VENV = ROOT / ".tools", ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if WINDOWS else "bin")
PYTHON = PROGRAMS / ("python.exe" if WINDOWS else "python")
LOCK, DEV_LOCK = "requirements.lock", "requirements-dev.lock"
STAMP, UNFINISHED = VENV / "installed", VENV / "unfinished"

ELSEWHERE_AS_ON_LINUX = (
    "--platform=linux",
    "--ignore-missing-imports",
    "--allow-subclassing-any",
    "--allow-untyped-decorators",
    "--no-warn-return-any",
    "--no-warn-unused-ignores",
)
"""For mypy, which checks the code as for Linux. dbus-fast is installed only there."""


def run(arguments: list[str]) -> NoReturn:
    install(LOCK)
    subprocess.call([PYTHON, "-P", "-m", "lull.cli.on_path"])
    if not WINDOWS:
        os.execv(PROGRAMS / "lull", [PROGRAMS / "lull", "serve", *arguments])
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl+C reaches the server too, which takes a moment to stop.
    sys.exit(subprocess.call([PYTHON, "-P", "-m", "lull", "serve", *arguments]))


def check(arguments: list[str]) -> None:
    os.chdir(ROOT)
    for variable, tool in {"UV_CACHE_DIR": "uv", "PIP_CACHE_DIR": "pip", "npm_config_cache": "npm"}.items():
        os.environ.setdefault(variable, str(TOOLS / "cache" / tool))  # Nothing is written outside the clone.
    install(DEV_LOCK)
    os.environ["PATH"] = os.pathsep.join([str(PROGRAMS), *os.get_exec_path()])
    if WINDOWS:
        os.environ["PYTHONUTF8"] = "1"  # The tests name no encoding for their files.
    step(PROGRAMS / "ruff", "check")
    step(PROGRAMS / "ruff", "format", "--check")
    step(PROGRAMS / "mypy", *(() if sys.platform == "linux" else ELSEWHERE_AS_ON_LINUX))
    step(PROGRAMS / "lint-imports", "--no-cache")
    if npm := shutil.which("npm"):
        installed = Path("node_modules/.package-lock.json")  # npm writes it last.
        if not installed.exists() or installed.stat().st_mtime < Path("package-lock.json").stat().st_mtime:
            step(npm, "ci", "--silent")
        step(npm, "exec", "tsc")
    else:
        say("Skipping tsc and the accessibility tests: they need npm")
    workers = min((os.cpu_count() or 1) + 1, 4)  # One more than the cores, as many tests wait for real programs.
    step(PROGRAMS / "pytest", "-n", str(workers), *arguments)


def step(*command: str | Path) -> None:
    if status := subprocess.call(command):
        sys.exit(status)


def install(lock: str) -> None:
    """Make .venv hold the lock file's packages and Lull itself, with uv if it is there and pip if not."""
    if is_installed(lock):
        return
    with one_at_a_time():
        if is_installed(lock):
            return
        say(f"Installing {lock} into .venv. The first time takes a minute or two.")
        if is_broken():
            venv.create(VENV, clear=True, symlinks=not WINDOWS)
        command = installer()
        for what in (["-r", lock], ["-e", "."]):
            UNFINISHED.touch()
            status = subprocess.call([*command, "--quiet", "--no-deps", *what], cwd=ROOT)
            if status not in (0, 1, 2):
                fail(f"the installer was stopped, with status {status}. The next try starts afresh")
            UNFINISHED.unlink()  # One that ends by itself, even with an error, leaves only whole packages.
            if status:
                fail("the packages could not be installed, for the reason above. This step needs the network")
        STAMP.write_text(stamp_for(lock))


def stamp_for(lock: str) -> str:
    files = b"".join((ROOT / name).read_bytes() for name in (lock, "pyproject.toml"))
    return hashlib.sha256(files).hexdigest()


def is_installed(lock: str) -> bool:
    enough = {stamp_for(lock), stamp_for(DEV_LOCK)}  # It has all the packages of the other.
    return STAMP.exists() and STAMP.read_text() in enough and not is_broken()


def is_broken() -> bool:
    """Not there, half made, or made for a folder or a Python that has moved since."""
    if UNFINISHED.exists() or not PYTHON.exists():
        return True
    test = "import sys; assert sys.version_info >= (3, 11)"
    if STAMP.exists():
        test += "; import lull, os; assert os.path.samefile(lull.__path__[0], sys.argv[1])"
    return not succeeds(PYTHON, "-I", "-c", test, ROOT / "src/lull")


def installer() -> list[str | Path]:
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--compile-bytecode", "--python", PYTHON]
    if not succeeds(PYTHON, "-m", "pip", "--version") and not succeeds(PYTHON, "-m", "ensurepip"):
        package = f"python3.{sys.version_info.minor}-venv"
        fail(f"this Python cannot put pip in a virtual environment. On Debian and Ubuntu: sudo apt install {package}")
    return [PYTHON, "-m", "pip", "install", "--disable-pip-version-check"]


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """SQLite's is the one file lock that Python has on every system. It is released however the process ends."""
    TOOLS.mkdir(exist_ok=True)
    with closing(sqlite3.connect(TOOLS / "install.lock", timeout=1)) as lock:
        has_waited = False
        while True:
            try:
                lock.execute("BEGIN EXCLUSIVE")
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                if not has_waited:
                    say("Waiting for another install into .venv to finish.")
                has_waited = True
        yield


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def fail(reason: str) -> NoReturn:
    sys.exit(f"lull: {reason}")


def main() -> None:
    try:
        match sys.argv[1:]:
            case ["run", *arguments]:
                run(arguments)
            case ["check", *arguments]:
                check(arguments)
            case ["setup", lock]:
                install(lock)
            case _:
                fail(f"scripts/setup takes {LOCK} or {DEV_LOCK}")
    except (OSError, sqlite3.Error) as error:
        fail(f"it cannot be set up in {ROOT}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
