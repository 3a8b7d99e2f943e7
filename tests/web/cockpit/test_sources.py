import httpx
import pytest
from playwright.async_api import expect

from tests.support.browser import check_accessible
from tests.support.calendars import calendar, meeting_at
from tests.support.git import commit, repository
from tests.support.google import google_server
from tests.support.servers import TUESDAY_AT_TEN, soon
from tests.support.web_server import Answer, web_server

PAGE = "/cockpit/settings/sources"


async def test_a_feed_is_added_with_its_next_events_as_proof_and_removed(cockpit, live):
    cockpit.tolerated.append("422")
    page = await cockpit.open(PAGE)
    page.on("dialog", lambda dialog: dialog.accept())
    await page.get_by_text("Google Calendar", exact=True).click()
    form = page.locator("details[open] form")
    feed = calendar(meeting_at("<b>Planning</b>", TUESDAY_AT_TEN + 3600))
    with web_server(lambda asked: Answer(feed if asked.path.endswith(".ics") else b"<html>")) as server:
        await form.get_by_label("Name").fill("Work/Team")
        await form.get_by_label("Address").fill(f"{server.url}/s3cret")
        await form.get_by_role("button").click()
        await expect(form.get_by_role("alert")).to_contain_text("it is a web page")
        await form.get_by_label("Address").fill(f"{server.url}/s3cret.ics")
        await form.get_by_role("button").click()
        await expect(page.get_by_role("list", name="Next events")).to_contain_text("<b>Planning</b>")
        assert "s3cret" not in await page.content() + live.hub.home.config.read_text()
        await check_accessible(page)

        await page.get_by_role("button", name="Remove Work/Team").click()
        await expect(page.get_by_role("list", name="Next events")).to_be_hidden()
    assert "s3cret" not in live.hub.home.secrets.read_text()


async def test_a_name_in_use_is_replaced_only_when_asked(cockpit, live):
    cockpit.tolerated.append("422")
    with web_server(lambda _: Answer(calendar())) as server:
        await live.api.post("/api/calendars", json={"name": "Work", "address": f"{server.url}/first"})
        page = await cockpit.open(PAGE)
        await page.get_by_text("Outlook", exact=True).click()
        form = page.locator("details[open] form")
        await form.get_by_label("Name", exact=True).fill("Work")
        await form.get_by_label("Address").fill(f"{server.url}/second")
        await form.get_by_role("button").click()
        await expect(form.get_by_role("alert")).to_contain_text("already have a calendar named 'Work'")
        assert "/first" in live.hub.home.secrets.read_text()
        await form.get_by_label("Replace the calendar").check()
        await form.get_by_role("button").click()
        await soon(lambda: "/second" in live.hub.home.secrets.read_text())
    assert [source.name for source in live.lull.calendars.sources] == ["Work"]


@pytest.mark.needs("git")
async def test_a_repository_is_checked_added_removed_and_put_back(cockpit, live, tmp_path):
    cockpit.tolerated.append("422")
    page = await cockpit.open(PAGE)
    await page.get_by_label("Folder").fill(str(tmp_path / "app"))
    await page.get_by_role("button", name="Add repository").click()
    await expect(page.get_by_text("is not a folder")).to_be_visible()
    commit(repository(tmp_path / "app"), "Start")
    await page.get_by_role("button", name="Add repository").click()
    await expect(page.get_by_text("app on main: committed “Start”")).to_be_visible()
    await page.get_by_role("button", name=f"Remove {tmp_path}").click()
    await soon(lambda: live.lull.git.summary() is None)
    await expect(page.locator("#repo-list")).to_have_count(0)

    await page.get_by_role("button", name="Undo").click()
    await expect(page.get_by_text("app on main: committed “Start”")).to_be_visible()
    assert list(map(str, live.hub.settings.git.repos)) == [str(tmp_path / "app")]


@pytest.mark.parametrize(("consents", "shown"), [(True, "Thesis"), (False, "access_denied")])
async def test_google_is_added_once_the_user_has_agreed(live, consents, shown):
    async def panel():
        return (await live.api.get("/cockpit/panels/calendars")).text

    with google_server() as google:
        google.consents = consents
        times = {"start": {"dateTime": "2026-03-11T09:00:00Z"}, "end": {"dateTime": "2026-03-11T11:00:00Z"}}
        google.pages = [[{"summary": "Thesis", "eventType": "focusTime"} | times]]
        body = {"type": "google", "address": google.calendar, "client": google.client_file}
        consent_url = (await live.api.post("/api/calendars", json=body)).json()["consent_url"]
        assert "Continue at Google" in await panel()
        async with httpx.AsyncClient(follow_redirects=True, timeout=60) as browser:
            await browser.get(consent_url)
        await soon(lambda: not live.lull.calendars.consent_url)
    assert shown in await panel()


async def test_the_panel_says_where_pictures_go_and_never_shows_the_key(live):
    await live.api.patch("/api/settings", json={"ocr": {"provider": "openrouter"}})
    assert (await live.api.put("/api/ocr/key", json={"key": "s3cret"})).status_code == 204
    panel = (await live.api.get("/cockpit/panels/screen-text")).text
    assert "go to https://openrouter.ai/api/v1" in panel
    assert "One is kept" in panel
    assert "s3cret" not in panel
