"""Looks after stored messages and the timeline: saves and indexes them, prunes the old, and forgets on request."""

import asyncio
import time
from functools import partial

from lull.core.activity import Track
from lull.core.vocabulary import LONG_AGO
from lull.runtime import history_plans as plans
from lull.runtime.delivery import DeliveryService
from lull.runtime.forgotten import (
    Erasure,
    Forgotten,
    ForgottenApp,
    ForgottenNote,
    ForgottenPeriod,
    ForgottenQuotes,
    ForgottenTitles,
    Kept,
    Plan,
)
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.service import Service
from lull.runtime.topics import Topic
from lull.settings.fields import DAY, MINUTE
from lull.settings.retention import SHORTEST, too_short
from lull.settings.schema import Settings
from lull.store import messages, spans
from lull.store.database import is_sound
from lull.store.rows import Rows
from lull.store.search import index_some
from lull.store.unfinished import leftovers, remove_leftover
from lull.system.processes import return_free_memory

FIRST_PRUNED_AFTER = 3.0
PRUNED_AT_ONCE = 500


class History(Service):
    """The service for stored messages and the timeline. It also checks the database for damage each day."""

    part = Part.RETENTION

    def __init__(self, hub: Hub, delivery: DeliveryService) -> None:
        self._hub = hub
        self._delivery = delivery
        self._warn_of_short_retention(hub.settings)
        hub.on_settings.append(self._warn_of_short_retention)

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
        hub = self._hub
        match what:
            case ForgottenPeriod():
                yield from plans.of_messages(hub, self._delivery, what)
                yield from plans.of_timeline(hub, what)
            case ForgottenApp():
                yield from plans.of_app(hub.db, what)
            case ForgottenTitles():
                yield from plans.of_titles(hub.db)
            case ForgottenNote():
                yield Kept("", spans.names_outside(hub.db, Track.MEETING, 0, 0))
            case ForgottenQuotes():
                yield from plans.of_quotes(hub.db, what)
        yield Erasure("", partial(hub.announce, Topic.MESSAGES))

    async def check_database(self) -> None:
        if not await asyncio.to_thread(is_sound, self._hub.db.path):
            raise self._hub.db.mark_corrupt()

    async def prune(self) -> None:
        hub, db, retention = self._hub, self._hub.db, self._hub.settings.retention
        spans.ended_before(db, hub.retention.horizon(retention.activity)).delete()
        horizon = hub.retention.horizon(retention.messages)
        Rows.between(db, "deliveries", "at", LONG_AGO, horizon).delete()
        while messages.prune_messages(db, horizon, PRUNED_AT_ONCE):
            await asyncio.sleep(0)
        for folder in leftovers(hub.home):
            if folder.stat().st_mtime < time.time() - DAY:  # A younger one may be a backup in progress.
                remove_leftover(hub.home, folder)

    def _warn_of_short_retention(self, settings: Settings) -> None:
        hub, key = self._hub, Part.RETENTION.of("too short")
        if short := [too_short(name, kept) for name, kept in settings.retentions.items() if kept < SHORTEST]:
            hub.health.problem(key, f"{'. '.join(short)}. Until then Lull removes nothing by that setting.")
        else:
            hub.health.clear(key)

    async def _keep_saving(self) -> None:
        while True:
            await asyncio.sleep(MINUTE)
            self._hub.checkpoint()
            while index_some(self._hub.db):
                await asyncio.sleep(0.05)
            return_free_memory()
