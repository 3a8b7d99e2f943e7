from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from playwright.async_api import expect

from lull.core.draft import Draft
from lull.core.vocabulary import CalendarEvent, Span
from lull.replay.arrivals import Arrival
from lull.replay.export import RecordedSpan, Recording
from lull.replay.player import Player
from lull.settings.schema import Settings
from lull.web.cockpit.today.standalone import replay_page
from lull.web.cockpit.today.timeline import APP_SLICES, Day, Timeline, bounds
from tests.support.browser import NARROW, check_accessible
from tests.support.cockpit_scenes import MARKUP, with_meeting, work_in
from tests.support.servers import TUESDAY_AT_TEN


def figure(page, label):
    return page.locator(".figure-cell", has_text=label).first.locator("dd").first


async def test_a_day_is_drawn_with_each_wait_and_is_found_again_from_the_week(cockpit, live):
    live.screen()
    await with_meeting(live, end="103000")
    await live.send("held through it")
    await work_in(live, "Zoom", 30)
    await work_in(live, "Code", 35)
    page = await cockpit.open("/cockpit/today")

    await expect(figure(page, "In meetings")).to_have_text("30m")
    await expect(figure(page, "Deep work")).to_have_text("30m")
    await expect(page.locator(".meeting")).to_have_text("Design review")
    wait = page.locator(".passage", has_text="held through it").locator("line")
    # The chart runs from nine to five, and the message from ten to half past.
    assert [await wait.get_attribute(end) for end in ("x1", "x2")] == ["12.5%", "18.75%"]
    await page.get_by_label("The day before").click()
    await expect(page.get_by_text("Nothing recorded")).to_be_visible()
    await expect(page.get_by_label("Day", exact=True)).to_have_value("2026-03-09")

    await page.get_by_role("link", name="Week").click()
    await expect(page.get_by_role("link", name="30m of deep work, 30m in meetings")).to_be_visible()
    await page.get_by_role("link", name="1 of 1 message held back").click()
    await expect(page.get_by_role("heading", name="Tuesday 10 March")).to_be_visible()


@pytest.mark.parametrize(("day", "hours"), [(date(2026, 3, 29), 23), (date(2026, 10, 25), 25)])
def test_a_day_on_which_the_clocks_change_has_its_real_length(day, hours):
    zone = ZoneInfo("Europe/Berlin")
    start, end = bounds(day, zone)
    timeline = Timeline(Day(day, zone, [Span(start, end, "deep_work")], [], [], [], end))

    assert len(timeline.ticks) == hours + 1
    assert timeline.time_in_state == {"deep_work": hours * 3600}
    assert timeline.states[0][:2] == (0, 100)


def test_thousands_of_switches_are_drawn_as_few_blocks_but_counted_whole():
    apps = [Span(TUESDAY_AT_TEN + 3 * n, TUESDAY_AT_TEN + 3 * n + 3, f"app {n % 7}") for n in range(7000)]
    timeline = Timeline(Day(date(2026, 3, 10), UTC, [], [], apps, [], apps[-1].end))

    assert 0 < len(timeline.apps) <= APP_SLICES
    assert set(timeline.time_in_app.values()) == {3000}


async def test_a_replay_is_one_file_that_loads_nothing_and_splits_at_midnight(browser, tmp_path):
    start = datetime.fromisoformat("2026-03-10T23:00:00+00:00").timestamp()
    recording = Recording([RecordedSpan(start, start + 7200, "laptop", "Code", "")], start + 7200)
    meeting = CalendarEvent(MARKUP, start + 1800, start + 5400)
    arrival = Arrival(start + 2400, "m1", Draft(content=MARKUP))
    replay = Player(recording, Settings(quiet_hours="")).play([arrival], [meeting])
    (file := tmp_path / "replay.html").write_text(replay_page(replay), "utf-8")
    page = await browser.blank(file.as_uri(), viewport=NARROW)
    await page.goto(file.as_uri())

    await expect(page.get_by_role("heading", level=2)).to_have_text(
        ["Tuesday 10 March 2026", "Wednesday 11 March 2026"]
    )
    await expect(page.locator(".passage")).to_contain_text(["Delivered after 50m"] * 2)
    await expect(page.locator(".meeting")).to_have_text([MARKUP] * 2)
    await expect(page.get_by_text("held back 1 of 1 message and interrupted you 1 time")).to_be_visible()
    await check_accessible(page)
