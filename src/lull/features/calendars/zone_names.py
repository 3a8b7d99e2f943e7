"""Time zones from the many names that calendar programs give them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from tzlocal.windows_tz import win_tz

_OFFSET = re.compile(r"\(?(?:UTC|GMT)? ?([+-])(\d\d?)[:.]?(\d\d)?\)?", re.I)
_FILLER = re.compile(r"\([^()]*\)|\b(?:standard|daylight|summer|savings?|time|zone|us)\b")
_NICKNAMES = {
    "America/Los_Angeles": "pst, pdt, pt",
    "America/Denver": "mdt, mt",
    "America/Chicago": "cst, cdt, ct",
    "America/New_York": "edt, et",
    "America/Indiana/Indianapolis": "indiana",
    "America/Mexico_City": "mexico",
    "Europe/London": "bst, british",
    "Europe/Berlin": "cest, mez, mesz, mitteleuropäische zeit, westeuropäische normalzeit, w european",
    "Europe/Athens": "eest, eastern european",
    "Australia/Sydney": "aest, aedt",
    "Asia/Tokyo": "jst",
    "UTC": "z, coordinated universal, tzone microsoft utc",
}


def certain_zone(name: str) -> tzinfo | None:
    """The zone that an IANA or Windows name stands for. The zone database is more current than a file's rules."""
    if name == "UTC":
        return UTC
    # Some programs put a path before the name: /mozilla.org/20050126_1/America/New_York.
    pieces = name.split("/")[-3:]
    for first in range(len(pieces) - 1):
        if zone := _iana("/".join(pieces[first:])):
            return zone
    return _iana(win_tz.get(name, ""))


def likely_zone(name: str) -> tzinfo | None:
    """For a name that its file does not define, such as "(UTC+01:00) Amsterdam, Berlin" or "Eastern"."""
    if zone := _iana(name):
        return zone
    offset = None
    if written := _OFFSET.match(name):
        size = timedelta(hours=int(written[2]), minutes=int(written[3] or 0))
        offset = -size if written[1] == "-" else size
        name = name[written.end() :]
    name = re.sub(r" \d$", "", name)  # Outlook appends a number to a repeated zone name.
    # After an offset, slashes divide cities. Elsewhere they make a path, of which only the end is a place.
    for place in (name, *re.split("[,;:/]", name if written else name.rpartition("/")[2])):
        zone = _iana(_places().get(_plain(place), ""))
        if zone and (offset is None or offset in _offsets(zone)):
            return zone
    return timezone(offset) if offset is not None and abs(offset) < timedelta(days=1) else None


def is_only_guessed(zone: tzinfo | None, name: str) -> bool:
    """The name is of a place, but only its offset was understood."""
    return isinstance(zone, timezone) and zone is not UTC and not _OFFSET.fullmatch(name)


def _iana(key: str) -> ZoneInfo | None:
    try:
        return ZoneInfo(key)
    except (KeyError, ValueError, OSError):
        return None


def _offsets(zone: ZoneInfo) -> set[timedelta | None]:
    year = datetime.now(UTC).year
    return {datetime(year, month, 1, tzinfo=zone).utcoffset() for month in (1, 7)}


def _plain(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", _FILLER.sub("", name.casefold())))


@cache
def _places() -> dict[str, str]:
    keys = sorted(key for key in available_timezones() if not key.startswith("Etc/"))
    places = {_plain(name): key for key in keys for name in (key, key.rpartition("/")[2])}
    # "Pacific Standard Time" comes last, to win over "Pacific Standard Time (Mexico)".
    windows = sorted(win_tz.items(), key=lambda pair: -len(pair[0]))
    places |= {_plain(name): key for name, key in windows}
    return places | {name: key for key, names in _NICKNAMES.items() for name in names.split(", ")}
