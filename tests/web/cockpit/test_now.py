from playwright.async_api import expect

from tests.support.cockpit_scenes import status_of, with_meeting
from tests.support.planning import write_calendar
from tests.support.servers import soon


async def test_a_meeting_is_shown_with_its_link_and_ending_it_delivers_what_was_held(cockpit, live):
    await with_meeting(live)
    page = await cockpit.open()
    await expect(page.get_by_role("heading", name="You are in “Design review” until 11:00.")).to_be_visible()
    await expect(page.get_by_role("link", name="Join")).to_have_attribute("href", "https://meet.example/abc")

    message = await live.send("the build is green")
    await expect(page.locator("#panel-holding")).to_contain_text("You are in a meeting.")
    await expect(page.locator("#to-inbox")).to_contain_text("1 unread")
    await page.get_by_role("button", name="This meeting has ended").click()

    await soon(lambda: status_of(live, message) == "delivered")
    await expect(page.get_by_text("Your meeting has just ended.").first).to_be_visible()
    await expect(page.get_by_text("5 of 5 interruptions left")).to_be_visible()


async def test_the_mode_and_a_focus_block_are_set_by_keyboard_alone(cockpit, live):
    page = await cockpit.open(reduced_motion="reduce")

    async def press_on(text):
        for _ in range(30):
            if await page.evaluate("document.activeElement.textContent.trim()") == text:
                return await page.keyboard.press("Enter")
            await page.keyboard.press("Tab")
        raise AssertionError(f"Tab never reaches {text}")

    await press_on("Active")
    await expect(page.get_by_text("15 of 15 interruptions left")).to_be_visible()
    await expect(page.get_by_role("button", name="Active")).to_be_focused()
    for _ in range(3):
        await page.keyboard.press("Shift+Tab")
    await press_on("Start a focus block")
    await press_on("50 minutes")
    await expect(page.get_by_text("You are in a focus block until 10:50.")).to_be_visible()
    await expect(page.locator("#panel-state")).to_be_focused()
    await press_on("End the focus block")
    await expect(page.get_by_text("Your focus block has just ended.")).to_be_visible()

    await page.keyboard.press("/")
    await expect(page.get_by_role("searchbox")).to_be_focused()
    assert await page.evaluate("document.getAnimations().length") == 0


async def test_a_failing_calendar_is_explained_and_never_reads_as_a_clear_day(live):
    live.hub.edit_settings(lambda document: document.update(calendars=[{"url": "gone.ics"}]))
    await live.lull.calendars.scan()
    page = (await live.api.get("/")).text

    assert "meetings may be missing" in page
    assert "gone.ics" in page
    assert "Nothing ahead" not in page


async def test_one_of_two_meetings_at_the_same_time_is_ended_and_that_is_undone(cockpit, live):
    await with_meeting(live)
    write_calendar(live.hub.home, ("Review", "2026-03-10 11:00", 60), ("Webinar", "2026-03-10 11:00", 60))  # 10:00 UTC
    await live.lull.calendars.scan()
    await live.wait("10m")
    page = await cockpit.open()
    await page.get_by_role("button", name="“Review” has ended").click()
    await expect(page.get_by_role("heading", name="You are in “Webinar”")).to_be_visible()
    await expect(page.locator("#panel-events")).not_to_contain_text("Review")
    await expect(page.locator("#panel-events")).to_contain_text("Webinar")
    assert (await live.get("/api/observer/state"))["current_event"] == "Webinar"
    today = (await live.api.get("/cockpit/today")).text
    assert "Review, 10:00–10:10" in today

    await page.get_by_role("button", name="This meeting has ended").click()
    await expect(page.get_by_text("Nothing ahead")).to_be_visible()
    await page.get_by_role("button", name="Undo: “Review” is still on").click()
    await expect(page.get_by_role("heading", name="You are in “Review”")).to_be_visible()
    await expect(page.locator("#panel-events")).not_to_contain_text("Webinar")
    assert (await live.api.delete("/api/meeting?id=over")).status_code == 404
