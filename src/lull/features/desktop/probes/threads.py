"""Runs a probe whose calls block, so that a frozen desktop cannot freeze Lull."""

import asyncio
import queue
import threading
import time
from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import closing, suppress

from lull.features.desktop.probes.reading import ProbeReading, Readings

BlockingReadings = Generator[ProbeReading, None, None]


def in_thread(watch: Callable[[float], BlockingReadings]) -> Callable[[float], Readings]:
    # A stuck thread cannot be killed, so a retry waits for it instead of starting another.
    vacant = asyncio.Lock()

    async def relay(every: float) -> Readings:
        loop = asyncio.get_running_loop()
        wanted: queue.SimpleQueue[Future[ProbeReading] | None] = queue.SimpleQueue()

        def serve() -> None:
            try:
                with closing(watch(every)) as readings:
                    while (answer := wanted.get()) and answer.set_running_or_notify_cancel():
                        try:
                            answer.set_result(next(readings))
                        except Exception as error:  # noqa: BLE001 - raised again where it is awaited
                            answer.set_exception(error)
            finally:
                with suppress(RuntimeError):  # The loop has closed, and nobody waits.
                    loop.call_soon_threadsafe(vacant.release)

        await vacant.acquire()
        # A daemon, unlike an executor's thread, does not hold up the exit.
        threading.Thread(target=serve, name="probe", daemon=True).start()
        try:
            while True:
                wanted.put(answer := Future[ProbeReading]())
                yield await asyncio.wrap_future(answer)
        finally:
            wanted.put(None)

    return relay


def poll(
    read: Callable[[], ProbeReading], sooner_if_changed: Callable[[], object] | None = None
) -> Callable[[float], Readings]:
    """Polls for what the platform does not announce. `sooner_if_changed` runs each second, so must be cheap."""
    peek = sooner_if_changed or (lambda: None)

    def watch(every: float) -> BlockingReadings:
        while True:
            before = peek()
            yield read()
            deadline = time.monotonic() + every
            while (left := deadline - time.monotonic()) > 0 and peek() == before:
                time.sleep(min(1.0, left) if sooner_if_changed else left)

    return in_thread(watch)
