from playwright.async_api import expect

from tests.support.apps import FakeDesktop, notification
from tests.support.browser import check_accessible
from tests.support.servers import soon


async def test_each_app_can_be_let_through_or_opened(cockpit, live):
    await live.api.put("/api/focus", json={"duration": "1h"})
    with live.lull.apps.attached(desktop := FakeDesktop(), "local") as gate:
        await gate.offer(notification("<i>Slack"))
        await gate.offer(notification("Mail", "Sam", ref="run-2"))
        page = await cockpit.open("/")
        await page.locator(".message", has_text="Sam").get_by_role("button", name="Open").click()
        await soon(lambda: ("click", "run-2") in desktop.calls)
        await page.get_by_role("button", name="Kim").click()
        await soon(lambda: ("click", "run-1") in desktop.calls)

    await page.goto("/cockpit/settings/senders")
    await expect(page.locator("#panel-apps")).to_contain_text("lull apps on")
    button = page.locator("#panel-apps .field", has_text="<i>slack").get_by_role("button", name="Let through")
    await button.click()
    await expect(button).to_have_attribute("aria-pressed", "true")
    assert live.hub.settings.apps.let_through == ("<i>slack",)
    await check_accessible(page)
