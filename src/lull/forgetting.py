"""Forgetting a period or an app: from memory, from the tables, and from the files."""

import asyncio
import re
from contextlib import closing, suppress
from functools import partial
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from lull.app import Lull
from lull.client.claim import claim
from lull.core.activity import Track
from lull.core.draft import LULL, STRATEGIST, Name
from lull.errors import BadInput
from lull.features.agents import store as agents
from lull.features.assistant.llm import store as model_calls
from lull.features.assistant.strategist import store as strategist
from lull.runtime.clock import SystemClock
from lull.runtime.period import END_OF_TIME, parse_period
from lull.runtime.topics import Topic
from lull.settings.fields import DAY
from lull.settings.file import load_settings
from lull.settings.home import Home
from lull.store import gate, messages, spans
from lull.store.database import Database
from lull.store.search import scrub_index
from lull.text import count

FORGOTTEN = "[forgotten]"
REPORTS_LOOK_BACK = 8 * DAY
"""A briefing or a review may quote anything from so long before it."""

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
    if what.everything:
        lull.ambient.forget_undated()
    if what.app:
        return _forget_app(lull, what.app.strip())
    return _forget_period(lull, *parse_period(what.since, what.before, lull.hub.now(), lull.hub.settings.zone))


def forget_without_server(home: Home, what: Forgetting) -> str:
    async def on_a_loop(db: Database) -> str:
        return forget(Lull(home, load_settings(home), db, SystemClock()), what)

    with claim(home), closing(Database(home.database)) as db:
        return asyncio.run(on_a_loop(db))


def _forget_period(lull: Lull, start: float, end: float) -> str:
    hub, db = lull.hub, lull.hub.db
    flush_open_spans(lull)
    with db.transaction():
        stretches = sum(spans.forget_spans(db, track, start, end) for track in Track)
        ids = messages.forget_messages(db, start, end) + messages.forget_reports(db, end, end + REPORTS_LOOK_BACK)
        gate.forget_deliveries(db, start, end)
        agents.forget_runs(db, start, end)
    hub.reload()
    for id in ids:
        lull.delivery.retract(id)
    for service in (lull.ambient, lull.timing, lull.assistant, lull.goals, lull.scheduler):
        service.forget_period(start, end)
    _forget_kept_files(hub.home, start, end)
    _scrub(lull)
    gone = f"{count(len(ids), 'message')}, {count(stretches, 'span')} of the timeline"
    return f"Forgot {gone}, and all else from that time."


def _forget_app(lull: Lull, app: str) -> str:
    if not app:
        raise BadInput("app: is empty")
    flush_open_spans(lull)
    db = lull.hub.db
    name = re.escape(re.sub(r"(?i)\.exe$", "", app) or app)
    leave_out = partial(re.compile(rf"(?<!\w){name}(\.exe)?(?!\w)", re.IGNORECASE).sub, FORGOTTEN)
    with db.transaction():
        stays = spans.forget_app(db, app)
        for sender in (LULL, STRATEGIST):
            messages.reword(db, sender, leave_out)
        strategist.reword_advice(db, leave_out)
        model_calls.forget_texts(db, 0, END_OF_TIME)  # Any prompt may have named it.
    lull.timing.forget_app(app)
    lull.hub.announce(Topic.MESSAGES)
    _scrub(lull)
    return f"Forgot {count(stays, 'stay')} in {app}. To keep it out from now on, add it to the privacy settings."


def _forget_kept_files(home: Home, start: float, end: float) -> None:
    """What was sent while Lull was down."""
    for path in (*home.outbox.glob("*"), *home.agent_reports.glob("*")):
        with suppress(FileNotFoundError):  # It has just been sent.
            if start <= path.stat().st_mtime < end:
                path.unlink()


def flush_open_spans(lull: Lull) -> None:
    """A span that is still open would be saved again from its beginning."""
    lull.hub.activity.pause(lull.hub.engine.now)
    lull.hub.checkpoint()


def _scrub(lull: Lull) -> None:
    scrub_index(lull.hub.db)
    lull.hub.db.scrub()
    lull.hub.announce(Topic.STATE)
