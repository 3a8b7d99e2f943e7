"""A stretch of the past, as the user names it."""

import re
from datetime import datetime, tzinfo

from lull.errors import BadInput
from lull.settings.retention import in_days
from lull.times.reading import NotATime, Purpose, not_a_time, read_exact

END_OF_TIME = 2.0**37


def parse_period(since: str | None, before: str | None, now: float, zone: tzinfo) -> tuple[float, float]:
    """An end that is left out is open."""
    start = _parse_moment(since, now, zone) if since else 0.0
    end = _parse_moment(before, now, zone) if before else END_OF_TIME
    if start >= end:
        raise BadInput("That period ends before it begins")
    return start, end


def _parse_moment(text: str, now: float, zone: tzinfo) -> float:
    """Only a duration or an ISO time: what is erased should not depend on how "friday" is read."""
    typed = f"{text}s" if re.fullmatch(r"\d{1,12}\.\d{1,12}", text.strip()) else in_days(text)
    try:
        moment = read_exact(typed, datetime.fromtimestamp(now, zone), Purpose.PAST)
    except NotATime:
        raise not_a_time(text, Purpose.PAST) from None
    if not isinstance(moment, datetime):
        raise not_a_time(text, Purpose.PAST)
    return moment.timestamp()
