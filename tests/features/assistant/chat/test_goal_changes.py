import pytest

from tests.support.assistant import chat, data_in, post
from tests.support.model_server import calls


@pytest.fixture
async def goal(with_model):
    return await post(with_model, "/api/goals", title="Run 100 km", target=100, due_date="2026-03-31")


async def propose(live, model, **arguments):
    model.script(calls(("propose_goal_change", arguments)), "I have changed it!")
    return (await chat(live, "Please change my goal"))["message"]["proposals"]


def settle(live, proposal, confirm):
    return live.api.post(f"/api/chat/proposals/{proposal['id']}", json={"confirm": confirm})


async def test_a_goal_changes_only_when_the_user_confirms(with_model, model, goal):
    (proposal,) = await propose(with_model, model, goal_id=goal["id"], due_date="2026-04-30")
    assert proposal["summary"] == "Change “Run 100 km”: due date from 2026-03-31 to 2026-04-30"
    assert with_model.lull.goals.detail(goal["id"])["due_date"] == "2026-03-31"
    assert (await settle(with_model, proposal, True)).json()["status"] == "confirmed"
    assert with_model.lull.goals.detail(goal["id"])["due_date"] == "2026-04-30"


async def test_a_double_click_logs_progress_once(with_model, model, goal):
    (proposal,) = await propose(with_model, model, goal_id=goal["id"], amount=12)
    assert [(await settle(with_model, proposal, True)).status_code for _ in range(2)] == [200, 422]
    assert with_model.lull.goals.detail(goal["id"])["progress"] == 12


async def test_a_declined_proposal_cannot_be_confirmed_later(with_model, model):
    (proposal,) = await propose(with_model, model, title="Learn Welsh", level="annual")
    assert proposal["summary"] == "Add the goal “Learn Welsh”, level annual"
    await settle(with_model, proposal, False)
    await settle(with_model, proposal, True)
    assert with_model.lull.goals.views() == []


@pytest.mark.parametrize(
    ("said", "status"),
    [("Yes, please!", "confirmed"), ("no thanks", "declined"), ("Yes, but next year", "open"), ("Thanks", "open")],
)
async def test_only_a_bare_yes_or_no_answers_in_words(with_model, model, said, status):
    await propose(with_model, model, title="Learn Welsh")
    await chat(with_model, said)
    assert (await with_model.get("/api/chat"))["messages"][1]["proposals"][0]["status"] == status
    assert len(with_model.lull.goals.views()) == (status == "confirmed")


async def test_a_yes_to_something_else_confirms_no_earlier_proposal(with_model, model):
    await propose(with_model, model, title="Learn Welsh")
    await chat(with_model, "Is it raining?")
    await chat(with_model, "yes")
    assert with_model.lull.goals.views() == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"goal_id": 999, "status": "done"}, "No goal"),
        ({"goal_id": 1, "due_date": "someday"}, "due_date"),
        ({"goal_id": 1, "target": 100}, "change nothing"),
        ({"goal_id": 1, "parent_id": 999}, "No goal"),
        ({"level": "daily"}, "title"),
    ],
)
async def test_an_impossible_change_goes_back_to_the_model_and_not_to_the_user(
    with_model, model, goal, arguments, cause
):
    assert await propose(with_model, model, **arguments) == []
    assert cause in data_in(model.requests[-1]["messages"][-1])["error"]


async def test_a_proposal_for_a_goal_that_is_gone_stays_open_with_the_cause(with_model, model, goal):
    (proposal,) = await propose(with_model, model, goal_id=goal["id"], status="done")
    await with_model.api.delete(f"/api/goals/{goal['id']}")
    assert (await settle(with_model, proposal, True)).status_code == 404
    assert (await with_model.get("/api/chat"))["messages"][-1]["proposals"] == [proposal]


async def test_a_proposal_names_goals_by_title_with_old_and_new_values(with_model, model, goal):
    parent = await post(with_model, "/api/goals", title="Get fit", level="annual")
    for arguments, summary in [
        ({"goal_id": 1, "parent_id": parent["id"]}, "Change “Run 100 km”: parent goal from none to “Get fit”"),
        ({"goal_id": 1, "target": 1234567}, "Change “Run 100 km”: target from 100 to 1,234,567"),
        ({"goal_id": 1, "amount": 2.5}, "Log 2.5 on “Run 100 km”: progress from 0 to 2.5"),
        ({"title": "Swim", "parent_id": parent["id"]}, "Add the goal “Swim”, parent goal “Get fit”"),
    ]:
        assert (await propose(with_model, model, **arguments))[0]["summary"] == summary


async def test_a_proposal_whose_old_value_no_longer_holds_is_not_applied(with_model, model, goal):
    (proposal,) = await propose(with_model, model, goal_id=goal["id"], target=120)
    await with_model.api.patch(f"/api/goals/{goal['id']}", json={"target": 200})
    assert "has changed since" in (await settle(with_model, proposal, True)).text
    assert with_model.lull.goals.detail(goal["id"])["target"] == 200
