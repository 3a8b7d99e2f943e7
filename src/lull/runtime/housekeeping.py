"""The chores of a running Lull: the outbox, config.toml, checkpoints and retention."""

import asyncio
import json
from pathlib import Path

from pydantic import ValidationError

from lull.client.outbox import kept_files
from lull.core.draft import Draft
from lull.errors import BadInput
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.settings.fields import DAY, MINUTE, explain
from lull.settings.file import load_settings
from lull.settings.home import file_version
from lull.store.database import is_sound
from lull.store.gate import forget_deliveries
from lull.store.messages import prune_messages
from lull.store.search import index_some
from lull.store.spans import prune_spans

FILES_CHECKED_EVERY = 3.0
PRUNED_AT_ONCE = 500
SYSTEM_ZONE = Path("/etc/localtime")


async def empty_outbox(hub: Hub, inbox: Inbox) -> None:
    for path in kept_files(hub.home):
        try:
            kept = json.loads(path.read_bytes())
            await inbox.submit(Draft.model_validate(kept["message"]), sent_at=float(kept["sent_at"]))
        except (ValueError, KeyError, TypeError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else "it is damaged"
            aside = path.replace(path.with_suffix(".refused"))
            hub.health.problem("Outbox", f"A kept message was refused ({cause}). Read it in {aside}, then delete it.")
        else:
            path.unlink(missing_ok=True)


async def watch_files(hub: Hub, inbox: Inbox) -> None:
    """Take up edits to config.toml, a change of time zone, and what was kept while Lull was not answering."""
    seen = None
    while True:
        await asyncio.sleep(FILES_CHECKED_EVERY)
        if seen != (seen := (file_version(hub.home.config), file_version(SYSTEM_ZONE))):
            reload_settings(hub)
        await empty_outbox(hub, inbox)


def reload_settings(hub: Hub) -> None:
    try:
        hub.reconfigure(load_settings(hub.home))
    except BadInput as error:
        hub.health.problem("Settings", f"{error}. The last good settings stay in force until this is fixed.")
    else:
        hub.health.clear("Settings")


async def keep_saving(hub: Hub) -> None:
    while True:
        await asyncio.sleep(MINUTE)
        hub.checkpoint()
        while index_some(hub.db):
            await asyncio.sleep(0.05)


async def keep_pruning(hub: Hub) -> None:
    await asyncio.sleep(FILES_CHECKED_EVERY)
    while True:
        await check_database(hub)
        await prune(hub)
        await asyncio.sleep(DAY)


async def check_database(hub: Hub) -> None:
    if not await asyncio.to_thread(is_sound, hub.db.path):
        raise hub.db.mark_corrupt()


async def prune(hub: Hub) -> None:
    now, retention = hub.now(), hub.settings.retention
    prune_spans(hub.db, now - retention.activity)
    forget_deliveries(hub.db, 0, now - retention.messages)
    while prune_messages(hub.db, now - retention.messages, PRUNED_AT_ONCE):
        await asyncio.sleep(0)
