"""CalDAV (RFC 4791): finds the user's calendars from any address of their server, and asks for a window.

Repeats are expanded here rather than there, as servers differ in whether and how they do it.
"""

from typing import NamedTuple
from urllib.parse import urlsplit
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from lull import limits
from lull.errors import BadInput, LullError
from lull.features.calendars.ics import read_ics
from lull.features.calendars.reading import CalendarReading, Query, too_large
from lull.features.calendars.times import DAY, wall_in_utc
from lull.system.http import basic, follow, request, require_encryption, same_site

_PREFIXES = {"d": "DAV:", "c": "urn:ietf:params:xml:ns:caldav"}
_NAMESPACES = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in _PREFIXES.items())
_DESCRIBE = f"""<d:propfind {_NAMESPACES}><d:prop>
<d:resourcetype/><d:current-user-principal/><c:calendar-home-set/>
<c:supported-calendar-component-set/><c:schedule-calendar-transp/>
</d:prop></d:propfind>"""
_EVENTS = f"""<c:calendar-query {_NAMESPACES}><d:prop><c:calendar-data/></d:prop>
<c:filter><c:comp-filter name="VCALENDAR"><c:comp-filter name="VEVENT">
<c:time-range start="{{:%Y%m%dT%H%M%SZ}}" end="{{:%Y%m%dT%H%M%SZ}}"/>
</c:comp-filter></c:comp-filter></c:filter></c:calendar-query>"""


class _Resource(NamedTuple):
    url: str
    element: Element

    def has(self, path: str) -> bool:
        return self.element.find(f".//{path}", _PREFIXES) is not None

    def text(self, path: str) -> str:
        return self.element.findtext(f".//{path}", "", _PREFIXES).strip()

    @property
    def is_calendar(self) -> bool:
        return self.has("d:resourcetype/c:calendar")

    @property
    def takes_time(self) -> bool:
        """It is no list of tasks, and not marked as leaving the user free."""
        holds_events = self.has("c:comp[@name='VEVENT']") or not self.has("c:comp")
        return holds_events and not self.has("c:schedule-calendar-transp/c:transparent")


def read_caldav(url: str, username: str, password: str, query: Query) -> CalendarReading:
    require_encryption(url)
    server = _Server(url, basic(username, password))
    # A day's margin, as the server places all-day events in a zone of its own choosing.
    question = _EVENTS.format(wall_in_utc(query.start) - DAY, wall_in_utc(query.end) + DAY)
    data = bytearray(b"BEGIN:VCALENDAR\nEND:VCALENDAR\n")
    for calendar in server.calendars():
        for event in server.ask(calendar, "REPORT", question, depth=1):
            if " 507 " in event.text("d:status"):
                raise LullError("the server sent only some of its events. Add its calendars one by one")
            data += f"{event.text('c:calendar-data')}\n".encode()
        if len(data) > limits.FEED_BYTES:
            raise too_large()
    return read_ics(bytes(data), query)


class _NotCalDav(LullError):
    pass


class _Server:
    def __init__(self, url: str, authorization: str) -> None:
        self._url = url
        self._authorization = authorization

    def calendars(self) -> list[str]:
        try:
            start = self._describe(self._url)
        except _NotCalDav:
            if urlsplit(self._url).path.strip("/"):
                raise
            start = self._describe(follow(self._url, "/.well-known/caldav"))
        if start.is_calendar:
            return [start.url]
        place = start
        if not place.has("c:calendar-home-set/d:href"):
            place = self._describe(follow(place.url, place.text("d:current-user-principal/d:href")))
        home = follow(place.url, place.text("c:calendar-home-set/d:href"))
        members = self.ask(home, "PROPFIND", _DESCRIBE, depth=1)
        if calendars := [member.url for member in members if member.is_calendar and member.takes_time]:
            return calendars
        raise BadInput("the server holds no calendar for this user. Check the address and the user name")

    def ask(self, url: str, method: str, question: str, depth: int) -> list[_Resource]:
        if not same_site(self._url, url):
            raise LullError(f"the server points to {urlsplit(url).hostname}. If you trust it, add that address")
        headers = {
            "Authorization": self._authorization,
            "Content-Type": "application/xml; charset=utf-8",
            "Depth": str(depth),
        }
        response = request(url, method, headers=headers, body=question.encode())
        if response.status == 401:
            raise LullError("the server refused the user name or password. Many want an app password, made for Lull")
        if response.status >= 500 and response.status != 501:
            raise LullError(f"{response.summary}. Try again later")
        if response.status != 207:
            raise _NotCalDav(f"{response.summary}, not as a CalDAV server. Check the address")
        try:
            found = ElementTree.fromstring(response.body).iterfind("d:response", _PREFIXES)
        except ElementTree.ParseError as error:
            raise LullError(f"the server's answer is not XML ({error}). Check the address") from error
        return [_Resource(follow(response.url, each.findtext("d:href", "", _PREFIXES)), each) for each in found]

    def _describe(self, url: str) -> _Resource:
        if resources := self.ask(url, "PROPFIND", _DESCRIBE, depth=0):
            return resources[0]
        raise _NotCalDav("the server says nothing of that address. Check it")
