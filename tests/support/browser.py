"""The cockpit in a real Chromium, started once. A test fails on a console error or a request to another host."""

import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from playwright.async_api import async_playwright, expect

from lull.settings.home import Home
from lull.store.sessions import issue_link
from lull.web.cockpit.catalogue import Catalogue
from lull.web.demo.stage import staged
from lull.web.server import listening
from tests.support.ports import reserved_port
from tests.support.servers import TIMEOUT_SECONDS, eventually

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
WIDE, NARROW = {"width": 1440, "height": 900}, {"width": 375, "height": 740}
PAGES = [tab.name for page in Catalogue().navigation() for tab in Catalogue().family(page)]
VISIT = "(url) => import('/static/js/navigate.js').then(({visit}) => visit(url))"
UNFOLD = "document.querySelectorAll('details:not(.menu)').forEach((details) => (details.open = true))"
_FLAGS = "--headless --no-sandbox --disable-gpu --disable-dev-shm-usage --hide-scrollbars --no-proxy-server"
_OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
# Chromium's own interface and spare processes are half the cost of opening a page.
_LEAN = [
    "--no-first-run",
    "--disable-extensions",
    "--disable-component-extensions-with-background-pages",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI,"
    "SpareRendererForSitePerProcess",
]

expect.set_options(timeout=TIMEOUT_SECONDS * 500)


class Cockpit:
    def __init__(self, browser):
        self._browser = browser
        self.live = None
        self.contexts = []
        self.faults = []
        self.tolerated = []
        """Parts of console errors that the test provokes, such as "422"."""

    async def open(self, path="/", **options):
        """A signed-in page that is connected to /ws. `options` are those of Playwright's `new_context`."""
        page = await self.sign_in(**options)
        await page.goto(path)
        await page.wait_for_selector("body[data-connected]")
        return page

    async def sign_in(self, **options):
        """A page that has loaded nothing yet."""
        link = (await self.live.api.post("/api/sessions")).json()["path"]
        page = await self.blank(self.live.url, **options)
        await page.context.request.get(self.live.url + link, max_redirects=0)
        return page

    async def blank(self, origin, **options):
        """A page that may load only from `origin`."""
        usual = {"viewport": WIDE, "base_url": origin, "reduced_motion": "reduce"}
        context = await self._browser.new_context(**usual | options)
        context.set_default_timeout(TIMEOUT_SECONDS * 500)
        self.contexts.append(context)
        context.on("weberror", lambda failure: self.faults.append(str(failure.error)))
        context.on("console", lambda line: line.type == "error" and self.faults.append(f"{line.text} {line.location}"))
        context.on("request", lambda sent: sent.url.startswith((origin, "data:")) or self.faults.append(sent.url))
        return await context.new_page()

    async def close(self):
        faults = [fault for fault in self.faults if not any(part in fault for part in self.tolerated)]
        for context in self.contexts:
            await context.close()
        self.contexts, self.faults = [], []
        assert not faults, faults


@asynccontextmanager
async def served_demo(folder):
    """The demo's Lull with its clock stopped, its address, and a link that signs in."""
    async with staged(Home.at(folder)) as demo, listening(demo.lull, "127.0.0.1", 0) as url:
        hub = demo.lull.hub
        yield demo.lull, url, url + issue_link(hub.db, hub.now())


async def check_accessible(page):
    """Nothing serious by axe-core, and nothing wider than the window."""
    if not AXE.exists():
        pytest.skip("needs axe-core, from `npm ci`")
    await page.evaluate("document.getAnimations().forEach((animation) => animation.cancel())")
    if not await page.evaluate("'axe' in window"):
        await page.evaluate(AXE.read_text())
    found = await page.evaluate("axe.run({resultTypes: ['violations']}).then((result) => result.violations)")
    serious = [v for v in found if v["impact"] in ("serious", "critical")]
    assert not serious, [(v["id"], node["html"], node["failureSummary"]) for v in serious for node in v["nodes"]]
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{page.url} scrolls sideways"


@pytest.fixture(scope="session")
def _chromium(tmp_path_factory):
    """Each test has its own event loop, so it is the process that they share, over its debugging port."""
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium")
    profile = tmp_path_factory.mktemp("chromium")
    port = reserved_port()
    command = [
        program,
        *_FLAGS.split(),
        *_OFFLINE,
        *_LEAN,
        f"--user-data-dir={profile}",
        f"--remote-debugging-port={port}",
    ]
    with (profile / "log").open("w") as log, subprocess.Popen([*command, "about:blank"], stderr=log) as process:
        try:
            eventually(lambda: "DevTools listening" in (profile / "log").read_text())
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


@pytest.fixture
async def browser(_chromium):
    """For a page that `live` does not serve."""
    async with async_playwright() as playwright:
        yield (browser := Cockpit(await playwright.chromium.connect_over_cdp(_chromium)))
        await browser.close()


@pytest.fixture
async def cockpit(browser, live):
    browser.live = live
    yield browser
    await browser.close()  # Before the server goes, which the page would report.
