from playwright.async_api import expect

from lull.store.unread import count_unread
from tests.support.cockpit_scenes import choose_mode, status_of, with_meeting
from tests.support.servers import soon

# A headless browser has no hidden tabs, so the page is told that it is one. Its notifications are real, and noted.
HIDE = """() => {
  Object.defineProperty(document, "hidden", {get: () => window.isHidden, configurable: true});
  window.isHidden = true;
  window.notified = [];
  window.Notification = class extends Notification {
    constructor(title, options) { super(title, options); notified.push([title, options.body]); }
  };
  document.dispatchEvent(new Event("visibilitychange", {bubbles: true}));
}"""
SHOW = "window.isHidden = false; document.dispatchEvent(new Event('visibilitychange', {bubbles: true}))"
LOSE_THE_NEXT_ACK = """() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (text) {
    if (!text.includes('"ack"')) return send.call(this, text);
    WebSocket.prototype.send = send;
    this.close();
  };
}"""


async def open_as_channel(cockpit, **options):
    page = await cockpit.open(**options)
    await soon(lambda: cockpit.live.lull.delivery.channels)
    return page


async def test_a_nudge_is_a_bubble_for_five_seconds_and_advisories_and_alerts_open_the_panel(cockpit, live):
    await choose_mode(live, "active")
    page = await open_as_channel(cockpit)
    await page.clock.install()
    await page.clock.pause_at(await page.evaluate("Date.now() / 1000 + 30"))
    nudge = await live.send("time to stretch", intervention_type="nudge")
    await expect(page.locator("#bubble")).to_contain_text("time to stretch")
    await soon(lambda: status_of(live, nudge) == "delivered")
    await page.clock.run_for(4900)
    await expect(page.locator("#bubble")).to_contain_text("time to stretch")
    await page.clock.run_for(200)
    await expect(page.locator("#bubble")).to_be_empty()
    await expect(page.locator("#conversation")).to_be_hidden()
    await page.clock.resume()

    await live.wait("2m")
    await page.get_by_role("button", name="Balanced").focus()
    advisory = await live.send("the plan is behind")
    await expect(page.locator(".popup.advisory")).to_be_visible()
    await expect(page.get_by_role("button", name="Balanced")).to_be_focused()
    await live.send("the site is down", urgency=5)
    await expect(page.locator(".popup.alert")).to_contain_text("the site is down")

    await live.api.delete(f"/api/messages/{advisory['id']}")
    await expect(page.locator(".popup.advisory")).to_have_count(0)


async def test_the_presence_and_the_icon_follow_what_is_held_and_a_click_shows_it(cockpit, live):
    await with_meeting(live, end="101000")
    page = await open_as_channel(cockpit, reduced_motion="no-preference")
    await expect(page.locator("#presence")).to_have_attribute("data-state", "waiting")
    await expect(page.locator("#presence .figure")).to_have_css("animation-name", "sway")
    messages = [await live.send(text) for text in ("one thought", "another")]
    await expect(page.locator("link[rel=icon]")).to_have_attribute("href", "/static/presence/has_insight.svg")
    await page.locator("#presence").hover()
    await expect(page.get_by_role("tooltip")).to_have_text("Lull is holding 2 things for you.")
    await page.locator("#presence").click()
    await expect(page.locator("#conversation").get_by_text("one thought")).to_be_visible()
    await page.keyboard.press("Escape")
    await expect(page.locator("#presence")).to_be_focused()

    await live.wait("10m")
    await expect(page.locator("#popups").get_by_text("2 things while you were in a meeting")).to_be_visible()
    await soon(lambda: all(status_of(live, message) == "delivered" for message in messages))
    await expect(page.locator("#presence")).to_have_attribute("data-state", "waiting")

    await choose_mode(live, "focus")
    for goal, state in (({}, "on_track"), ({"start_date": "2026-02-01", "due_date": "2026-03-20"}, "goal_behind")):
        await live.api.post("/api/goals", json={"title": state, **goal})
        await expect(page.locator("link[rel=icon]")).to_have_attribute("href", f"/static/presence/{state}.svg")
        await expect(page.locator("#presence")).to_have_attribute("data-state", state)


async def test_a_hidden_tab_that_may_not_notify_is_no_channel_and_catches_up_when_it_is_seen(cockpit, live):
    page = await open_as_channel(cockpit)
    await page.evaluate(HIDE)
    await soon(lambda: not live.lull.delivery.channels)
    message = await live.send("while you looked away", urgency=5)
    assert "No channel can show it" in message["reason"]

    await page.evaluate(SHOW)
    await expect(page.locator(".popup")).to_contain_text("while you looked away")
    await soon(lambda: status_of(live, message) == "delivered")


async def test_a_hidden_tab_shows_a_browser_notification_with_no_text_while_presenting(cockpit, live):
    page = await open_as_channel(cockpit, permissions=["notifications"])
    await page.evaluate(HIDE)
    message = await live.send("the site is down", title="Pager", urgency=5)
    await soon(lambda: status_of(live, message) == "delivered")
    await live.api.post("/api/observer/context", json={"presenting": True, "idle_seconds": 0})
    private = await live.send("your salary review", sender="hr", urgency=5)
    await soon(lambda: status_of(live, private) == "delivered")

    hidden = ["Lull", "Hidden while you are presenting."]
    assert await page.evaluate("notified") == [["Pager", "the site is down"], hidden]
    await expect(page.locator("#conversation")).to_be_hidden()
    assert "salary" not in await page.locator("body").text_content()


async def test_after_a_lost_acknowledgement_it_reconnects_and_pops_up_again_only_when_snoozed(cockpit, live):
    page = await open_as_channel(cockpit)
    await page.evaluate(LOSE_THE_NEXT_ACK)
    message = await live.send("only once", urgency=5)
    await expect(page.locator(".popup")).to_have_count(1)
    await page.evaluate("document.getElementById('popups').replaceChildren()")
    await choose_mode(live, "active")

    await soon(lambda: status_of(live, message) == "delivered")
    history = [entry.reason for entry in live.lull.inbox.get(message["id"]).history]
    assert any("closed before it confirmed" in reason for reason in history)
    await expect(page.get_by_role("button", name="Active", pressed=True)).to_be_visible()
    await expect(page.locator(".popup")).to_have_count(0)

    await live.api.post(f"/api/messages/{message['id']}/snooze", json={"duration": "5m"})
    await live.wait("5m")
    await expect(page.locator(".popup")).to_contain_text("only once")


async def test_the_cockpit_says_when_lull_is_gone_and_carries_on_after_a_restart(browser, server):
    browser.tolerated += ["ERR_CONNECTION", "ERR_EMPTY_RESPONSE"]
    server.start()
    page = await browser.blank(server.url)
    await page.goto(server.api.post("/api/sessions").json()["path"])
    await page.wait_for_selector("body[data-connected]")
    server.stop()
    await expect(page.locator("#connection")).to_contain_text("Lull is not answering")
    await page.get_by_role("button", name="Active").click()
    await expect(page.locator("#toast")).to_contain_text("nothing was changed")

    server.start(port=server.url.rpartition(":")[2])
    server.api.post("/api/messages", json={"content": "back again", "urgency": 5})
    await expect(page.locator(".popup", has_text="back again")).to_have_count(1)
    await expect(page.locator("#connection")).to_be_empty()
    await browser.close()


async def test_a_browser_notification_counts_only_its_lines_as_seen_and_follows_a_withdrawal(cockpit, live):
    await choose_mode(live, "focus")
    sent = [await live.send(f"run {number}", sender="ci") for number in range(6)]
    page = await open_as_channel(cockpit, permissions=["notifications"])
    await page.evaluate(HIDE)
    await live.api.post("/api/show-everything")
    await soon(lambda: count_unread(live.hub.db) == 5)
    await live.api.delete(f"/api/messages/{sent[-1]['id']}")
    await soon(lambda: count_unread(live.hub.db) == 4)
    assert await page.evaluate("notified") == [
        ["6 things for you", "• ci (6): run 5"],
        ["5 things for you", "• ci (5): run 4"],
    ]
