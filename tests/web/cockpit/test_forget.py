from playwright.async_api import expect

from lull.settings.fields import DAY
from tests.support.forgetting import on_disk

PRIVACY = "/cockpit/settings/privacy"


async def answer(page, button, accept):
    """Press the button, and return the question that it asks."""
    async with page.expect_event("dialog") as asked:
        await button.click(no_wait_after=True)
    dialog = await asked.value
    await (dialog.accept() if accept else dialog.dismiss())
    return dialog.message


async def use(live, app, title="untitled"):
    await live.api.post("/api/observer/context", json={"app": app, "title": title, "idle_seconds": 0})
    await live.wait("30s")


async def test_forgetting_lists_what_would_go_and_a_mistyped_app_is_pointed_out(cockpit, live):
    cockpit.tolerated.append("422")
    await use(live, "Slack")
    await live.send("regrettable", urgency=1)
    page = await cockpit.open(PRIVACY)
    await page.locator("input[name=since]").fill("2026-03-10T09:00")
    question = await answer(page, page.get_by_role("button", name="Forget this period"), accept=False)
    assert "Tue 10 Mar 2026, 09:00 to now erases:\n- 1 message (1 still held)\n- that part of the timeline" in question

    await page.locator("input[name=app]").fill("Slak")
    await page.get_by_role("button", name="Forget this app").click()
    await expect(page.get_by_role("alert")).to_contain_text("nothing was erased. Did you mean “Slack”?")
    assert len((await live.get("/api/messages"))["messages"]) == 1


async def test_retention_has_a_floor_and_asks_before_it_is_shortened(cockpit, live):
    cockpit.tolerated.append("422")
    live.screen()
    await live.send("old", urgency=5)
    await live.wait("1s")
    live.clock.time += 3 * DAY
    page = await cockpit.open(PRIVACY)
    field, save = page.get_by_label("Keep messages for"), page.locator("[data-panel=retention] button")
    await expect(field).to_have_value("1 year")

    await field.fill("6m")
    await save.click()
    await expect(page.get_by_role("alert")).to_contain_text("6 minutes, and the least is 1 day")

    await field.fill("2 days")
    assert "1 message older than 2 days" in await answer(page, save, accept=False)
    assert live.hub.settings.retention.messages == 366 * DAY

    await field.fill("6mo")
    await save.click()
    await expect(field).to_have_value("6 months")


async def test_turning_titles_off_offers_to_erase_the_stored_ones(cockpit, live, home):
    await live.api.patch("/api/settings", json={"privacy": {"store_titles": True}})
    await use(live, "Firefox", "aardvark")
    await use(live, "Code")
    page = await cockpit.open(PRIVACY)
    erase = page.get_by_role("button", name="Erase stored titles")
    await expect(erase).to_have_count(0)

    await page.get_by_label("Store window titles").uncheck()
    await page.locator("[data-panel=windows] button.save").click()
    await expect(erase).to_be_visible()
    assert "2 window titles" in await answer(page, erase, accept=True)

    await expect(erase).to_have_count(0)
    assert b"aardvark" not in on_disk(home)
