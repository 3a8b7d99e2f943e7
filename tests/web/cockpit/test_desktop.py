from playwright.async_api import expect

from lull.runtime.health import Part
from tests.support.browser import check_accessible


async def window_seen(live, app):
    await live.api.post("/api/observer/context", json={"app": app, "title": ""})
    return (await live.get("/api/observer/state"))["active_window"]


async def test_a_pause_and_a_rule_set_in_the_cockpit_hide_windows(cockpit, live):
    page = await cockpit.open("/cockpit/settings/privacy")
    await page.get_by_role("button", name="1 hour").click()
    await expect(page.get_by_text("Paused until 11:00")).to_be_visible()
    assert await window_seen(live, "Code") is None
    await check_accessible(page)
    await page.get_by_role("button", name="Resume").click()
    await expect(page.get_by_text("Paused until")).to_be_hidden()

    await page.get_by_label("Leave out these apps").fill("Signal\nmy diary")
    await page.locator("form", has_text="Leave out these apps").get_by_role("button", name="Save").click()
    await expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    assert [await window_seen(live, app) for app in ("MyDiary.exe", "Code")] == [None, "Code"]


async def test_a_probes_problem_is_shown_with_the_desktops_settings(live):
    live.lull.desktop.notice(Part.PROBE.of("microphone"), "no sound server answers")
    assert "(microphone): No sound server answers" in (await live.api.get("/cockpit/panels/desktop")).text
