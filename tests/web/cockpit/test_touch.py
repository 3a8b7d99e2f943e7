from playwright.async_api import expect

from lull.store.values import write_value
from tests.support.browser import NARROW, PAGES, UNFOLD, VISIT, served_demo

HARD_TO_HIT = """() => {
  const isInSentence = (link) =>
    getComputedStyle(link).display === "inline" &&
    [...link.parentNode.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && /\\w/.test(node.data));
  const fits = (part) => {
    const { width, height } = part.getBoundingClientRect();
    return Math.min(width, height) >= 43.9;
  };
  const targets = [...document.querySelectorAll("a[href], button, input, select, textarea, summary")]
    .filter((target) => target.checkVisibility({ visibilityProperty: true }) && !target.matches(".skip"))
    .filter((target) => !(target.matches("a") && isInSentence(target)));
  if (targets.length < 5) throw new Error("The page has no targets");
  const sticksOut = (target) =>
    target.getBoundingClientRect().right > target.closest(".card")?.getBoundingClientRect().right;
  return targets
    .filter((target) => ![target, ...(target.labels ?? [])].some(fits) || sticksOut(target))
    .map((target) => `${target.offsetWidth}x${target.offsetHeight} ${target.outerHTML.slice(0, 150)}`);
}"""
"""A field's label is as good as the field. WCAG 2.5.5 excepts a link in a sentence."""


async def test_on_a_phone_every_target_is_44_pixels_each_way(browser, tmp_path):
    async with served_demo(tmp_path) as (lull, url, link):
        write_value(lull.hub.db, "setup", {})  # Brings "Get started" back.
        page = await browser.blank(url, viewport=NARROW, has_touch=True, is_mobile=True)
        await page.goto(link)
        hard_to_hit = {}
        for name in PAGES:
            await page.evaluate(VISIT, f"/cockpit/{name}")
            await expect(page.locator("#page")).to_have_attribute("data-page", name)
            # Of those that share a name, only one can be open.
            await page.evaluate("document.querySelectorAll('details').forEach((each) => each.removeAttribute('name'))")
            await page.evaluate(UNFOLD)
            hard_to_hit[name] = await page.evaluate(HARD_TO_HIT)
            assert await page.evaluate("document.documentElement.scrollWidth") <= NARROW["width"], name
        await page.locator("#presence").tap()
        await expect(page.locator("#insights .message").first).to_be_visible()
        hard_to_hit["conversation"] = await page.evaluate(HARD_TO_HIT)
        await browser.close()
    assert {name: targets for name, targets in hard_to_hit.items() if targets} == {}
