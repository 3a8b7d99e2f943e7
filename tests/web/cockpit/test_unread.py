import re

from playwright.async_api import expect

from lull.store.unread import count_unread
from tests.support.browser import NARROW, check_accessible
from tests.support.busy_day import BOSS, send_busy_hour
from tests.support.cockpit_scenes import choose_mode, status_of
from tests.support.servers import soon


def badge(page):
    return page.locator("#navigation .unread-count")


async def test_the_inbox_groups_by_sender_and_marking_all_read_can_be_undone(cockpit, live):
    await send_busy_hour(live)
    live.screen()
    await live.wait("1s")
    await choose_mode(live, "focus")
    held = await live.send("held back")
    page = await cockpit.open("/cockpit/inbox")
    await expect(badge(page)).to_have_text("51 unread")
    await expect(page.locator("#unread .sender-group > header h3")).to_have_text(["github", "ci", "chat", "rss"])
    await expect(page.get_by_role("group", name="From chat")).to_contain_text("37 more")
    await check_accessible(page)

    await page.get_by_role("link", name="Unread 51").click()
    await expect(page.locator("#unread")).to_contain_text("held back")
    await expect(page.locator("#page")).not_to_contain_text(BOSS)
    await page.get_by_role("button", name="Mark all read").click()
    await expect(page.get_by_text("Nothing is unread")).to_be_visible()
    await expect(badge(page)).to_have_count(0)
    await page.get_by_role("button", name="Undo").click()
    await expect(badge(page)).to_have_text("51 unread")
    assert status_of(live, held) == "held"

    await page.set_viewport_size(NARROW)
    await check_accessible(page)
    await page.get_by_role("searchbox").fill("passed")
    await expect(page.locator("#page .message")).to_have_count(5)
    await expect(page.get_by_role("button", name="Mark all read")).to_have_count(0)


async def test_the_inbox_is_cleared_by_keyboard(cockpit, live):
    await choose_mode(live, "focus")
    unwanted = await live.send("unwanted", sender="spam", urgency=4)
    await send_busy_hour(live, 30)
    page = await cockpit.open("/cockpit/inbox")
    selected = page.locator(".message:focus")

    async def press(key, unread):
        await page.keyboard.press(key)
        await expect(badge(page)).to_have_text(f"{unread} unread")
        await expect(page.locator("#page [aria-busy]")).to_have_count(0)

    await page.keyboard.press("e")  # Nothing is selected yet.
    await page.keyboard.type("jjk")
    await expect(selected).to_contain_text("unwanted")
    await press("d", 30)
    assert status_of(live, unwanted) == "dropped"
    await expect(selected).to_contain_text(BOSS)
    await press("e", 29)
    await press("z", 30)
    await expect(selected).to_contain_text("Refactor done")
    await page.keyboard.press("j")
    await press("Shift+E", 27)
    await expect(selected).to_contain_text("main passed: run 816")
    await page.keyboard.press("s")
    await expect(page.locator(".menu[open] button").first).to_be_focused()
    await page.keyboard.press("Escape")
    await press("o", 26)
    await expect(page.locator("#popups")).to_contain_text("https://ci.example/816")
    await page.keyboard.press("Escape")
    await page.keyboard.type("j")
    await page.keyboard.press("Shift+A")
    await expect(badge(page)).to_have_count(0)


async def test_a_tab_sees_the_rows_of_its_card_which_follows_a_withdrawal(cockpit, live):
    sent = [await live.send(f"**retry** {number}", sender="flaky") for number in range(20)]
    for number in range(7):
        await live.send(f"run {number}", sender="ci")
    page = await cockpit.open()
    card = page.locator("#popups")
    await expect(card.locator(".message")).to_have_count(8)
    await soon(lambda: count_unread(live.hub.db) == 19)

    await live.api.delete(f"/api/messages/{sent[-1]['id']}")
    await expect(card).to_contain_text(re.compile("26 things.*retry 18", re.DOTALL))
    await expect(card).not_to_contain_text("retry 19")
    await soon(lambda: count_unread(live.hub.db) == 18)


async def test_the_keyboard_keeps_its_place_after_opening_a_message_and_in_a_filtered_list(cockpit, live):
    await choose_mode(live, "focus")
    for sender in "abcd":
        await live.send(f"note from {sender}", sender=sender)
    page = await cockpit.open("/cockpit/inbox")
    selected = page.locator(".message:focus")
    await page.keyboard.type("jjo")
    await expect(page.locator("#held .message")).to_have_count(3)
    await page.keyboard.press("Escape")
    await page.keyboard.press("j")
    await expect(selected).to_contain_text("note from b")

    page = await cockpit.open("/cockpit/inbox?q=note")
    await page.keyboard.type("je")
    await expect(badge(page)).to_have_text("2 unread")
    await expect(page.locator(".message:focus")).to_contain_text("note from c")
    await page.keyboard.press("r")
    await expect(page.get_by_label("Containing")).to_have_value("note from c")


async def test_a_past_bundle_has_rows_only_while_it_is_unfolded(cockpit, live):
    for sender in "abc":
        await live.send("**done**", sender=sender)
    live.screen()
    await live.wait("1s")
    page = await cockpit.open("/cockpit/inbox")
    rows = page.locator("#page .bundle .message")
    for count in (0, 3, 0):
        await expect(rows).to_have_count(count)
        await page.locator("#page .bundle > summary").click()
    await expect(rows).to_have_text([re.compile("done")] * 3)
    await check_accessible(page)
    await live.api.post("/api/observer/context", json={"presenting": True})
    await expect(rows).to_have_text([re.compile("Hidden while you are presenting")] * 3)
