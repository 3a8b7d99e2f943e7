from playwright.async_api import expect

from lull.settings.file import load_settings
from tests.support.browser import NARROW, check_accessible
from tests.support.servers import PLAIN_CONFIG

BOSS = '# The boss\n[[rules]]\nsender = "boss"\nurgency = 5\n'
NOISE = '[[rules]]\ncontains = ["<b>sale"]\ndrop = true\n'


def configure(live, home, rules):
    home.config.write_text(f"{PLAIN_CONFIG}\n{rules}")
    live.hub.reconfigure(load_settings(home))


async def test_a_rule_is_made_from_a_message_after_a_preview(cockpit, live, home):
    await live.send("Too old", title="Deploy bot", sender="app:slack", expires_in="1h")
    await live.wait("8d")
    await live.api.put("/api/focus", json={"duration": "1h"})
    await live.send("<img src=x> lunch?", title="Ana", sender="app:slack")
    await live.send("Deployed 1", title="Deploy bot", sender="app:slack")
    latest = await live.send("Deployed 2", title="Deploy bot", sender="app:slack")
    page = await cockpit.open("/cockpit/inbox")
    row = page.locator(f"main [data-message='{latest['id']}']")
    await row.get_by_role("link", name="Make a rule from this").click()

    preview = page.locator("#panel-rule-preview")
    await expect(preview).to_contain_text("applied to 2 of 3")
    await page.get_by_label("Containing").fill("LUNCH\n")
    await page.get_by_label("Then").select_option("drop")
    await expect(preview).to_contain_text("Saving drops the 1 still held")
    await expect(preview).to_contain_text("<img src=x> lunch?")
    await check_accessible(page)
    assert home.config.read_text() == PLAIN_CONFIG

    await page.get_by_role("button", name="Save the rule").click()
    await expect(page.locator(".text-rule")).to_contain_text("From app:slack, containing “LUNCH”")
    await expect(preview).to_be_hidden()
    assert home.config.read_text().endswith('[[rules]]\nsender = "app:slack"\ncontains = ["LUNCH"]\ndrop = true\n')
    assert (await live.get("/api/messages", status="dropped"))["messages"][0]["title"] == "Ana"


async def test_rules_are_reordered_edited_and_removed_with_undo(cockpit, live, home):
    configure(live, home, f"{BOSS}\n{NOISE}")
    await live.api.put("/api/focus", json={"duration": "1h"})
    await live.send("<b>Sale", sender="boss")
    page = await cockpit.open("/cockpit/settings/rules", viewport=NARROW)
    rules = page.locator(".text-rule")
    await check_accessible(page)

    await page.get_by_label("Edit rule 2").click()
    await expect(page.get_by_text("It matches 1 more, but a rule above it comes first")).to_be_visible()
    await page.get_by_label("Containing").fill("typed, and given up")
    await page.get_by_label("Edit rule 1").click()
    await expect(page.get_by_label("Containing")).to_have_value("")
    await expect(page.get_by_text("applied to 1 of 1")).to_be_visible()
    await page.get_by_label("Then").select_option("4")
    await page.get_by_role("button", name="Save the rule").click()
    await expect(page.get_by_label("Then")).to_be_hidden()

    await page.get_by_label("Move rule 1 down").click()
    await expect(rules).to_contain_text(["<b>sale", "boss"])
    moved = f"{PLAIN_CONFIG}\n{NOISE}\n{BOSS.replace('5', '4')}"
    assert home.config.read_text() == moved

    await page.get_by_label("Remove rule 1").click()
    await expect(rules).to_have_count(1)
    await page.get_by_role("button", name="Undo").click()
    await expect(rules).to_contain_text(["<b>sale", "boss"])
    assert home.config.read_text() == moved


async def test_rules_and_previews_are_hidden_while_presenting(live, home):
    configure(live, home, NOISE)
    message = await live.send("a secret <b>sale")
    for presenting in (False, True):
        await live.api.post("/api/observer/context", json={"presenting": presenting})
        html = (await live.api.get("/cockpit/settings/rules", params={"message": message["id"]})).text
        assert ("secret" in html, "sale" in html) == (not presenting, not presenting)


async def test_a_dismissal_can_be_undone(cockpit, live):
    await live.api.put("/api/focus", json={"duration": "1h"})
    message = await live.send()
    page = await cockpit.open("/cockpit/inbox")
    dismiss = page.locator("main").get_by_role("button", name="Dismiss")
    await dismiss.click()
    await expect(dismiss).to_be_hidden()
    await page.get_by_role("button", name="Undo").click()
    await expect(dismiss).to_be_visible()
    assert message["id"] in live.hub.engine.held
