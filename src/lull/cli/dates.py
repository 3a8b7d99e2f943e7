"""Dates as people type them."""

from datetime import UTC, date, datetime, time

from lull.times.reading import Purpose, read_time


def parse_day(text: str, today: date, past: bool = False) -> date:
    """`2026-03-31`, `tomorrow`, `fri`, `10d` or `5 March`. The last three look ahead, or with `past` back."""
    noon = datetime.combine(today, time(12), UTC)
    return read_time(text, noon, Purpose.DAY_BACK if past else Purpose.DAY_AHEAD).date()
