import re

from playwright.async_api import expect

from tests.support.cockpit_scenes import MARKUP, choose_mode, status_of, with_meeting, work_in
from tests.support.servers import soon


def row(page, text):
    return page.locator("#page .message", has_text=text)


async def test_held_messages_are_explained_snoozed_dismissed_answered_and_read(cockpit, live):
    await choose_mode(live, "focus")
    later, unwanted, long = [await live.send(text) for text in ("for later", "unwanted", "line\n" * 9 + "the end")]
    question = await live.send("deploy now?", choices=["Ship it", "Wait"], id="a?b#c d")
    page = await cockpit.open("/cockpit/inbox")

    await row(page, "for later").get_by_text("Why?").click()
    await expect(row(page, "for later").locator(".history")).to_contain_text("Held. Focus mode delivers only")
    await row(page, "for later").get_by_label("Snooze").click()
    await row(page, "for later").get_by_label("Another time").fill("3pm")
    await page.keyboard.press("Enter")
    await expect(page.locator("#toast")).to_have_text("Lull will remind you at 15:00.")
    assert live.hub.engine.held[later["id"]].not_before == live.hub.now() + 5 * 3600

    await row(page, "unwanted").get_by_label("Dismiss").click()
    await expect(row(page, "unwanted")).to_contain_text("You dismissed it.")
    await page.get_by_role("button", name="Ship it").click()
    await expect(row(page, "deploy now?")).to_contain_text("You answered “Ship it”.")
    await page.get_by_role("button", name="Show all of it").click()
    await expect(page.locator("#popups")).to_contain_text("the end")
    await soon(lambda: status_of(live, long) == "delivered")
    assert [status_of(live, message) for message in (later, unwanted, question)] == ["held", "dropped", "delivered"]


async def test_a_bundle_expands_takes_feedback_and_keeps_its_place_through_updates(cockpit, live):
    live.screen()
    await with_meeting(live, end="101000")
    first, _ = [await live.send(text, sender="ci") for text in ("tests passed", "docs built")]
    await live.wait("11m")
    await choose_mode(live, "focus")
    page = await cockpit.open("/cockpit/inbox")

    await expect(row(page, "tests passed")).to_be_hidden()
    await page.get_by_text("2 things while you were in a meeting").click()
    await row(page, "tests passed").get_by_text("Why?").click()
    await row(page, "tests passed").get_by_role("button", name="Not now").click()
    await expect(page.locator("#toast")).to_contain_text("Lull will avoid moments like that one")
    assert live.lull.timing.rating_of(first["id"]) == "not_now"

    await page.get_by_label("Remind me").fill("stretch at")
    await live.send("something new", sender="other")
    await expect(row(page, "something new")).to_be_visible()
    await expect(page.get_by_role("option", name="other")).to_be_attached()
    await expect(row(page, "tests passed").get_by_role("button", name="Not now", pressed=True)).to_be_visible()
    await page.keyboard.type(" 15:00\n")
    await expect(page.get_by_text("Lull will remind you at 15:00.")).to_be_visible()
    await expect(row(page, "stretch")).to_contain_text("15:00")
    await expect(page.get_by_label("Remind me")).to_have_value("")


async def test_search_and_filters_narrow_the_list_and_pages_go_back_in_time(cockpit, live):
    await choose_mode(live, "focus")
    for number in range(23):
        await live.send(f"build {number} finished", sender="ci")
    await live.send("Café is open", sender="office", urgency=4)
    page = await cockpit.open("/cockpit/inbox")
    messages = page.locator("#page .message")

    await page.get_by_role("searchbox").press_sequentially("cafe op")
    await expect(messages).to_have_text([re.compile("Café is open")])
    await page.get_by_label("Sender", exact=True).select_option("ci")
    await expect(page.get_by_text("Nothing matches")).to_be_visible()
    await page.get_by_role("searchbox").fill("")
    await expect(messages).to_have_count(20)
    await page.get_by_role("link", name="Older").click()
    await expect(messages).to_have_text([re.compile(f"build {number} ") for number in (2, 1, 0)])
    await page.go_back()
    await expect(messages).to_have_count(20)
    await expect(page.get_by_label("Sender", exact=True)).to_have_value("ci")


async def test_markup_stays_text_everywhere_and_only_web_links_are_links(cockpit, live):
    await with_meeting(live, MARKUP, link="javascript:alert(1)")
    await work_in(live, MARKUP, 2)
    page = await cockpit.open()
    hostile = dict.fromkeys(("title", "sender", "reasoning"), MARKUP) | {"choices": [MARKUP], "id": "\"'><b id=x>"}
    await live.send(MARKUP, url="javascript:alert(1)", urgency=5, **hostile)
    await expect(page.locator("#popups .text")).to_have_text(MARKUP)
    linked = await live.send("a report", url=f"{live.url}/cockpit/today")

    for name in ("Today", "Now", "Inbox"):
        await page.get_by_role("link", name=name).first.click()
        await expect(page).to_have_title(f"{name} · Lull")
        await expect(page.locator("#page")).to_contain_text(MARKUP)
        assert not await page.locator("img, #x, b:text-is('bold'), [href^=javascript]").count()
    async with page.context.expect_page():
        await row(page, "a report").get_by_role("link", name="Open").click()
    await soon(lambda: status_of(live, linked) == "delivered")


async def test_a_flood_hides_no_other_held_message(cockpit, live):
    await choose_mode(live, "focus")
    await live.send("the site is down", urgency=5)
    await live.send("a letter", urgency=1, sender="mail")
    for number in range(30):
        await live.send(f"article {number}", urgency=1, sender="rss")
    page = await cockpit.open()
    await expect(page.locator("#page .message")).to_contain_text(["site is down", "article 29", "article 28", "letter"])


async def test_reading_a_pending_reminder_keeps_it_and_cancelling_asks_first(cockpit, live):
    reminder = (await live.api.post("/api/reminders", json={"content": "call the bank", "when": "15:00"})).json()
    page = await cockpit.open("/cockpit/inbox")
    await row(page, "call the bank").get_by_role("button", name="Reminder", exact=True).click()
    await expect(page.locator("#popups")).to_contain_text("call the bank")
    await page.get_by_role("button", name="Done").click()
    await live.send("a later request", urgency=1)
    await expect(row(page, "a later request")).to_be_visible()
    assert status_of(live, reminder) == "held"

    asked = []
    page.once("dialog", lambda dialog: asked.append(dialog.message) or dialog.accept())
    await page.locator("#page").get_by_label("Cancel this reminder").click()
    await soon(lambda: status_of(live, reminder) == "dropped")
    assert asked[0].startswith("Cancel the reminder “call the bank”?")
