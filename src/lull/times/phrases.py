"""The shapes of a complete time.

dateparser skips words that it does not know and guesses at the rest: it reads "in 1 hour 30" as one hour, and "at 15"
as the 15th. So it is given a phrase only if every word has a place in one of these shapes, and one part at a time.
"""

import re
from typing import NamedTuple

from lull.settings.weekdays import WEEKDAYS

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905

WEEKDAY = "|".join(day[:length] for day in WEEKDAYS for length in range(len(day), 2, -1))
MONTH = "|".join([*_MONTHS, "sept", *(month[:3] for month in _MONTHS)])
NTH = r"\d\d?(?:st|nd|rd|th)?"
DATE = rf"(?:(?:{MONTH})\.? {NTH}|{NTH} (?:of )?(?:{MONTH}))"
PART_OF_DAY = r"(?:in the |this |at )?(?:morning|afternoon|evening|night)|tonight"

_UNITS = "(?:second|sec|minute|min|hour|hr|day|week|month|year)s?|[smhdw]"
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_NUMBER = (
    rf"\d{{1,9}}(?:\.\d{{1,9}})? ?|(?:an?|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[ -](?:{_ONES}))?"
    rf"|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|{_ONES}) "
)
AMOUNT = re.compile(rf"({_NUMBER})(and a half )?({_UNITS})(?![a-z])( and a half)?")
_SPAN = re.compile(rf"(?:in |\+)?(?:{AMOUNT.pattern}(?:,? (?:and |& |plus )?(?=\w))?)+(?: from now| ago)?")
_DAY = re.compile(
    rf"(?<![\w:.])(?:on )?(?:(?:(?P<check>{WEEKDAY}),? )?(?:the )?"
    rf"(?P<date>{DATE}(?:,? (?:19|20)\d\d)?|\d{{4}}[-/.]\d\d?[-/.]\d\d?)(?![\w:.])"
    rf"|(?P<named>yesterday|today|tomorrow)\b|(?P<weekday>{WEEKDAY})\b)"
)
_CLOCK = re.compile(
    r"(?:at )?(?:(?:12 )?(?P<noon>noon|midday)|(?P<hour>[01]?\d|2[0-4])(?:[:.](?P<minute>[0-5]\d))?(?::00)?)"
    rf"(?: o['’]?clock)? ?(?P<half>[ap]m)?(?: (?P<part>{PART_OF_DAY}))?"
    r"(?: \(?(?P<zone>[a-z]{2,5}|(?:utc|gmt)? ?[+-]\d\d?(?::?\d\d)?|[a-z]+/[\w/-]+|[a-z]+(?: [a-z]+)? time"
    r"|eastern|central|mountain|pacific)\)?)?"
)


class Phrase(NamedTuple):
    """A span, or else a day, a time of day, or both. What was not typed is None."""

    span: str | None = None
    date: str | None = None
    check: str | None = None
    """A weekday before a date, which must agree with it."""
    named: str | None = None
    weekday: str | None = None
    hour: str | None = None
    minute: str | None = None
    half: str | None = None
    part: str | None = None
    zone: str | None = None


def tidy(text: str) -> str:
    words = " ".join(text.lower().split())
    return re.sub(r"(?<![a-z])([ap])\. ?m\b\.?", r"\1m", words).rstrip(".")


def take_apart(words: str) -> Phrase | None:
    """None unless all of the tidied words are one time."""
    if _SPAN.fullmatch(span := re.sub(r"\b(?:a )?half (?:an? )?hour\b", "30 minutes", words)):
        return Phrase(span=span)
    day = _DAY.search(words)
    rest = " ".join(_DAY.sub(" ", words, count=1).replace(",", " ").split())
    parts = day.groupdict() if day else {}
    if day and rest in ("", "morning", "at morning", "in the morning"):
        return Phrase(**parts, part="morning" if rest else None)
    if not (clock := _CLOCK.fullmatch(re.sub(r"^(tonight|this [a-z]+) (.+)", r"\2 \1", rest))):
        return None
    parts |= clock.groupdict()
    if parts.pop("noon"):
        parts |= {"hour": "12", "minute": "00"}
    if not day and (parts["part"] or "").startswith(("this", "tonight")):
        parts["named"] = "today"
    return Phrase(**parts)
