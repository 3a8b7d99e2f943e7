import re

import pytest
from playwright.async_api import expect

from lull.errors import BadInput, LullError, NotFound
from lull.web.cockpit.catalogue import Catalogue
from lull.web.wording import for_cockpit
from tests.support.cockpit_scenes import choose_mode

PAGES = [tab.name for page in Catalogue().navigation() for tab in Catalogue().family(page)]
INTERNALS = re.compile(
    r"(^|[ “])[a-z.]+_[a-z]|config.toml|^[a-z_.]+:|\. [a-z_.]+:|pattern|`lull|Input should|String should|Field required"
)
# Fills each field of each form in turn, past the browser's own checks, and collects what the form says.
TRY_EVERY_FIELD = """async (url) => {
  await (await import("/static/js/navigate.js")).visit(url);
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  const said = [], toast = document.getElementById("toast");
  for (const form of document.querySelectorAll("#page form[data-send]")) {
    for (const field of form.querySelectorAll("input[name], textarea[name]")) {
      const wrong = {text: ["?/?"], url: ["?/?"], number: ["-1.5"], date: ["0001-01-01"]}[field.type] ?? [];
      for (const value of [...wrong, ...(field.required ? [" "] : [])]) {
        if (!field.isConnected) break;
        form.reset();
        toast.replaceChildren();
        form.noValidate = true;
        field.value = value;
        form.requestSubmit();
        while (form.hasAttribute("aria-busy")) await new Promise((resolve) => setTimeout(resolve, 2));
        said.push(form.querySelector("[role=alert]")?.textContent ?? toast.textContent);
      }
    }
  }
  return said.filter(Boolean);
}"""


async def test_no_form_of_any_page_shows_internals_for_bad_input(cockpit, live):
    cockpit.tolerated += ["422", "404"]
    await choose_mode(live, "focus")
    await live.send()
    await live.api.post("/api/goals", json={"title": "Read", "target": 10})
    page = await cockpit.open()
    said = [text for name in PAGES for text in await page.evaluate(TRY_EVERY_FIELD, f"/cockpit/{name}")]

    assert len(said) > 30
    assert [text for text in said if INTERNALS.search(text)] == []


async def test_a_rule_is_refused_in_the_words_of_its_form_and_in_keys_for_the_api(cockpit, live):
    cockpit.tolerated.append("422")
    await live.api.patch("/api/settings", json={"senders": {"ci: main": {"max_urgency": 2}}})
    page = await cockpit.open("/cockpit/settings/senders")
    await page.locator("#panel-sender-rules summary").click()
    await page.get_by_label("Lowest urgency").select_option("4")
    await expect(page.get_by_role("alert")).to_have_text("“Lowest urgency” is above “Highest urgency”.")

    refused = await live.api.patch("/api/settings", json={"senders": {"ci: main": {"min_urgency": 4}}})
    assert refused.json() == {"detail": "senders.ci: main: min_urgency is above max_urgency"}


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (NotFound("There is no message 'a1'. `lull inbox` lists them"), "that message no longer exists"),
        (
            BadInput("The message a1 cannot be snoozed, as it is expired"),
            "This message cannot be snoozed, as it is expired",
        ),
        (BadInput("name: String should match pattern '^[a;b]+$'"), "name: it has a character that is not allowed here"),
        (LullError("Check the key, then run `lull model test`"), "Check the key, then use “Test” in Settings"),
        (
            LullError("It is damaged. `lull restore` puts a backup back"),
            "It is damaged. `lull restore` puts a backup back",
        ),
    ],
)
def test_ids_patterns_and_needless_commands_are_taken_out(error, shown):
    assert for_cockpit(error) == shown


async def test_a_mistyped_address_is_a_page_for_a_browser_and_json_for_a_program(cockpit, live):
    cockpit.tolerated.append("404")
    page = await cockpit.sign_in()
    for path in ("/cockpit/inbx", "/inbox", "/cockpit", "/one/two/three/four"):
        assert (await page.goto(path)).status == 404
        await expect(page.get_by_role("heading")).to_have_text("No such page")
        assert "detail" in (await live.api.get(path)).json()
    await page.get_by_role("link", name="go to the cockpit").click()
    await expect(page).to_have_title("Now · Lull")
