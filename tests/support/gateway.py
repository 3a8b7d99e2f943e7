"""What stands on either side of the gate: senders as real processes, and a real ntfy server for a phone."""

import asyncio
import json
import os
import subprocess
from contextlib import asynccontextmanager
from typing import NamedTuple

import httpx

from lull.core.events import CalendarRead
from lull.core.vocabulary import CalendarEvent, EventKind
from tests.support.ports import reserved_port
from tests.support.servers import LULL, TIMEOUT_SECONDS, soon


class Finished(NamedTuple):
    status: int
    out: str
    err: str


async def start(*command, env=None, **options):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    environment = {**os.environ, "no_proxy": "*", **(env or {})}
    return await asyncio.create_subprocess_exec(*map(str, command), env=environment, **pipes | options)


async def finish(process, given=b""):
    out, err = await asyncio.wait_for(process.communicate(given), TIMEOUT_SECONDS)
    return Finished(process.returncode, out.decode(), err.decode())


async def run(*command, given=b"", **options):
    """Without blocking the event loop, on which `live` answers."""
    return await finish(await start(*command, **options), given)


async def lull(*arguments, **options):
    return await run(*LULL, *arguments, **options)


async def claude_code(event, session="s1", folder="/code/api", env=None, **fields):
    given = json.dumps({"session_id": session, "cwd": folder, "hook_event_name": event, **fields})
    assert await lull("hook", "claude-code", given=given.encode(), env=env) == (0, "", "")


async def messages(live, **query):
    """Oldest first."""
    return (await live.get("/api/messages", **query))["messages"][::-1]


async def held_question(live):
    """Its id, once it is on disk."""
    (id,) = await soon(lambda: live.hub.engine.held)
    await live.hub.committed()
    return id


async def new_token(live, name, scope="send"):
    return (await live.api.post("/api/tokens", json={"name": name, "scope": scope})).json()["token"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


async def sense(live, **fields):
    answer = await live.api.post("/api/observer/context", json={"idle_seconds": 0, **fields})
    assert answer.status_code == 200, answer.text


def book(live, *meetings):
    """Each is (title, start, end), in minutes from now."""
    now = live.hub.now()
    events = (
        CalendarEvent(title, now + 60 * start, now + 60 * end, EventKind.MEETING) for title, start, end in meetings
    )
    live.hub.tell(CalendarRead(tuple(events)))


def condition(live, name):
    return live.conditions.get(name)


class Ntfy:
    def __init__(self, folder):
        self.address = f"127.0.0.1:{reserved_port()}"
        self.apprise_url = f"ntfy://{self.address}/secret-topic?mode=private"
        self._folder = folder
        self._process = None

    async def start(self):
        (config := self._folder / "ntfy.yml").write_text("{}")
        options = ("--config", config, "--listen-http", self.address, "--cache-file", self._folder / "ntfy.db")
        self._process = await start("ntfy", "serve", *options, env={"HOME": str(self._folder)})
        async with asyncio.timeout(TIMEOUT_SECONDS):
            while True:
                try:
                    return await self.received()
                except httpx.TransportError:
                    await asyncio.sleep(0.05)

    async def stop(self):
        if self._process and self._process.returncode is None:
            self._process.terminate()
            await finish(self._process)

    async def received(self):
        async with httpx.AsyncClient(trust_env=False, verify=False) as client:
            answer = await client.get(f"http://{self.address}/secret-topic/json?poll=1")
        return [json.loads(line) for line in answer.text.splitlines()]


@asynccontextmanager
async def ntfy_server(folder):
    server = Ntfy(folder)
    try:
        await server.start()
        yield server
    finally:
        await server.stop()
