"""What the reports and the plan make of GitHub. test_service.py runs the real `gh`."""

import asyncio

import pytest

from lull.features.github import service
from lull.features.github.search import Concern, Reason, SearchResult
from tests.support.assistant import post
from tests.support.servers import PLAIN_CONFIG, running_lull


@pytest.fixture
def reviews(home, monkeypatch):
    titles = []

    async def search(reason, now):
        await asyncio.sleep(0.05)
        found = [Concern(reason, "o/r#1", title, f"https://git.example/{title}", now) for title in titles]
        return SearchResult(found * (reason is Reason.REVIEW), len(found), True)

    monkeypatch.setattr(service, "search", search)
    home.config.write_text(PLAIN_CONFIG + "github.enabled = true\nrules = [{contains = ['bump'], drop = true}]")
    return titles


async def test_the_briefing_after_a_start_or_a_night_asleep_has_what_waits_now(home, reviews):
    reviews[:] = ["Retry", "Bump lodash"]
    async with running_lull(home) as live:
        assert live.lull.github.problems == ["GitHub: Not read yet."]
        briefing = (await post(live, "/api/reports/briefing"))["content"]
        assert briefing.endswith("Waiting on you:\n- Review requested: Retry (o/r#1)")
        reviews[:] = ["Cache"]
        live.clock.time += 12 * 3600
        briefing = (await post(live, "/api/reports/briefing"))["content"]
        assert briefing.endswith("Waiting on you:\n- Review requested: Cache (o/r#1)")
