"""Google Calendar's API, which, unlike its feeds, marks focus time and out-of-office events by type."""

from datetime import UTC, date, datetime
from time import sleep
from typing import Any
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

from lull import limits
from lull.core.days import instant_on
from lull.core.vocabulary import Attendance, CalendarEvent, EventKind
from lull.errors import LullError
from lull.features.calendars.google_consent import Grant, json_of
from lull.features.calendars.meaning import fills_a_day, join_url, kind_of, says_cancelled
from lull.features.calendars.reading import CalendarReading, Occurrence, Query, too_large
from lull.system.http import Response, request, require_encryption
from lull.text import printable, shorten
from lull.times.instants import moment_at

CALENDARS = "https://www.googleapis.com/calendar/v3/calendars/"
BACK_OFF_SECONDS = (1.0, 2.0, 4.0)
_MAX_PAUSE_SECONDS = 10
_MAX_PAGES = 100
_TYPES = {
    "focusTime": EventKind.FOCUS,
    "outOfOffice": EventKind.AWAY,
    "workingLocation": EventKind.FREE,
    "birthday": EventKind.FREE,
}


def read_google(calendar: str, grant: Grant, query: Query) -> CalendarReading:
    """`calendar` is an id such as `primary`, or a calendar's whole address in the API."""
    url = calendar if "://" in calendar else CALENDARS + quote(calendar or "primary", safe="")
    require_encryption(url)
    session = _Session(grant)
    parameters = {
        "singleEvents": "true",
        "maxResults": "2500",
        "timeMin": moment_at(query.start - 86400, UTC).isoformat(),
        "timeMax": moment_at(query.end + 86400, UTC).isoformat(),
    }
    reading = CalendarReading()
    for _ in range(_MAX_PAGES):
        page = session.get(f"{url}/events?{urlencode(parameters)}")
        for item in page.get("items", ()):
            _add(reading, item, query)
        if not page.get("nextPageToken"):
            return reading
        parameters["pageToken"] = page["nextPageToken"]
    raise too_large()


class _Session:
    def __init__(self, grant: Grant) -> None:
        self._grant = grant
        self._token = grant.access_token()

    def get(self, url: str) -> dict[str, Any]:
        response = self._get_with_retries(url)
        if response.status == 401:
            self._token = self._grant.access_token()
            response = self._get_with_retries(url)
        if _is_temporary(response):
            raise LullError(f"{response.summary}, as it is busy. Try again later")
        page = json_of(response)
        if response.status != 200:
            error = page.get("error")
            said = shorten(str(error.get("message") if isinstance(error, dict) else error), 300)
            raise LullError(f"{response.summary}: {said}. Check the calendar's id, and that its API is enabled")
        return page

    def _get_with_retries(self, url: str) -> Response:
        headers = {"Authorization": f"Bearer {self._token}"}
        for pause in BACK_OFF_SECONDS:
            response = request(url, headers=headers)
            asked_for = int(response.retry_after) if response.retry_after.isdecimal() else 0
            if not _is_temporary(response) or asked_for > _MAX_PAUSE_SECONDS:
                return response
            sleep(max(pause, asked_for))
        return request(url, headers=headers)


def _is_temporary(response: Response) -> bool:
    rate_limited = response.status == 403 and b"ratelimitexceeded" in response.body.lower()
    return rate_limited or response.status == 429 or response.status >= 500


def _add(reading: CalendarReading, item: dict[str, Any], query: Query) -> None:
    title = printable(item.get("summary") or "").strip()[: limits.TITLE_CHARS]
    if item.get("status") == "cancelled" or says_cancelled(title):
        return
    try:
        start, end = (_instant(item[side], query.zone) for side in ("start", "end"))
    except (KeyError, ValueError, TypeError):
        reading.warnings.append(f"the event {shorten(title, 60)!r} is left out: it has no readable time")
        return
    if query.overlaps(start, end):
        all_day = "dateTime" not in item["start"]
        attendance = _attendance(item)
        kind = _kind(item, title, declined=attendance == "declined", whole_day=fills_a_day(start, end, query.zone))
        event = CalendarEvent(title, start, end, kind, all_day, _link(item), attendance)
        reading.occurrences.append(Occurrence(item.get("iCalUID", ""), event))


def _instant(when: dict[str, str], zone: ZoneInfo) -> float:
    if "dateTime" not in when:
        return instant_on(date.fromisoformat(when["date"]), zone)
    written = datetime.fromisoformat(when["dateTime"])
    return written.replace(tzinfo=written.tzinfo or ZoneInfo(when.get("timeZone", zone.key))).timestamp()


def _kind(item: dict[str, Any], title: str, *, declined: bool, whole_day: bool) -> EventKind:
    usual = EventKind.FREE if item.get("transparency") == "transparent" else EventKind.MEETING
    has_others = any(not (guest.get("self") or guest.get("organizer")) for guest in item.get("attendees", ()))
    about_someone_else = not item.get("organizer", {"self": True}).get("self") and (declined or has_others)
    shown_as = _TYPES.get(item.get("eventType", ""), usual)
    return kind_of(
        title, shown_as=shown_as, declined=declined, whole_day=whole_day, about_someone_else=about_someone_else
    )


def _attendance(item: dict[str, Any]) -> Attendance:
    me: dict[str, Any] = next((guest for guest in item.get("attendees", ()) if guest.get("self")), {})
    if me.get("responseStatus") == "declined":
        return "declined"
    return "optional" if me.get("optional") and me.get("responseStatus") != "accepted" else "expected"


def _link(item: dict[str, Any]) -> str | None:
    entry_points = item.get("conferenceData", {}).get("entryPoints", ())
    conference = [way.get("uri", "") for way in entry_points if way.get("entryPointType") == "video"]
    conference.append(item.get("hangoutLink", ""))
    return join_url(conference, item.get("location", ""), item.get("description", ""))
