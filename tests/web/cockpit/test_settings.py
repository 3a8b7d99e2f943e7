import re
from functools import reduce

from playwright.async_api import expect

from lull.settings.everyday import EVERYDAY, GROUPS
from lull.settings.reference import all_settings
from lull.web.cockpit.catalogue import Catalogue
from tests.support.browser import check_accessible


async def keys_on(live, page):
    names = re.findall(r'<(?:input|textarea|select)[^>]* name="([^"]+)"', (await live.api.get(f"/cockpit/{page}")).text)
    return list(dict.fromkeys(names))


async def test_the_first_tab_has_the_twenty_and_tuning_constants_are_only_under_advanced(live):
    first, *others, last = (page.name for page in Catalogue().family(Catalogue().page("settings")))
    advanced = [key for key, setting in all_settings().items() if setting.is_advanced]

    assert await keys_on(live, first) == list(EVERYDAY)
    assert await keys_on(live, last) == advanced
    for page in (first, *others):
        assert set(advanced).isdisjoint(await keys_on(live, page)), page


async def test_each_of_the_twenty_is_changed_by_its_label(cockpit, live):
    typed = {"timezone": "Asia/Tokyo", "quiet_hours": "1-2", "working_hours": "3-4", "budget.balanced": "2"}
    typed |= {"gate.normal_wait": "7m", "gate.snooze": "7m"}
    before = live.hub.settings
    page = await cockpit.open("/cockpit/settings")
    for group in GROUPS:
        panel = page.locator(f"#panel-{group.anchor}")
        for setting in group.settings:
            control = panel.locator(".field", has=page.get_by_text(setting.label, exact=True)).locator("[name]").last
            kind = await control.get_attribute("type")
            if kind in ("checkbox", "radio"):
                await control.click()
            else:
                await control.fill(typed.get(setting.key, "06:15" if kind == "time" else "one\ntwo"))
        await panel.get_by_role("button", name="Save").click()
        await expect(panel.get_by_text("Saved.", exact=True)).to_be_visible()

    def value(settings, key):
        return reduce(getattr, key.split("."), settings)

    assert [key for key in EVERYDAY if value(live.hub.settings, key) == value(before, key)] == []


async def test_a_tuning_constant_is_refused_in_the_forms_words_saved_and_put_back(cockpit, live):
    cockpit.tolerated.append("422")
    page = await cockpit.open("/cockpit/settings/advanced")
    await page.get_by_text("Telling what you are doing").click()
    field = page.get_by_label("Away after")
    await field.fill("soon")
    await field.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("Away after: ")

    for text, shown, seconds in (("0.75h", "45m", 2700), ("", "30m", 1800)):
        await field.fill(text)
        await field.press("Enter")
        await expect(field).to_have_value(shown)
        assert live.hub.settings.states.away_after == seconds


async def test_quiet_hours_are_saved_in_force_at_once_and_comments_survive(cockpit, live, home):
    home.config.write_text('# my own notes\ntimezone = "UTC"  # travelling\nquiet_hours = ""\n')
    page = await cockpit.open("/cockpit/settings")
    await page.get_by_label("Quiet hours").fill("9am-11am")
    await page.keyboard.press("Enter")

    await expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    await expect(page.get_by_label("Quiet hours")).to_have_value("09:00-11:00")
    assert home.config.read_text() == '# my own notes\ntimezone = "UTC"  # travelling\nquiet_hours = "9am-11am"\n'
    assert (await live.get("/api/observer/state"))["user_state"] == "winding_down"
    await check_accessible(page)


async def test_a_wrong_value_is_explained_at_its_field_and_nothing_is_saved(cockpit, home):
    cockpit.tolerated.append("422")
    before = home.config.read_text()
    page = await cockpit.open("/cockpit/settings")
    await page.get_by_label("Time zone").fill("Mars/Olympus")
    await page.keyboard.press("Enter")

    await expect(page.get_by_role("alert")).to_contain_text("Time zone: 'Mars/Olympus' is not a time zone")
    await expect(page.get_by_label("Time zone")).to_have_value("Mars/Olympus")
    assert home.config.read_text() == before


async def test_a_period_is_forgotten_once_the_user_confirms(cockpit, live):
    await live.send("regrettable", urgency=1)
    page = await cockpit.open("/cockpit/settings/privacy")
    page.once("dialog", lambda dialog: dialog.accept())
    await page.locator("input[name=since]").fill("2026-03-10T09:00")
    await page.get_by_role("button", name="Forget this period").click()

    await expect(page.get_by_text("Forgot 1 message")).to_be_visible()
    assert (await live.get("/api/messages"))["messages"] == []
