"""Unix seconds as a date and a time, alike on every system."""

from datetime import UTC, datetime, timedelta, tzinfo

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def moment_at(instant: float, zone: tzinfo) -> datetime:
    """In place of `datetime.fromtimestamp`, which on Windows refuses any year before 1970 or after 3000."""
    return (_EPOCH + timedelta(seconds=instant)).astimezone(zone)
