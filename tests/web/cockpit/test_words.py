import re
from html import unescape

from lull import glossary
from lull.web.cockpit.catalogue import Catalogue
from tests.support.cockpit_scenes import choose_mode

PAGES = [tab.name for page in Catalogue().navigation() for tab in Catalogue().family(page)]
OUR_WORDS = re.compile(r"\b(?:touchpoint|bundle|digest|gate|dial|soul(?!\.md)|strategist|ambient|sensor|seam)s?\b")


async def text_of(live, page):
    html = (await live.api.get(f"/cockpit/{page}")).text
    return " ".join(unescape(re.sub(r"<code>.*?</code>|<[^>]*>", " ", html)).split())


async def test_no_page_of_a_new_home_uses_a_word_of_our_own(live):
    found = {page: OUR_WORDS.findall((await text_of(live, page)).lower()) for page in PAGES}
    assert {page: words for page, words in found.items() if words} == {}


async def test_a_reason_keeps_its_words_in_the_api_and_has_ordinary_ones_on_the_page(live):
    assert "bundle" in (await live.send(urgency=1))["reason"]
    shown = await text_of(live, "inbox")
    assert "Urgency 1 of 5 never interrupts. It rides along with the next pop-up." in shown
    assert "bundle" not in shown


async def test_now_says_how_focus_mode_and_a_focus_block_differ(live):
    await choose_mode(live, "focus")
    shown = await text_of(live, "now")
    assert glossary.MODES["focus"] in shown
    assert glossary.FOCUS_BLOCK in shown

    await live.api.put("/api/focus", json={"duration": "50m"})
    assert "Until then everything is held, whatever the mode." in await text_of(live, "now")
