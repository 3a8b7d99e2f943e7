from playwright.async_api import expect

from lull.core.timing.scoring import DeliveryScore
from lull.features.timing.store import save_outcomes
from lull.settings.secrets import read_secret
from tests.support.browser import check_accessible
from tests.support.cockpit_scenes import status_of
from tests.support.recordings import ActivityWatchServer, Workday
from tests.support.servers import TUESDAY_AT_TEN, soon


async def test_the_dial_is_turned_in_the_settings(cockpit, live):
    page = await cockpit.open("/cockpit/settings")
    await page.locator("label", has=page.get_by_label("4, quieter")).click()
    await page.locator("form", has=page.get_by_label("4, quieter")).get_by_role("button", name="Save").click()
    await expect(page.get_by_text("At 4, an ordinary message")).to_be_visible()
    assert live.hub.settings.timing.dial == 4


async def test_a_quieted_sender_is_shown_as_text_and_allowed_again(cockpit, live):
    message = await live.send(sender="<b>news & co</b>", key="a=b")
    await live.api.post(f"/api/messages/{message['id']}/feedback", json={"verdict": "not_useful"})
    page = await cockpit.open("/cockpit/knows")
    await expect(page.get_by_text("<b>news & co</b>, on a=b")).to_be_visible()
    await check_accessible(page)
    await page.get_by_role("button", name="Allow again").click()
    await soon(lambda: not live.engine.feedback.quieted)


async def test_activitywatch_is_set_up_with_its_key(cockpit, live, home):
    with ActivityWatchServer(Workday(start=TUESDAY_AT_TEN - 60).use("Code", 60)) as server:
        server.key = "sesame"
        await live.api.patch("/api/settings", json={"activitywatch": {"enabled": True, "url": server.url}})
        page = await cockpit.open("/cockpit/settings/sources")
        await expect(page.get_by_text("ActivityWatch refused Lull")).to_be_visible()
        await page.get_by_label("Only if you have turned on its authentication").fill("sesame")
        await page.keyboard.press("Enter")
        await expect(page.get_by_text("Following its windows")).to_be_visible()
    assert read_secret(home, "activitywatch") == "sesame"


async def test_the_week_sets_its_own_figures_beside_at_once(live):
    outcomes = [
        DeliveryScore(False, True, 600),
        DeliveryScore(False, True, 1200),
        DeliveryScore(False, False, 0),
        DeliveryScore(True, True, 0),
    ]
    ids = [(await live.send(str(number)))["id"] for number in range(4)]
    save_outcomes(live.hub.db, [(id, TUESDAY_AT_TEN, outcome) for id, outcome in zip(ids, outcomes, strict=True)])
    this_week = (await live.api.get("/cockpit/panels/timing-week")).text
    assert all(figure in this_week for figure in ("25%", "75%", "of 4 messages"))
    assert "Nothing to judge" in (await live.api.get("/cockpit/panels/timing-week?date=2026-03-08")).text


async def test_a_rating_is_withdrawn_where_it_was_given_or_where_it_is_listed(cockpit, live):
    live.screen()
    message = await live.send("disk is fine", urgency=5)
    await soon(lambda: status_of(live, message) == "delivered")
    page = await cockpit.open("/cockpit/inbox")
    await page.locator("#page").get_by_text("Why?").click()
    await page.get_by_role("button", name="Not useful").click()
    await page.get_by_role("button", name="Remove rating").click()
    await expect(page.get_by_role("button", name="Not useful")).to_have_attribute("aria-pressed", "false")
    assert not live.engine.feedback.quieted

    await page.get_by_role("button", name="Not useful").click()
    await soon(lambda: live.engine.feedback.quieted)
    await page.goto("/cockpit/knows")
    await expect(page.get_by_text("The text “disk is fine” is quiet")).to_be_visible()
    await page.get_by_role("button", name="Withdraw the rating of disk is fine").click()
    await expect(page.get_by_text("is quiet until")).to_have_count(0)
