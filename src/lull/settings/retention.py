"""How long history is kept. Here a typo erases data, so these durations have a floor."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from lull.settings.fields import DAY, Interval
from lull.text import count, say_duration

SHORTEST = DAY
YEAR = 366 * DAY
MONTH = YEAR / 12

_LONG_AMOUNT = re.compile(r"(?<![\d.])(\d{1,4}(?:\.\d{1,4})?) ?(?:(mos?|months?)|y|yrs?|years?)(?![a-z])")


def _in_days(value: object) -> object:
    """Months and years mean nothing exact elsewhere, but here "6 months" is what people write."""
    if not isinstance(value, str):
        return value
    return _LONG_AMOUNT.sub(lambda m: f"{float(m[1]) * (MONTH if m[2] else YEAR) / DAY:f}d", value.lower())


Retention = Annotated[Interval, BeforeValidator(_in_days)]


def say_retention(seconds: float) -> str:
    for unit, length in (("year", YEAR), ("month", MONTH), ("day", DAY)):
        if seconds % length == 0:
            return count(int(seconds // length), unit)
    return count(round(seconds), "second") if seconds < 120 else say_duration(seconds)


def too_short(key: str, seconds: float) -> str:
    return (
        f"{key}: that is {say_retention(seconds)}, and the least is 1 day. Write it out, like “6 months” or “90 days”"
    )
