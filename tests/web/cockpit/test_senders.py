import tomllib

from playwright.async_api import expect

from tests.support.browser import NARROW, check_accessible
from tests.support.gateway import bearer
from tests.support.servers import soon
from tests.support.web_server import Answer, web_server

ODD_SENDER = 'ci.nightly <b>"x"'


def saved(home):
    return tomllib.loads(home.config.read_text())


async def test_the_list_of_agents_follows_their_reports_and_shows_their_words_as_text(cockpit, live):
    page = await cockpit.open("/")
    report = {"agent": "claude-code", "run": "1", "project": "api"}
    row = page.locator("#panel-agents li")

    await live.api.post("/api/agents", json={**report, "event": "blocked", "text": "<img src=x> May I?"})
    await expect(row).to_contain_text("<img src=x> May I?")
    await expect(row).to_contain_text("Blocked")
    await live.api.post("/api/agents", json={**report, "event": "running"})
    await expect(row).to_contain_text("Running")


async def test_a_sender_is_capped_and_muted_from_one_of_its_messages(cockpit, live, home):
    await live.api.put("/api/focus", json={"duration": "1h"})
    await live.send(sender=ODD_SENDER, urgency=4)
    page = await cockpit.open("/cockpit/inbox")
    await page.locator("main").get_by_text("Why?").click()

    await page.get_by_role("button", name="Cap at urgency 3").click()
    await expect(page.get_by_text("at most urgency 3")).to_be_visible()
    await page.get_by_role("button", name="Mute for an hour").click()
    await expect(page.get_by_role("button", name="Unmute")).to_be_visible()

    assert saved(home)["senders"][ODD_SENDER].keys() == {"max_urgency", "muted_until"}
    assert (await live.send("next", sender=ODD_SENDER, urgency=5))["urgency"] == 3


async def test_rules_and_tokens_are_made_and_removed_in_the_settings(cockpit, live, home):
    page = await cockpit.open("/cockpit/settings/senders", viewport=NARROW)
    page.on("dialog", lambda dialog: dialog.accept())
    await page.get_by_label("Sender", exact=True).fill(ODD_SENDER)
    await page.keyboard.press("Enter")
    await page.get_by_text("no rule yet").click()
    await page.get_by_label("Keep for the briefing or review").check()
    await expect(page.locator("#panel-sender-rules summary")).to_contain_text("kept for the briefing or review")
    assert saved(home)["senders"] == {ODD_SENDER: {"digest_only": True}}

    await page.get_by_label("Sender or device").fill("nas")
    await page.keyboard.press("Enter")
    token = await page.get_by_text("tk_").inner_text()
    assert (await live.api.get("/api/messages", headers=bearer(token))).status_code == 200
    await check_accessible(page)

    await page.get_by_role("button", name="Revoke").click()
    await page.get_by_role("button", name="Remove").click()
    await expect(page.get_by_text("No rules yet")).to_be_visible()
    await expect(page.get_by_role("button", name="Revoke")).to_have_count(0)
    assert (await live.api.post("/nas", headers=bearer(token))).status_code == 401


async def test_the_phone_and_a_webhook_are_set_up_and_their_addresses_never_come_back(cockpit, home):
    with web_server(lambda _: Answer()) as service:
        page = await cockpit.open("/cockpit/settings/devices")
        await page.get_by_label("Leave out the text").check()
        await page.locator("#panel-phone [name=url]").fill(f"{service.url.replace('http', 'json')}/secret")
        await page.keyboard.press("Enter")
        await page.get_by_role("button", name="Test the phone").click()
        await expect(page.get_by_text("took it")).to_be_visible()
        await page.get_by_label("Webhook").fill(f"{service.url}/secret-hook")
        await page.keyboard.press("Enter")
        await expect(page.get_by_text("Told the state: available.")).to_be_visible()

    assert [asked.path for asked in service.asked] == ["/secret", "/secret-hook"]
    assert saved(home)["phone"] == {"without_text": True}
    assert "/secret" not in await page.content()
    await check_accessible(page)


async def test_a_switch_that_is_flipped_while_another_is_being_saved_is_saved_too(cockpit, live, home):
    await live.api.patch("/api/settings", json={"senders": {"ci": {"max_urgency": 4}}})
    page = await cockpit.open("/cockpit/settings/senders")
    await page.locator("#panel-sender-rules summary").click()
    await page.locator("[name=digest_only], [name=during_focus]").evaluate_all("all => all.forEach(box => box.click())")
    await soon(lambda: saved(home)["senders"]["ci"] == {"max_urgency": 4, "digest_only": True, "during_focus": True})
    await expect(page.get_by_label("Allow in focus blocks")).to_be_checked()


async def test_adding_a_rule_keeps_a_mute_and_removing_one_can_be_undone(cockpit, live):
    await live.api.post("/api/mutes", json={"sender": "ci", "duration": "1h"})
    await live.api.patch("/api/settings", json={"senders": {"ci": {"max_urgency": 2}}, "break_through": ["ci"]})
    before = live.hub.settings
    page = await cockpit.open("/cockpit/settings/senders")
    await page.get_by_label("Sender", exact=True).fill("ci")
    await page.keyboard.press("Enter")
    await expect(page.get_by_label("Sender", exact=True)).to_have_value("")
    assert live.hub.settings == before

    await page.locator("#panel-sender-rules summary").click()
    await page.get_by_role("button", name="Remove").click()
    await expect(page.locator("#toast")).to_contain_text(
        "Removed the rule for ci: muted until 11:00, at most urgency 2"
    )
    assert not live.hub.settings.senders
    await page.get_by_role("button", name="Undo").click()
    await expect(page.locator("#toast")).to_have_text("Undone.")
    assert (live.hub.settings.senders, live.hub.settings.break_through) == (before.senders, ("ci",))
