"""Sends a message for each new thing that waits on GitHub, and withdraws it once it is settled there."""

import asyncio
import time
from collections.abc import Iterator

from lull.core.draft import Draft
from lull.core.matching import Wording, first_match
from lull.core.vocabulary import LONG_AGO
from lull.errors import LullError
from lull.features.github.search import (
    MOST_PAGES,
    PAGE_SIZE,
    SENDER,
    Concern,
    RateLimited,
    Reason,
    SearchResult,
    search,
    signed_in_as,
)
from lull.runtime.checks import Check, Checkup, judged, not_set_up
from lull.runtime.forgotten import Forgotten, Plan
from lull.runtime.health import Condition, Part
from lull.runtime.hub import Hub
from lull.runtime.inbox import Inbox
from lull.runtime.service import PollingService
from lull.runtime.topics import Topic
from lull.settings.fields import MINUTE
from lull.store.database import Database
from lull.store.messages import ids_with_key, list_messages
from lull.store.values import read_value, write_value
from lull.text import count, sentence

ASKED_EVERY = 5 * MINUTE
"""Each time takes five runs of `gh`, which is the most that anything costs an idle Lull."""
SETTLED = "It was settled on GitHub."
SWITCHED_OFF = "GitHub was switched off in the settings."
NOT_ENABLED = "To hear of reviews, your pull requests and your issues, set enabled = true under [github]."

_ANNOUNCED = "github_announced"


class GitHubService(PollingService):
    part = Part.GITHUB

    def __init__(self, hub: Hub, inbox: Inbox) -> None:
        super().__init__(hub)
        self._inbox = inbox
        self._concerns: dict[str, Concern] = {}
        self._announced: set[str] = _load_announced(hub.db)
        """The keys of those that have had their message, so that neither a restart nor forgetting repeats it."""
        self._asked_at, self._wait = LONG_AGO, 0.0
        self._turn = asyncio.Lock()

    @property
    def concerns(self) -> list[Concern]:
        """Each pull request or issue once, for its most pressing reason. What a rule drops is left out."""
        wanted = [concern for concern in self._concerns.values() if not self._is_dropped(concern)]
        in_order = [concern for reason in Reason for concern in wanted if concern.reason is reason]
        first = {concern.url: concern for concern in reversed(in_order)}
        return [concern for concern in in_order if concern is first[concern.url]]

    @property
    def problems(self) -> list[str]:
        condition = self._hub.health.get(self.part)
        if self._hub.settings.github.enabled and (condition is None or condition.level == "off"):
            return ["GitHub: Not read yet."]
        return [f"GitHub: {condition.detail}"] if condition and condition.level == "problem" else []

    async def poll(self) -> float | None:
        """A report calls this too, and so waits for a look that is under way."""
        hub = self._hub
        async with self._turn:
            if not hub.settings.github.enabled:
                hub.health.off(self.part, NOT_ENABLED)
                await self._settle(set(self._announced), SWITCHED_OFF)
                return None
            # Neither a report nor a change of settings may cut short the wait that GitHub asked for.
            if 0 <= (waited := hub.now() - self._asked_at) < self._wait - 1:
                return self._wait - waited
            await self.look()
            return self._wait

    async def look(self) -> None:
        """What was found before a failure still counts, and nothing is withdrawn for a search that failed."""
        hub = self._hub
        self._asked_at, self._wait = hub.now(), ASKED_EVERY
        doubts = []
        try:
            for reason in Reason:
                found = await search(reason, hub.now())
                await self.take(reason, found)
                if found.total > MOST_PAGES * PAGE_SIZE:
                    doubts.append(f"Of {found.total:,} under “{reason.label}”, Lull follows only the newest.")
                elif not found.is_whole:
                    doubts.append("GitHub's answer was incomplete, so there may be more. Lull will ask again.")
        except LullError as error:
            self._wait = max(self._wait, error.wait) if isinstance(error, RateLimited) else self._wait
            doubts = [sentence(str(error))]
        if doubts:
            hub.health.problem(self.part, doubts[0])
        else:
            hub.health.ok(self.part, f"{count(len(self.concerns), 'thing')} waiting for you.")

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        yield _check_login() if checkup.settings.github.enabled else not_set_up(cls.part, NOT_ENABLED)

    def forget(self, what: Forgotten) -> Plan:
        """Besides its messages, it stores only hashes."""
        return ()

    async def take(self, reason: Reason, found: SearchResult) -> None:
        """Bring the messages in step with one search."""
        current = {concern.key: concern for concern in found.concerns}
        self._concerns |= current
        for key, concern in reversed(current.items()):
            if key not in self._announced:
                await self._inbox.submit(_draft(concern))
                self._save(self._announced | {key})
        if found.is_whole:
            await self._settle({key for key in self._announced if reason.owns(key)} - current.keys(), SETTLED)
        self._hub.announce(Topic.GITHUB)

    def _is_dropped(self, concern: Concern) -> bool:
        match = first_match(self._hub.settings.rules, Wording(SENDER, concern.reason.label, concern.text))
        return match is not None and match.rule.drop

    async def _settle(self, keys: set[str], why: str) -> None:
        if keys:
            ids = [id for key in keys for id in ids_with_key(self._hub.db, SENDER, key)]
            await self._inbox.withdraw(*ids, reason=why)
            self._concerns = {key: concern for key, concern in self._concerns.items() if key not in keys}
            self._save(self._announced - keys)

    def _save(self, announced: set[str]) -> None:
        write_value(self._hub.db, _ANNOUNCED, sorted(announced))
        self._announced = announced


def _load_announced(db: Database) -> set[str]:
    """A crash may have come between the last message and the note of it. One that was settled is never unread."""
    keys = [message.key or "" for message in list_messages(db, 1, sender=SENDER, unread=True)]
    noted = set(read_value(db, _ANNOUNCED) or ())
    if unnoted := {key for key in keys if any(each.owns(key) for each in Reason)} - noted:
        write_value(db, _ANNOUNCED, sorted(noted | unnoted))  # After another crash it would no longer be the last.
    return noted | unnoted


def _draft(concern: Concern) -> Draft:
    return Draft(
        title=concern.reason.label,
        content=concern.text,
        urgency=concern.reason.urgency,
        sender=SENDER,
        key=concern.key,
        url=concern.url,
    )


async def _check_login() -> list[Condition]:
    try:
        return [Condition(Part.GITHUB.label, "ok", f"`gh` is signed in as {await signed_in_as(time.time())}.")]
    except LullError as error:
        return [judged(Part.GITHUB, str(error))]
