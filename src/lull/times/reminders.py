"""Finds the time in a reminder's sentence, such as "at 15:00 call Sam" or "send the notes after this meeting"."""

import re
from datetime import datetime
from zoneinfo import available_timezones

from lull import limits
from lull.errors import BadInput
from lull.settings.weekdays import WEEKDAYS
from lull.times.phrases import AMOUNT, DATE, MONTH, NTH, PART_OF_DAY, take_apart, tidy
from lull.times.reading import COMMON_ZONES, EXAMPLES, NotATime, Purpose, UnclearTime, read_time

_LONGEST_PHRASE = 14
"""In words. It also bounds how much of the sentence any pattern meets."""
_LONGEST_WORD = 40
_AFTER_MEETING = re.compile(r"after (?:(?:this|the|my) )?(?:meeting|call)")
_DAYS = "|".join(["today", "tomorrow", "tues", "thurs", *WEEKDAYS, *(day[:3] for day in WEEKDAYS)])
_CLOCK = r"\d\d?(?::\d\d|(?:\.\d\d)? ?[ap]m\b| o['’]?clock)"
_LEAD_IN = re.compile(
    rf"(?:at|in|on|after|tonight|this|{_DAYS}|{MONTH})\b|{_CLOCK}|{NTH} (?:{MONTH})\b|\d+[smhd]$|(?:noon|\d{{4}}-\S+) "
)
"""How a time begins. Without it, any number in the text would be an hour."""
_COUNTS_THINGS = re.compile(rf"(?:{_DAYS}), \d\d?$")
"""As in "tomorrow, 12 eggs"."""
_ENDS_THE_TEXT = re.compile(rf"(?:sat|sun|wed) {DATE}", re.IGNORECASE)
"""As in "photograph the sun 2 Aug"."""

# Words of time that are left in the text, so that the part which was understood would give the wrong moment.
_NAMES_A_DAY = (
    rf"(?:today|tonight|tonite|yesterday|tomm?orr?o?w|tmrw?|(?:on )?(?:{'|'.join(WEEKDAYS)}|weekday|weekend)s"
    rf"|{'|'.join(WEEKDAYS)}|(?:on )?(?:the )?{DATE}(?:,? \d{{4}})?,?|the \d\d?(?:st|nd|rd|th)|in (?:{MONTH})"
    r"|(?:every|each) (?:\w+ )?(?:day|weekday|week|month|year)s?|(?:on|at|over) the weekend"
    r"|(?:end|start|beginning) of (?:the )?(?:week|month|year)|on (?:christmas|easter|new year['’]?s)(?: day| eve)?"
    r"|\d\d?[/.]\d\d?[/.]\d{4}|on \d\d?[/.]\d\d?|(?:next|this) (?:week|weekend|month|year)|in \w+ (?:day|week|month)s?"
    r"|in the (?:morning|afternoon|evening)|at night)"
)
_QUALIFIES = r"next|last|every|each|daily|weekly|monthly|yearly|day after|morning|afternoon|evening|night"
_HOURS = rf"(?:from |between )?(?:\d\d?(?:[:.]\d\d)? ?(?:[ap]m)? ?(?:[-–]|to|and) ?)?{_CLOCK}(?:-?ish)?"
"""As in "2-3pm" and "4pm-ish"."""
_STRAY_AT_START = re.compile(rf"(?:on )?{_NAMES_A_DAY}(?!\S)|at {_CLOCK}|in {AMOUNT.pattern}")
_STRAY_AT_END = re.compile(rf"(?<!for )(?<!about )(?<!from )(?<!\S){_NAMES_A_DAY}$")
_JUST_BEFORE = re.compile(
    rf"(?<!\S)(?:{_QUALIFIES}|(?:half|quarter|five|ten|twenty|\d\d?) past|quarter to|at midnight"
    rf"|{_NAMES_A_DAY},? (?:at )?(?:around|about|by|before|after|@)"
    rf"|{AMOUNT.pattern} (?:to|past|before|after|from|and)|{_HOURS}(?: ?[-–]| to| until| till)?)$"
)
_JUST_AFTER = re.compile(
    rf"(?:{_QUALIFIES}|{PART_OF_DAY}|(?:at )?midnight|at (?:half|(?:a )?quarter)|and (?:a|three) quarters?|[ap]m"
    rf"|(?:and|or|at|around|by|before|after) (?:{_CLOCK}|{AMOUNT.pattern})|(?:in|of) (?:19|20)\d\d"
    rf"|{_HOURS}|(?:(?:and|or|at) |['’])?\d+(?= to |$)|(?:week|ago|later|earlier)(?= to |$))(?!\S)"
)
_MINUTES = re.compile(r"(?:and )?\d\d?(?!\S)")
_MEALTIME = re.compile(r"(?:at|before|after) (?:breakfast|lunch|dinner|work|school)\b")
_CITIES_THAT_ARE_WORDS = {"wake", "center", "central", "christmas", "easter", "general", "reunion", "troll", "act"}


def is_after_meeting(text: str) -> bool:
    return _AFTER_MEETING.fullmatch(tidy(text)) is not None


def split_reminder(sentence: str, now: datetime) -> tuple[str, str]:
    """What and when. The time is the longest phrase at either end."""
    words = re.sub(r"^\s*(?:remind )?me\b", "", sentence, flags=re.IGNORECASE).split()
    for length in range(min(_LONGEST_PHRASE, len(words)), 0, -1):
        for is_last in (True, False):
            when, what = (words[-length:], words[:-length]) if is_last else (words[:length], words[length:])
            phrase = " ".join(when).rstrip(",:")
            if not (is_last and _ENDS_THE_TEXT.match(phrase)) and _is_time(phrase, now):
                _refuse_half_a_time(" ".join(when), what, is_last)
                return " ".join(what).removeprefix("to ") or "You asked to be reminded.", phrase
    raise BadInput(f"say when, such as {EXAMPLES}")


def _is_time(phrase: str, now: datetime) -> bool:
    words = tidy(phrase)
    if len(words) > limits.NAME_CHARS or not _LEAD_IN.match(words) or _COUNTS_THINGS.search(words):
        return False
    try:
        return is_after_meeting(phrase) or bool(read_time(phrase, now, Purpose.REMINDER))
    except UnclearTime:
        return True
    except NotATime:
        return False


def _refuse_half_a_time(phrase: str, rest: list[str], is_last: bool) -> None:
    start, end = (
        tidy(" ".join(word[:_LONGEST_WORD] for word in words)).strip(",:.")
        for words in (rest[:_LONGEST_PHRASE], rest[-_LONGEST_PHRASE:])
    )
    beside = _JUST_BEFORE.search(end) if is_last else _JUST_AFTER.match(start)
    stray = _STRAY_AT_START.match(start) or _STRAY_AT_END.search(end) or beside
    unclear = stray[0] if stray else None if is_last else _unclear_ending(phrase, start)
    if unclear:
        fix = f"Write the time in one piece, like {EXAMPLES}, or give it apart from the text"
        raise UnclearTime(f"it is not clear what {unclear!r} means here. {fix}")


def _unclear_ending(phrase: str, following: str) -> str | None:
    """Words on the border between a time and the text after it, which could belong to either."""
    parts = take_apart(tidy(phrase))
    if not parts or not following or phrase.endswith((",", ":")):
        return None
    if parts.zone and parts.zone.isalpha() and not COMMON_ZONES.fullmatch(parts.zone):  # "at 3pm CT scan"
        return None if following.startswith("to ") else phrase.split()[-1]
    if parts.hour and not parts.zone and (city := _city_at_start(following)):  # "at 3pm Berlin call Sam"
        return city
    if parts.span:  # "in 2 hours 15 stir"
        found = _MINUTES.match(following) if re.search(r"\d ?(?:h|hrs?|hours?)$", phrase.lower()) else None
    else:  # "tomorrow after lunch call Sam"
        found = None if parts.hour else _MEALTIME.match(following)
    return found[0] if found else None


def _city_at_start(words: str) -> str | None:
    cities = {zone.rpartition("/")[2].lower().replace("_", " ") for zone in available_timezones() if "/" in zone}
    first = words.split()[:2]
    return next((name for name in (" ".join(first), first[0]) if name in cities - _CITIES_THAT_ARE_WORDS), None)
