from playwright.async_api import expect

from tests.support.assistant import configure, post
from tests.support.browser import NARROW, check_accessible
from tests.support.model_server import Failure, Stall, calls

MARKUP = "<img src=x onerror=alert(1)> 🙂"


async def test_a_reply_streams_as_text_and_its_proposal_is_confirmed_with_a_click(cockpit, live, model):
    configure(live, base_url=model.url, main_model="m")
    model.script(calls(("propose_goal_change", {"title": "Learn Welsh"})), Stall(MARKUP, rest=" Shall I?"))
    page = await cockpit.open("/cockpit/memory", viewport=NARROW)
    await page.click("#presence")
    await page.get_by_label("Message to Lull").fill("Add a goal")
    await page.keyboard.press("Enter")
    await expect(page.locator("#chat-reply")).to_have_text(MARKUP)
    await expect(page.get_by_role("button", name="Stop")).to_be_visible()

    model.release.set()
    await page.get_by_role("button", name="Confirm").click()
    await expect(page.get_by_text("Confirmed")).to_be_visible()
    assert [goal["title"] for goal in live.lull.goals.views()] == ["Learn Welsh"]

    model.script(Failure(401, "Bad key"))
    await page.get_by_label("Message to Lull").fill("Thanks")
    await page.get_by_role("button", name="Send").click()
    await expect(page.locator("#chat-error")).to_contain_text("401: Bad key")
    await expect(page.get_by_role("button", name="Send")).to_be_visible()
    await check_accessible(page)


async def test_a_model_is_set_up_and_tested_and_the_request_can_be_read(cockpit, live, model, home):
    page = await cockpit.open("/cockpit/settings/assistant")
    await page.get_by_label("soul.md").fill("Name: Ada")
    await page.locator("#panel-soul").get_by_role("button", name="Save").click()
    await expect(page.get_by_text("Lull calls you Ada.")).to_be_visible()

    form = page.locator("#panel-model")
    await form.locator("[name=base_url]").fill(model.url)
    await form.get_by_label("Main model").fill("large")
    await form.get_by_label("Event titles").check()
    await form.get_by_role("button", name="Save").click()
    await form.get_by_role("button", name="Test").click()
    await expect(page.get_by_text("The model answers.")).to_be_visible()
    assert live.hub.settings.llm.share == ("events",)

    await page.get_by_role("link", name="What was sent").click()
    await page.get_by_text("Test · ").click()
    await expect(page.get_by_text("Say hello in five words at most.", exact=True)).to_be_visible()
    await check_accessible(page)


async def test_a_note_on_a_meeting_is_added_found_and_deleted(cockpit, live):
    await post(live, "/api/memories", text="The cat is Miso")
    page = await cockpit.open("/cockpit/memory?about=Investor+call")
    page.on("dialog", lambda dialog: dialog.accept())
    await page.get_by_label("A note").fill(MARKUP)
    await page.get_by_role("button", name="Remember").click()
    await expect(page.get_by_text("Your note on Investor call")).to_be_visible()

    await page.get_by_label("Search memories").fill("investors")
    await page.keyboard.press("Enter")
    await expect(page.locator("#panel-memories .as-typed")).to_have_text([MARKUP])
    await page.wait_for_selector("body[data-connected]")
    await page.get_by_role("button", name="Delete").click()
    await expect(page.get_by_text("Nothing matches")).to_be_visible()
