import pytest

from lull.errors import LullError
from lull.features.activitywatch import server as activitywatch
from lull.settings.sources import ActivityWatchSettings
from tests.support.recordings import NINE, ActivityWatchServer, Workday


def client(server, key=None, **settings):
    return activitywatch.ActivityWatchServer(ActivityWatchSettings(**{"url": server.url, **settings}), key)


def test_it_follows_the_last_event_as_that_grows_in_place():
    day = Workday().use("Slack", 50).use("Code", 10, "main.py").status(0, 55, "not-afk")
    with ActivityWatchServer(day) as server:
        sensor = client(server)
        first = sensor.look(NINE + 62)
        day.windows[-1]["duration"], day.statuses[-1]["duration"] = 550, 599
        second = sensor.look(NINE + 602)
    assert [(seen.app, seen.title, seen.idle_seconds) for seen in (first, second)] == [
        ("Code", "main.py", 7),
        ("Code", "main.py", 3),
    ]
    assert server.paths.count("/api/0/buckets/") == 1


def test_an_absence_counts_from_the_last_input_although_it_is_written_three_minutes_later():
    day = Workday().use("Code", 1000).status(0, 100, "not-afk")
    with ActivityWatchServer(day) as server:
        assert client(server).look(NINE + 270).idle_seconds == 170
        day.status(100.001, 180).status(100.001, 195)
        assert client(server).look(NINE + 300).idle_seconds == pytest.approx(200, abs=0.01)
        day.status(400, 0, "not-afk")
        assert client(server).look(NINE + 402).idle_seconds == 2


def test_an_afk_watcher_that_is_missing_or_has_stopped_says_nothing_of_idle_time():
    day = Workday().use("Code", 9000)
    with ActivityWatchServer(day) as server:
        sensor = client(server)
        assert sensor.look(NINE + 9000).idle_seconds is None
        day.status(0, 100)
        assert sensor.look(NINE + 9000).idle_seconds is None
        day.status(8000, 1000, "not-afk")
        assert sensor.look(NINE + 9000).idle_seconds == 0


def test_a_lock_screen_is_a_lock():
    with ActivityWatchServer(Workday().use("LockApp.exe", 60)) as server:
        assert client(server).look(NINE + 60).locked


def test_a_window_from_long_ago_is_not_taken_for_the_present():
    with ActivityWatchServer(Workday().use("Code", 60)) as server, pytest.raises(LullError, match="aw-watcher-window"):
        client(server).look(NINE + 600)


def test_of_several_hosts_it_takes_the_servers_own_or_the_one_that_is_set():
    with ActivityWatchServer(Workday("desk top").use("Figma", 60), Workday().use("Code", 60)) as server:
        assert client(server).look(NINE + 60).app == "Code"
        assert client(server, hostname="desk top").look(NINE + 60).app == "Figma"
        with pytest.raises(LullError, match="desk top, laptop"):
            client(server, hostname="phone").look(NINE + 60)


def test_a_key_is_sent_as_a_bearer_token():
    with ActivityWatchServer(Workday().use("Code", 60)) as server:
        server.key = "sesame"
        assert client(server, "sesame", url=f"{server.url}/api/0/").look(NINE + 60).app == "Code"
        with pytest.raises(LullError, match="API key"):
            client(server).look(NINE + 60)


@pytest.mark.parametrize(
    ("answer", "fix"),
    [
        ((500, "oops"), "answered 500"),
        ((200, "<html>"), "does not answer as ActivityWatch does"),
        ((200, "{}"), "no window bucket"),
    ],
)
def test_a_wrong_answer_says_what_to_do(answer, fix):
    with ActivityWatchServer() as server:
        server.answer = answer
        with pytest.raises(LullError, match=fix):
            client(server).look(NINE)


@pytest.mark.parametrize(("page", "fix"), [("[]", "recording no windows"), ('[{"data": {}}]', "cannot read")])
def test_so_does_an_empty_or_broken_page_of_events(page, fix):
    with ActivityWatchServer(Workday().use("Code", 60).status(0, 60, "not-afk")) as server:
        sensor = client(server)
        sensor.look(NINE + 60)
        server.answer = (200, page)
        with pytest.raises(LullError, match=fix):
            sensor.look(NINE + 60)


def test_so_does_a_server_that_has_stopped():
    with ActivityWatchServer() as server:
        sensor = client(server)
    with pytest.raises(LullError, match="Start it"):
        sensor.look(NINE)


@pytest.mark.parametrize("url", ["", "ftp://", "http://[", "http://127.0.0.1:port"])
def test_an_address_that_is_none_names_its_setting(url):
    with pytest.raises(LullError, match=r"activitywatch\.url"):
        activitywatch.ActivityWatchServer(ActivityWatchSettings(url=url)).look(NINE)


def test_an_unknown_app_is_the_window_before_it_at_first_and_then_a_blind_sensor():
    day = Workday().use("Code", 60).use("unknown", 5).status(0, 65, "not-afk")
    with ActivityWatchServer(day) as server:
        assert client(server).look(NINE + 66).app == "Code"
        day.use("unknown", 60)
        with pytest.raises(LullError, match="Wayland"):
            client(server).look(NINE + 126)
        day.use("unknown", 300).status(65, 360)
        assert client(server).look(NINE + 425).idle_seconds == 360


def test_once_the_afk_watcher_has_stopped_a_change_of_window_counts_as_input():
    with ActivityWatchServer(Workday().use("Code", 9000).use("Slack", 20).status(0, 100, "not-afk")) as server:
        assert client(server).look(NINE + 9020).idle_seconds == 20
