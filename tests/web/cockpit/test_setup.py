import pytest
from playwright.async_api import expect

from lull.features.agents import hook_files
from tests.support.browser import NARROW, check_accessible
from tests.support.calendars import calendar, meeting_at


async def test_the_test_message_goes_to_the_desktop_and_asks_whether_it_was_seen(cockpit, live):
    desktop = live.screen()
    page = await cockpit.open()
    await page.get_by_role("button", name="Send a test message").click()
    await expect(page.get_by_text("The test message is on its way.")).to_be_visible()
    await live.wait("1s")
    await expect(page.get_by_text("Did you see it?")).to_be_visible()
    assert [popup.title for popup in desktop.popups] == ["A test"]

    await page.get_by_role("button", name="No", exact=True).click()
    await expect(page.get_by_text("Turn off do-not-disturb")).to_be_visible()
    await page.get_by_role("button", name="Send a test message").click()
    await expect(page.get_by_text("The test message is on its way.")).to_be_visible()
    await live.wait("61s")
    await page.get_by_role("button", name="Yes", exact=True).click()
    await expect(page.get_by_text("You saw the test message.")).to_be_visible()
    await page.get_by_role("button", name="Hide this").click()
    await expect(page.get_by_text("Get started")).to_be_hidden()
    await page.goto("/cockpit/settings")
    await page.get_by_role("link", name="Set-up").click()
    await expect(page.get_by_text("You saw the test message.")).to_be_visible()


@pytest.mark.usefixtures("with_desktop")
async def test_each_step_opens_in_turn_and_the_list_stays_to_its_end(cockpit, live, user):
    cockpit.tolerated.append("422")
    user.has_file(".claude/settings.json", "{}")
    user.has_file("todo.txt", "call Sam\n")
    user.has_program("systemctl")
    path = user.has_file("work.ics", calendar(meeting_at("<b>Review", live.hub.now() + 3600)).decode())
    page = await cockpit.open(viewport=NARROW)

    async def press(name, label, proof):
        await (step := page.locator(f"#step-{name}")).get_by_role("button", name=label).click()
        await expect(step.get_by_text(proof)).to_be_visible()

    await press("popup", "Skip", "Skipped")
    await press("agents", "Connect", "Lull ran the hook of Claude Code, and heard it.")
    assert hook_files.has_hooks("claude-code")
    await page.get_by_text("An .ics file or feed").click()
    await page.get_by_role("textbox", name="Address").fill(str(path))
    await press("calendar", "Add calendar", "Next: “<b>Review”, 11:00.")
    await page.get_by_text("Working and quiet hours").click()
    await page.get_by_label("Working hours").fill("8-4")
    await press("hours", "Save", "that reads as 08:00-04:00")
    await check_accessible(page)
    await page.get_by_label("Working hours").fill("8am-4pm")
    await press("hours", "Save", "which is in your working hours")
    await page.get_by_text("Your tasks").click()
    await press("tasks", "Read them", "Read 1 open task from ~/todo.txt.")
    await press("repository", "Skip", "Skipped")
    await press("login", "Start at login", "Lull starts at each login")
    await page.get_by_role("button", name="Finish").click()
    await expect(page.get_by_text("Get started")).to_be_hidden()
