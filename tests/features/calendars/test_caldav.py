import pytest

from lull.errors import BadInput, LullError
from lull.features.calendars.caldav import read_caldav
from lull.features.calendars.reading import merge
from tests.support.calendars import calendar, days, event, meeting, when
from tests.support.radicale import PASSWORD, radicale
from tests.support.web_server import Answer, web_server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    standup = event("DTSTART:20200106T080000Z", "DURATION:PT15M", "RRULE:FREQ=WEEKLY", title="Standup")
    moved = event("RECURRENCE-ID:20260309T080000Z", "DTSTART:20260311T080000Z", title="Standup")
    contents = {
        "work": [[standup, moved], [meeting("Off", "STATUS:CANCELLED")], [meeting("Old", day="20200101")]],
        "home": [[meeting("Zahnärztin & <co>")]],
        "empty": [],
    }
    with radicale(tmp_path_factory.mktemp("radicale")) as client:
        for name, items in contents.items():
            client.request("MKCALENDAR", f"/kim/{name}/").raise_for_status()
            for number, parts in enumerate(items):
                client.put(f"/kim/{name}/{number}.ics", content=calendar(*parts)).raise_for_status()
        yield str(client.base_url).rstrip("/")


def agenda(url, password=PASSWORD):
    reading = read_caldav(url, "kim", password, days("2026-03-09", "2026-03-17"))
    return [(when(found, found.start), found.title) for found in merge([reading])]


STANDUPS = [("03-11 08:00", "Standup"), ("03-16 08:00", "Standup")]


@pytest.mark.parametrize("path", ["", "/.well-known/caldav", "/kim/"])
def test_all_of_the_users_calendars_are_found_from_any_address_of_the_server(server, path):
    assert agenda(server + path) == [("03-10 09:00", "Zahnärztin & <co>"), *STANDUPS]


def test_the_address_of_one_calendar_gives_that_one_alone(server):
    assert agenda(f"{server}/kim/work/") == STANDUPS
    assert agenda(f"{server}/kim/empty") == []


def test_a_server_whose_front_page_is_a_web_site_is_found_at_its_well_known_address(server):
    def answer(asked):
        return Answer(status=301, headers=[("Location", server)]) if "well-known" in asked.path else Answer()

    with web_server(answer) as site:
        assert len(agenda(site.url)) == 3


def test_a_wrong_password_or_address_says_so(server):
    with pytest.raises(LullError, match="refused the user name or password"):
        agenda(server, "wrong")
    with pytest.raises(LullError, match="404 Not Found, not as a CalDAV server"):
        agenda(f"{server}/kim/missing/")


def test_a_password_is_not_sent_over_the_network_unencrypted(monkeypatch):
    monkeypatch.setattr("lull.system.http.is_loopback", lambda _: False)
    with web_server(lambda _: Answer()) as site, pytest.raises(BadInput, match="unencrypted"):
        agenda(site.url)
    assert site.asked == []
