from itertools import pairwise

from lull.core.vocabulary import Span
from lull.features.planner.reports.focus import measure_focus
from lull.settings.gate import StateSettings
from tests.support.planning import at


def spans(timeline):
    """`09:00 Code 09:30 Slack 09:35`."""
    words = timeline.split()
    return [
        Span(at(start), at(end), name) for (start, end), name in zip(pairwise(words[::2]), words[1::2], strict=True)
    ]


def focus(states, apps):
    return measure_focus(spans(states), spans(apps), StateSettings())


def test_what_ends_deep_work_broke_it():
    states = (
        "09:00 deep_work 09:40:30 available 09:50 deep_work 10:30 in_meeting 11:00 deep_work 11:20:30 available 12:00"
    )
    measured = focus(states, "09:00 Code 09:40 Slack 09:48 Code 11:20 Firefox 12:00")
    assert (measured.total, measured.longest) == (101 * 60, 40.5 * 60)
    assert measured.broken_by == {"Slack": 1, "meetings": 1, "Firefox": 1}


def test_in_a_declared_block_each_stay_in_a_messaging_app_counts_but_a_glance_does_not():
    apps = "09:00 Code 09:20 Slack 09:22 Code 09:40 Slack 09:40:10 Firefox 09:45 Slack 09:46 Code 10:00"
    assert focus("09:00 deep_work 10:00 transitioning 10:05", apps).broken_by == {"Slack": 2}


def test_leaving_the_desk_a_short_stretch_and_working_in_mail_are_no_interruptions():
    assert not focus("09:00 deep_work 10:00 available 10:30", "09:00 Code 10:00").broken_by
    assert not focus("09:00 deep_work 09:05 available 10:00", "09:00 Code 09:04:30 Slack 10:00").broken_by
    assert not focus("09:00 deep_work 10:00 available 10:30", "08:50 Thunderbird 09:59:30 Code 10:30").broken_by


def test_a_visit_to_the_dentist_is_no_interruption_by_a_meeting():
    states = spans("09:00 deep_work 10:00 in_meeting 11:00 deep_work 12:00 in_meeting 13:00")
    events = spans("10:00 Dentist 11:00") + spans("12:00 Retro 13:00")
    assert measure_focus(states, [], StateSettings(), events).broken_by == {"meetings": 1}
