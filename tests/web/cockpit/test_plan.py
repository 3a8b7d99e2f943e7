import os

from playwright.async_api import expect

from tests.support.browser import NARROW, check_accessible
from tests.support.cockpit_scenes import MARKUP, with_meeting
from tests.support.planning import add_goal, at, set_up
from tests.support.servers import running_lull, soon


async def with_tasks(live, text):
    live.hub.home.resolve("work.md").write_text(text, "utf-8")
    live.hub.edit_settings(lambda document: document.update(tasks={"files": ["work.md"]}))
    await live.lull.tasks.look()


async def test_each_line_of_the_plan_can_be_acted_on(cockpit, live, tmp_path, monkeypatch):
    (opener := tmp_path / "xdg-open").write_text(f'#!/bin/sh\necho "$1" > {tmp_path}/opened')
    opener.chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    await with_meeting(live, start="100000", end="160000")
    await with_tasks(live, f"- [ ] Book {MARKUP} 📅 2026-03-12")
    await add_goal(live, "Send the invoice", due_date="2026-03-10")
    question = await live.send("Deploy now?", choices=["Yes", "No"])
    page = await cockpit.open("/cockpit/plan", viewport=NARROW)
    await expect(page.locator(".plan-hero h2")).to_have_text("Send the invoice")
    await expect(page.locator("#plan-next")).to_contain_text(f"Book {MARKUP}")

    await page.locator("#plan-waiting").get_by_role("button", name="Yes").click()
    await expect(page.locator("#plan-waiting")).to_have_count(0)
    assert live.lull.inbox.get(question["id"]).answer == "Yes"

    await page.get_by_role("button", name="Pick for today").click()
    await expect(page.locator("#plan-fit")).to_contain_text("1h picked, and 1h free")
    await page.get_by_role("button", name="Pick Book").click()
    await expect(page.locator("#plan-fit")).to_contain_text("This will not fit.")
    await check_accessible(page)

    await page.get_by_role("button", name="Focus at 16:00", exact=True).click()
    await expect(page.get_by_role("button", name="Cancel the focus block at 16:00")).to_be_visible()
    await page.get_by_role("button", name="Done", exact=True).click()
    await expect(page.locator("#plan-picked s")).to_have_text("Send the invoice")
    await page.locator(".plan-hero").get_by_role("button", name="Open").click()
    await soon(lambda: (tmp_path / "opened").exists() and "work.md" in (tmp_path / "opened").read_text())


async def test_a_list_that_cannot_be_read_is_not_an_empty_day(live):
    live.hub.edit_settings(lambda document: document.update(tasks={"files": ["gone.md"]}))
    await live.lull.tasks.look()
    text = (await live.api.get("/cockpit/plan")).text
    assert ("No such file" in text, "Nothing is pressing" in text) == (True, False)


async def test_lunch_does_not_have_a_meetings_colour(home):
    set_up(home, ("Lunch", "12:30", 45), ("Retro", "14:00", 60))
    async with running_lull(home, at("10:00")) as live:
        text = (await live.api.get("/cockpit/plan")).text
    assert (text.count("plan-slot winding_down"), text.count("plan-slot in_meeting")) == (1, 1)
