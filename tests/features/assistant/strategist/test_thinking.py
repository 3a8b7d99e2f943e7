from itertools import count

import pytest

from lull.core.draft import LULL
from lull.core.events import Observed
from tests.support.assistant import configure, data_in, post, use_calendar
from tests.support.model_server import Failure, calls, decision
from tests.support.servers import soon


async def at_desk_after(live, duration):
    await live.wait(duration)
    live.hub.tell(Observed(app="Mail", idle_seconds=0, locked=False))


@pytest.fixture
def tick(with_model):
    return with_model.lull.assistant.strategist_tick


async def test_it_looks_things_up_and_proposes_through_the_gate(with_model, model, home):
    home.soul.write_text("Health comes first")
    configure(with_model, "strategist", proactivity_level=5)
    goal = await post(with_model, "/api/goals", title="Marathon", target=400)
    looking = calls(("view_soul", {}), ("get_goals", {}), ("get_goal_progress", {"goal_id": goal["id"]}))
    model.script(looking, decision("Run at noon.", urgency=5, intervention_type="alert"))
    await with_model.api.put("/api/focus", json={"duration": 3600})

    (message,) = (await post(with_model, "/api/jobs/strategist_tick/run"))["messages"]

    assert (message["content"], message["urgency"], message["status"]) == ("Run at noon.", 4, "held")
    first, second = model.requests
    assert (first["model"], first["temperature"]) == ("small", 0.4)
    assert [tool["function"]["name"] for tool in first["tools"]] == ["view_soul", "get_goals", "get_goal_progress"]
    assert "proactivity_level: 5" in first["messages"][0]["content"]
    soul, goals, progress = map(data_in, second["messages"][-3:])
    assert (soul, goals[0]["title"], progress["target"]) == ("Health comes first", "Marathon", 400)


async def test_a_model_that_only_calls_tools_is_stopped_after_five_steps(tick, model):
    model.default = calls(("get_goals", {}))
    assert (await tick()).drafts == []
    assert ["tools" in request for request in model.requests] == [True, True, True, True, False]


async def test_it_cannot_change_a_goal(with_model, tick, model):
    model.script(calls(("propose_goal_change", {"title": "Obey"})))
    await tick()
    assert "no such tool" in data_in(model.requests[1]["messages"][-1])["error"]


async def test_a_topic_rests_for_its_cooldown_however_it_is_worded(with_model, tick, model):
    await post(with_model, "/api/goals", title="Marathon training")
    model.script(
        decision("Your marathon needs you.", topic="Running"),
        decision("A long run would suit the marathon plan.", topic="fitness"),
        decision("Lace up and get outside.", topic="running"),
        decision("Ring the bank.", topic="money"),
        decision("Your marathon needs you.", topic="Running"),
    )
    assert [len((await tick(asked=True)).drafts) for _ in range(4)] == [1, 0, 0, 1]
    assert data_in(model.requests[1]["messages"][1])["already_said"] == ["Your marathon needs you."]
    await with_model.wait("25h")
    assert (await tick(asked=True)).drafts


async def test_it_does_not_repeat_what_a_rule_has_said(with_model, tick, model):
    await post(with_model, "/api/goals", title="Tax return")
    await with_model.send("“Tax return” is overdue.", sender=LULL)
    model.script(decision("Set an evening aside for the tax forms."))
    assert "raised already" in (await tick()).result


async def test_no_call_is_made_until_something_changes(with_model, tick, model):
    goal = await post(with_model, "/api/goals", title="Write", target=10)
    await tick()
    await at_desk_after(with_model, "15m")
    await post(with_model, "/api/observer/context", app="Firefox", title="Another page")
    assert (await tick()).result == "No call, as nothing has changed"
    with_model.lull.goals.log(goal["id"], 1)
    await tick()
    await use_calendar(with_model, ("Review", with_model.clock.time + 7200))
    await tick()
    assert len(model.requests) == 3


async def test_a_deadline_drawing_near_is_a_change(with_model, tick, model):
    await post(
        with_model, "/api/goals", title="Deck", start_date="2026-03-01", due_date="2026-03-16", target=10, progress=9
    )
    made = []
    for _ in range(6):
        await tick()
        made.append(len(model.requests))
        await at_desk_after(with_model, "1d")
    assert made == [1, 1, 1, 2, 3, 4]  # Six days left, five, four; then three, two, one.


async def test_a_change_that_met_a_failure_is_thought_about_later(with_model, tick, model):
    model.script(Failure(503))
    await tick()
    await at_desk_after(with_model, "15m")
    assert (await tick()).result == "Nothing worth saying"


async def test_a_busy_morning_leaves_calls_for_the_afternoon(with_model, tick, model):
    numbers, made = count(), []
    for _ in range(12):
        for _ in range(4):
            await post(with_model, "/api/goals", title=f"Goal {next(numbers)}")
            await tick()
            await at_desk_after(with_model, "15m")
        made.append(len(model.requests))
    assert (made[2], made[5], made[-1]) == (5, 10, 14)


async def test_with_no_sensor_a_day_of_silence_counts_as_away(with_model, tick, model):
    await with_model.wait("25h")
    assert (await tick()).result == "No call while you are away"
    await post(with_model, "/api/memories", text="I am back")
    await tick()
    assert len(model.requests) == 1


async def test_coming_back_makes_it_think_through_the_bridge(with_model, model):
    configure(with_model, "jobs", strategist_tick={"every": "1d"})
    await at_desk_after(with_model, "0s")
    await with_model.lull.assistant.strategist_tick()
    with_model.hub.tell(Observed(locked=True))
    await with_model.wait("45m")
    model.default = decision("Pick up the deck where you left it.")
    for _ in range(8):
        await at_desk_after(with_model, "30s")
    await soon(lambda: with_model.hub.db.value("SELECT count(*) FROM messages WHERE sender = 'strategist'"))
    assert any("just_happened" in data_in(request["messages"][1]) for request in model.requests)
