"""A panel shows what is so, whenever and however it changed."""

from playwright.async_api import expect

from lull.settings.fields import DAY
from lull.web.cockpit.catalogue import PARTS
from lull.web.cockpit.parts import Panel
from tests.support.assistant import post
from tests.support.cockpit_scenes import choose_mode, status_of, with_meeting
from tests.support.planning import run_job
from tests.support.servers import soon


async def present(live):
    await live.api.post("/api/observer/context", json={"presenting": True, "idle_seconds": 0})


async def test_a_change_during_the_first_fetch_of_a_panel_is_not_missed(cockpit, live):
    await choose_mode(live, "focus")
    message = await live.send()
    page = await cockpit.open("/cockpit/inbox")

    async def dismiss_before_it_arrives(route):
        stale = await route.fetch()
        await live.lull.inbox.dismiss(message["id"])
        await expect(page.locator("#page")).to_contain_text("You dismissed it.")
        await route.fulfill(response=stale)

    await page.route("**/panels/insights*", dismiss_before_it_arrives, times=1)
    await page.evaluate("import('/static/js/conversation.js').then((panel) => panel.openForMessage())")
    await expect(page.locator("#panel-insights")).to_contain_text("Nothing is waiting")


async def test_a_change_while_a_card_loads_is_not_missed(cockpit, live):
    await choose_mode(live, "focus")
    message = await live.send("deploy now? " * 100, choices=["Ship it"])
    page = await cockpit.open("/cockpit/inbox")

    async def answer_before_it_arrives(route):
        stale = await route.fetch()
        await post(live, f"/api/messages/{message['id']}/answer", choice="Ship it")
        await expect(page.locator("#page")).to_contain_text("You answered")
        await route.fulfill(response=stale)

    await page.route("**/panels/popup*", answer_before_it_arrives, times=1)
    # Marking it read would refresh the card by itself.
    await page.route("**/api/messages/*/read", lambda route: route.fulfill(json={}))
    await page.locator("#page").get_by_role("button", name="Show all of it").click()
    await expect(page.locator("#popups")).to_contain_text("You answered “Ship it”.")


async def test_an_old_briefing_offers_no_button_that_would_be_refused(cockpit, live):
    live.screen()
    (briefing,) = await run_job(live, "daily_briefing")
    await soon(lambda: status_of(live, briefing) == "delivered")
    page = await cockpit.open("/cockpit/inbox")
    row = page.locator(f"#page [data-message='{briefing['id']}']")
    await expect(row.get_by_label("Snooze")).to_have_count(1)

    live.clock.time += DAY
    await page.reload()
    await expect(row).to_be_visible()
    await expect(row.get_by_label("Snooze")).to_have_count(0)


async def test_a_fetch_that_fails_is_made_again(cockpit, live):
    cockpit.tolerated.append("ERR_FAILED")
    await choose_mode(live, "focus")
    page = await cockpit.open("/cockpit/inbox")
    await live.send("first")
    await expect(page.locator("#page .message")).to_have_count(1)
    await page.route("**/panels/inbox", lambda route: route.abort(), times=1)
    await live.send("second")
    await expect(page.locator("#page .message")).to_have_count(2)


async def test_a_bundle_counts_what_is_left_in_it_after_a_snooze(cockpit, live):
    await with_meeting(live, end="101000")
    page = await cockpit.open("/cockpit/inbox")
    await soon(lambda: live.lull.delivery.channels)
    first, second, _ = [await live.send(text) for text in ("one", "two", "three")]
    await live.wait("10m")
    await soon(lambda: status_of(live, first) == "delivered")

    await live.lull.inbox.snooze([first["id"]])
    await expect(page.locator(".bundle > summary b")).to_have_text(["2 things while you were in a meeting"] * 2)
    await live.lull.inbox.snooze([second["id"]])
    await expect(page.locator("#popups .message")).to_have_count(1)
    await expect(page.locator(".bundle")).to_have_count(0)


async def test_a_message_past_its_expiry_offers_no_button_that_would_be_refused(cockpit, live):
    cockpit.tolerated.append("422")
    live.screen()
    await live.send("deploy now?", choices=["Ship it"], urgency=5, expires_in=3600)
    page = await cockpit.open("/cockpit/inbox")
    await page.get_by_label("Snooze").click()
    await expect(page.locator(".menu button")).to_have_text(["In 15 minutes"])

    await live.wait("61m")
    await page.evaluate("import('/static/js/panels.js').then((panels) => panels.markStale(['minute']))")
    await expect(page.get_by_text("The time to answer ended at 11:00.")).to_be_visible()
    await expect(page.get_by_role("button", name="Ship it")).to_have_count(0)
    await expect(page.get_by_label("Snooze")).to_have_count(0)


async def test_no_panel_has_a_message_in_it_while_the_user_presents(live):
    live.screen()
    await with_meeting(live, end="101000")
    ids = [(await live.send(f"secret {n}", title="secret", sender="hr"))["id"] for n in range(2)]
    await live.wait("11m")
    await present(live)
    ids.append((await live.send("secret and held", title="secret"))["id"])
    await live.api.post("/api/agents", json={"agent": "codex", "run": "1", "event": "blocked", "text": "secret"})

    for panel in PARTS:
        if isinstance(panel, Panel) and panel.place != "message":
            answer = await live.api.get(f"/cockpit/panels/{panel.name}", params={"m": ids, "read": 1})
            assert answer.status_code == 200, panel.name
            assert not any(text in answer.text for text in ("secret 0", "secret 1", "secret and", ">secret<")), (
                panel.name
            )


async def test_held_text_leaves_even_a_closed_panel_when_a_presentation_begins_in_a_meeting(cockpit, live):
    await with_meeting(live)
    await live.api.post("/api/observer/context", json={"idle_seconds": 0})
    await live.send("your salary review")
    page = await cockpit.open()
    await page.locator("#presence").click()
    await expect(page.locator("#insights").get_by_text("your salary review")).to_be_visible()
    await page.keyboard.press("Escape")

    await present(live)
    await expect(page.get_by_text("your salary review")).to_have_count(0)
