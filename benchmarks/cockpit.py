"""CPU time to render the cockpit's views over a long history: python benchmarks/cockpit.py [MESSAGES [unread]]"""

import asyncio
import random
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from starlette.datastructures import QueryParams

from lull.app import Lull
from lull.core.draft import Draft
from lull.runtime.clock import VirtualClock
from lull.settings.home import Home
from lull.settings.schema import Settings
from lull.store.database import Database
from lull.store.search import index_some
from lull.web.cockpit.catalogue import Catalogue
from lull.web.cockpit.parts import Visit
from lull.web.cockpit.render import Renderer

NOW = 1_773_158_400.0
APART = 315.0
"""Seconds between messages: 100,000 a year."""
VIEWS = [
    "now",
    "inbox",
    "inbox?unread=true",
    "inbox?before=5000",
    "inbox?q=build",
    "inbox?q=b",
    "inbox?q=word7777",
    "inbox?q=build&status=expired",
    "inbox?q=🎉",
    "inbox?sender=sender3&urgency=5",
    "today",
    "today/week",
]


async def fill(lull: Lull, total: int, with_unread: bool) -> None:
    """Copies of one real message, with other words, senders and times, delivered in bundles of three."""
    db, chance = lull.hub.db, random.Random(0)
    await lull.inbox.mark_read((await lull.inbox.submit(Draft(content="the first"))).id)
    model = dict(db.one("SELECT * FROM messages"))
    del model["seq"]

    def copy(number: int) -> dict[str, object]:
        at = NOW - (total - number) * APART
        words = " ".join(f"word{chance.randrange(20_000)}" for _ in range(10))
        own = {"id": str(number), "sender": f"sender{number % 20}", "content": f"build {number} {words}"}
        times = {"created_at": at, "delivered_at": at + 600, "history": f'[[{at + 600}, "delivered", "A break."]]'}
        return model | own | times | {"delivery_id": str(number // 3), "unread": with_unread and number % 3 == 0}

    sql = f"INSERT INTO messages ({', '.join(model)}) VALUES ({', '.join(f':{column}' for column in model)})"
    db.execute_many(sql, map(copy, range(total)))


async def measure(total: int, with_unread: bool) -> None:
    with TemporaryDirectory() as folder, closing(Database(Path(folder) / "lull.db")) as db:
        lull, catalogue = Lull(Home.at(Path(folder)), Settings(), db, VirtualClock(NOW)), Catalogue()
        await fill(lull, total, with_unread)
        began = time.process_time()
        while index_some(db):
            pass
        print(f"{total:,} messages, indexed at {(time.process_time() - began) / total * 1e6:.0f} µs each")
        for view in VIEWS:
            page, _, query = view.partition("?")
            times = []
            for _ in range(7):
                began = time.process_time()
                await Renderer(catalogue, Visit(lull, QueryParams(query))).page(page, "local")
                times.append(time.process_time() - began)
            print(f"{median(times) * 1000:7.1f} ms  {view}")


if __name__ == "__main__":
    asyncio.run(measure(int(sys.argv[1]) if len(sys.argv) > 1 else 100_000, "unread" in sys.argv[2:]))
