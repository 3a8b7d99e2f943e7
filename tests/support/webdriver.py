"""Debian's Firefox and WebKitGTK, driven over W3C WebDriver. Playwright drives only its own builds of them."""

import asyncio
import shutil
from contextlib import asynccontextmanager

import httpx

from tests.support.ports import reserved_port
from tests.support.servers import TIMEOUT_SECONDS

_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
_FIREFOX_OFFLINE = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.network.url": "",
    "browser.region.update.enabled": False,
    "browser.safebrowsing.provider.mozilla.updateURL": "",
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,  # Whatever is left cannot find a host.
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "toolkit.telemetry.enabled": False,
}
_FIREFOX_LEAN = {"dom.ipc.processPrelaunch.enabled": False, "fission.autostart": False, "ui.prefersReducedMotion": 1}


class Browser:
    def __init__(self, driver, session_id):
        self._driver, self._path = driver, f"/session/{session_id}"

    async def command(self, path, method="POST", **body):
        answer = await self._driver.request(method, self._path + path, json=body if method == "POST" else None)
        assert answer.is_success, answer.text
        return answer.json()["value"]

    async def go(self, url):
        await self.command("/url", url=url)

    async def evaluate(self, expression):
        return await self.command("/execute/sync", script=f"return {expression}", args=[])

    async def wait_for(self, expression):
        for _ in range(TIMEOUT_SECONDS * 20):
            if found := await self.evaluate(expression):
                return found
            await asyncio.sleep(0.05)
        raise AssertionError(f"Never true: {expression}")

    async def click(self, xpath):
        element = await self.command("/element", using="xpath", value=xpath)
        await self.command(f"/element/{element[_ELEMENT]}/click")


def firefox(session):
    session.set("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1")  # Or it ignores services.settings.server.
    options = {"binary": shutil.which("firefox-esr"), "args": ["-headless"], "prefs": _FIREFOX_OFFLINE | _FIREFOX_LEAN}
    return _driven(session, ["geckodriver", "--websocket-port=0"], {"moz:firefoxOptions": options})


def webkit(session):
    """MiniBrowser asks no server of its own. It cannot run without a display."""
    session.start_x11(window_manager=False)
    session.set("WEBKIT_DISABLE_COMPOSITING_MODE", "1")
    session.set("NO_AT_BRIDGE", "1")
    session.set("GIO_USE_PROXY_RESOLVER", "dummy")
    return _driven(session, ["WebKitWebDriver"], {})


@asynccontextmanager
async def _driven(session, command, capabilities):
    port = reserved_port()
    process = session.start(*command, f"--port={port}")
    async with httpx.AsyncClient(base_url=f"http://127.0.0.1:{port}", timeout=120, trust_env=False) as driver:
        while not await _answers(driver):
            assert process.poll() is None, session.log
            await asyncio.sleep(0.05)
        answer = await driver.post("/session", json={"capabilities": {"alwaysMatch": capabilities}})
        assert answer.is_success, answer.text
        browser = Browser(driver, answer.json()["value"]["sessionId"])
        try:
            await browser.command("/timeouts", implicit=TIMEOUT_SECONDS * 1000)
            yield browser
        finally:
            await browser.command("", "DELETE")


async def _answers(driver):
    try:
        return (await driver.get("/status")).is_success
    except httpx.ConnectError:
        return False
