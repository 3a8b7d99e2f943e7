"""Whole days with the real jobs and the real bridge, to count what the model is asked."""

import subprocess
import sys
from collections import Counter

import pytest

from lull.core.events import Observed
from lull.settings.fields import DAY, HOUR, MINUTE
from lull.settings.jobs import JOB_NAMES
from tests.support.assistant import chat, notice, post, use_calendar, write_config
from tests.support.model_server import calls, decision
from tests.support.servers import TUESDAY_AT_TEN, running_lull, soon

JOBS = set(JOB_NAMES) - {"calendar_scan"}  # Which starts a process each time, and uses no model.
MIDNIGHT = TUESDAY_AT_TEN - 10 * HOUR


def thorough_model(request):
    """It looks at the goals before each decision, which doubles the strategist's calls."""
    asked_for = request.get("response_format", {}).get("json_schema", {}).get("name")
    if asked_for == "strategist":
        return calls(("get_goals", {})) if "tools" in request and len(request["messages"]) == 2 else decision()
    return '{"memories": []}' if asked_for == "consolidation" else "Steady on."


@pytest.fixture
async def day(home, model):
    write_config(home, model, "remote = true\nbackground_calls = 40\n", JOBS)
    model.default = thorough_model
    async with running_lull(home, MIDNIGHT) as live:
        live.hub.tell(Observed(locked=True))
        for title, due in (("Launch", "2026-03-13"), ("Marathon", "2026-04-12"), ("Taxes", "2026-03-20")):
            await post(live, "/api/goals", title=title, start_date="2026-03-01", due_date=due, target=20)
        yield live


async def live_until(live, hour, step=MINUTE, **seen):
    while live.clock.time < MIDNIGHT + hour * HOUR:
        if seen:
            live.hub.tell(Observed(**seen))
        await live.wait(f"{step}s")
        await live.lull.scheduler.settle()
        await soon(lambda: not live.hub.db.value("SELECT count(*) FROM model_calls WHERE outcome = 'unanswered'"))


def background_calls(live):
    return Counter(row[0] for row in live.hub.db.query("SELECT purpose FROM model_calls WHERE background"))


async def test_a_typical_day_makes_at_most_twenty_background_calls_and_names_no_meeting(day, model):
    await use_calendar(day, *(("Standup", MIDNIGHT + n * DAY + hour * HOUR) for n in (0, 1) for hour in (10, 14, 16)))
    await live_until(day, 7.75, step=15 * MINUTE)
    for until, app in (
        (9, "Mail"),
        (12, "Code"),
        (13, None),
        (15, "Firefox"),
        (18, "Code"),
        (20, None),
        (21.5, "Mail"),
    ):
        await live_until(day, until, app=app, idle_seconds=0, locked=app is None)
        if app:
            day.lull.goals.log(1, 1)
            await chat(day, "How am I doing?")
    made = background_calls(day)
    assert made.total() <= 20, made
    assert (made["briefing"], made["review"]) == (1, 1)
    assert made["strategist"] >= 8
    assert made["consolidation"] >= 1
    assert "Standup" not in model.sent


async def test_twelve_days_away_make_no_call(day, model):
    await chat(day, "I am off")
    await live_until(day, 12 * 24, step=2 * HOUR)
    assert len(model.requests) == 1
    await live_until(day, 12 * 24 + 0.3, app="Mail", idle_seconds=0, locked=False)
    assert background_calls(day)["strategist"]


async def test_an_unreadable_soul_is_a_notice_and_costs_only_the_narrative(with_model, home):
    home.soul.mkdir()
    assert with_model.lull.assistant.user_name() is None
    assert await with_model.lull.assistant.narrate("briefing", {}) is None
    assert "Cannot read" in notice(with_model, "Soul")


def test_the_sdk_is_not_loaded_until_it_is_used():
    check = "import sys, lull.app; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
