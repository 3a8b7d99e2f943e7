import re
import subprocess

import pytest
from playwright.async_api import expect

from tests.support.browser import NARROW, PAGES, UNFOLD, VISIT, WIDE, check_accessible, served_demo
from tests.support.cockpit_scenes import work_in
from tests.support.servers import LULL, TIMEOUT_SECONDS


async def test_every_page_renders_empty_with_no_inline_script_or_style(live):
    for name in PAGES:
        answer = await live.api.get(f"/cockpit/{name}")
        assert answer.status_code == 200, name
        assert "unsafe" not in answer.headers["content-security-policy"]
        assert not re.search(r"<script(?![^>]* src=)|<style|<[^>]+ (style|on[a-z]+)=", answer.text), name
    assert (await live.api.get("/cockpit/nowhere")).status_code == 404


@pytest.mark.parametrize("value", ["", "-1", "9" * 30, "0001-01-01", "9999-12-31", '" OR * NEAR(', "\0", "²", "inf"])
async def test_no_query_breaks_a_page(live, value):
    await live.send(id="a")
    await work_in(live, "Code", 1)
    for name in ("q", "status", "sender", "urgency", "bundle", "before", "date", "total"):
        for page in ("inbox", "today", "today/week", "panels/popup"):
            answer = await live.api.get(f"/cockpit/{page}", params={name: value, "m": "a"})
            assert answer.status_code == 200, (page, name)


@pytest.mark.parametrize(("viewport", "scheme"), [(WIDE, "light"), (NARROW, "dark")], ids=["wide", "narrow"])
async def test_every_page_of_the_demo_is_accessible_and_fits_the_window(browser, tmp_path, viewport, scheme):
    async with served_demo(tmp_path) as (_, url, link):
        page = await browser.blank(url, viewport=viewport, color_scheme=scheme)
        await page.goto(link)
        for name in PAGES:
            await page.evaluate(VISIT, f"/cockpit/{name}{'?sender=ci' if name == 'inbox' else ''}")
            await expect(page.locator("#page")).to_have_attribute("data-page", name)
            await expect(page.get_by_text("An invented workday")).to_be_visible()
            await page.evaluate(UNFOLD)
            await check_accessible(page)
        await page.locator("#presence").click()
        await expect(page.locator("#insights .message").first).to_be_visible()
        await check_accessible(page)
        await browser.close()


async def test_lull_demo_plays_its_day_to_the_end_and_leaves_nothing_behind(browser, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with subprocess.Popen(
        [*LULL, "demo", "--no-browser", "--speed", "3600"], stdout=subprocess.PIPE, text=True
    ) as demo:
        try:
            link = demo.stdout.readline().split()[-1]
            page = await browser.blank(link.partition("/sign-in")[0])
            await page.goto(link)
            await expect(page.get_by_text("The invented day is over")).to_be_visible()
            await page.get_by_role("link", name="Inbox").click()
            await expect(page.locator("#page").get_by_text("Checkout is failing").first).to_be_visible()
            await browser.close()
        finally:
            demo.terminate()
        assert demo.wait(TIMEOUT_SECONDS) == 0
    assert not list(scratch.iterdir())
    assert not (tmp_path / "home").exists()
