import httpx
import pytest

from lull.errors import BadInput, LullError
from lull.features.calendars.caldav import read_caldav, same_site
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


def relay(server, asked, folder=""):
    """Radicale's answer, as if it were installed in `folder`."""
    headers = {name: asked.headers[name] for name in ("Authorization", "Depth")} | {"X-Script-Name": folder}
    url = server + asked.path.removeprefix(folder)
    answer = httpx.request(asked.method, url, headers=headers, content=asked.body, verify=False, timeout=60)
    return Answer(answer.content, answer.status_code)


def test_a_forbidden_calendar_is_named_and_the_others_are_read(server):
    with web_server(lambda asked: Answer(status=403) if "home" in asked.path else relay(server, asked)) as site:
        reading = read_caldav(site.url, "kim", PASSWORD, days("2026-03-09", "2026-03-17"))
        assert [found.title for found in merge([reading])] == ["Standup", "Standup"]
        assert reading.warnings == ["its calendar 'kim/home' is left out: 127.0.0.1 answered 403 Forbidden"]
        with pytest.raises(LullError, match="403"):
            agenda(f"{site.url}/kim/home/")


@pytest.mark.parametrize(("failing", "status"), [("/kim/", 403), ("/kim/home", 503)])
def test_an_account_fails_if_all_calendars_are_forbidden_or_one_is_down(server, failing, status):
    def answer(asked):
        fails = asked.method == "REPORT" and asked.path.startswith(failing)
        return Answer(status=status) if fails else relay(server, asked)

    with web_server(answer) as site, pytest.raises(LullError, match=str(status)):
        agenda(site.url)


@pytest.mark.parametrize("path", ["/cloud", "/cloud/", "/cloud/index.php/apps/calendar/"])
def test_a_nextcloud_in_a_subfolder_is_found(server, path):
    dav = "/cloud/remote.php/dav"
    with web_server(lambda asked: relay(server, asked, dav) if dav in asked.path else Answer(status=405)) as site:
        assert len(agenda(site.url + path)) == 3


def test_a_password_goes_to_no_other_site_by_a_link_or_a_redirect():
    home = '<multistatus xmlns="DAV:"><calendar-home-set xmlns="urn:ietf:params:xml:ns:caldav"><href xmlns="DAV:">'
    with web_server(lambda _: Answer(status=401)) as other:
        elsewhere = other.url.replace("127.0.0.1", "localhost")
        link = Answer(f"{home}{elsewhere}/</href></calendar-home-set></multistatus>".encode(), 207)
        for answer in (link, Answer(status=302, headers=[("Location", elsewhere)])):
            with web_server(lambda _, a=answer: a) as site, pytest.raises(LullError, match="points to localhost"):
                agenda(site.url)
    assert [(asked.method, "Authorization" in asked.headers) for asked in other.asked] == [("PROPFIND", False)]


def test_an_answer_that_is_not_xml_says_so_and_logs_nothing(caplog):
    with web_server(lambda _: Answer(b"<oops", 207)) as site, pytest.raises(LullError, match="is not CalDAV"):
        agenda(site.url)
    assert caplog.records == []


@pytest.mark.parametrize(
    ("host", "other", "same"),
    [
        ("caldav.web.de", "kalender.web.de", True),
        ("dav.one.co.uk", "one.co.uk", True),
        ("one.co.uk", "two.co.uk", False),
    ],
)
def test_a_site_is_a_registered_name_and_not_a_countrys_ending(host, other, same):
    assert same_site(f"https://{host}", f"https://{other}") is same


@pytest.mark.parametrize("name", ["Büro 2", "kim@example.com", "50%25"])
def test_calendars_and_events_may_have_any_characters_in_their_paths(server, name):
    with httpx.Client(base_url=server, auth=("kim", PASSWORD), verify=False, timeout=60) as client:
        client.request("MKCALENDAR", f"/kim/{name}/").raise_for_status()
        client.put(f"/kim/{name}/{name}.ics", content=calendar(meeting("Odd"))).raise_for_status()
        try:
            assert agenda(f"{server}/kim/{name}/") == [("03-10 09:00", "Odd")]
            assert ("03-10 09:00", "Odd") in agenda(server)
        finally:
            client.delete(f"/kim/{name}/")
