"""Forgetting a period or an app: from memory, from the tables, and from the files."""

import asyncio
from contextlib import closing
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from lull.app import Lull
from lull.client.claim import claim
from lull.core.draft import Name
from lull.errors import BadInput
from lull.runtime.clock import SystemClock
from lull.runtime.forgotten import Forgotten, ForgottenApp, ForgottenPeriod
from lull.runtime.period import parse_period
from lull.runtime.topics import Topic
from lull.settings.file import load_settings
from lull.settings.home import Home
from lull.store.database import Database
from lull.store.search import scrub_index

TypedTime = Annotated[Name | None, Field(description="A date, a date and time, or how long ago, such as 2h.")]


class Forgetting(BaseModel):
    model_config = ConfigDict(extra="forbid")

    since: TypedTime = None
    before: TypedTime = None
    everything: bool = False
    app: Name | None = None

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if [bool(self.since or self.before), self.everything, bool(self.app)].count(True) != 1:
            raise ValueError("name one thing to forget: a period, an app, or everything")
        return self


def forget(lull: Lull, what: Forgetting) -> str:
    """Returns what was done, in a sentence."""
    hub, forgotten = lull.hub, _resolve(what, lull)
    hub.flush_open_spans()
    plan = [step for service in lull.services for step in service.forget(forgotten)]
    for step in plan:
        step.erase()
    gone = ", ".join(step.description for step in plan if step.description)
    scrub_index(hub.db)
    hub.db.scrub()
    hub.announce(Topic.STATE)
    if isinstance(forgotten, ForgottenApp):
        return f"Forgot {gone} in {forgotten.name}. To keep it out from now on, add it to the privacy settings."
    return f"Forgot {gone}, and all else from that time."


def forget_without_server(home: Home, what: Forgetting) -> str:
    async def on_a_loop(db: Database) -> str:
        return forget(Lull(home, load_settings(home), db, SystemClock()), what)

    with claim(home), closing(Database(home.database)) as db:
        return asyncio.run(on_a_loop(db))


def _resolve(what: Forgetting, lull: Lull) -> Forgotten:
    if not what.app:
        start, end = parse_period(what.since, what.before, lull.hub.now(), lull.hub.settings.zone)
        return ForgottenPeriod(start, end, what.everything)
    if not what.app.strip():
        raise BadInput("app: is empty")
    return ForgottenApp(what.app.strip())
