from itertools import combinations

import pytest

from lull.errors import BadInput
from lull.features.setup.steps.hours import read_days, read_hours, say_days
from lull.settings.schema import WEEKDAYS


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("9-17", "09:00-17:00"), (" 9pm – 7am", "21:00-07:00"), ("06:00-23:00", "06:00-23:00"), ("None", ""), ("", "")],
)
def test_hours_as_people_type_them(typed, meant):
    assert read_hours("Hours", typed) == meant


@pytest.mark.parametrize("typed", ["9-5", "9:00-5:30", "10-7", "9", "25-26", "y"])
def test_hours_that_could_be_misread_are_asked_for_again(typed):
    with pytest.raises(BadInput, match="09:00-17:00"):
        read_hours("Hours", typed)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("mon - fri", "Mon-Fri"), ("Monday, wed and Fr.", "Mon, Wed, Fri"), ("Sat–Mon", "Mon, Sat, Sun"), ("", "none")],
)
def test_days_as_people_type_them(typed, meant):
    assert say_days(tuple(read_days(typed))) == meant


@pytest.mark.parametrize("typed", ["t", "-fri", "mon-wed-fri", "1-5", "month"])
def test_a_day_that_is_unclear_is_refused(typed):
    with pytest.raises(BadInput, match="Mon-Fri"):
        read_days(typed)


def test_whatever_days_are_offered_read_back_the_same():
    for days in (days for size in range(8) for days in combinations(WEEKDAYS, size)):
        assert tuple(read_days(say_days(days))) == days
