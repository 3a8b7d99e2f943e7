from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from lull.web.ntfy.options import read_delay

BERLIN = ZoneInfo("Europe/Berlin")
SATURDAY_BEFORE_THE_CLOCKS_CHANGE = datetime(2026, 3, 28, 12, tzinfo=BERLIN).timestamp()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("30m", "03-28 12:30"),
        ("in 2 hours", "03-28 14:00"),
        ("1 day", "03-29 13:00"),
        ("3pm", "03-28 15:00"),
        ("8:30am", "03-29 08:30"),
        ("tomorrow", "03-29 12:00"),
        ("Tomorrow, 10am", "03-29 10:00"),
        ("10am tomorrow", "03-29 10:00"),
        ("90", "03-28 12:01"),
        ("Tuesday at 7:15", "03-31 07:15"),
        ("saturday 9am", "04-04 09:00"),
        ("2026-04-01T09:00", "04-01 09:00"),
        ("2026-04-01T09:00:00Z", "04-01 11:00"),
        ("1775034000", "04-01 11:00"),
    ],
)
async def test_a_delay_is_read_on_the_users_clock(text, expected):
    instant = await read_delay(text, SATURDAY_BEFORE_THE_CLOCKS_CHANGE, BERLIN)
    assert f"{datetime.fromtimestamp(instant, BERLIN):%m-%d %H:%M}" == expected
