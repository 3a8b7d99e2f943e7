"""Starting servers on loopback, loading them, and reading what they cost. Linux only."""

import asyncio
import ctypes
import http.client
import json
import os
import re
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from math import inf
from pathlib import Path
from typing import Literal, NamedTuple

CLIENTS = 8


class Figure(NamedTuple):
    measure: str
    value: float
    unit: str
    most: float = inf
    least: float = 0.0
    note: str = ""

    @property
    def holds(self) -> bool:
        return self.least <= self.value <= self.most

    def __str__(self) -> str:
        required = f"≥ {self.least:.4g}" if self.least else f"≤ {self.most:.4g}" if self.most < inf else ""
        verdict = "" if self.holds else "MISSED"
        places = 3 if self.unit == "%" else 2
        return f"{self.measure:48}{self.value:9.{places}f} {self.unit:3}{required:>10} {verdict:7}{self.note}"


@dataclass
class Running:
    pid: int
    port: int
    start_seconds: float
    token: str = ""

    @property
    def megabytes(self) -> float:
        return megabytes(self.pid, "Rss")

    @property
    def headers(self) -> dict[str, str]:
        return {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self.token}"} if self.token else {})

    def ask(self, method: str, path: str, body: object = None) -> bytes:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, body and json.dumps(body), self.headers)
            answer = connection.getresponse()
            data = answer.read()
        finally:
            connection.close()
        assert answer.status < 300, (path, answer.status, data[:300])
        return data


def children(pid: int) -> list[int]:
    return [int(child) for path in Path(f"/proc/{pid}").glob("task/*/children") for child in path.read_text().split()]


def name_of(pid: int) -> str:
    return Path(f"/proc/{pid}/comm").read_text().strip()


def own_seconds(pid: int) -> float:
    """CPU time of every thread that the process has had, to the nanosecond."""
    clock = ctypes.c_int()
    assert ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) == 0, "the process has ended"
    return time.clock_gettime(clock.value)


def ended_seconds(pid: int) -> float:
    """CPU time of the children that it has waited for."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def cpu_seconds(pid: int) -> float:
    """With its children, whether they still run or not."""
    return own_seconds(pid) + ended_seconds(pid) + sum(map(cpu_seconds, children(pid)))


def megabytes(pid: int, field: Literal["Rss", "Pss"]) -> float:
    """`Pss` divides each shared page among the processes that use it."""
    return int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition(f"\n{field}:")[2].split()[0]) / 1024


def stolen_seconds() -> float:
    """CPU time for which the host of this virtual machine has kept it waiting."""
    return int(Path("/proc/stat").read_text().split()[8]) / 100


def floor(folder: Path) -> AbstractContextManager[Running]:
    return _serve(lambda port: [sys.executable, Path(__file__).with_name("floor.py"), port, folder / "floor.db"])


def ntfy(folder: Path) -> AbstractContextManager[Running]:
    unlimited = ["--visitor-request-limit-exempt-hosts", "127.0.0.1", "--log-level", "warn"]
    options = ["--cache-file", folder / "ntfy.db", *unlimited]
    return _serve(lambda port: ["ntfy", "serve", "--listen-http", f"127.0.0.1:{port}", *options], "/v1/health")


@contextmanager
def lull(home: Path, desktop: bool = False) -> Iterator[Running]:
    flags = [] if desktop else ["--no-desktop"]
    command = Path(sys.executable).with_name("lull")
    with _serve(lambda port: [command, "serve", "--port", port, *flags], LULL_HOME=str(home)) as running:
        running.token = (home / "token").read_text()
        yield running


@contextmanager
def _serve(command: Callable[[int], list[object]], health: str = "/health", **environment: str) -> Iterator[Running]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"} | environment
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command(port))), env=environment, stdout=subprocess.DEVNULL)
    try:
        running = Running(process.pid, port, 0)
        while not running.start_seconds:
            assert process.poll() is None, "the server ended"
            try:
                running.ask("GET", health)
                running.start_seconds = time.perf_counter() - began
            except ConnectionError:
                time.sleep(0.005)
        yield running
    finally:
        process.terminate()
        process.wait()


def messages_a_second(server: Running, path: str, total: int) -> float:
    """Each of the clients sends its next message when the last is answered, on one kept connection."""
    head = "".join(f"{name}: {value}\r\n" for name, value in server.headers.items())

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
        for _ in range(total // CLIENTS):
            body = json.dumps({"content": f"Build {os.urandom(8).hex()} finished"})
            request = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{head}Content-Length: {len(body)}\r\n\r\n{body}"
            writer.write(request.encode())
            answer = await reader.readuntil(b"\r\n\r\n")
            assert answer.startswith(b"HTTP/1.1 200"), answer
            await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", answer)[1]))
        writer.close()

    async def all_clients() -> None:
        await asyncio.gather(*(client() for _ in range(CLIENTS)))

    began = time.perf_counter()
    asyncio.run(all_clients())
    return total / (time.perf_counter() - began)


def percentile(values: list[float], share: float) -> float:
    return sorted(values)[int(len(values) * share)]
