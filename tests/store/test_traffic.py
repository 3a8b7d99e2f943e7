import random
import re
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import UTC

import pytest

from lull.core.days import local_date
from lull.core.requests import ChannelKind
from lull.errors import LullError
from lull.settings.fields import DAY
from lull.store.database import MIGRATIONS, Database
from lull.store.traffic import passages_between, traffic_between
from tests.support.cockpit_scenes import choose_mode, status_of
from tests.support.servers import TUESDAY_AT_TEN, Screen

TUESDAY = TUESDAY_AT_TEN - 10 * 3600


class UnreliableScreen(Screen):
    def __init__(self, clock, chance):
        super().__init__()
        self._clock, self._chance = clock, chance
        self.confirmed = Counter()
        self.first_shown = {}

    async def show(self, popup):
        if self._chance.random() < 0.2:
            raise LullError("the pop-up failed")
        self.confirmed[local_date(self._clock.time, UTC)] += 1
        for item in popup.items:
            self.first_shown.setdefault(item.id, self._clock.time)


async def figures(live, panel, day):
    page = (await live.api.get(f"/cockpit/panels/{panel}", params={"date": day})).text
    found = dict(re.findall(r"<dt>([\w -]+)</dt><dd>(\d+)</dd>", page))
    return int(found.get("Pop-ups", 0)), int(found.get("Held back", 0))


@pytest.mark.parametrize("seed", range(4))
async def test_todays_totals_are_the_confirmed_pop_ups_whatever_is_snoozed_and_when(live, seed):
    chance = random.Random(seed)
    screen = UnreliableScreen(live.clock, chance)
    live.lull.delivery.attach("screen", "local", ChannelKind.DESKTOP, screen)
    await choose_mode(live, "active")
    arrived = {}
    for midnight in (TUESDAY + DAY, TUESDAY + 2 * DAY, TUESDAY + 3 * DAY):
        await live.wait(f"{midnight - 1800 - live.clock.time:.0f}s")
        for _ in range(14):
            shown = [id for id in arrived if status_of(live, {"id": id}) == "delivered"]
            if shown and chance.random() < 0.4:
                await live.lull.inbox.snooze([chance.choice(shown)], chance.choice([60, 900, 3600]))
            elif chance.random() < 0.2:
                await live.api.put("/api/focus", json={"duration": "20m"})
            else:
                message = await live.send(
                    f"number {len(arrived)}", urgency=chance.randint(3, 5), sender=str(len(arrived))
                )
                arrived[message["id"]] = live.clock.time
                if chance.random() < 0.2:
                    await live.hub.settled()
                    await live.lull.inbox.mark_read(message["id"])
            await live.wait(f"{chance.choice([1, 90, 600])}s")

    rows = live.hub.db.query("SELECT id, created_at FROM messages")  # With Lull's own reports.
    held_back = Counter(local_date(at, UTC) for id, at in rows if screen.first_shown.get(id, at + 60) - at >= 60)
    days = [local_date(at, UTC) for at in range(int(TUESDAY), int(live.clock.time), int(DAY))]
    assert len(screen.confirmed) >= 3
    assert [await figures(live, "day", day) for day in days] == [(screen.confirmed[d], held_back[d]) for d in days]
    assert await figures(live, "week", days[0]) == (screen.confirmed.total(), held_back.total())


async def test_a_snooze_leaves_the_first_wait_on_the_timeline_and_begins_another(live):
    live.screen()
    message = await live.send(urgency=5)
    await live.wait("5m")
    await live.lull.inbox.snooze([message["id"]])

    waits = [(p.arrived_at, p.ended_at) for p in passages_between(live.hub.db, TUESDAY, TUESDAY + DAY, 10)]
    assert waits == [(TUESDAY_AT_TEN, TUESDAY_AT_TEN), (TUESDAY_AT_TEN + 300, None)]


def test_pop_ups_from_before_confirmations_were_recorded_are_found_even_if_snoozed(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        for migration in sorted(MIGRATIONS.glob("*.sql"))[:8]:
            old.executescript(migration.read_text())
        old.execute("PRAGMA user_version=8")
        attempts = [("failed", 90), ("snoozed", 100), ("shown", 500), ("failed again", 690)]
        old.executemany("INSERT INTO deliveries VALUES (?, ?, '', '', '')", attempts)
        required = [row[1] for row in old.execute("PRAGMA table_info(messages)") if row[3]]
        for given in (
            {"id": "a", "reminder": 1, "history": '[[101, "delivered", "Urgent."], [110, "held", "Snoozed."]]'},
            {"id": "b", "history": "[]", "delivery_id": "shown", "delivered_at": 501},
            {"id": "c", "reminder": 1, "history": '[[700, "delivered", "You read it in the inbox."]]'},
        ):
            row = dict.fromkeys(required, 0) | {"created_at": 80} | given
            old.execute(f"INSERT INTO messages ({','.join(row)}) VALUES ({','.join('?' * len(row))})", [*row.values()])
        old.commit()

    with closing(Database(tmp_path / "old.db")) as db:
        assert [traffic_between(db, *period) for period in ((0, 200), (200, 1000))] == [(3, 2, 1), (0, 0, 1)]
