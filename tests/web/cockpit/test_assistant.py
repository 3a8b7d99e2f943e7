from playwright.async_api import expect

from tests.support.assistant import chat, configure, post
from tests.support.browser import NARROW, check_accessible
from tests.support.model_server import CutOff, Failure, Stall, calls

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
    await page.get_by_role("button", name="Try again").click()
    await expect(page.locator("#chat-error")).to_contain_text("use “Test” in Settings")
    await expect(page.locator(".chat-failure")).to_contain_text("use “Test” in Settings")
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


async def test_a_failed_reply_is_marked_after_a_reload_and_can_be_tried_again(cockpit, live, model):
    configure(live, base_url=model.url, main_model="m")
    model.script(Failure(400, "No such model"), CutOff("Half a"), "A whole one.")
    await chat(live, "Hello")
    page = await cockpit.open("/cockpit/memory", viewport=NARROW)
    await page.click("#presence")
    await expect(page.locator(".chat-failure")).to_contain_text("No such model")
    await page.get_by_role("button", name="Try again").click()
    await expect(page.locator(".chat-failure .badge")).to_have_text("Cut off")
    await page.get_by_role("button", name="Try again").click()
    await expect(page.locator(".turn-assistant").last).to_contain_text("A whole one.")
    await expect(page.get_by_role("button", name="Try again")).to_have_count(0)


async def test_a_note_is_found_by_a_words_beginning_edited_deleted_and_restored(cockpit, live):
    await post(live, "/api/memories", text="The cat is Miso", about="Vet")
    page = await cockpit.open("/cockpit/memory?q=mi")
    questions = []
    page.on("dialog", lambda dialog: questions.append(dialog.message) or dialog.accept())
    notes = page.locator("#panel-memories")
    await notes.get_by_text("Edit").click()
    await notes.locator("[name=text]").fill("The cat is Mimi")
    await notes.locator("[name=about]").fill("")
    await notes.get_by_role("button", name="Save").click()
    await expect(notes.locator(".as-typed")).to_have_text("The cat is Mimi")
    await expect(notes).not_to_contain_text("Vet")

    await notes.get_by_role("button", name="Delete").click()
    await expect(notes).to_contain_text("Nothing matches")
    assert "Delete “The cat is Mimi”? You can undo this for 10 minutes" in questions[0]
    await page.get_by_role("button", name="Undo").click()
    await expect(notes.locator(".as-typed")).to_have_text("The cat is Mimi")
    await check_accessible(page)


async def test_unsaved_soul_text_outlasts_leaving_the_page_until_it_is_saved_or_discarded(cockpit, live, model, home):
    configure(live, base_url=model.url, main_model="m")
    page = await cockpit.open("/cockpit/settings/assistant")
    box, panel = page.locator("#panel-soul textarea"), page.locator("#panel-soul")
    await box.fill("Name: Ada")
    await page.get_by_role("link", name="What was sent").click()
    await expect(box).to_have_count(0)
    await page.go_back()
    await expect(box).to_have_value("Name: Ada")
    await page.reload()
    await expect(box).to_have_value("Name: Ada")
    await panel.get_by_role("button", name="Save").click()
    await expect(panel.get_by_role("button", name="Discard changes")).to_be_hidden()
    assert home.soul.read_text() == "Name: Ada"

    await box.fill("Oops")
    await panel.get_by_role("button", name="Discard changes").click()
    await expect(box).to_have_value("Name: Ada")
    assert "Oops" not in await page.evaluate("JSON.stringify(localStorage)")


async def test_turning_the_model_off_says_that_its_key_is_kept_and_offers_to_erase_it(cockpit, live, model, home):
    await live.api.put("/api/model", json={"base_url": model.url, "main_model": "m", "key": "sk-secret"})
    page = await cockpit.open("/cockpit/settings/assistant")
    page.on("dialog", lambda dialog: dialog.accept())
    form = page.locator("#panel-model")
    await form.locator("[name=base_url]").fill("")
    await form.get_by_role("button", name="Save").click()
    await expect(form).to_contain_text(f"The model is off, but the key for {model.url.removesuffix('/v1')} is still")
    await form.get_by_role("button", name="Erase the key").click()
    await expect(form).not_to_contain_text("still stored")
    assert "sk-secret" not in home.secrets.read_text()


async def test_the_chat_and_what_was_sent_are_hidden_while_presenting(cockpit, live, model):
    configure(live, base_url=model.url, main_model="m")
    model.script("About that raise")
    page = await cockpit.open("/cockpit/memory/model")
    await page.click("#presence")
    box = page.get_by_label("Message to Lull")
    await box.fill("My salary")
    await page.keyboard.press("Enter")
    await expect(page.locator("#panel-model-sent")).to_contain_text("About that raise")
    await box.fill("half typed")

    await live.api.post("/api/observer/context", json={"presenting": True})
    await expect(box).to_be_hidden()
    await expect(page.locator("body")).not_to_contain_text("My salary")
    await expect(page.locator("body")).not_to_contain_text("About that raise")

    await live.api.post("/api/observer/context", json={"presenting": False})
    await expect(page.locator("#chat-turns")).to_contain_text("About that raise")
    await expect(box).to_have_value("half typed")
