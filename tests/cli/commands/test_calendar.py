import io
import json
import time

import httpx
import pytest

from lull.cli.app import main
from lull.errors import BadInput, LullError, NotFound
from tests.support.calendars import calendar, meeting_at
from tests.support.google import google_server
from tests.support.radicale import PASSWORD, radicale
from tests.support.servers import PLAIN_CONFIG
from tests.support.web_server import Answer, web_server

SOON = calendar(meeting_at("Planning", time.time() + 86400))


@pytest.fixture
def lull(home, capsys, monkeypatch):
    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        main(list(map(str, arguments)))
        return capsys.readouterr().out

    return run


def names(lull):
    return [each["name"] for each in json.loads(lull("calendar", "list", "--json"))]


def test_the_guide_offers_googles_secret_address_first_and_keeps_it_out_of_the_settings(home, lull):
    with web_server(lambda _: Answer(SOON)) as feed:
        said = lull("calendar", "add", "--name", "Work", typed=f"1\n {feed.url}/s3cret/basic.ics \n")
        assert said.startswith("1. Google Calendar\n")
        assert "Planning" in said
        assert "Planning" in lull("agenda")
    assert "s3cret" not in said + lull("calendar", "list") + home.config.read_text()
    assert home.secrets.stat().st_mode & 0o077 == 0

    lull("calendar", "remove", "Work")
    assert (names(lull), json.loads(home.secrets.read_bytes())) == ([], {})


def test_a_calendar_that_cannot_be_read_is_not_added(home, lull):
    with web_server(lambda _: Answer(b"<html>")) as feed, pytest.raises(BadInput, match="web page"):
        lull("calendar", "add", feed.url)
    assert home.config.read_text() == PLAIN_CONFIG
    with pytest.raises(NotFound, match="no calendar 'Work'"):
        lull("calendar", "remove", "Work")


@pytest.mark.parametrize("before", ["", "calendars = []\n", "# Mine\n[git]\nrepos = []\n"])
def test_files_are_found_from_anywhere_and_adding_one_twice_adds_it_once(home, lull, tmp_path, monkeypatch, before):
    home.config.write_text(PLAIN_CONFIG + before)
    for folder in ("a", "a", "b"):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "work.ics").write_bytes(SOON)
        monkeypatch.chdir(tmp_path / folder)
        lull("calendar", "add", "work.ics")
    assert names(lull) == ["work.ics", "work.ics (2)"]
    lull("calendar", "remove", "work.ics (2)")
    assert lull("calendar", "list").split() == ["work.ics", "ics", str(tmp_path / "a" / "work.ics")]


def test_a_name_in_use_is_replaced_only_when_asked(home, lull):
    with web_server(lambda _: Answer(SOON)) as feed:
        lull("calendar", "add", f"{feed.url}/first", "--name", "Work")
        lull("calendar", "add", f"{feed.url}/first", "--name", "Work")
        for second in ([f"{feed.url}/second"], ["--google", "unread.json"]):
            with pytest.raises(BadInput, match=r"already have a calendar named 'Work'.*--replace"):
                lull("calendar", "add", *second, "--name", " Work ")
        assert json.loads(home.secrets.read_bytes()) == {"calendar:Work": f"{feed.url}/first"}
        lull("calendar", "add", f"{feed.url}/second", "--name", "Work", "--replace")
    assert (names(lull), json.loads(home.secrets.read_bytes())) == (["Work"], {"calendar:Work": f"{feed.url}/second"})


def test_a_caldav_password_comes_from_standard_input(home, lull, tmp_path):
    with radicale(tmp_path) as server:
        server.request("MKCALENDAR", "/kim/work/")
        server.put("/kim/work/1.ics", content=SOON)
        with pytest.raises(LullError, match="refused the user name or password"):
            lull("calendar", "add", server.base_url, "--username", "kim", typed="wrong\n")
        assert "Planning" in lull("calendar", "add", server.base_url, "--username", "kim", typed=f"{PASSWORD}\n")
        assert "Planning" in lull("agenda")
    assert PASSWORD not in home.config.read_text()


def test_google_is_signed_in_to_once_and_read_from_then_on(home, lull, tmp_path, monkeypatch):
    monkeypatch.setattr("webbrowser.open", lambda url: httpx.get(url, follow_redirects=True, timeout=60))
    with google_server() as google:
        google.pages = [[{"summary": "Sabbatical", "start": {"date": "2020-01-01"}, "end": {"date": "2999-01-01"}}]]
        (client := tmp_path / "client.json").write_text(google.client_file)
        assert "Sabbatical" in lull("calendar", "add", google.calendar, "--google", client)
        client.unlink()
        assert "Sabbatical" in lull("agenda")
    assert names(lull) == ["Google"]
    assert "lasting" not in home.config.read_text()
