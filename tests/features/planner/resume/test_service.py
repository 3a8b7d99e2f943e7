import pytest

from lull.core.requests import ChannelKind
from tests.support.assistant import post
from tests.support.git import commit, repository
from tests.support.planning import at, set_up, spend
from tests.support.servers import Screen, running_lull

pytestmark = pytest.mark.needs("git")

WHERE = "Where you were: Code · app on main, after “Add the form” · your note: Next, the empty state"


@pytest.fixture
async def leaving(home, tmp_path):
    """The user commits, makes a note and joins a call. A message arrives meanwhile."""
    commit(repo := repository(tmp_path / "app"), "Add the form", at=at("09:40"))
    config = f"git.repos = ['{repo}']\nadvice.meeting_notes = false\njobs.daily_briefing.enabled = false"
    set_up(home, ("Sync", "10:00", 10), config=config)
    async with running_lull(home, at("09:55")) as live:
        await live.lull.calendars.scan()
        await live.lull.git.look()
        await spend(live, "09:58", app="Code")
        live.note = await post(live, "/api/memories", text="Next, the empty state")
        await spend(live, "10:05", app="Zoom")
        yield live


async def back(live):
    screen = live.screen()
    await spend(live, "10:09", app="Zoom")
    await spend(live, "10:14", app="Code")
    return [popup.body for popup in screen.popups]


async def test_the_bundle_after_a_meeting_begins_with_what_the_user_left(leaving):
    heard = []
    leaving.lull.delivery.on_popup.append(heard.append)
    await leaving.send("build finished")
    assert await back(leaving) == [f"{WHERE}\nbuild finished"]
    assert heard[0].body == "build finished"
    card = await leaving.api.get(
        "/cockpit/panels/popup", params={"delivery": heard[0].delivery_id, "m": heard[0].quoted}
    )
    assert WHERE in card.text


async def test_it_adds_no_pop_up_of_its_own(leaving):
    assert await back(leaving) == []


async def test_a_deleted_note_is_not_said(leaving):
    await leaving.send("build finished")
    await leaving.api.delete(f"/api/memories/{leaving.note['id']}")
    assert await back(leaving) == [f"{WHERE.partition(' · your')[0]}\nbuild finished"]


async def test_a_forgotten_app_is_not_said(leaving):
    await leaving.send("build finished")
    await post(leaving, "/api/forget", app="Code")
    assert await back(leaving) == ["build finished"]


async def test_an_excluded_app_is_not_said(home):
    set_up(home, config="privacy.exclude_apps = ['Signal']\njobs.daily_briefing.enabled = false")
    async with running_lull(home, at("10:00")) as live:
        screen = live.screen()
        for report in ({"app": "Code"}, {"app": "Signal"}, {"locked": True}):
            await live.api.post("/api/observer/context", json={"idle_seconds": 0, **report})
            await live.wait("1m")
        await live.send("build finished")
        await live.api.post("/api/observer/context", json={"app": "Firefox", "idle_seconds": 0, "locked": False})
        await live.wait("1m")
        assert [popup.body for popup in screen.popups] == ["build finished"]


async def test_it_is_not_said_while_presenting(leaving):
    screen = leaving.screen()
    await leaving.send("build finished")
    await spend(leaving, "10:09", app="Zoom")
    await spend(leaving, "10:14", app="Code", presenting=True)
    await post(leaving, "/api/show-everything")
    await leaving.wait("1s")
    assert [(popup.where_you_were, "Add the form" in popup.body) for popup in screen.popups] == [(None, False)]


async def test_it_is_not_sent_to_the_phone(leaving):
    leaving.lull.delivery.attach("phone", "phone", ChannelKind.PHONE, phone := Screen())
    await spend(leaving, "10:14", locked=True)
    for text in ("disk full", "site down"):
        await leaving.send(text, urgency=4)
    await spend(leaving, "10:30", locked=True)
    assert {(popup.where_you_were, "Add the form" in popup.body) for popup in phone.popups} == {(None, False)}


async def test_a_note_that_looks_like_a_secret_is_not_said(leaving):
    await leaving.api.delete(f"/api/memories/{leaving.note['id']}")
    now, leaving.clock.time = leaving.clock.time, at("09:58")
    leaving.lull.assistant.remember("Next, the empty state")
    leaving.lull.assistant.remember("Wifi password is hunter2")
    leaving.clock.time = now
    await leaving.send("build finished")
    assert await back(leaving) == [f"{WHERE}\nbuild finished"]
