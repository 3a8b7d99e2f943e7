import pytest

from lull.features.calendars.ics import read_ics
from lull.features.calendars.reading import merge
from tests.support.calendars import calendar, days, event, events_in, meeting

TITLES = {
    "focus": [
        "Focus time",
        "FOCUS",
        "🎧 Focus Time (via a plug-in)",
        "Deep work: thesis",
        "Thesis - deep work",
    ],
    "away": ["Out of office", "OOO - dentist", "Out-of-office until Friday", "🌴 Vacation", "PTO"],
    "meeting": [
        "Customer focus group",
        "Focus group",
        "Retro: focus",
        "Deep Work book club",
        "Out of office policy review",
        "Vacation planning",
        "Kim: out of office",
        "Canceled orders review",
        "CANCELLED ORDERS REVIEW",
        "Cancelled-flight claims",
        "Why it was cancelled",
        "Review (cancelled orders)",
        "",
    ],
    "free": ["Declined: Budget"],
}


@pytest.mark.parametrize(("title", "kind"), [(title, kind) for kind in TITLES for title in TITLES[kind]])
def test_a_title_tells_focus_and_absence_only_when_that_is_all_it_says(title, kind):
    assert events_in(meeting(title))[0].kind == kind


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("STATUS:TENTATIVE", "meeting"),
        ("TRANSP:TRANSPARENT", "free"),
        ("X-MICROSOFT-CDO-BUSYSTATUS:FREE", "free"),
        ("X-MICROSOFT-CDO-BUSYSTATUS:OOF", "away"),
        ("ATTENDEE;PARTSTAT=DECLINED:MAILTO:Me@Example.com", "free"),
        ("ATTENDEE;EMAIL=me@example.com;PARTSTAT=DECLINED:/1234/principal/", "free"),
        ("ATTENDEE;PARTSTAT=DECLINED:mailto:not-me@example.com", "meeting"),
        ("ATTENDEE;PARTSTAT=NEEDS-ACTION:mailto:me@example.com", "meeting"),
    ],
)
def test_the_calendar_says_how_the_time_is_taken(line, kind):
    assert events_in(meeting("Sync", line), window=days(me=("me@example.com",)))[0].kind == kind


@pytest.mark.parametrize(
    "times",
    [
        ["DTSTART:20260310"],
        ["DTSTART:20260310T000000", "DTEND:20260310T235900"],
        ["DTSTART:20260329T000000", "DTEND:20260330T000000"],
        ["DTSTART:20260328T230000Z", "DTEND:20260329T220000Z"],
        ["DTSTART:20260310T090000", "DTEND:20260312T170000"],
    ],
)
def test_whole_days_are_free_unless_out_of_office(times):
    found = events_in(event(*times, title="Rota"), event(*times, "TRANSP:TRANSPARENT", title="Out of office"))
    assert [each.kind for each in found] == ["free", "away"]


@pytest.mark.parametrize(
    "title",
    [
        "[CANCELLED] A",
        "(Canceled) A",
        "CANCELLED Budget review",
        "A [abgesagt]",
        "Cancelled - A",
        "A – cancelled",
        "** CANCELLED ** A",
        "CANCELLED Tea",
    ],
)
def test_a_title_can_mark_a_cancellation(title):
    assert events_in(meeting(title, "STATUS:CONFIRMED")) == []


def test_cancelled_events_are_left_out():
    assert events_in(meeting("A", "STATUS:Cancelled"), meeting("Canceled: B"), meeting("Annulé : C")) == []


@pytest.mark.parametrize(
    ("lines", "link"),
    [
        (
            ["X-GOOGLE-CONFERENCE:https://meet.google.com/a-b-c", "LOCATION:https://x.test"],
            "https://meet.google.com/a-b-c",
        ),
        (
            ["DESCRIPTION:See https://docs.test/1\\nJoin <https://co.zoom.us/j/1?a=2&amp;b=3>."],
            "https://co.zoom.us/j/1?a=2&b=3",
        ),
        (["LOCATION:Room 2 (https://call.test/room)"], "https://call.test/room"),
        (["DESCRIPTION:https://zoom.us.example.test/j/1 https://docs.test/agenda"], None),
        (["CONFERENCE:javascript:alert(1)", "LOCATION:file:///etc/passwd"], None),
    ],
)
def test_the_link_to_join_is_a_web_address_of_the_call(lines, link):
    assert events_in(meeting("Sync", *lines))[0].join_url == link


def test_an_event_in_two_calendars_counts_once_and_keeps_what_either_knows():
    times = "DTSTART:20260310T090000Z", "DTEND:20260310T100000Z"
    mine = calendar(event(*times, title="Sync", uid="1"), event(*times, "TRANSP:TRANSPARENT", title="Plan", uid="2"))
    shared = calendar(
        event(*times, "LOCATION:https://call.test/", title="sync", uid="copy"),
        event(*times, title="Busy", uid="2"),
        event(*times, title="Other", uid="3"),
    )
    merged = merge([read_ics(mine, days()), read_ics(shared, days())])
    assert [(each.title, each.kind, each.join_url) for each in merged] == [
        ("Sync", "meeting", "https://call.test/"),
        ("Plan", "meeting", None),
        ("Other", "meeting", None),
    ]


ME = ("me@example.com",)
INVITED, DECLINED = (f"ATTENDEE;PARTSTAT={answer}:mailto:{ME[0]}" for answer in ("NEEDS-ACTION", "DECLINED"))


@pytest.mark.parametrize(
    ("organiser", "guests", "kind"),
    [
        ("kim", [INVITED, "ATTENDEE:mailto:team@example.com"], "meeting"),
        ("kim", [DECLINED], "free"),
        ("leave-system", [INVITED], "away"),
        ("me", ["ATTENDEE:mailto:team@example.com"], "away"),
    ],
)
def test_a_colleagues_out_of_office_is_not_the_users(organiser, guests, kind):
    invitation = meeting("OOO - Kim", f"ORGANIZER:mailto:{organiser}@example.com", *guests)
    assert events_in(invitation, window=days(me=ME))[0].kind == kind


@pytest.mark.parametrize(("answer", "attendance"), [("NEEDS-ACTION", "optional"), ("ACCEPTED", "expected")])
def test_an_optional_invitation_is_expected_only_once_accepted(answer, attendance):
    invitation = meeting("Sync", f"ATTENDEE;ROLE=OPT-PARTICIPANT;PARTSTAT={answer}:mailto:{ME[0]}")
    assert events_in(invitation, window=days(me=ME))[0].attendance == attendance


@pytest.mark.parametrize("order", [1, -1])
def test_a_declined_meeting_does_not_come_back_from_a_shared_calendar(order):
    readings = [read_ics(calendar(meeting("Budget", *lines)), days(me=ME)) for lines in ([DECLINED], [])]
    assert [each.kind for each in merge(readings[::order])] == ["free"]
