"""A smoke test of the cockpit in Firefox and WebKit. The other tests use Chromium."""

from pathlib import Path

import pytest
from starlette.responses import Response
from starlette.staticfiles import StaticFiles

from lull.core.draft import Draft
from lull.store.values import write_value
from tests.support.browser import PAGES, UNFOLD, served_demo
from tests.support.servers import soon
from tests.support.webdriver import firefox, webkit

NOTE_FAULTS = """
window.faults = [];
addEventListener("error", (event) => faults.push(event.message ?? `No ${event.target.outerHTML}`), true);
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => faults.push(`Blocked ${event.blockedURI}`));
"""
LOOK = """({
  hasText: document.querySelector("#page .columns").innerText.trim() !== "",
  hasColours: getComputedStyle(document.body).backgroundColor !== "rgba(0, 0, 0, 0)",
  fits: document.documentElement.scrollWidth <= innerWidth,
  faults,
})"""
SETTLED = "!!document.querySelector('body[data-connected]') && !document.querySelector('#page [data-stale]')"


@pytest.fixture(autouse=True)
def _faults_are_noted(monkeypatch):
    """WebDriver tells of no script errors, so the first module that a page runs begins by listening for them."""
    send_file = StaticFiles.file_response

    def file_response(self, path, *rest):
        if Path(path).name == "dom.js":
            return Response(NOTE_FAULTS + Path(path).read_text(), media_type="text/javascript")
        return send_file(self, path, *rest)

    monkeypatch.setattr(StaticFiles, "file_response", file_response)


async def go_to(browser, name):
    await browser.click(f"//a[@id='to-{name}' or @id='tab-{name}']")
    await browser.wait_for(f"document.getElementById('page').dataset.page === '{name}' && {SETTLED}")


@pytest.mark.parametrize(
    "start",
    [
        pytest.param(firefox, marks=pytest.mark.needs("firefox-esr", "geckodriver")),
        pytest.param(webkit, marks=pytest.mark.needs("WebKitWebDriver", "Xvfb")),
    ],
)
async def test_every_page_renders_and_updates_and_buttons_work(start, session, tmp_path):
    async with served_demo(tmp_path) as (lull, _, link), start(session) as browser:
        write_value(lull.hub.db, "setup", {})  # Brings "Get started" back.
        await browser.go(link)
        await browser.wait_for(SETTLED)
        for name in PAGES:
            await go_to(browser, name)
            await browser.evaluate(UNFOLD)
            whole = {"hasText": True, "hasColours": True, "fits": True, "faults": []}
            assert await browser.evaluate(LOOK) == whole, name

        await go_to(browser, "now")
        await browser.click("//*[@id='page']//button[normalize-space()='Focus']")
        await soon(lambda: lull.hub.engine.mode == "focus")
        await go_to(browser, "inbox")
        await lull.inbox.submit(Draft(content="Fresh from the oven", id="fresh"))
        await browser.click("//*[@id='page']//*[@data-message='fresh']//*[@aria-label='Dismiss']")
        await soon(lambda: lull.inbox.get("fresh").status == "dropped")
        await browser.wait_for("document.getElementById('page').innerText.includes('You dismissed it.')")
        assert await browser.evaluate("faults") == []
