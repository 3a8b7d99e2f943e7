"""How long history is kept. Here a typo erases data, so these durations have a floor."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from lull.errors import BadInput
from lull.settings.fields import DAY, Interval
from lull.text import count, parse_duration, say_duration, shorten

SHORTEST = DAY
YEAR = 366 * DAY
MONTH = YEAR / 12

_LONG_AMOUNT = re.compile(r"(?<![\d.])(\d{1,4}(?:\.\d{1,4})?) ?(?:(mos?|months?)|y|yrs?|years?)(?![a-z])")


def in_days(text: str) -> str:
    """Months and years mean nothing exact elsewhere, but of their history "6 months" is what people write."""
    return _LONG_AMOUNT.sub(lambda m: f"{float(m[1]) * (MONTH if m[2] else YEAR) / DAY:f}d", text.lower())


def _parse(value: object) -> object:
    if not isinstance(value, str):
        return value
    try:
        return parse_duration(in_days(value))
    except BadInput:  # Its message quotes the converted text, and suggests times that are too short here.
        raise ValueError(
            f"{shorten(value, 40)!r} is not a duration of up to 10 years: write one like 90 days or 6 months"
        ) from None


Retention = Annotated[Interval, BeforeValidator(_parse)]


def say_retention(seconds: float) -> str:
    for unit, length in (("year", YEAR), ("month", MONTH), ("day", DAY)):
        if seconds % length == 0:
            return count(int(seconds // length), unit)
    return count(round(seconds), "second") if seconds < 120 else say_duration(seconds)


def too_short(key: str, seconds: float) -> str:
    return (
        f"{key}: that is {say_retention(seconds)}, and the least is 1 day. Write it out, like “6 months” or “90 days”"
    )
