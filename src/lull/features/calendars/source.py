"""A configured calendar, and the one function that reads any type of calendar."""

import hashlib
import io
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from lull.errors import BadInput, LullError
from lull.features.calendars.reading import CalendarReading, Query
from lull.text import count, printable, sentence

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.I)


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    """Safe to show and to log."""
    address: str = field(repr=False)
    """A path, a URL, or the id of a Google calendar."""
    type: str = "ics"
    username: str = ""
    secret: str = field(default="", repr=False)

    @classmethod
    def at(cls, address: str) -> "Source":
        """An ICS file or feed."""
        return cls(name_for(address), address)

    @property
    def label(self) -> str:
        return f"Calendar {self.name}"

    @property
    def where(self) -> str:
        """As much of the address as is safe to show."""
        has_secret = self.type == "ics" or "@" in self.address
        return name_for(self.address) if has_secret and is_url(self.address) else self.address

    @property
    def digest(self) -> str:
        """Identifies its cached copy. A change of password does not change it."""
        return hashlib.sha256(ascii((self.name, self.type, self.address, self.username)).encode()).hexdigest()

    def as_sentence(self, message: str) -> str:
        """An error or warning as a sentence, for places that already show the calendar's name."""
        return sentence(message.removeprefix(f"{self.label}: "))


def is_url(address: str) -> bool:
    return _SCHEME.match(address) is not None


def name_for(address: str) -> str:
    """A file's name or a feed's host, as the rest of a feed's address is a secret."""
    if is_url(address) and not address.startswith("file:"):
        return printable(re.split("[/?#]", address.partition("://")[2])[0].rpartition("@")[2])
    return printable(Path(address).name or address)


def describe(source: Source, reading: CalendarReading) -> str:
    """Summarise a scan: the number of events, and the first few warnings."""
    notes = [source.as_sentence(warning) for warning in reading.warnings[:3]]
    more = [f"`lull agenda` lists {len(reading.warnings) - 3} more such notes."] if len(reading.warnings) > 3 else []
    return " ".join([f"{count(len(reading.occurrences), 'event')} from yesterday to two weeks ahead.", *notes, *more])


def read_source(source: Source, query: Query) -> CalendarReading:
    """Blocks, and loads the parsers: the server calls `worker.read_in_process` instead."""
    try:
        reading = _read(source, query)
    except LullError as error:
        raise type(error)(f"{source.label}: {error}") from error
    reading.warnings = [f"{source.label}: {warning}" for warning in dict.fromkeys(reading.warnings)]
    return reading


def _read(source: Source, query: Query) -> CalendarReading:
    if not (source.address if source.type == "ics" else source.secret):
        raise BadInput(f"its secret is missing. Enter it with `lull calendar add --replace --name {source.name!r}`")
    if is_url(source.address):
        _check_url(source.address)
    elif "\0" in source.address:
        raise BadInput("its path holds a NUL character")
    if source.type == "caldav":
        from lull.features.calendars.caldav import read_caldav

        return read_caldav(source.address, source.username, source.secret, query)
    if source.type == "google":
        from lull.features.calendars.google import read_google
        from lull.features.calendars.google_consent import Grant

        return read_google(source.address, Grant.from_secret(source.secret), query)

    from lull.features.calendars.ics import read_file, read_stream

    if source.address.startswith("file://"):
        from urllib.request import url2pathname

        return read_file(Path(url2pathname(urlsplit(source.address).path)), query)
    if is_url(source.address):
        return read_stream(io.BytesIO(_download(source.address)), query)
    return read_file(Path(source.address), query)


def _download(url: str) -> bytes:
    from lull.system.http import request

    response = request(re.sub("(?i)^webcals?:", "https:", url), headers={"Accept": "text/calendar, */*"})
    if response.status in (401, 403, 404, 410):
        raise LullError(f"{response.summary}. The address may have been reset: copy it from the calendar again")
    if response.status != 200:
        raise LullError(f"{response.summary}. Try again later")
    return response.body


def _check_url(url: str) -> None:
    try:
        parts = urlsplit(url)
        reachable = parts.scheme in ("https", "http", "webcal", "webcals") and parts.hostname and parts.port != 0
    except ValueError:
        raise BadInput("its address is malformed. Copy it from the calendar again") from None
    if not reachable and parts.scheme != "file":
        raise BadInput("its address must be a path, or start with https:// or webcal:// and a host")
