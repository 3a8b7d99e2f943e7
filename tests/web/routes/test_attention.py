from datetime import datetime

import pytest

from lull.core.days import is_working_hours
from lull.settings.schema import Settings

MODE = "/api/settings/interruption-mode"


async def observe(live, **fields):
    answer = await live.api.post("/api/observer/context", json=fields)
    assert answer.status_code == 200, answer.text
    return await live.get("/api/observer/state")


async def test_the_mode_answers_with_the_budget_and_the_state(live):
    assert (await live.get(MODE))["mode"] == "balanced"
    answer = (await live.api.put(MODE, json={"mode": "active"})).json()
    assert (answer["mode"], answer["attention_budget_remaining"], answer["user_state"]) == ("active", 15, "available")
    assert (await live.api.put(MODE, json={"mode": "loud"})).status_code == 422


async def test_a_block_starts_and_ends(live):
    assert (await live.api.put("/api/focus", json={"duration": 600})).json()["user_state"] == "deep_work"
    assert (await live.api.delete("/api/focus")).json()["user_state"] == "transitioning"
    assert (await live.api.put("/api/focus", json={"duration": -1})).status_code == 422


async def test_the_user_can_say_that_a_call_has_ended(live):
    assert (await observe(live, in_call=True))["user_state"] == "in_meeting"
    assert (await live.api.delete("/api/meeting")).json()["user_state"] == "transitioning"


async def test_the_state_has_every_field_of_the_current_context(live):
    state = await live.get("/api/observer/state")
    assert (state["time_of_day"], state["day_of_week"], state["is_working_hours"]) == ("morning", "tuesday", True)
    assert state.keys() >= {
        *("upcoming_events", "current_event", "recent_git_activity", "active_goals_summary", "last_interaction"),
        *("user_state", "interruption_mode", "active_window", "screen_context", "attention_budget_remaining"),
        "ambient",
    }


async def test_an_absent_or_null_field_keeps_its_value(live):
    await observe(live, active_window="Code — main.py — app", locked=True)
    state = await observe(live, active_window=None, idle_seconds=1)
    assert (state["active_window"], state["user_state"]) == ("Code — main.py — app", "away")


async def test_a_title_with_a_lone_surrogate_jams_nothing(live):
    await live.api.post("/api/observer/context", content=b'{"app": "t\\ud835", "title": "t\\ud835"}')
    await live.wait("10s")
    live.hub.checkpoint()
    assert (await live.get("/api/observer/state"))["active_window"] == "t\ufffd — t\ufffd"
    assert "Storage" not in live.conditions


async def test_titles_are_not_stored(live, home):
    await observe(live, active_window="Firefox — my diagnosis")
    await live.wait("10s")
    live.hub.checkpoint()
    stored = b"".join(path.read_bytes() for path in home.data_dir.glob("lull.db*"))
    assert (b"Firefox" in stored, b"diagnosis" in stored) == (True, False)


@pytest.mark.parametrize(("moment", "working"), [("13T23:00", True), ("14T03:00", True), ("14T23:00", False)])
def test_a_night_shift_belongs_to_the_day_on_which_it_began(moment, working):
    nights = Settings(working_hours="22:00-06:00")
    assert is_working_hours(nights, datetime.fromisoformat(f"2026-03-{moment}+00:00")) == working
