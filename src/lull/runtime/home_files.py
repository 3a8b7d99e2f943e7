"""Takes up what changes in the home while Lull runs: config.toml, the time zone and the outbox."""

import asyncio
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from lull.client.outbox import kept_files
from lull.core.draft import Draft
from lull.errors import BadInput, LullError
from lull.runtime.checks import Check, Checkup, attempt
from lull.runtime.forgotten import (
    Erasure,
    Forgotten,
    ForgottenNote,
    ForgottenPeriod,
    ForgottenQuotes,
    Kept,
    Plan,
    counted,
)
from lull.runtime.health import Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import Service
from lull.settings.fields import explain
from lull.settings.file import load_settings
from lull.settings.home import Home, file_version
from lull.store.unfinished import leftovers, remove_leftover

FILES_CHECKED_EVERY = 3.0
SYSTEM_ZONE = Path("/etc/localtime")


class HomeFiles(Service):
    """The service that polls the home, reloads changed settings and submits what is in the outbox."""

    part = Part.FILES
    checks_this_machine = True

    def __init__(self, hub: Hub, inbox: Inbox) -> None:
        self._hub = hub
        self._inbox = inbox

    async def run(self) -> None:
        seen = None
        while True:
            await asyncio.sleep(FILES_CHECKED_EVERY)
            if seen != (seen := (file_version(self._hub.home.config), file_version(SYSTEM_ZONE))):
                self.reload_settings()
            await self.empty_outbox()

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        yield attempt(Part.HOME, partial(_check_home, checkup.home))

    def forget(self, what: Forgotten) -> Plan:
        home = self._hub.home
        if isinstance(what, ForgottenNote | ForgottenQuotes):
            return
        if isinstance(what, ForgottenPeriod):
            waiting = [p for p in (*home.outbox.glob("*"), *home.agent_reports.glob("*")) if _was_written_in(what, p)]
            yield Erasure(counted(len(waiting), "message", "sent while Lull was down"), partial(_delete, waiting))
        for folder in leftovers(home):
            description = f"the copy that an interrupted export, backup or restore left in {folder}"
            yield Erasure(description, partial(remove_leftover, home, folder))
        for folder in sorted(home.data_dir.glob("before-restore-*")):
            yield Kept(f"the older copy of your data in {folder}, until you delete that folder")

    def reload_settings(self) -> None:
        hub = self._hub
        try:
            hub.reconfigure(load_settings(hub.home))
        except BadInput as error:
            hub.health.problem(Part.SETTINGS, f"{error}. The last good settings stay in force until this is fixed.")
        else:
            hub.health.clear(Part.SETTINGS)

    async def empty_outbox(self) -> None:
        for path in kept_files(self._hub.home):
            try:
                kept = json.loads(path.read_bytes())
                await self._inbox.submit(Draft.model_validate(kept["message"]), sent_at=float(kept["sent_at"]))
            except (ValueError, KeyError, TypeError) as error:
                cause = explain(error) if isinstance(error, ValidationError) else "it is damaged"
                aside = path.replace(path.with_suffix(".refused"))
                notice = f"A kept message was refused ({cause}). Read it in {aside}, then delete it."
                self._hub.health.problem(Part.OUTBOX, notice)
            else:
                path.unlink(missing_ok=True)


def _was_written_in(period: ForgottenPeriod, path: Path) -> bool:
    try:
        return path.stat().st_mtime in period
    except FileNotFoundError:  # It has just been sent.
        return False


def _delete(paths: list[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)


def _check_home(home: Home) -> str:
    existing = next(folder for folder in (home.data_dir, *home.data_dir.parents) if folder.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise LullError(f"{existing} is no folder that Lull can write in. Make it one, or set LULL_HOME")
    for file in (home.token, home.secrets):
        if os.name == "posix" and file.exists() and file.stat().st_mode & 0o077:
            raise LullError(f"Others can read {file}. Run `chmod 600 '{file}'`")
    if home.database.exists():
        try:
            with closing(sqlite3.connect(f"{home.database.absolute().as_uri()}?mode=ro", uri=True)) as db:
                db.execute("SELECT count(*) FROM sqlite_master")
        except sqlite3.DatabaseError as error:
            raise LullError(f"{home.database} cannot be read ({error}). `lull restore` puts a backup back") from error
    return f"Data is in {home.data_dir}."
