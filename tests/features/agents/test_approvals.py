import asyncio
import json

import pytest

from lull.client.hooks import read_report
from lull.core.requests import ChannelKind
from tests.support.gateway import bearer, book, finish, lull, messages, new_token, sense, start
from tests.support.servers import LULL, Screen, running_lull, soon


def request(command="make *.o", run="s", tool="Bash", **given):
    given = {"command": command, **given}
    return {"hook_event_name": "PermissionRequest", "session_id": run, "tool_name": tool, "tool_input": given}


async def next_message(live, action):
    def message_ids():
        return {run.message_id for run in live.lull.agents.runs()} - {None}

    before = message_ids()
    started = await action
    (id,) = await soon(lambda: message_ids() - before)
    return started, await live.get(f"/api/messages/{id}")


async def ask(live, event, agent="claude-code", headers=None):
    """The open request, and its message."""

    async def post():
        report = read_report(agent, json.dumps(event).encode())
        return asyncio.create_task(live.api.post("/api/agents/approval", json=report, headers=headers))

    return await next_message(live, post())


async def start_hook(event, *flags):
    hook = await start(*LULL, "hook", "claude-code", *flags)
    hook.stdin.write(json.dumps(event).encode())
    hook.stdin.close()
    return hook


async def answer(live, message, choice, headers=None):
    path = f"/api/messages/{message['id']}/answer"
    return (await live.api.post(path, json={"choice": choice}, headers=headers)).status_code


async def decision(asked):
    return (await asked).json()["decision"]


@pytest.mark.parametrize(("choice", "behavior"), [("Allow", "allow"), ("Deny", "deny")])
async def test_the_hook_prints_the_users_answer(live, choice, behavior):
    hook, message = await next_message(live, start_hook(request(), "--approve"))
    assert await answer(live, message, choice) == 200
    printed = json.loads((await finish(hook)).out)["hookSpecificOutput"]
    assert (printed["hookEventName"], printed["decision"]["behavior"]) == ("PermissionRequest", behavior)
    assert [run.state for run in live.lull.agents.runs()] == ["running"]


@pytest.mark.parametrize(
    ("event", "flags"),
    [(request(), ()), *((request(tool=tool), ("--approve",)) for tool in ("ExitPlanMode", "AskUserQuestion"))],
)
async def test_without_the_flag_and_for_plans_and_questions_a_hook_neither_waits_nor_steers(live, event, flags):
    assert await lull("hook", "claude-code", *flags, given=json.dumps(event).encode()) == (0, "", "")
    assert [message["choices"] for message in await messages(live)] == [[]]


@pytest.mark.parametrize(
    "event",
    [
        request("echo " + "x" * 140),
        request("true\nrm -r ~"),
        request("echo \u202egnp.sh"),
        request("ls \u200b"),
        request(dangerouslyDisableSandbox=True),
        request(tool="mcp__db__run"),
        request(None, tool="Write", file_path="a.py", content="pass"),
    ],
)
async def test_allow_is_offered_only_where_the_whole_command_is_shown(live, event):
    asked, message = await ask(live, event)
    assert (message["choices"], await answer(live, message, "Allow")) == (["Deny"], 422)
    assert (await answer(live, message, "Deny"), await decision(asked)) == (200, "deny")


@pytest.mark.parametrize("scope", ["agent", "send", "device"])
async def test_no_token_of_an_agents_approves_its_request(live, scope):
    own = bearer(await new_token(live, "box", "agent"))
    token = own if scope == "agent" else bearer(await new_token(live, "other", scope))
    asked, message = await ask(live, request(), headers=own)
    allow, path = {"choice": "Allow"}, f"/api/messages/{message['id']}"

    for route in (f"{path}/answer", "/api/phone/reply", "/api/tokens", "/api/sessions", "/api/chat"):
        assert (await live.api.post(route, json=allow, headers=token)).status_code in (403, 404), route
    again = {"id": message["id"], "content": "x", "choices": ["Allow"]}
    await live.api.post("/api/messages", json=again, headers=token)
    assert ((await live.get(path))["answer"], asked.done()) == (None, False)

    await live.api.post("/api/agents", json={"agent": "claude-code", "run": "s", "event": "running"}, headers=own)
    assert await decision(asked) is None


async def test_a_late_or_repeated_answer_approves_no_later_request_for_the_same_command(live):
    replaced, late = await ask(live, request())
    await live.api.post(f"/api/messages/{late['id']}/snooze")
    answered, repeated = await ask(live, request())
    assert await decision(replaced) is None
    await answer(live, repeated, "Allow")
    assert await decision(answered) == "allow"

    asked, message = await ask(live, request())
    assert await answer(live, late, "Allow") == 422
    await answer(live, repeated, "Allow")
    await answer(live, message, "Deny")
    assert await decision(asked) == "deny"


async def test_a_hook_that_is_killed_takes_its_question_with_it(live):
    hook, message = await next_message(live, start_hook(request(), "--approve"))
    hook.kill()
    await finish(hook)
    await soon(lambda: live.lull.agents.runs()[0].state == "finished")
    assert await answer(live, message, "Allow") == 422


async def test_when_lull_stops_the_agent_is_left_its_own_prompt_and_the_buttons_are_gone(home):
    async with running_lull(home) as live:
        hook, _ = await next_message(live, start_hook(request(), "--approve"))
    assert await finish(hook) == (0, "", "")
    async with running_lull(home) as live:
        assert [(message["status"], message["choices"]) for message in await messages(live)] == [("held", [])]


async def test_codex_waits_only_while_the_user_is_surely_away(live):
    blind, _ = await ask(live, request(), "codex")
    assert await decision(blind) is None
    await sense(live, app="Code")
    at_desk, message = await ask(live, request(), "codex")
    assert (await decision(at_desk), message["choices"]) == (None, [])

    await sense(live, locked=True)
    away, message = await ask(live, request(), "codex")
    live.lull.delivery.attach("phone", "phone", ChannelKind.PHONE, phone := Screen())
    assert (await soon(lambda: phone.popups))[0].question.choices == ["Allow", "Deny"]
    assert not away.done()
    await sense(live, locked=False)
    assert (await decision(away), await answer(live, message, "Allow")) == (None, 422)


async def test_each_request_has_a_pop_up_of_its_own_and_a_bundle_has_no_allow(live):
    screen = live.screen()
    book(live, ("Planning", 0, 30))
    asked = [await ask(live, request(f"rm *{run}* `_a_`", run)) for run in "ab"]
    await live.send()
    await live.wait("30m 20s")
    assert [(popup.body, bool(popup.question)) for popup in screen.popups] == [
        ("build finished", False),
        ("It asks to use Bash: rm *a* `_a_`", True),
        ("It asks to use Bash: rm *b* `_a_`", True),
    ]

    book(live, ("Review", 0, 30))
    asked.append(await ask(live, request(run="c")))
    await live.send("another")
    await live.lull.inbox.show_everything()
    await live.wait("1s")
    assert (screen.popups[-1].total, screen.popups[-1].question) == (2, None)
    for open_request, message in asked:
        await answer(live, message, "Deny")
        await open_request
