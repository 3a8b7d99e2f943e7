import threading

import pytest

from tests.support.calendars import calendar, event, meeting_at
from tests.support.servers import PLAIN_CONFIG, TUESDAY_AT_TEN, running_lull, soon
from tests.support.web_server import Answer, web_server

PLANNING = calendar(meeting_at("Planning", TUESDAY_AT_TEN + 7 * 60, 30))


def configure(home, *urls):
    home.config.write_text(PLAIN_CONFIG + "".join(f"[[calendars]]\nurl = '{url}'\n" for url in urls))


def titles(live):
    return [each.title for each in live.lull.calendars.events]


def condition(live, start):
    return next((each for name, each in live.conditions.items() if name.startswith(start)), None)


@pytest.fixture
def feed():
    with web_server(lambda _: Answer(PLANNING)) as server:
        yield server


async def test_a_meeting_starts_and_ends_on_its_minute_and_not_at_the_next_scan(home):
    (home.config_dir / "work.ics").write_bytes(PLANNING)
    configure(home, "work.ics")
    async with running_lull(home) as live:
        await soon(lambda: titles(live))
        states = []
        for duration in ("419s", "1s", "1799s", "1s"):
            await live.wait(duration)
            states.append(live.hub.engine.situation.state)
        assert states == ["available", "in_meeting", "in_meeting", "transitioning"]


async def test_the_last_good_copy_outlives_an_outage_and_a_restart(home, feed):
    configure(home, f"{feed.url}/s3cret.ics")
    async with running_lull(home) as live:
        await live.lull.calendars.scan()
        assert live.lull.calendars.problems == []
        feed.answer = lambda _: Answer(b"<html>Down for maintenance</html>")
        await live.lull.calendars.scan()
        assert titles(live) == ["Planning"]
    async with running_lull(home, TUESDAY_AT_TEN + 600) as live:
        assert live.hub.engine.situation.state == "in_meeting"
        [problem] = await soon(lambda: live.lull.calendars.problems)
        assert "It is a web page" in problem
        assert problem.endswith("Lull goes by what it read at 10:00.")
        feed.answer = lambda _: Answer(calendar())
        await live.lull.calendars.scan()
        assert (titles(live), live.lull.calendars.problems) == ([], [])
    assert b"s3cret" not in home.database.read_bytes()


async def test_a_feed_that_was_down_is_tried_again_soon(home, feed, monkeypatch):
    monkeypatch.setattr("lull.features.calendars.service.RETRY_AFTER", 0)
    feed.answer = lambda _: Answer(PLANNING) if len(feed.asked) > 1 else Answer(status=503)
    configure(home, feed.url)
    async with running_lull(home) as live:
        assert await soon(lambda: titles(live)) == ["Planning"]


async def test_a_hanging_a_missing_and_a_flooding_calendar_keep_no_other_from_working(home, feed):
    released = threading.Event()
    feed.answer = lambda _: Answer(status=200 if released.wait(60) else 500)
    flood = event("DTSTART:20200101T000000Z", "RRULE:FREQ=SECONDLY", title="Tick")
    (home.config_dir / "flood.ics").write_bytes(calendar(flood))
    (home.config_dir / "work.ics").write_bytes(PLANNING)
    configure(home, feed.url, "missing.ics", "flood.ics", "work.ics", "work.ics")
    async with running_lull(home) as live:
        await soon(lambda: all(condition(live, f"Calendar {name}") for name in ("miss", "flood", "work.ics (2)")))
        assert titles(live) == ["Planning"]
        missing, flooding = (condition(live, f"Calendar {name}") for name in ("missing", "flood"))
        assert missing.level == flooding.level == "problem"
        assert "does not know its meetings" in missing.detail
        assert "'Tick' is left out" in flooding.detail
    released.set()


async def test_changed_settings_and_a_changed_file_are_taken_up_without_a_scan(home, live, monkeypatch):
    monkeypatch.setattr("lull.features.calendars.service.FILES_CHECKED_EVERY", 0.02)
    assert condition(live, "Calendars").level == "off"
    (work := home.config_dir / "work.ics").write_bytes(PLANNING)
    live.hub.edit_settings(lambda document: document.update(calendars=[{"url": "work.ics"}]))
    await soon(lambda: titles(live) == ["Planning"])
    work.write_bytes(calendar(meeting_at("Retro", TUESDAY_AT_TEN)))
    await soon(lambda: live.hub.engine.situation.state == "in_meeting")

    live.hub.edit_settings(lambda document: document.pop("calendars"))
    await soon(lambda: not titles(live))
    assert condition(live, "Calendar work") is None
    assert live.hub.db.value("SELECT count(*) FROM calendar_copies") == 0


async def test_events_are_known_from_yesterday_to_two_weeks_ahead(home):
    around = [meeting_at(str(day), TUESDAY_AT_TEN + day * 86400) for day in (-2, -1, 1, 14, 15)]
    free = meeting_at("Lunch", TUESDAY_AT_TEN + 7200, 30, "TRANSP:TRANSPARENT")
    (home.config_dir / "work.ics").write_bytes(calendar(*around, free))
    configure(home, "work.ics")
    async with running_lull(home) as live:
        assert await soon(lambda: titles(live)) == ["-1", "Lunch", "1", "14"]
        assert [each.title for each in live.lull.calendars.upcoming()] == ["1", "14"]
        assert [each.title for each in live.lull.calendars.between(TUESDAY_AT_TEN, TUESDAY_AT_TEN + 86400)] == ["Lunch"]


async def test_a_feed_that_hangs_is_a_notice_until_it_answers_again(home, feed, monkeypatch):
    configure(home, feed.url)
    async with running_lull(home) as live:
        await soon(lambda: titles(live))
        released = threading.Event()
        feed.answer = lambda _: Answer(calendar(), 200 if released.wait(60) else 500)
        with monkeypatch.context() as hasty:
            hasty.setattr("lull.features.calendars.worker.TIMEOUT_SECONDS", 1)
            await live.lull.calendars.scan()
        assert "did not finish within 1 second" in live.lull.calendars.problems[0]
        assert titles(live) == ["Planning"]
        released.set()
        await live.lull.calendars.scan()
        assert (titles(live), live.lull.calendars.problems) == ([], [])


async def test_a_feed_that_is_cut_off_between_two_events_does_not_replace_the_last_whole_one(home, feed):
    configure(home, feed.url)
    async with running_lull(home) as live:
        await live.lull.calendars.scan()
        feed.answer = lambda _: Answer(calendar(meeting_at("Lunch", TUESDAY_AT_TEN)).replace(b"END:VCALENDAR", b""))
        await live.lull.calendars.scan()
        assert titles(live) == ["Planning"]
        assert "cut off" in live.lull.calendars.problems[0]


@pytest.mark.parametrize("renewed", [{"name": "Office"}, {"url": "moved.ics"}])
async def test_a_calendar_keeps_its_meetings_through_a_new_name_or_address(home, renewed):
    (path := home.config_dir / "work.ics").write_bytes(PLANNING)
    home.config.write_text(PLAIN_CONFIG + "[[calendars]]\nname = 'Work'\nurl = 'work.ics'\n")
    async with running_lull(home) as live:
        await live.lull.calendars.scan()
        path.unlink()
        live.hub.edit_settings(lambda document: document["calendars"][0].update(renewed))
        await live.lull.calendars.scan()
        assert titles(live) == ["Planning"]
