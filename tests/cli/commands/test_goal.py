import asyncio
import json

import pytest

from lull.cli.app import main
from lull.errors import BadInput


@pytest.fixture
def lull(live, capsys):
    async def run(*arguments):
        await asyncio.to_thread(main, list(arguments))
        return capsys.readouterr().out

    return run


async def test_goals_are_kept_by_name_from_the_command_line(lull):
    assert "No open goals" in await lull("goal")
    await lull("goal", "add", "Launch", "--due", "2026-04-20")
    await lull("goal", "add", "Docs", "--parent", "launch")
    await lull("goal", "add", "API", "--parent", "1", "--due", "friday", "--blocks", "docs")
    await lull("goal", "add", "Run", "--target", "20", "--unit", "km", "--repeat", "weekly")
    await lull("goal", "log", "run", "7,5", "--on", "yesterday")
    await lull("goal", "log", "run", "-1")
    await lull("goal", "edit", "api", "--progress", "50%", "--due", "none")
    assert (await lull("goal")).splitlines() == [
        "1  Launch: 25% (on track) · monthly · due 2026-04-20",
        "2    Docs (on track) · weekly · waits for 3",
        "3    API: 50% (on track) · weekly",
        "4  Run: 6.5 of 20 km this week (on track) · weekly",
    ]
    assert "At this rate it is done on 2026-03-31." in await lull("goal", "show", "launch")
    await lull("goal", "done", "api")
    assert await lull("goal", "delete", "run") == "Deleted Run.\n"
    assert [goal["id"] for goal in json.loads(await lull("goal", "--json"))["goals"]] == [1, 2]
    assert "API: 100% (done)" in await lull("goal", "list", "--all")


async def test_what_is_unclear_is_refused_with_the_cause(lull):
    await lull("goal", "add", "Run far", "--repeat", "weekly")
    await lull("goal", "add", "Run fast")
    for arguments, cause in [
        (["log", "run"], r"could be 1 \(Run far\), 2 \(Run fast\)"),
        (["log", "swim"], "No goal has 'swim'"),
        (["log", "far", "1,000"], "two ways"),
        (["log", "far", "nan"], "not an amount"),
        (["done", "far"], "repeats"),
        (["edit", "far"], "what to change"),
        (["add", "Swim", "--level", "hourly"], "level"),
    ]:
        with pytest.raises(BadInput, match=cause):
            await lull("goal", *arguments)


async def test_the_briefing_and_the_review_are_printed_and_send_nothing(lull, live):
    await lull("goal", "add", "Deck", "--due", "friday")
    assert "→ Deck (due Friday)" in await lull("briefing")
    await lull("goal", "done", "deck")
    assert "- Finished Deck" in json.loads(await lull("review", "--json"))["content"]
    assert (await live.get("/api/messages"))["messages"] == []


async def test_jobs_are_listed_and_run(lull):
    assert await lull("jobs", "--run", "goal-check") == "0 open goals, 0 not on track.\n"
    assert "10:00: 0 open goals, 0 not on track" in await lull("jobs")


async def test_an_entry_is_listed_amended_and_removed(lull):
    await lull("goal", "add", "Book", "--target", "60", "--unit", "pages")
    await lull("goal", "log", "book", "20")
    await lull("goal", "log", "book", "5", "--on", "yesterday")
    assert "+20  (entry 1)" in await lull("goal", "show", "book", "--all")
    assert "7 of 60 pages" in await lull("goal", "amend", "book", "1", "2")
    assert "2 of 60 pages" in await lull("goal", "unlog", "book")
