"""Lull beside the floor and ntfy, in one run: python -m benchmarks.compare [PART ...]

It needs ntfy, uv and the programs of .ci/run on PATH, and a quiet machine. It exits 1 if a limit is missed.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from math import inf
from pathlib import Path
from statistics import median

from websockets.sync.client import connect

from tests.support.desktops import login
from tests.support.model_server import ModelServer
from tests.support.servers import PLAIN_CONFIG, eventually

from . import harness, history, observation
from .everything import everything
from .harness import Figure

PAGES = [
    *(f"/cockpit/{page}" for page in ("now", "inbox", "inbox?q=deploy", "today", "today/week")),
    *(f"/cockpit/{page}" for page in ("goals", "knows", "memory", "settings", "settings/senders")),
    *("/api/messages", "/api/messages?status=held", "/api/observer/state"),
]


def new_home(folder: Path, config: str = "") -> Path:
    home = Path(tempfile.mkdtemp(dir=folder))
    (home / "config.toml").write_text(PLAIN_CONFIG + config)
    return home


def start(folder: Path) -> Iterator[Figure]:
    servers = {"floor": lambda: harness.floor(folder), "Lull": lambda: harness.lull(new_home(folder))}
    times = {name: [] for name in servers}
    for _ in range(11):
        for name, server in servers.items():
            with server() as running:
                times[name].append(running.start_seconds)
    floor, ours = median(times["floor"]), median(times["Lull"])
    yield Figure("Start to first answer", ours, "s", most=2.5 * floor, note=f"floor {floor:.2f}")


def throughput(folder: Path) -> Iterator[Figure]:
    rates = {"floor": [], "ntfy": [], "Lull": []}
    with harness.floor(folder) as floor, harness.ntfy(folder) as ntfy, harness.lull(new_home(folder)) as lull:
        for _ in range(5):
            rates["floor"].append(harness.messages_a_second(floor, "/api/messages", 4000))
            rates["ntfy"].append(harness.messages_a_second(ntfy, "/topic", 1200))
            rates["Lull"].append(harness.messages_a_second(lull, "/api/messages", 4000))
    floor, ntfy, ours = map(median, rates.values())
    references = f"floor {floor:.0f}, ntfy {ntfy:.0f}"
    yield Figure("Durable messages a second", ours, "/s", least=max(0.6 * floor, 2 * ntfy), note=references)


def core(_: Path) -> Iterator[Figure]:
    for held in (0, 10, 10_000):
        yield Figure(f"One observation, {held:,} held", observation.microseconds(held), "µs", most=50)


def urgent(folder: Path) -> Iterator[Figure]:
    delays = []
    with (
        harness.lull(new_home(folder)) as lull,
        connect(f"ws://127.0.0.1:{lull.port}/ws", additional_headers=lull.headers, proxy=None) as socket,
    ):
        socket.send(json.dumps({"type": "hello", "device": "laptop", "can_show": True}))
        stolen_before = harness.stolen_seconds()
        for number in range(1000):
            time.sleep(0.01)
            began = time.perf_counter()
            lull.ask("POST", "/api/messages", {"content": "Down", "urgency": 5, "sender": f"monitor-{number}"})
            while "delivery_id" not in (shown := json.loads(socket.recv(10))):
                pass
            delays.append((time.perf_counter() - began) * 1000)
            socket.send(json.dumps({"type": "ack", "delivery_id": shown["delivery_id"]}))
    p99 = harness.percentile(delays, 0.99)
    note = f"median {median(delays):.1f}; the host took {harness.stolen_seconds() - stolen_before:.1f} s of CPU"
    yield Figure("Urgent message to a client, p99", p99, "ms", most=10, note=note)


def idle(folder: Path) -> Iterator[Figure]:
    """On a real X11 desktop with dunst and PulseAudio, with one calendar, and after a page has been served."""
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    event = f"UID:1\nSUMMARY:Standup\nDTSTART:{tomorrow:%Y%m%dT%H%M%SZ}\nDURATION:PT15M\nRRULE:FREQ=DAILY"
    (folder / "work.ics").write_text(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n")
    with ExitStack() as stack:
        session, model = stack.enter_context(login()), stack.enter_context(ModelServer())
        for begin in (session.start_x11, session.start_bus, session.start_dunst, session.start_sound):
            begin()
        session.work_in("Code", "gate.py")
        home = new_home(folder, 'calendars = [{ url = "../work.ics" }]\n')
        servers = (harness.floor(folder), harness.ntfy(folder), harness.lull(home, desktop=True))
        floor, ntfy, lull = map(stack.enter_context, servers)
        lull.ask("GET", "/cockpit/now")
        time.sleep(15)
        state = json.loads(lull.ask("GET", "/api/observer/state"))
        assert (state["active_window"], len(state["upcoming_events"])) == ("Code — gate.py", 3)
        before = harness.cpu_seconds(lull.pid)
        time.sleep(120)
        yield Figure("Idle CPU with the X11 sensor", (harness.cpu_seconds(lull.pid) - before) / 1.2, "%", most=0.3)
        references = f"floor {floor.megabytes:.1f}, ntfy {ntfy.megabytes:.1f}"
        yield Figure("Idle memory", lull.megabytes, "MB", most=1.6 * floor.megabytes, note=references)

        lull.ask("PATCH", "/api/settings", {"llm": {"base_url": model.url, "main_model": "m", "cheap_model": "m"}})
        lull.ask("POST", "/api/jobs/strategist_tick/run")
        eventually(lambda: model.requests)
        lull.ask("PATCH", "/api/phone", {"url": f"ntfy://127.0.0.1:{ntfy.port}/phone?mode=private"})
        lull.ask("POST", "/api/phone/test")
        assert ntfy.ask("GET", "/phone/json?poll=1")
        for page in PAGES:
            lull.ask("GET", page)
        time.sleep(5)
        measure = "Memory after a model, the phone and every page"
        yield Figure(measure, lull.megabytes, "MB", most=2.2 * floor.megabytes, note=references)


def size(folder: Path) -> Iterator[Figure]:
    subprocess.run(["uv", "venv", "-q", "--python", sys.executable, folder / "venv"], check=True)
    install = ["uv", "pip", "install", "-q", "--compile-bytecode", "--link-mode=copy", "--python", folder / "venv"]
    subprocess.run([*install, "-r", "requirements.lock"], check=True)
    subprocess.run([*install, "--no-deps", "."], check=True)
    kilobytes = int(subprocess.check_output(["du", "-sk", folder / "venv"]).split()[0])
    yield Figure("Installed size, with bytecode", kilobytes / 1024, "MB", most=250)


def years(folder: Path) -> Iterator[Figure]:
    for name, days, held in (("A day", 1, 0), ("A year", 365, 0), ("Ten years, 10,000 held", 3650, 10_000)):
        history.write_history(home := folder / str(days), days, held)
        on_disk = sum(path.stat().st_size for path in home.iterdir()) / 2**20
        yield Figure(f"{name}: on disk", on_disk, "MB", most=50 if days == 365 else inf)
        starts = []
        for _ in range(5):
            with harness.lull(home) as lull:
                starts.append(lull.start_seconds)
        yield Figure(f"{name}: start", median(starts), "s")
        with harness.lull(home) as lull:
            time.sleep(15)
            yield Figure(f"{name}: memory", lull.megabytes, "MB")
            cost, page = max((_milliseconds(lull, "GET", page), page) for page in PAGES)
            yield Figure(f"{name}: slowest page", cost, "ms", most=100, note=page)
            yield Figure(f"{name}: one message", _milliseconds(lull, "POST", "/api/messages", {"content": "Hi"}), "ms")


def _milliseconds(server: harness.Running, method: str, path: str, body: object = None) -> float:
    costs = []
    for _ in range(11):
        began = time.perf_counter()
        server.ask(method, path, body)
        costs.append((time.perf_counter() - began) * 1000)
    return median(costs)


def main() -> None:
    parts = {part.__name__: part for part in (start, throughput, core, urgent, idle, everything, size, years)}
    missed = False
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            for figure in parts[name](Path(folder)):
                print(figure, flush=True)
                missed |= not figure.holds
    sys.exit(missed)


if __name__ == "__main__":
    main()
