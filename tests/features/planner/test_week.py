"""A week with no model, through the real calendar reader, git, the gate and the jobs."""

from collections import Counter

import pytest

from lull.store.messages import list_messages
from lull.text import count
from tests.support.git import commit, repository
from tests.support.planning import DAYS, add_goal, at, said, set_up, spend
from tests.support.servers import running_lull

WORKDAYS = list(DAYS)[:5]
MEETINGS = [*(("Standup", f"{day} 10:00", 15) for day in WORKDAYS), ("Investor call", "Tue 14:00", 60)]


async def work_a_day(live, day, repo, goals):
    await spend(live, f"{day} 08:00", "1h", locked=True)
    await spend(live, f"{day} 08:30", "1h", locked=True)
    await spend(live, f"{day} 09:30", app="Code")
    await spend(live, f"{day} 09:59", app="Slack")
    await spend(live, f"{day} 10:15", app="zoom.us")
    for number in range(1 + WORKDAYS.index(day)):
        commit(repo, f"Step {number + 1} of {day}", at=live.clock.time)
    await spend(live, f"{day} 14:05", "1h", locked=True)
    if day == "Tue":
        await spend(live, "Tue 15:00", app="zoom.us")
        live.lull.assistant.remember("They want to see churn", about="Investor call")
        live.lull.goals.log(goals["Run"], 1)
    if day == "Thu":
        await live.api.patch(f"/api/goals/{goals['API']}", json={"status": "done"})
    await spend(live, f"{day} 20:55", "1h", locked=True)
    await spend(live, f"{day} 21:02", app="Firefox")


@pytest.mark.needs("git")
async def test_a_week_yields_five_briefings_five_reviews_and_no_repeated_nag(home, tmp_path):
    repo = repository(tmp_path / "app")
    set_up(home, *MEETINGS, config=f"git.repos = ['{repo}']\njobs.calendar_scan.every = '1d'")
    home.soul.write_text("Name: Ada\n")
    async with running_lull(home, at("Mon 06:00")) as live:
        screen = live.screen()
        live.lull.assistant.remember("They asked about revenue last time", about="Investor call")
        deck = await add_goal(live, "Deck", due_date="2026-03-27", progress=90)
        run = await add_goal(live, "Run", target=4, unit="runs", repeat="weekly")
        api = await add_goal(live, "API", blocks=[deck["id"]])
        await add_goal(live, "Taxes", due_date="2026-03-20")
        for day in WORKDAYS:
            await work_a_day(live, day, repo, {"Run": run["id"], "API": api["id"]})
        await spend(live, "Sun 23:00", "1h", locked=True)
        briefings, reviews = said(live, "Morning briefing"), said(live, "Evening review")
        advice = [message for message in list_messages(live.hub.db, 100) if not message.scheduled]

    assert [(m.created_at, m.delivered_at) for m in briefings] == [
        (at(f"{d} 08:00"), at(f"{d} 08:30")) for d in WORKDAYS
    ]
    assert [(m.created_at, m.delivered_at) for m in reviews] == [(at(f"{d} 21:00"),) * 2 for d in WORKDAYS]
    for commits, (day, briefing, review) in enumerate(zip(WORKDAYS, briefings, reviews, strict=True), 1):
        assert briefing.content.startswith("Good morning, Ada.\n\nToday's Schedule:\n- 10:00 — Standup\n")
        assert ("14:00 — Investor call (prep: They asked about revenue last time)" in briefing.content) == (
            day == "Tue"
        )
        assert f"- {count(commits, 'commit')} in app on main: Step 1 of {day}" in review.content
        assert ("Finished API" in review.content) == (day == "Thu")
        assert "interrupted by Slack (once), meetings (once)" in review.content
    assert "Deck due Friday (3 days)" in briefings[1].content
    assert "→ Deck (due today)" in briefings[4].content
    assert "- A day off\n- Monday: No meetings, 8 hours of open time" in reviews[4].content

    assert Counter((message.title, message.content.split()[0]) for message in advice) == {
        ("A goal is overdue", "Taxes"): 1,
        ("A goal is behind", "Run"): 1,
        ("Due today", "Deck"): 1,
        ("Anything to note?", "What"): 2,
    }
    shown = [item.id for popup in screen.popups for item in popup.items]
    assert len(shown) == len(set(shown))
