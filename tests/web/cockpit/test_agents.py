import asyncio

from playwright.async_api import expect

from lull.client.origin import find_origin
from tests.support.browser import NARROW, check_accessible

COMMAND = "rm -r `pwd`/**/__pycache__ <b> && " + "x" * 100


async def test_a_request_is_shown_whole_and_allowed_and_going_there_says_why_it_cannot(cockpit, live):
    cockpit.tolerated.append("409")
    page = await cockpit.open("/", viewport=NARROW)
    await expect(page.locator("#step-agents")).to_contain_text("lull hook install")
    await live.api.put("/api/focus", json={"duration": "1h"})
    report = {"agent": "claude-code", "run": "1", "project": "api", "task": "Clean the build", "event": "blocked"}
    report |= {"approval": {"command": COMMAND}, "origin": find_origin()}
    asked = asyncio.create_task(live.api.post("/api/agents/approval", json=report))

    row = page.locator("#panel-agents li")
    await expect(row).to_contain_text("Clean the build")
    for text in (row.locator(".verbatim"), page.locator("#panel-holding .text")):
        await expect(text).to_contain_text(COMMAND)
        assert await text.evaluate("p => p.scrollWidth <= p.clientWidth && p.scrollHeight <= p.clientHeight")
    await row.evaluate("row => window.scrollBy(0, row.getBoundingClientRect().top)")  # Down only, never sideways.
    await expect(row.get_by_role("button", name="Allow")).to_be_in_viewport()
    assert await row.get_by_text("Claude Code in api").evaluate("span => span.scrollWidth <= span.clientWidth")
    await check_accessible(page)
    await row.get_by_role("button", name="Go there").click()
    await expect(page.get_by_text("Lull finds no window for that terminal")).to_be_visible()
    await row.get_by_role("button", name="Allow").click()

    assert (await asked).json() == {"decision": "allow"}
    await expect(row).to_contain_text("Running")
