"""Real desktops for tests: each part is a private process, stopped by its id."""

import asyncio
import json
import os
import re
import signal
import subprocess
import tempfile
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.servers import TIMEOUT_SECONDS, eventually

needs_x11 = pytest.mark.needs("Xvfb", "openbox", "xterm", "xdotool", "wmctrl", "xprop", "xset")
needs_bus = pytest.mark.needs("dbus-daemon", "gdbus")
needs_dunst = pytest.mark.needs("dbus-daemon", "gdbus", "dunst", "dunstctl")
needs_sound = pytest.mark.needs("pulseaudio", "pactl", "parec")

PROMPT = "[gate]\nspacing = 0\n"
NOBODY = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")

# With no service folders, nothing is started behind a test's back.
BUS_CONFIG = """<busconfig><type>session</type><listen>unix:path={path}</listen><policy context="default">
<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>{more}</busconfig>"""
DUNST_CONFIG = """[global]
markup = full
dmenu = {chooser}
width = 420
[urgency_normal]
timeout = 600
[urgency_critical]
timeout = 600
"""


async def reading_where(readings, condition):
    """Probes in tests are asked to look once an hour, so only an announcement gets here in time."""
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not condition(reading := await anext(readings)):
            pass
    return reading


@asynccontextmanager
async def running(coroutine):
    task = asyncio.create_task(coroutine)
    try:
        yield task
    finally:
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task


class Session:
    """A login session. Its variables are set for the test too, so probes and child processes find it."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        self.set = monkeypatch.setenv
        self._processes = []
        (folder / "log").touch()
        for name, value in {"HOME": folder, "XDG_RUNTIME_DIR": folder, "LANG": "C.UTF-8", "BROWSER": "true"}.items():
            self.set(name, str(value))
        for name in list(os.environ):
            if name.startswith(("LC_", "XAUTHORITY", "DISPLAY", "WAYLAND_", "PULSE_", "DBUS_", "XDG_SESSION_")):
                monkeypatch.delenv(name)
        self.set("DBUS_SYSTEM_BUS_ADDRESS", f"unix:path={folder}/no-system-bus")

    @property
    def log(self):
        """What its programs have printed."""
        return (self.folder / "log").read_text(errors="replace")

    def start(self, *command, **options):
        with (self.folder / "log").open("ab") as log:
            options = {"stdout": log, "stderr": log, "start_new_session": True} | options
            process = subprocess.Popen([str(part) for part in command], **options)
        self._processes.append(process)
        return process

    def run(self, *command, check=True):
        done = subprocess.run([str(part) for part in command], capture_output=True, text=True, timeout=90)
        assert not check or done.returncode == 0, done.stderr
        return done.stdout.strip()

    def stop(self, process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
            os.killpg(process.pid, signal.SIGCONT)
        try:
            process.wait(5)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def close(self):
        for process in reversed(self._processes):
            self.stop(process)

    def start_x11(self, window_manager=True):
        """A second call brings the same display back."""
        told, tell = os.pipe()
        same = [os.environ["DISPLAY"]] if "DISPLAY" in os.environ else []
        # A high number, so that no other test's server takes the place of one that was stopped.
        display = same or [f":{1000 + os.getpid() % 50_000}"]
        options = ("-displayfd", tell, "-nolisten", "tcp", "-noreset", "-screen", "0", "1024x768x24")
        self.x_server = self.start("Xvfb", *display, *options, pass_fds=[tell])
        os.close(tell)
        with os.fdopen(told) as pipe:
            self.set("DISPLAY", f":{int(pipe.readline())}")
        if window_manager:
            ready = self.folder / "managed"
            ready.unlink(missing_ok=True)
            self.start("openbox", "--startup", f"touch {ready}")
            eventually(ready.exists)

    def start_sway(self, inside=()):
        (config := self.folder / "sway.conf").write_text("xwayland disable\n")
        if as_root := os.geteuid() == 0:  # sway refuses to run as root.
            os.chown(self.folder, 65534, 65534)
        headless = ("env", "WLR_BACKENDS=headless", "WLR_RENDERER=pixman", "WLR_LIBINPUT_NO_DEVICES=1")
        process = self.start(*inside, *NOBODY * as_root, *headless, "sway", "-c", config)
        self.set("WAYLAND_DISPLAY", eventually(lambda: next(self.folder.glob("wayland-?"), None)).name)
        self.set("SWAYSOCK", str(eventually(lambda: next(self.folder.glob("sway-ipc.*"), None))))
        return process

    def open_window(self, app, title):
        process = self.start("xterm", "-class", app, "-T", title, "-e", "sleep", "600")
        search = ("xdotool", "search", "--onlyvisible", "--pid", process.pid)
        return eventually(lambda: self.run(*search, check=False)).split()[-1]

    def work_in(self, app, title):
        window = self.open_window(app, title)
        self.run("xdotool", "windowactivate", "--sync", window)
        self.press_a_key()
        return window

    def press_a_key(self):
        self.run("xdotool", "key", "shift")

    def start_bus(self, services=""):
        path, config = self.folder / "bus", self.folder / "bus.conf"
        config.write_text(BUS_CONFIG.format(path=path, more=services))
        self.set("DBUS_SESSION_BUS_ADDRESS", f"unix:path={path}")
        self.bus = self.start(
            "dbus-daemon", "--nofork", "--print-address", f"--config-file={config}", stdout=subprocess.PIPE
        )
        with self.bus.stdout as pipe:
            pipe.readline()

    def await_service(self, name):
        self.run("gdbus", "wait", "--session", "--timeout", 80, name)

    def start_dunst(self):
        chooser, config = self.folder / "choose", self.folder / "dunstrc"
        chooser.write_text(f"#!/bin/sh\ntee {self.folder}/buttons | grep -F -f {self.folder}/button | head -n 1\n")
        chooser.chmod(0o700)
        config.write_text(DUNST_CONFIG.format(chooser=chooser))
        self.dunst = self.start("dunst", "-config", config)
        self.await_service("org.freedesktop.Notifications")

    def popups_on_screen(self):
        return int(self.run("dunstctl", "count", "displayed"))

    def press_button(self, label):
        (self.folder / "button").write_text(f"#{label} (")
        self.run("dunstctl", "context")

    def buttons_offered(self):
        return set(re.findall(r"^#(.*?) \(", (self.folder / "buttons").read_text(), re.MULTILINE))

    def browser(self):
        """A program that notes the addresses it is given."""
        program = self.folder / "browser"
        program.write_text(f'#!/bin/sh\necho "$1" >>{self.folder}/pages\n')
        program.chmod(0o700)
        (self.folder / "pages").touch()
        return program

    def pages_opened(self):
        return (self.folder / "pages").read_text().splitlines()

    def past_popups(self):
        """Closes what is on screen, as dunst tells only of the past. Oldest first."""
        self.run("dunstctl", "close-all")
        eventually(lambda: not self.popups_on_screen())
        history = json.loads(self.run("dunstctl", "history"), strict=False)["data"][0]
        return [{key: field["data"] for key, field in popup.items()} for popup in reversed(history)]

    def start_sound(self):
        modules = ("native-protocol-unix", "null-source source_name=mic", "null-sink sink_name=speakers")
        loads = [f"--load=module-{module}" for module in modules]
        self.sound = self.start("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", *loads)
        eventually(lambda: "speakers" in self.run("pactl", "list", "short", "sinks", check=False))

    def start_pipewire(self):
        self.start_bus()
        self.start("pipewire")
        eventually((self.folder / "pipewire-0").exists)
        self.start("wireplumber")
        self.sound = self.start("pipewire-pulse")
        eventually(lambda: self.run("pactl", "info", check=False))
        for device in (("sink_name=mic", "media.class=Audio/Source/Virtual"), ("sink_name=speakers",)):
            self.run("pactl", "load-module", "module-null-sink", *device)

    def record(self, app, source="mic"):
        return self.start("parec", "-d", source, f"--client-name={app}", stdout=subprocess.DEVNULL)


@contextmanager
def login():
    # pytest's own folders have names too long for a socket.
    with (
        tempfile.TemporaryDirectory(prefix="lull-", ignore_cleanup_errors=True) as folder,
        pytest.MonkeyPatch.context() as environment,
        closing(Session(Path(folder), environment)) as session,
    ):
        yield session


@pytest.fixture
def session(_apart_from_the_real_desktop):
    with login() as session:
        yield session
        print(session.log[-4000:])


def newer_system(session):
    """The start of a command that runs in the Debian 13 of scripts/test-desktops, with the session's folder."""
    root = Path(os.environ["LULL_TEST_SYSTEMS"], "trixie")
    mounts = "; ".join(
        f"mkdir -p {root}{path}; mount --rbind {path} {root}{path}"
        for path in (session.folder, "/dev", "/proc", "/sys")
    )
    return "unshare", "--mount", "sh", "-ec", f'{mounts}; exec chroot {root} "$@"', "sh"
