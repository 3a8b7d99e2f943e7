"""Gives the engine the user's events. A calendar that cannot be read is served from its last good copy."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from lull.core.days import say_time
from lull.core.events import CalendarRead
from lull.core.vocabulary import CalendarEvent, EventKind
from lull.errors import BadInput, LullError
from lull.features.calendars import setup
from lull.features.calendars.forgetting import Blank, load_blanks, quotes_of, save_blanks, without_forgotten
from lull.features.calendars.reading import DAYS_AHEAD, CalendarReading, Query, merge, near
from lull.features.calendars.source import Source, describe, is_url
from lull.features.calendars.store import delete_copies, read_copies, save_copy
from lull.features.calendars.worker import read_in_process, sign_in_to_google
from lull.runtime.checks import Check, Checkup, judged, not_set_up
from lull.runtime.forgotten import Erasure, Forgotten, ForgottenNote, ForgottenPeriod, Kept, Plan, counted
from lull.runtime.health import Condition, Part
from lull.runtime.hub import Hub
from lull.runtime.quotes import REDACTED
from lull.runtime.service import PollingService
from lull.runtime.topics import Topic
from lull.settings.home import Home, file_version
from lull.settings.schema import Settings
from lull.text import shorten

NO_CALENDAR = "Lull knows of no meetings. Add a calendar with `lull calendar add`."
FILES_CHECKED_EVERY = 5.0
RETRY_AFTER = 60.0
"""A failed scan is retried once: just after waking, the network is often not up yet."""
_MAX_READERS = 4
_MAX_START_DELAY = 2.0


class _Copy(NamedTuple):
    read_at: float
    reading: CalendarReading


class CalendarService(PollingService):
    """Reads each calendar in a short-lived process, and merges their events for the engine."""

    part = Part.CALENDARS

    def __init__(self, hub: Hub) -> None:
        super().__init__(hub)
        self.on_change: list[Callable[[], None]] = []
        self._last_scan_inputs: object = None
        self.events: tuple[CalendarEvent, ...] = ()
        """From yesterday to two weeks ahead, by start."""
        self.sources: list[Source] = []
        self.consent_url: str | None = None
        """Google's page, while Lull waits for the user to answer it."""
        self._copies = {
            key: _Copy(at, CalendarReading.from_json(kept)) for key, (at, kept) in read_copies(hub.db).items()
        }
        self._blanks = load_blanks(hub.db)
        self._failing: set[str] = set()
        self._locks: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._readers = asyncio.Semaphore(_MAX_READERS)
        self._scanned = asyncio.Event()
        self._signing_in: asyncio.Task[None] | None = None

    @property
    def configured(self) -> bool:
        return bool(self._hub.settings.calendars)

    @property
    def problems(self) -> list[str]:
        """While there are any, a gap between `events` may not be free."""
        conditions = self._hub.health.of(Part.CALENDARS, Part.CALENDAR)
        return [f"{name}: {detail}" for name, level, detail in conditions if level == "problem"]

    @property
    def are_all_read(self) -> bool:
        return bool(self.sources) and all(source.digest in self._copies for source in self.sources)

    def between(self, start: float, end: float) -> list[CalendarEvent]:
        window = Query(start, end, self._hub.settings.zone)
        return [event for event in self.events if window.overlaps(event.start, event.end)]

    def upcoming(self, limit: int = 3) -> list[CalendarEvent]:
        now = self._hub.now()
        return [event for event in self.events if event.start > now and event.kind is not EventKind.FREE][:limit]

    async def poll(self) -> float | None:
        """Scans when the settings, the secrets or a calendar's file change. The scheduler runs the regular scans."""
        if self._last_scan_inputs != self._scan_inputs():
            self._apply_settings()
            self._last_scan_inputs = self._scan_inputs()
            self._hub.spawn(self.part, self.scan())
        return FILES_CHECKED_EVERY if self.configured else None

    @classmethod
    def check(cls, checkup: Checkup) -> Iterator[Check]:
        yield _check_calendars(checkup.home, checkup.settings)

    def forget(self, what: Forgotten) -> Plan:
        hub = self._hub
        if isinstance(what, ForgottenNote):
            yield Kept("", {event.title for event in self.events})
        if not isinstance(what, ForgottenPeriod):
            return
        blank, events = Blank(what.start, what.end, hub.now()), self._copied_events()
        going = [event for event in events if blank.covers(event) and event.title != REDACTED]
        description = counted(len(going), "event", f"in Lull's copy of your calendar: {_titles(going)}")
        quotes = [quote for event in going for quote in quotes_of(event, hub.settings.zone)]
        yield Erasure(description, partial(self._blank_out, blank), quotes)
        staying = [event for event in events if not blank.covers(event)]
        partly = [event for event in staying if event.start < min(what.end, hub.now()) and event.end > what.start]
        description = counted(len(partly), "event", f"only partly in the period: {_titles(partly)}")
        yield Kept(description, {event.title for event in staying})

    async def ready(self) -> None:
        """Wait briefly for calendars that have no copy yet, so that the first messages are judged against them."""
        all_known = len(self._copies) >= len(self._hub.settings.calendars)
        with suppress(TimeoutError):
            async with asyncio.timeout(0 if all_known else _MAX_START_DELAY):
                await self._scanned.wait()

    async def scan(self) -> None:
        """Read every calendar now. One that fails or hangs does not delay the others."""
        self._apply_settings()
        await asyncio.gather(*map(self._refresh, self.sources))
        self._scanned.set()

    async def add(self, typed: Source, *, overwrite: bool = False) -> tuple[Source, CalendarReading]:
        """Read the calendar, and save it only if that works."""
        hub = self._hub
        source = setup.prepare(hub.home, typed, hub.home.config_dir, overwrite=overwrite)
        reading = await read_in_process(source, near(hub.now(), hub.settings.zone, hub.settings.me))
        hub.reconfigure(setup.save(hub.home, source, overwrite=overwrite))
        self._apply_settings()
        self._keep(source, reading)
        return source, reading

    async def add_google(self, typed: Source, client_file: str, *, overwrite: bool = False) -> str:
        """Return the URL of Google's consent page, and add the calendar once the user has agreed there."""
        hub = self._hub
        source = setup.prepare(hub.home, typed, hub.home.config_dir, overwrite=overwrite)
        url, wait_for_secret = await sign_in_to_google(client_file)

        async def finish() -> None:
            try:
                await self.add(replace(source, secret=await wait_for_secret()), overwrite=overwrite)
            finally:
                if self.consent_url == url:
                    self.consent_url = None
                hub.announce(Topic.CALENDARS)

        if self._signing_in:
            self._signing_in.cancel()
        hub.health.clear(Part.GOOGLE_SIGN_IN)
        self._signing_in, self.consent_url = hub.spawn(Part.GOOGLE_SIGN_IN, finish()), url
        return url

    def remove(self, name: str) -> None:
        self._hub.reconfigure(setup.remove(self._hub.home, name))
        self._apply_settings()

    def _copied_events(self) -> list[CalendarEvent]:
        """`events` is empty until the service has run, as when `lull forget` works on the files."""
        return merge([copy.reading for copy in self._copies.values()])

    def _blank_out(self, blank: Blank) -> None:
        db = self._hub.db
        self._blanks.append(blank)
        with db.transaction():
            save_blanks(db, self._blanks)
            for key, (read_at, reading) in self._copies.items():
                self._copies[key] = copy = _Copy(read_at, without_forgotten(reading, [blank]))
                save_copy(db, key, read_at, copy.reading.to_json())
        self._publish()

    def _scan_inputs(self) -> object:
        settings = self._hub.settings
        files = [self._hub.home.secrets, *(Path(s.address) for s in self.sources if not is_url(s.address))]
        return settings.calendars, settings.timezone, settings.me, [file_version(file) for file in files]

    def _apply_settings(self) -> None:
        hub = self._hub
        sources = setup.configured(hub.home, hub.settings)
        for gone in {source.name for source in self.sources} - {source.name for source in sources}:
            hub.health.clear(Part.CALENDAR.of(gone))
        before, self.sources = self.sources, sources
        if sources != before:
            self._carry_over_copies(before)
            self._publish()
        if stale := self._copies.keys() - {source.digest for source in sources}:
            self._copies = {key: copy for key, copy in self._copies.items() if key not in stale}
            delete_copies(hub.db, stale)
        if sources:
            hub.health.clear(Part.CALENDARS)
        else:
            hub.health.off(Part.CALENDARS, NO_CALENDAR)

    def _carry_over_copies(self, before: list[Source]) -> None:
        """A calendar with a new name or a new address must not read as free until it has been read."""
        for new, old in product(self.sources, before):
            is_same = new.name == old.name or new.address == old.address
            if is_same and new.digest not in self._copies and (copy := self._copies.get(old.digest)):
                self._copies[new.digest] = copy
                save_copy(self._hub.db, new.digest, copy.read_at, copy.reading.to_json())

    async def _refresh(self, source: Source) -> None:
        hub = self._hub
        async with self._locks[source.digest], self._readers:
            try:
                outcome: CalendarReading | LullError = await read_in_process(
                    source, near(hub.now(), hub.settings.zone, hub.settings.me)
                )
            except LullError as error:
                outcome = error
        if source not in self.sources:
            return
        copy = self._copies.get(source.digest)
        # A missing END:VCALENDAR is an error only if the last copy had one.
        if isinstance(outcome, CalendarReading) and outcome.cut_off and copy and not copy.reading.cut_off:
            outcome = LullError("it is cut off: it has no END:VCALENDAR")
        if isinstance(outcome, CalendarReading):
            self._keep(source, outcome)
            return
        hub.health.problem(
            Part.CALENDAR.of(source.name), f"{source.as_sentence(str(outcome))} {self._describe_fallback(source)}"
        )
        if source.digest not in self._failing and not isinstance(outcome, BadInput):
            hub.spawn(Part.CALENDARS, self._retry(source))
        self._failing.add(source.digest)

    async def _retry(self, source: Source) -> None:
        await asyncio.sleep(RETRY_AFTER)
        if source in self.sources and source.digest in self._failing:
            await self._refresh(source)

    def _keep(self, source: Source, reading: CalendarReading) -> None:
        hub = self._hub
        self._failing.discard(source.digest)
        reading = without_forgotten(reading, self._blanks)
        before, self._copies[source.digest] = self._copies.get(source.digest), _Copy(hub.now(), reading)
        if before is None or before.reading != reading:
            self._publish()
        report = hub.health.problem if reading.past_limit else hub.health.ok
        report(Part.CALENDAR.of(source.name), describe(source, reading))
        save_copy(hub.db, source.digest, hub.now(), reading.to_json())

    def _describe_fallback(self, source: Source) -> str:
        copy, hub = self._copies.get(source.digest), self._hub
        if copy is None or hub.now() - copy.read_at > DAYS_AHEAD * 86400:
            return "Until then Lull does not know its meetings."
        return f"Lull goes by what it read at {say_time(copy.read_at, hub.now(), hub.settings.zone)}."

    def _publish(self) -> None:
        copies = filter(None, (self._copies.get(source.digest) for source in self.sources))
        events = tuple(merge([copy.reading for copy in copies]))
        if events != self.events:
            self.events = events
            self._hub.tell(CalendarRead(events))
            self._hub.announce(Topic.CALENDARS)
            for listener in self.on_change:
                listener()


def _titles(events: list[CalendarEvent]) -> str:
    titles = [f"“{shorten(event.title, 40)}”" for event in events]
    return ", ".join(titles[:5]) + (" and more" if titles[5:] else "")


async def _check_calendars(home: Home, settings: Settings) -> list[Condition]:
    async def check(source: Source) -> Condition:
        key = Part.CALENDAR.of(source.name)
        try:
            reading = await read_in_process(source, near(time.time(), settings.zone, settings.me))
        except LullError as error:
            return judged(key, source.as_sentence(str(error)))
        return Condition(key.label, "problem" if reading.past_limit else "ok", describe(source, reading))

    try:
        sources = setup.configured(home, settings)
    except LullError as error:
        return [judged(Part.CALENDARS, str(error))]
    return await asyncio.gather(*map(check, sources)) or await not_set_up(Part.CALENDARS, NO_CALENDAR)
