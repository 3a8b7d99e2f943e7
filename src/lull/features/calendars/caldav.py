"""Reads a CalDAV account, or one calendar of it, with the caldav library.

Lull expands recurring events itself, because servers differ in whether and how they do it.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC
from typing import Any
from urllib.parse import unquote, urlsplit

from caldav.calendarobjectresource import Event, Todo
from caldav.collection import Calendar
from caldav.davclient import DAVClient
from caldav.davobject import DAVObject
from caldav.elements import cdav, dav
from caldav.elements.base import BaseElement
from caldav.lib.error import DAVError
from requests.auth import HTTPBasicAuth

from lull import limits
from lull.errors import BadInput, LullError
from lull.features.calendars.ics import read_ics
from lull.features.calendars.reading import CalendarReading, Query, too_large
from lull.system.http import Response, follow, require_encryption
from lull.system.requests_adapter import adapt
from lull.text import printable, shorten
from lull.times.instants import moment_at

_NAMESPACES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
_CALENDARS = "//d:response[.//d:resourcetype/c:calendar]"
# Leaves out task lists, and calendars that are marked as not affecting availability.
_BUSY_CALENDARS = f"{_CALENDARS}[.//c:comp/@name='VEVENT' or not(.//c:comp)][not(.//c:transparent)]"
_TASK_LISTS = f"{_CALENDARS}[.//c:comp/@name='VTODO' or not(.//c:comp)]"
_TWO_PART_SUFFIX = re.compile(r"\.(?:ac|com?|edu|gov?|net?|org?)\.[a-z]{2}$")


class _Transparency(BaseElement):
    tag = "{urn:ietf:params:xml:ns:caldav}schedule-calendar-transp"


class _Refused(LullError):
    """The server is up, but gave no CalDAV answer at this address."""

    def __init__(self, response: Response) -> None:
        super().__init__(f"{response.summary}, not as a CalDAV server. Check the address")
        self.response = response


def read_caldav(url: str, username: str, password: str, query: Query) -> CalendarReading:
    with _talking_to(url):
        if not (calendars := _Account(url, username, password).collections(_BUSY_CALENDARS, _CALENDARS)):
            raise BadInput("the server holds no calendar for this user. Check the address and the user name")
        return _read(calendars, query)


def download_todos(url: str, username: str, password: str) -> tuple[bytes, list[str]]:
    """Every task of the account as iCalendar, and a line for each list that the server refused."""
    data, refusals = bytearray(), []
    with _talking_to(url):
        for tasks in _Account(url, username, password).collections(_TASK_LISTS, _TASK_LISTS):
            try:
                todos: list[Todo] = tasks.search(todo=True, include_completed=True)
                data += "".join(f"{todo.data}\n" for todo in todos).encode()
            except _Refused as error:
                name = shorten(printable(tasks.name or ""), 60)
                refusals.append(f"its list {name!r} is left out: {error.response.summary}")
            if len(data) > limits.FEED_BYTES:
                raise too_large()
    return bytes(data), refusals


@contextmanager
def _talking_to(url: str) -> Iterator[None]:
    require_encryption(url)
    logging.disable()  # The library logs events' text through the root logger.
    try:
        yield
    except (DAVError, SyntaxError, ValueError, LookupError, AssertionError, AttributeError) as error:
        # These are what the library raises for an answer that it does not expect.
        if isinstance(error, LullError):
            raise
        if " 507 " in str(error):
            raise LullError("the server sent only some of its events. Add its calendars one by one") from None
        raise LullError(f"the server's answer is not CalDAV ({type(error).__name__}). Check the address") from None
    finally:
        logging.disable(logging.NOTSET)


def _read(calendars: list[Calendar], query: Query) -> CalendarReading:
    # A day's margin, because the server places all-day events in a zone of its own choosing.
    start, end = (moment_at(instant, UTC) for instant in (query.start - 86400, query.end + 86400))
    data = bytearray(b"BEGIN:VCALENDAR\nEND:VCALENDAR\n")
    refusals: list[str] = []
    for calendar in calendars:
        try:
            events: list[Event] = calendar.search(event=True, start=start, end=end)
            data += "".join(f"{event.data}\n" for event in events).encode()
        except _Refused as error:
            if error.response.status not in (403, 404, 410) or len(refusals) + 1 == len(calendars):
                raise
            name = shorten(printable(calendar.name or ""), 60)
            refusals.append(f"its calendar {name!r} is left out: {error.response.summary}")
        if len(data) > limits.FEED_BYTES:
            raise too_large()
    reading = read_ics(bytes(data), query)
    reading.warnings[:0] = refusals
    return reading


class _Account:
    """Finds a user's calendars from any address of their server."""

    def __init__(self, url: str, username: str, password: str) -> None:
        self._typed = url
        self._auth = HTTPBasicAuth(username.encode(), password.encode())
        self._last_url = url
        """Where the last answer came from, after redirects."""

    def collections(self, in_account: str, if_named: str) -> list[Calendar]:
        """Those that match an XPath: one for a whole account's, and one for when the address names a single one."""
        found = self._discover()
        if found.xpath(_CALENDARS, namespaces=_NAMESPACES):
            return [self._calendar(self._last_url, "")] if found.xpath(if_named, namespaces=_NAMESPACES) else []
        if not (home := self._text(found, "c:calendar-home-set/d:href")):
            principal = follow(self._last_url, self._text(found, "d:current-user-principal/d:href"))
            home = self._text(self._describe(principal), "c:calendar-home-set/d:href")
        members = self._describe(follow(self._last_url, home), depth=1).xpath(in_account, namespaces=_NAMESPACES)
        return [
            self._calendar(follow(self._last_url, self._text(each, "d:href")), self._text(each, "d:displayname"))
            for each in members
        ]

    def _discover(self) -> Any:
        """Describe the typed address or, if that is only a web page, the CalDAV service behind it."""
        try:
            return self._describe(self._typed)
        except _Refused as error:
            folder = re.sub(r"/(index\.php|apps)/.*", "", f"{urlsplit(self._typed).path}/").rstrip("/")
            nextcloud = f"{folder}/remote.php/dav/"
            # A mistyped calendar must not lead to the whole account.
            is_missing = folder and error.response.status in (403, 404)
            paths = [nextcloud] if is_missing else [f"{folder}/.well-known/caldav", nextcloud, "/.well-known/caldav"]
            for path in dict.fromkeys(paths):
                with suppress(_Refused):
                    return self._describe(follow(self._typed, path))
            raise

    def _describe(self, url: str, depth: int = 0) -> Any:
        """The XML of a PROPFIND. The library's own parser would fail if one member or property is forbidden."""
        properties = [
            *(dav.ResourceType(), dav.DisplayName(), dav.CurrentUserPrincipal()),
            *(cdav.CalendarHomeSet(), cdav.SupportedCalendarComponentSet(), _Transparency()),
        ]
        url = url if urlsplit(url).path else follow(url, "/")  # The library fails on an empty path.
        return DAVObject(self._client(url), url).get_properties(properties, depth, parse_response_xml=False).tree

    def _calendar(self, url: str, name: str) -> Calendar:
        return Calendar(self._client(url), url, name=name or unquote(url.rstrip("/").rpartition("/")[2]))

    def _client(self, url: str) -> DAVClient:
        if not same_site(self._typed, url):
            raise _points_elsewhere(url)
        client = DAVClient(url, auth=self._auth, huge_tree=True)
        adapt(client.session, self._check)
        return client

    def _check(self, url: str, response: Response) -> None:
        if response.status == 401 and urlsplit(response.url).hostname != urlsplit(url).hostname:
            raise _points_elsewhere(response.url)  # The password did not follow the redirect.
        if response.status == 401:
            raise LullError("the server refused the user name or password. Many want an app password, made for Lull")
        if response.status >= 500 and response.status != 501:
            raise LullError(f"{response.summary}. Try again later")
        if response.status != 207:
            raise _Refused(response)
        self._last_url = response.url

    @staticmethod
    def _text(element: Any, path: str) -> str:
        return str(element.findtext(f".//{path}", "", _NAMESPACES)).strip()


def same_site(url: str, other: str) -> bool:
    """Whether an account may keep its calendars at `other`. iCloud keeps them on another host of its domain."""

    def site(host: str) -> list[str]:
        is_ip = host[-1:].isdigit()
        return [host] if is_ip else host.split(".")[-3 if _TWO_PART_SUFFIX.search(host) else -2 :]

    return site(urlsplit(url).hostname or "") == site(urlsplit(other).hostname or "")


def _points_elsewhere(url: str) -> LullError:
    return LullError(f"the server points to {urlsplit(url).hostname}. If you trust it, add that address")
