"""`read_time`, the one reader of typed times. dateparser reads the words, and the rules here refuse to guess.

dateparser weighs 35 MB and is imported on use. The server reads through worker.py.
"""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from enum import Enum, auto
from zoneinfo import ZoneInfo, available_timezones

from lull import limits
from lull.errors import BadInput
from lull.settings.weekdays import WEEKDAYS
from lull.text import parse_duration, shorten
from lull.times.phrases import AMOUNT, Phrase, take_apart, tidy

MORNING = time(9)
EXAMPLES = '"15:00", "tomorrow 9am", "20 Jan 10:00", "in 20m" or "after this meeting"'
COMMON_ZONES = re.compile(r"utc|gmt|et|(?:[ecmp]|a[ecw]|ak|nz)[sd]t|[ce]es?t|[bhijk]st|msk|hkt|sgt")
"""Abbreviations that are not also words, as EAT and WEST are."""

_ONE_DAY = timedelta(days=1)
_ANY_DAY = datetime(2000, 1, 15, tzinfo=UTC)
_LAST_UNCLEAR_HOUR = 7
"""2:30 is often the afternoon. From 8:00 on, people who mean the evening say so."""
_HOURS_OF = {"morning": range(12), "afternoon": range(12, 19), "evening": range(16, 24), "night": range(18, 24)}
_US_ZONES = {"eastern": "New_York", "central": "Chicago", "mountain": "Denver", "pacific": "Los_Angeles"}
_SHARED_ABBREVIATIONS = ("ist", "ast", "gst", "sst")


class Purpose(Enum):
    REMINDER = auto()
    """Ahead, and a day alone means its morning."""
    DELAY = auto()
    """Ahead, as ntfy reads it: a day alone means this time of day, and the clock has 24 hours."""
    PAST = auto()
    """Back: 2h is two hours ago."""
    DAY_AHEAD = auto()
    DAY_BACK = auto()

    @property
    def direction(self) -> int:
        return -1 if self in (Purpose.PAST, Purpose.DAY_BACK) else 1

    @property
    def is_day(self) -> bool:
        return self in (Purpose.DAY_AHEAD, Purpose.DAY_BACK)


_HINTS = {
    Purpose.REMINDER: f"a time. Write one like {EXAMPLES}",
    Purpose.DELAY: "a time: write one like 30m or tomorrow, 10am",
    Purpose.PAST: "a time: write one like 2026-03-10 or '2026-03-10 14:30', or how long ago, like 2h",
    **dict.fromkeys(
        (Purpose.DAY_AHEAD, Purpose.DAY_BACK), "a clear date: put the year first, as in 2026-03-10, or write friday"
    ),
}


class NotATime(BadInput):
    pass


class UnclearTime(BadInput):
    """A time that has two readings. The message asks which is meant."""


def read_time(text: str, now: datetime, purpose: Purpose) -> datetime:
    """The moment that `text` names. `now` carries the user's zone."""
    found = read_exact(text, now, purpose)
    if isinstance(found, datetime):
        return found
    try:
        if found.span:
            return _after(now, _span(found.span, now, purpose))
        return _moment(found, text, now, purpose)
    except BadInput:
        raise
    except (ValueError, OverflowError):
        raise not_a_time(text, purpose) from None


def read_exact(text: str, now: datetime, purpose: Purpose) -> datetime | Phrase:
    """The step that needs no dateparser: the moment of a duration or an ISO time, or else the phrase to read."""
    if len(text.strip()) > limits.NAME_CHARS:
        raise not_a_time(text, purpose)
    words = tidy(text)
    with suppress(ValueError, OverflowError):
        if re.match(r"(?:at |on )?\d{4}-|\d{4}w?\d{2,}", words) and not purpose.is_day:
            written = re.sub(r"^(?:at|on) |(?<= )at ", "", words).upper()
            moment = datetime.fromisoformat(written)
            if purpose is Purpose.REMINDER and len(written) <= len("2026-03-10"):
                moment = datetime.combine(moment, MORNING)
            return moment.replace(tzinfo=moment.tzinfo or now.tzinfo)
    if words == "tomorrow morning" and purpose is Purpose.REMINDER:  # A snooze button must not wait for a process.
        return datetime.combine(now.date() + _ONE_DAY, MORNING, now.tzinfo)
    if (length := _plain_length(words, purpose)) is not None:
        return _after(now, length)
    phrase = take_apart(re.sub(r"^(?:next |on (?=[\d,]|at ))", "", words) if purpose is Purpose.DELAY else words)
    if phrase is None or (purpose.is_day and (phrase.hour or phrase.part)):
        raise not_a_time(text, purpose)
    return phrase


def is_length(text: str) -> bool:
    """Whether a time ahead is counted from now, as "in 20m" is and "15:00" is not."""
    words = tidy(text)
    phrase = take_apart(words)
    return bool(phrase and phrase.span) or _plain_length(words, Purpose.DELAY) is not None


def _plain_length(words: str, purpose: Purpose) -> timedelta | None:
    duration = re.sub(r"^in (an? )?", lambda lead: "1 " if lead[1] else "", words) if purpose.direction > 0 else words
    with suppress(BadInput):
        if duration[-1:].isalpha() and not purpose.is_day:
            return timedelta(seconds=purpose.direction * parse_duration(duration))
    return None


def _dateparser(words: str, base: datetime = _ANY_DAY, direction: int = 1) -> datetime:
    import dateparser

    moment = dateparser.parse(
        words,
        languages=["en"],
        settings={
            "RELATIVE_BASE": base.replace(tzinfo=None),
            "PREFER_DATES_FROM": "future" if direction > 0 else "past",
        },
    )
    if moment is None:
        raise ValueError(words)
    return moment


def _span(words: str, now: datetime, purpose: Purpose) -> timedelta:
    direction = -1 if words.endswith(" ago") else purpose.direction
    if direction < 0 and (words.startswith("in ") or words.endswith(" from now")):
        raise ValueError(words)
    start = end = now.replace(tzinfo=None)
    for number, half_before, unit, half_after in AMOUNT.findall(words):
        if purpose.is_day and not re.match("[dwy]|mo", unit):
            raise ValueError(words)
        name = "weeks" if unit == "w" else unit
        for amount in (number.strip(), "0.5") if half_before or half_after else (number.strip(),):
            end = _dateparser(f"in {amount} {name}" if direction > 0 else f"{amount} {name} ago", end)
    return end - start


def _after(now: datetime, span: timedelta) -> datetime:
    """Time that passes, which differs from the wall clock's when the clocks change."""
    return (now.astimezone(UTC) + span).astimezone(now.tzinfo)


def _moment(phrase: Phrase, text: str, now: datetime, purpose: Purpose) -> datetime:
    zone = _zone(phrase.zone, text, now) if phrase.zone else now.tzinfo
    if phrase.hour:
        at = _time_of_day(phrase, purpose)
    elif phrase.part or purpose is Purpose.REMINDER:
        at = MORNING
    else:
        at = now.time() if purpose is Purpose.DELAY else time.min
    if phrase.date or phrase.named:
        return datetime.combine(_date(phrase, now, purpose), at, zone)

    # A weekday or a time of day recurs: take the nearest one in the purpose's direction.
    day, step = now.astimezone(zone).date(), _ONE_DAY * purpose.direction
    if phrase.weekday:
        day, step = _dateparser(phrase.weekday[:3], now - step, purpose.direction).date(), 7 * step
    moment = datetime.combine(day, at, zone)
    is_wrong_side = (moment.timestamp() > now.timestamp()) != (purpose.direction > 0)
    return datetime.combine(day + step, at, zone) if is_wrong_side and not purpose.is_day else moment


def _date(phrase: Phrase, now: datetime, purpose: Purpose) -> date:
    if not phrase.date:
        return _dateparser(phrase.named or "today", now).date()
    numbers = [int(number) for number in re.findall(r"\d+", phrase.date)]
    try:
        if len(numbers) == 3:
            day = date(*numbers)
        else:
            # Today counts in both directions.
            base = datetime.combine(now.date() - _ONE_DAY * (purpose.direction > 0), time.max)
            day = _dateparser(phrase.date, base, purpose.direction).date()
            if day.day != numbers[0]:  # It takes the 31 of "April 31" for a year.
                raise ValueError(phrase.date)
    except ValueError:
        raise NotATime(f"{phrase.date!r} is not a time, as there is no such date") from None
    if phrase.check and not (weekday := WEEKDAYS[day.weekday()]).startswith(phrase.check):
        raise UnclearTime(f"{day.day} {day:%B %Y} is a {weekday.title()}. Do you mean the date or the weekday?")
    return day


def _time_of_day(phrase: Phrase, purpose: Purpose) -> time:
    hour, half = int(phrase.hour or 0), phrase.half
    typed = f"{phrase.hour}:{phrase.minute}" if phrase.minute else phrase.hour
    part = next((name for name in _HOURS_OF if (phrase.part or "").endswith(name)), None)
    if part == "night" and not half and (hour == 12 or 1 <= hour <= 5):
        raise UnclearTime(f"{typed} at night is past midnight. Which day and time do you mean?")
    if part and not half and 1 <= hour <= 12:
        half = "am" if part == "morning" else "pm"
    last_unclear = _LAST_UNCLEAR_HOUR if phrase.minute or phrase.date else 11
    if not half and phrase.hour == str(hour) and 1 <= hour <= last_unclear and purpose is not Purpose.DELAY:
        raise UnclearTime(f"say whether that is {typed}am or {typed}pm")
    if (half and not 1 <= hour <= 12) or (hour == 24 and int(phrase.minute or 0)):
        raise ValueError(typed)
    at = _dateparser(f"{hour % 24}:{phrase.minute or '00'} {half or ''}").time()
    if part and at.hour not in _HOURS_OF[part]:
        raise UnclearTime(f"{at:%H:%M} is not in the {part}. Which day and time do you mean?")
    return at


def _zone(name: str, text: str, now: datetime) -> tzinfo | None:
    """EST is a fixed offset. ET, a city and an IANA name follow that place's summer time."""
    if name == now.strftime("%Z").lower() and name.isalpha():  # In Shanghai, CST is not Chicago's.
        return timezone(now.utcoffset() or timedelta())
    place = name.removesuffix(" time")
    if place in ("my", "local"):
        return now.tzinfo
    for region, city in _US_ZONES.items():
        if place in (region, f"{region[0]}t"):
            return ZoneInfo(f"America/{city}")
        if place in (f"{region} standard", f"{region} daylight"):
            return _dateparser(f"12:00 {region[0]}{place.split()[1][0]}t").tzinfo
    if place != name or "/" in name:
        ending = "/" + {"uk": "london", "india": "kolkata", "japan": "tokyo"}.get(place, place).replace(" ", "_")
        if keys := sorted(key for key in available_timezones() if f"/{key.lower()}".endswith(ending)):
            return ZoneInfo(keys[0])
        raise ValueError(name)
    if name in _SHARED_ABBREVIATIONS:
        raise UnclearTime(f"several zones are called {name.upper()}. Which do you mean? Write it like UTC+5:30")
    if name.isalpha() and not COMMON_ZONES.fullmatch(name) and name.upper() not in text:
        raise ValueError(name)
    if offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", name):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    if (zone := _dateparser(f"12:00 {name.upper()}").tzinfo) is None:
        raise ValueError(name)
    return zone


def not_a_time(text: str, purpose: Purpose) -> NotATime:
    return NotATime(f"{shorten(text, 40)!r} is not {_HINTS[purpose]}")
