"""`lull serve`: claims the home, opens the port, and runs until a signal."""

import asyncio
import gc
import logging
import os
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager

import uvicorn

from lull.app import Lull
from lull.client.claim import claim
from lull.errors import LullError
from lull.runtime.clock import SystemClock
from lull.runtime.health import Part
from lull.settings.file import load_settings
from lull.settings.home import Home, write_private
from lull.store.credentials import new_token
from lull.store.database import Database
from lull.store.sessions import issue_link
from lull.system.processes import stop_on_signals
from lull.web.app import create_app

LARGEST_SOCKET_MESSAGE = 64 * 1024


def serve(host: str, port: int, with_desktop: bool) -> None:
    home = Home.find()
    settings = load_settings(home)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    with claim(home), closing(Database(home.database)) as db:
        asyncio.run(_run(Lull(home, settings, db, SystemClock()), host, port, with_desktop))


async def _run(lull: Lull, host: str, port: int, with_desktop: bool) -> None:
    stop, is_first_start = stop_on_signals(), not lull.hub.home.token.exists()
    async with lull.running(with_desktop), listening(lull, host, port) as url:
        print(f"Lull is running at {url}. `lull open` shows it in a browser, and Ctrl+C stops it.", flush=True)
        if not with_desktop:
            lull.hub.health.off(Part.DESKTOP, "Lull cannot see this desktop, as it was started with --no-desktop.")
        elif is_first_start:
            lull.hub.spawn(Part.BROWSER, _welcome(lull, url))
        gc.freeze()  # Objects from start-up are never freed, so the collector need not scan them.
        await stop.wait()


async def _welcome(lull: Lull, url: str) -> None:
    from lull.client.browser import open_in_browser

    await asyncio.to_thread(open_in_browser, url + issue_link(lull.hub.db, lull.hub.now()))


@asynccontextmanager
async def listening(lull: Lull, host: str, port: int) -> AsyncIterator[str]:
    """Serve on that port, and write the address to the home's `address` file. Yields the URL."""
    home = lull.hub.home
    config = uvicorn.Config(
        create_app(lull, _own_token(home), host),
        lifespan="off",
        ws="websockets-sansio",
        ws_max_size=LARGEST_SOCKET_MESSAGE,
        ws_per_message_deflate=False,
        log_config=None,
        access_log=False,  # It would hold query strings, and ntfy's clients put tokens there.
        server_header=False,
        date_header=False,
        proxy_headers=False,
        timeout_graceful_shutdown=2,
    )
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    with _listener(host, port) as listener:
        reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        url = f"http://{f'[{reachable}]' if ':' in reachable else reachable}:{listener.getsockname()[1]}"
        write_private(home.address, url.encode())
        # Not `server.serve`, whose loop wakes ten times a second for ever.
        await server.startup([listener])
        try:
            yield url
        finally:
            home.address.unlink(missing_ok=True)
            await _drop_closing(server)
            await server.shutdown([listener])


async def _drop_closing(server: uvicorn.Server) -> None:
    """uvicorn's shutdown fails on a WebSocket whose client has just closed it."""
    while leaving := [c.transport for c in server.server_state.connections if c.transport.is_closing()]:
        for transport in leaving:
            transport.abort()
        await asyncio.sleep(0)


@contextmanager
def _listener(host: str, port: int) -> Iterator[socket.socket]:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns Nagle's algorithm off only where the protocol is named.
    with socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind((host, port))
            listener.listen()
        except OSError as error:
            raise LullError(
                f"Cannot listen on {host}:{port}: {error.strerror}. Try another --host or --port"
            ) from error
        yield listener


def _own_token(home: Home) -> str:
    token = home.token.read_text().strip() if home.token.exists() else ""
    if not token:
        write_private(home.token, (token := new_token()).encode())
    return token
