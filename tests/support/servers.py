"""Lull for tests: in this process on a virtual clock (`live`), or as a real `lull serve` (`server`)."""

import asyncio
import json
import os
import subprocess
import sys
import time
from contextlib import asynccontextmanager, closing
from datetime import datetime
from pathlib import Path

import httpx
import pytest
from fastapi.routing import iter_route_contexts
from websockets.asyncio.client import connect

from lull.app import Lull
from lull.client.claim import claim
from lull.core.requests import ChannelKind
from lull.runtime.clock import VirtualClock
from lull.runtime.hub import play_until
from lull.settings.file import load_settings
from lull.settings.home import Home
from lull.store.database import Database
from lull.text import parse_duration
from lull.web.app import ROUTERS
from lull.web.server import listening

LULL = [sys.executable, "-m", "lull"]
PLAIN_CONFIG = """timezone = "UTC"
quiet_hours = ""
jobs.daily_briefing.enabled = false
jobs.evening_review.enabled = false
"""
TUESDAY_AT_TEN = datetime.fromisoformat("2026-03-10T10:00:00+00:00").timestamp()
TIMEOUT_SECONDS = 60


def eventually(check):
    """Wait for another process to get there, and return what `check` found."""
    give_up = time.monotonic() + TIMEOUT_SECONDS
    while not (found := check()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.05)
    return found


async def soon(check):
    """`eventually`, for a Lull on this event loop."""
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not (found := check()):
            await asyncio.sleep(0.01)
    return found


def run_lull(*arguments, input=None, env=None):
    environment = {**os.environ, **(env or {})}
    command = [*LULL, *map(str, arguments)]
    return subprocess.run(command, input=input, env=environment, capture_output=True, text=True, timeout=120)


def all_routes():
    return [route for router in ROUTERS for route in iter_route_contexts(router.routes)]


class Screen:
    """A channel that confirms everything."""

    def __init__(self):
        self.popups = []
        self.updates = []
        self.retracted = []

    async def show(self, popup):
        self.popups.append(popup)

    def update(self, popup, on_seen):
        self.updates.append(popup)
        on_seen(popup.quoted)

    def retract(self, message_id):
        self.retracted.append(message_id)


class Live:
    def __init__(self, lull, clock, url, api):
        self.lull, self.hub, self.clock, self.url, self.api = lull, lull.hub, clock, url, api

    @property
    def engine(self):
        """The engine itself, of which the hub gives only a view."""
        return self.hub._engine

    @property
    def conditions(self):
        return {condition.name: condition for condition in self.hub.health.all()}

    async def wait(self, duration):
        await play_until(self.hub, self.clock, self.clock.time + parse_duration(duration))

    async def send(self, content="build finished", **fields):
        answer = await self.api.post("/api/messages", json={"content": content, **fields})
        assert answer.status_code == 200, answer.text
        return answer.json()

    async def get(self, path, **query):
        answer = await self.api.get(path, params=query)
        assert answer.status_code == 200, answer.text
        return answer.json()

    def screen(self, device="local"):
        self.lull.delivery.attach(f"screen-{device}", device, ChannelKind.DESKTOP, screen := Screen())
        return screen

    def socket(self, headers=None, **options):
        headers = {"Authorization": self.api.headers["Authorization"]} if headers is None else headers
        return connect(f"ws{self.url.removeprefix('http')}/ws", additional_headers=headers, proxy=None, **options)


async def receive(socket, *types):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while (message := json.loads(await socket.recv()))["type"] not in types:
            pass
    return message


@asynccontextmanager
async def running_lull(home, now=TUESDAY_AT_TEN):
    clock = VirtualClock(now)
    with claim(home), closing(Database(home.database)) as db:
        lull = Lull(home, load_settings(home), db, clock)
        async with (
            lull.running(with_desktop=False),
            listening(lull, "127.0.0.1", 0) as url,
            httpx.AsyncClient(**_client_options(home)) as api,
        ):
            yield Live(lull, clock, url, api)


class Server:
    def __init__(self, home):
        self.home = home
        self.process = None
        self.log_path = home.data_dir.parent / "server.log"

    def start(self, *arguments, desktop=False, env=None, port=0):
        command = [*LULL, "serve", "--port", str(port), *arguments, *([] if desktop else ["--no-desktop"])]
        environment = {**os.environ, "LULL_HOME": str(self.home.data_dir), "BROWSER": "true", **(env or {})}
        with self.log_path.open("ab") as log:
            self.process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True)
        assert "running at" in self.process.stdout.readline(), self.log
        self.url, self.token = self.home.address.read_text(), self.home.token.read_text()
        self.api = httpx.Client(**_client_options(self.home))
        return self

    def stop(self, kill=False):
        if self.process:
            self.process.kill() if kill else self.process.terminate()
            self.process.communicate(timeout=TIMEOUT_SECONDS)
            self.api.close()
            self.process = None

    @property
    def log(self):
        return self.log_path.read_text()


def _client_options(home):
    headers = {"Authorization": f"Bearer {home.token.read_text()}"}
    return {
        "base_url": home.address.read_text(),
        "headers": headers,
        "timeout": TIMEOUT_SECONDS,
        "trust_env": False,
        "verify": False,
    }


@pytest.fixture
def home(_apart_from_the_real_desktop):
    home = Home.at(Path(os.environ["LULL_HOME"]))
    home.create()
    home.config.write_text(PLAIN_CONFIG)
    return home


@pytest.fixture
async def live(home):
    async with running_lull(home) as live:
        yield live


@pytest.fixture
def server(home):
    """Not yet started, so that a test can write its config.toml first."""
    yield (server := Server(home))
    server.stop()
    assert "Traceback" not in (server.log if server.log_path.exists() else "")
