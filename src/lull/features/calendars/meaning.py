"""What an event means for the user's attention, and how they join it."""

import re
from collections.abc import Iterable
from datetime import timedelta, tzinfo
from functools import lru_cache

from lull import limits
from lull.core.vocabulary import EventKind
from lull.times.instants import moment_at

# A phrase counts only as a whole part of a title: "Customer focus group" is a meeting.
_PARTS = re.compile(r"[^\w\s'’-]+|\s-+\s|_")
_FOCUS = re.compile(
    r"(?:(?:my|morning|afternoon|daily|weekly|protected) )?"
    r"(?:(?:deep )?focus(?:ed)?(?: ?time| work)?|deep ?work|heads down|do not disturb|no meetings?"
    r"|fokuszeit|temps de concentration|tiempo de concentración|focustijd)"
    r"(?: (?:time|block|session|hours?|slot|morning|afternoon|\d+))*"
    r"|(?:focus time|deep work) (?:on|for) .*"
)
_AWAY = re.compile(
    r"(?:i'm |on )?(?:out of (?:the )?office|ooo|oof|pto|vacation|(?:annual|sick|parental) leave|day off"
    r"|time off|out sick|abwesend|außer haus|urlaub|absente? du bureau|congés?|fuera de la oficina|afwezig)"
    r"(?: (?:today|all day|am|pm|morning|afternoon|(?:until|till|for|from|in|at|back) .*))?"
)
_CANCELLED_WORD = (
    r"(?:cancell?ed(?: event)?|abgesagt|storniert|annulée?|cancelad[oa]|annullat[oa]|geannuleerd"
    r"|odwołan[eo]|anulowan[eo]|inställt|avlyst|aflyst|annulleret|peruutettu|zrušeno|отменено"
    r"|キャンセル済み|已取消|취소됨)"
)
_CANCELLED = re.compile(
    rf"^\W{{0,9}}{_CANCELLED_WORD}\s*(?:[:：!*|–—]|-\s)"  # Canceled: Budget
    r"|^(?-i:CANCELL?ED (?=.*[a-z]))"  # CANCELLED Budget
    rf"|[\[(【]\s?{_CANCELLED_WORD}!?\s?[\])】]"  # [CANCELLED] Budget
    rf"|(?:\s-|[|*–—])\s?{_CANCELLED_WORD}[\s!*]*$",  # Budget - cancelled
    re.I,
)
_DECLINED = re.compile(r"\s*(?:declined|abgelehnt|refusée?|rechazad[oa])\s*:", re.I)

_URL = re.compile(r"https?://[^\s<>\"'\\]+", re.I)
_CALL = re.compile(
    r"https?://(?:[\w-]+\.)*(?:zoom(?:gov)?\.(?:us|com)/(?:j|my|w|s)/|meet\.google\.com/"
    r"|teams\.(?:microsoft|live)\.(?:com|us)/(?:l/meetup-join|meet)/|webex\.com/(?:meet/|join/|.*j\.php)"
    r"|meet\.jit\.si/|whereby\.com/|chime\.aws/|facetime\.apple\.com/|meet\.goto\.com/|app\.slack\.com/huddle/)",
    re.I,
)


def kind_of(title: str, *, shown_as: EventKind, declined: bool, whole_day: bool, about_someone_else: bool) -> EventKind:
    """`shown_as` is the calendar's own free/busy status, with busy as `MEETING`.

    `about_someone_else` marks an invitation such as a colleague's "OOO" to the team.
    """
    if shown_as is EventKind.AWAY or (says_away(title) and not about_someone_else):
        return EventKind.AWAY
    if shown_as is EventKind.FREE or declined or whole_day or _DECLINED.match(title):
        return EventKind.FREE
    parts = _parts(title)
    about_focus = (parts[0], *(part for part in parts[1:] if part != "focus"))  # Not "Retro: focus".
    return EventKind.FOCUS if any(map(_FOCUS.fullmatch, about_focus)) else shown_as


def says_away(title: str) -> bool:
    """Only its first part counts: "Kim: out of office" is about Kim."""
    return _AWAY.fullmatch(_parts(title)[0]) is not None


@lru_cache(maxsize=64)
def _parts(title: str) -> list[str]:
    phrases = (" ".join(part.replace("-", " ").split()) for part in _PARTS.split(title[:200].lower()))
    return [phrase for phrase in phrases if phrase] or [""]


def fills_a_day(start: float, end: float, zone: tzinfo) -> bool:
    """Whether it lasts a day or more. Midnight to 23:59 counts, as does a 23-hour day at a clock change."""
    if end - start < 20 * 3600:
        return False
    next_day = moment_at(start, zone) + timedelta(days=1)
    return end + 60 >= min(next_day.timestamp(), start + 86400)


def says_cancelled(title: str) -> bool:
    """Outlook and many feeds mark a cancellation only in the title. "Cancelled orders review" is not one."""
    first, _, rest = title.partition(" ")
    is_shouted = first.isupper() and rest != rest.upper()  # CANCELLED Book club
    return bool(_CANCELLED.search(title) or (is_shouted and re.fullmatch(_CANCELLED_WORD, first, re.I)))


def join_url(conference: Iterable[str], location: str, notes: str) -> str | None:
    """The link to join by: the conference field first, then a known call service, then any link in the location."""
    in_location = _urls(location)
    calls = (url for url in (*in_location, *_urls(notes)) if _CALL.match(url))
    return next(iter([*_urls(" ".join(conference)), *calls, *in_location]), None)


def _urls(text: str) -> list[str]:
    urls = (url.rstrip(".,;:!?)]") for url in _URL.findall(text))
    return [url.replace("&amp;", "&") for url in urls if len(url) <= limits.URL_CHARS]
