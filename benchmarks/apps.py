"""What `lull apps wrap` costs, with a real dunst on Xvfb. Exits 1 if a limit is missed.

python -m benchmarks.apps
"""

import asyncio
import json
import os
import sys
import time
from statistics import median

from dbus_fast import Variant

from benchmarks.harness import Running, children, lull, megabytes, name_of, percentile
from lull.features.apps.backends.protocol import NOTIFY_SIGNATURE
from lull.system.dbus import NOTIFICATIONS, Bus, connect
from tests.support.apps import ENABLED, ROOM_FOR_A_BURST, Dunst, wrap
from tests.support.desktops import Session, login
from tests.support.servers import eventually

ROUNDS, BURST = 200, 500
MOST_ADDED_MS, MOST_MEGABYTES = 20, 30


async def notify(bus: Bus, text: str, hints: dict[str, Variant], timeout: int) -> int:
    return int(
        await bus.call(NOTIFICATIONS, "Notify", NOTIFY_SIGNATURE, "Chat", 0, "", "Kim", text, [], hints, timeout)
    )


async def time_passing() -> tuple[list[float], list[float]]:
    """Milliseconds until Notify is answered, and until dunst has shown it for 1 ms and the sender hears that."""
    answered, shown = [], []
    async with connect() as bus:
        await bus.listen(interface=NOTIFICATIONS.interface, member="NotificationClosed")
        for number in range(ROUNDS):
            began = time.perf_counter()
            await notify(bus, f"call {number}", {"category": Variant("s", "call.incoming")}, 1)
            answered.append((time.perf_counter() - began) * 1000)
            await asyncio.wait_for(bus.wait(None), 10)
            shown.append((time.perf_counter() - began) * 1000)
            await asyncio.sleep(0.02)
    return answered, shown


async def send_burst() -> None:
    async with connect() as bus:
        await asyncio.gather(*(notify(bus, f"line {number}", {}, -1) for number in range(BURST)))


def held(server: Running) -> int:
    return len(json.loads(server.ask("GET", "/api/messages?status=held&limit=1000"))["messages"])


def memory(wrapper: int, field: str) -> dict[str, float]:
    """Megabytes of `Rss` or `Pss` for the wrapper and all that it started, but for dunst, which would run anyway."""
    return {name: megabytes(pid, field) for pid in (wrapper, *children(wrapper)) if (name := name_of(pid)) != "dunst"}


def say_memory(wrapper: int) -> str:
    resident, shared_out = memory(wrapper, "Rss"), sum(memory(wrapper, "Pss").values())
    each = ", ".join(f"{name} {size:.1f}" for name, size in resident.items())
    return f"{sum(resident.values()):.1f} MB resident ({each}), {shared_out:.1f} MB proportional"


def measure(session: Session) -> bool:
    session.start_x11()
    session.start_bus(ROOM_FOR_A_BURST)
    dunst = Dunst(session)
    plain = session.start(*dunst.command)
    session.await_service(NOTIFICATIONS.name)
    timings = {"dunst alone": asyncio.run(time_passing())}
    session.stop(plain)

    wrapper = wrap(session, dunst.command).pid
    (home := session.folder / "lull").mkdir()
    (home / "config.toml").write_text(ENABLED)
    with lull(home, desktop=True) as server:
        eventually(lambda: json.loads(server.ask("GET", "/api/apps"))["working"])
        server.ask("PUT", "/api/focus", {"duration": "1h"})
        idle, when_idle = sum(memory(wrapper, "Rss").values()), say_memory(wrapper)
        timings["through Lull"] = asyncio.run(time_passing())
        began = time.perf_counter()
        asyncio.run(send_burst())
        eventually(lambda: held(server) + dunst.banners() + int(session.run("dunstctl", "count", "waiting")) >= BURST)
        took, kept, banners = time.perf_counter() - began, held(server), dunst.banners()

    for name, (answered, shown) in timings.items():
        print(f"{name}: answered in {median(answered):.1f} ms, shown in {median(shown):.1f} ms", end=" ")
        print(f"(p99 {percentile(shown, 0.99):.1f})")
    added = median(timings["through Lull"][1]) - median(timings["dunst alone"][1])
    print(f"Added at the median: {added:.1f} ms (limit {MOST_ADDED_MS})")
    print(f"A burst of {BURST}: {kept} held and {banners} banners after {took:.1f} s")
    print(f"The wrapper's processes, idle: {when_idle} (limit {MOST_MEGABYTES} resident)")
    print(f"After the burst: {say_memory(wrapper)}")
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    return added <= MOST_ADDED_MS and kept == BURST and idle < MOST_MEGABYTES


if __name__ == "__main__":
    with login() as session:
        is_within_limits = measure(session)
    sys.exit(0 if is_within_limits else 1)
