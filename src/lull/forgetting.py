"""Forgetting: every service plans its part, the user reads the plan, and then that plan is carried out."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from lull.app import Lull
from lull.client.claim import claim
from lull.core.activity import Track
from lull.core.days import local_date
from lull.core.draft import Name
from lull.errors import BadInput
from lull.runtime.clock import SystemClock
from lull.runtime.forgotten import (
    Erasure,
    Forgotten,
    ForgottenApp,
    ForgottenNote,
    ForgottenPeriod,
    ForgottenQuotes,
    ForgottenTitles,
    Kept,
    counted,
)
from lull.runtime.period import parse_period
from lull.runtime.quotes import Quote, Redactor
from lull.runtime.topics import Topic
from lull.settings.fields import DAY
from lull.settings.file import load_settings
from lull.settings.home import Home
from lull.settings.retention import MONTH, say_retention
from lull.settings.schema import RetentionSettings
from lull.store.database import Database
from lull.store.messages import ended_messages
from lull.store.rows import Rows
from lull.store.search import scrub_index
from lull.store.spans import ended_before, has_spans, stored_apps
from lull.text import say_duration, shorten

TypedTime = Annotated[Name | None, Field(description="A date, a date and time, or how long ago, such as 2h.")]
Answer = dict[str, Any]


class Forgetting(BaseModel):
    model_config = ConfigDict(extra="forbid")

    since: TypedTime = None
    before: TypedTime = None
    everything: bool = False
    app: Name | None = None
    titles: bool = Field(False, description="Every stored window title.")
    expect: Name | None = Field(None, description="From a preview. Nothing is erased if the plan has changed since.")

    @model_validator(mode="after")
    def _names_one_thing(self) -> Self:
        if [bool(self.since or self.before), self.everything, bool(self.app), self.titles].count(True) != 1:
            raise ValueError("name one thing to forget: a period, an app, window titles, or everything")
        return self


@dataclass(frozen=True)
class FullPlan:
    """The plans of all services. It holds only while nothing else runs, so never `await` before carrying it out."""

    erasures: list[Erasure]
    keeps: list[str]

    @property
    def erases(self) -> list[str]:
        return [erasure.description for erasure in self.erasures if erasure.description]

    @property
    def digest(self) -> str:
        return sha256(repr(self.erases).encode()).hexdigest()[:16]

    def carry_out(self) -> None:
        for erasure in self.erasures:
            erasure.erase()


async def preview(lull: Lull, what: Forgetting) -> Answer:
    """What would go and what would stay, and the request that erases exactly that."""
    forgotten = _resolve(what, lull)
    plan, request = _plan(lull, forgotten), what.model_dump(exclude_defaults=True)
    if isinstance(forgotten, ForgottenPeriod):  # "2h" must not move on while the user reads.
        for name, at in (("since", forgotten.start), ("before", forgotten.end)):
            if request.get(name):
                request[name] = datetime.fromtimestamp(at, lull.hub.settings.zone).isoformat()
    lines = [f"Forgetting {_say(forgotten, what, lull)} erases:", *_listed(plan.erases or ["nothing"])]
    if plan.keeps:
        lines += ["", "These stay:", *_listed(plan.keeps)]
    return {
        "erases": plan.erases,
        "keeps": plan.keeps,
        "question": "\n".join([*lines, "", "This cannot be undone. Forget it?"]),
        "request": {**request, "expect": plan.digest},
    }


async def forget(lull: Lull, what: Forgetting) -> Answer:
    hub, forgotten = lull.hub, _resolve(what, lull)
    hub.flush_open_spans()
    if isinstance(forgotten, ForgottenPeriod) and what.expect is None:
        _refuse_minutes_for_months(what.before or "", forgotten, lull)
    plan = _plan(lull, forgotten)
    if what.expect not in (None, plan.digest):
        raise BadInput("What would go has changed since you were shown the list, so nothing was erased. Ask again")
    plan.carry_out()
    scrub_index(hub.db)
    hub.db.scrub()
    hub.announce(Topic.STATE)
    done = f"Forgot {'; '.join(plan.erases)}." if plan.erases else "There was nothing to forget."
    if isinstance(forgotten, ForgottenApp):
        done += " To keep it out from now on, add it to the privacy settings."
    return {"done": done, "erases": plan.erases, "keeps": plan.keeps}


@contextmanager
def redacting_note(lull: Lull, id: int) -> Iterator[None]:
    """Once the block has deleted or reworded a note, redact what quoted its old words."""
    plan, db = _plan(lull, ForgottenNote(id)), lull.hub.db
    yield
    plan.carry_out()
    if plan.erases:  # SQLite overwrites what is deleted, so the file needs no rewriting for so little.
        scrub_index(db)
        db.query("PRAGMA wal_checkpoint(TRUNCATE)")


def preview_retention(lull: Lull, wanted: RetentionSettings) -> Answer:
    """What shorter times would erase. There is a question only if that is anything."""
    hub, erases = lull.hub, []
    db, kept = hub.db, hub.settings.retention
    hub.checkpoint()
    if wanted.messages != kept.messages:
        old = ended_messages(db, hub.retention.horizon(wanted.messages)).size()
        erases.append(counted(old, "message", f"older than {say_retention(wanted.messages)}"))
    if wanted.activity != kept.activity:
        horizon, age = hub.retention.horizon(wanted.activity), f"older than {say_retention(wanted.activity)}"
        days = {local_date(ms / 1000, hub.settings.zone) for (ms,) in ended_before(db, horizon).select("start_ms")}
        erases.append(counted(len(days), "day", f"of the timeline, {age}"))
        unseen = lull.ambient.knowledge.places_unseen_since(horizon)
        erases.append(counted(len(unseen), "place", f"not visited for {say_retention(wanted.activity)}"))
    erases = [description for description in erases if description]
    question = "\n".join(["This erases:", *_listed(erases), "", "This cannot be undone. Save it?"])
    return {"erases": erases, "question": question if erases else None}


def without_server(home: Home, action: Callable[[Lull, Forgetting], Awaitable[Answer]], what: Forgetting) -> Answer:
    """Run `preview` or `forget` on the files."""

    async def on_a_loop(db: Database) -> Answer:
        return await action(Lull(home, load_settings(home), db, SystemClock()), what)

    home.create()
    with claim(home), closing(Database(home.database)) as db:
        return asyncio.run(on_a_loop(db))


def _plan(lull: Lull, what: Forgotten) -> FullPlan:
    lull.hub.checkpoint()
    steps = [step for service in lull.services for step in service.forget(what)]
    erasures, kept = [s for s in steps if isinstance(s, Erasure)], [s for s in steps if isinstance(s, Kept)]
    if isinstance(what, ForgottenApp) and not any(erasure.quotes for erasure in erasures):
        raise _no_such_app(what.name, stored_apps(lull.hub.db))
    staying = {name for each in kept for name in each.names}
    if texts := [_narrowed(quote, staying) for erasure in erasures for quote in erasure.quotes]:
        to_user = Redactor(quote for quote in texts if not quote.only_to_model)
        quotes = ForgottenQuotes(to_user, Redactor(texts), what if isinstance(what, ForgottenPeriod) else None)
        erasures += [step for service in lull.services for step in service.forget(quotes) if isinstance(step, Erasure)]
    return FullPlan(erasures, [each.description for each in kept if each.description])


def _refuse_minutes_for_months(before: str, period: ForgottenPeriod, lull: Lull) -> None:
    """`--before 6m --yes` shows no list. Refuse it if it would take earlier days that six months would keep."""
    if not (typed := re.fullmatch(r"(\d{1,3}) ?m(?: ago)?", before.strip().lower())):
        return
    db, now, number = lull.hub.db, lull.hub.now(), int(typed[1])
    start, end = now - number * MONTH, now - DAY
    if period.start < start < end and (
        has_spans(db, Track.STATE, start, end) or Rows.between(db, "messages", "created_at", start, end).size()
    ):
        raise BadInput(
            f"before: “{before}” may be minutes or months, so nothing was erased. Write {number}min or {number}mo"
        )


def _narrowed(quote: Quote, staying: set[str]) -> Quote:
    return Quote(quote.text, *quote.if_shared) if quote.if_shared and quote.text in staying else quote


def _no_such_app(name: str, known: list[str]) -> BadInput:
    from difflib import get_close_matches

    by_lower, typed = {app.casefold(): app for app in known}, name.casefold()
    near = get_close_matches(typed, by_lower, 1) or [app for app in by_lower if typed in app]
    advice = f"Did you mean “{shorten(by_lower[near[0]], 60)}”?" if near else "Write its name as the timeline does"
    return BadInput(f"app: Lull has no record of “{shorten(name, 60)}”, so nothing was erased. {advice}")


def _resolve(what: Forgetting, lull: Lull) -> Forgotten:
    if what.titles:
        return ForgottenTitles()
    if not what.app:
        start, end = parse_period(what.since, what.before, lull.hub.now(), lull.hub.settings.zone)
        return ForgottenPeriod(start, end, what.everything)
    if not what.app.strip():
        raise BadInput("app: is empty")
    return ForgottenApp(what.app.strip())


def _say(forgotten: Forgotten, what: Forgetting, lull: Lull) -> str:
    def moment(at: float) -> str:
        local = datetime.fromtimestamp(at, lull.hub.settings.zone)
        return f"{local:%a} {local.day} {local:%b %Y, %H:%M}"

    if isinstance(forgotten, ForgottenApp):
        return f"the app “{shorten(forgotten.name, 60)}”"
    if not isinstance(forgotten, ForgottenPeriod):
        return "window titles"
    if forgotten.is_everything:
        return "everything"
    now = lull.hub.now()
    if not what.before and forgotten.start > now:
        return f"all from {moment(forgotten.start)} on"
    end = moment(forgotten.end) if what.before else "now"
    if not what.since and 0 < now - forgotten.end < DAY:  # "--before 6m" is easily meant as six months.
        end += f", which is only {say_duration(now - forgotten.end)} ago,"
    return f"{moment(forgotten.start)} to {end}" if what.since else f"all before {end}"


def _listed(descriptions: list[str]) -> list[str]:
    return [f"- {description}" for description in descriptions]
