"""Looks after stored messages and the timeline: saves and indexes them, prunes the old, and forgets on request."""

import asyncio
from functools import partial

from lull.core.activity import Track
from lull.core.draft import LULL, STRATEGIST
from lull.runtime.delivery import DeliveryService
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenApp, Plan
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import DAY, MINUTE
from lull.store import messages, spans
from lull.store.database import is_sound
from lull.store.gate import forget_deliveries
from lull.store.rows import Rows
from lull.store.search import index_some
from lull.text import count

FIRST_PRUNED_AFTER = 3.0
PRUNED_AT_ONCE = 500
REPORTS_LOOK_BACK = 8 * DAY
"""A briefing or a review may quote anything from so long before it."""


class History(Service):
    part = Part.RETENTION

    def __init__(self, hub: Hub, delivery: DeliveryService) -> None:
        self._hub = hub
        self._delivery = delivery

    async def run(self) -> None:
        saving = self._hub.spawn(Part.CHECKPOINTS, self._keep_saving())
        try:
            await asyncio.sleep(FIRST_PRUNED_AFTER)
            while True:
                await self.check_database()
                await self.prune()
                await asyncio.sleep(DAY)
        finally:
            saving.cancel()

    def forget(self, what: Forgotten) -> Plan:
        if isinstance(what, ForgottenApp):
            return [Erasure("the stays", partial(self._erase, what))]
        arrived = Rows.between(self._hub.db, "messages", "created_at", what.start, what.end)
        return [Erasure(count(arrived.size(), "message"), partial(self._erase, what))]

    def _erase(self, what: Forgotten) -> None:
        hub, db = self._hub, self._hub.db
        if isinstance(what, ForgottenApp):
            with db.transaction():
                spans.forget_app(db, what.name)
                for sender in (LULL, STRATEGIST):
                    messages.reword(db, sender, what.redact)
            hub.announce(Topic.MESSAGES)
            return
        with db.transaction():
            for track in Track:
                spans.forget_spans(db, track, what.start, what.end)
            ids = messages.forget_messages(db, what.start, what.end)
            ids += messages.forget_reports(db, what.end, what.end + REPORTS_LOOK_BACK)
            forget_deliveries(db, what.start, what.end)
        hub.reload()
        for id in ids:
            self._delivery.retract(id)

    async def check_database(self) -> None:
        if not await asyncio.to_thread(is_sound, self._hub.db.path):
            raise self._hub.db.mark_corrupt()

    async def prune(self) -> None:
        db, now, retention = self._hub.db, self._hub.now(), self._hub.settings.retention
        spans.prune_spans(db, now - retention.activity)
        forget_deliveries(db, 0, now - retention.messages)
        while messages.prune_messages(db, now - retention.messages, PRUNED_AT_ONCE):
            await asyncio.sleep(0)

    async def _keep_saving(self) -> None:
        while True:
            await asyncio.sleep(MINUTE)
            self._hub.checkpoint()
            while index_some(self._hub.db):
                await asyncio.sleep(0.05)
