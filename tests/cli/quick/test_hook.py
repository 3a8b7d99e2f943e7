import json
import re
import socket
import sys

import pytest

from lull.client.reports import read_problem
from tests.support.gateway import book, claude_code, condition, lull, messages, new_token, start
from tests.support.servers import LULL, running_lull, soon

PROMPT = {"notification_type": "permission_prompt", "message": "Claude needs your permission to use Bash"}


async def states(live):
    return {run["project"]: run["state"] for run in (await live.get("/api/agents"))["agents"]}


@pytest.mark.parametrize(("reply", "is_news"), [('{"title": "Fix tests"}', False), ('{"title": "A", "ok": 1}', True)])
async def test_the_turn_in_which_codex_names_a_thread_is_no_result(live, reply, is_news):
    await lull("hook", "codex", json.dumps({"type": "agent-turn-complete", "last-assistant-message": reply}))
    assert bool(await messages(live)) == is_news


async def test_three_agents_during_a_meeting_make_one_bundle_without_the_prompt_that_was_answered(live):
    screen = live.screen()
    book(live, ("Planning", 0, 30))
    turn = {
        "type": "agent-turn-complete",
        "thread-id": "t",
        "cwd": "/code/docs",
        "last-assistant-message": "Rewrote it.",
    }

    await claude_code("Notification", "a", "/code/api", **PROMPT)
    await claude_code("Notification", "b", "/code/web", **PROMPT)
    await live.wait("10m")
    assert await lull("hook", "codex", json.dumps(turn)) == (0, "", "")
    await claude_code("PostToolUse", "b", "/code/web", tool_name="Bash")
    assert await states(live) == {"api": "blocked", "web": "running", "docs": "finished"}
    await live.wait("10m")
    await claude_code("Stop", "b", "/code/web", last_assistant_message="All 40 tests pass.")
    assert screen.popups == []
    await live.wait("30m")

    (bundle,) = screen.popups
    assert bundle.title == "3 things while you were in a meeting"
    assert [(item.urgency, item.title, item.content) for item in bundle.items] == [
        (4, "Claude Code in api is blocked on you", PROMPT["message"]),
        (3, "Codex in docs finished", "Rewrote it."),
        (3, "Claude Code in web finished", "All 40 tests pass."),
    ]
    (answered,) = await messages(live, status="withdrawn")
    assert (answered["title"], answered["key"]) == ("Claude Code in web is blocked on you", "b")
    assert re.match("blocked .* Claude Code +api\n", (await lull("agents")).out)


async def test_what_happened_while_lull_was_down_is_taken_up_in_order(home):
    async with running_lull(home):
        await claude_code("Notification", "a", "/code/api", **PROMPT)
    for _ in range(2):
        await claude_code("PostToolUse", "a", "/code/api")
    await claude_code("Stop", "b", "/code/web", last_assistant_message="Done.")
    assert len(list(home.data_dir.glob("agent-reports/*"))) == 2

    async with running_lull(home) as live:
        await soon(lambda: not list(home.data_dir.glob("agent-reports/*")))
        assert [(m["key"], m["status"]) for m in await messages(live)] == [("a", "withdrawn"), ("b", "held")]
        assert condition(live, "Agent hooks") is None


@pytest.mark.parametrize(
    ("arguments", "given", "cause"),
    [
        (["claude-code"], b"", "not a JSON object"),
        (["claude-code"], b"\xff\xfe[[[", "not a JSON object"),
        (["codex", '{"type": 7}'], b"", "names no event"),
        (["claude"], b"{}", "none for 'claude'"),
    ],
)
async def test_a_hook_given_nonsense_stays_silent_and_lull_shows_the_failure(home, arguments, given, cause):
    assert await lull("hook", *arguments, given=given) == (0, "", "")
    async with running_lull(home) as live:
        assert cause in (await soon(lambda: condition(live, "Agent hooks"))).detail
        assert await messages(live) == []


async def test_a_hook_gives_up_on_a_server_that_hangs_and_on_input_that_stays_open(home):
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        env = {"LULL_URL": f"http://127.0.0.1:{deaf.getsockname()[1]}", "LULL_TOKEN": "tk_x"}
        hook = await start(*LULL, "hook", "claude-code", env=env)
        hook.stdin.write(b'{"hook_event_name": "Stop", "session_id": "a"}')
        assert (await hook.wait(), await hook.stdout.read(), await hook.stderr.read()) == (0, b"", b"")
        hook.stdin.close()
    assert len(list(home.data_dir.glob("agent-reports/*.json"))) == 1
    assert "slow" in read_problem(home)


async def test_a_hook_with_no_home_to_write_in_is_silent_all_the_same(tmp_path):
    (tmp_path / "file").touch()
    await claude_code("Stop", env={"LULL_HOME": str(tmp_path / "file/home")})


async def test_on_another_machine_a_wrong_token_is_reported_and_the_message_goes_once_it_is_mended(live, tmp_path):
    remote = {"LULL_HOME": str(tmp_path / "remote"), "LULL_URL": live.url}
    await claude_code("Stop", "a", env={**remote, "LULL_TOKEN": await new_token(live, "box")})
    mended = {**remote, "LULL_TOKEN": await new_token(live, "box", "agent")}
    status = await lull("status", env=mended)
    assert (status.out, "scope `send` cannot" in status.err) == ("The user is at a break.\n", True)

    await claude_code("Stop", "b", env=mended)
    assert [(message["sender"], message["key"]) for message in await messages(live)] == [("box", "a"), ("box", "b")]


async def test_the_notify_program_that_codex_had_before_still_gets_each_event(home, tmp_path):
    event, heard = '{"type": "something-new"}', tmp_path / "heard"
    theirs = [sys.executable, "-c", f"import sys; open({str(heard)!r}, 'w').write(sys.argv[2]); print('noise')", "-h"]
    assert await lull("hook", "codex", "--home", home.data_dir, "--then", *theirs, event) == (0, "", "")
    await soon(lambda: heard.exists() and heard.read_text() == event)


async def test_a_tool_call_of_a_running_agent_loads_no_client_and_the_one_after_a_prompt_is_reported(live):
    async def loads_the_client():
        event = json.dumps({"hook_event_name": "PostToolUse", "session_id": "s1", "cwd": "/code/api"}).encode()
        imports = (await lull("hook", "claude-code", given=event, env={"PYTHONPROFILEIMPORTTIME": "1"})).err
        return bool(re.search(r"\| +(lull\.client\.api|pathlib|typing)\n", imports.partition(" lull.errors\n")[2]))

    assert [await loads_the_client(), await loads_the_client()] == [True, False]
    await claude_code("Notification", **PROMPT)
    assert await loads_the_client()
    assert await states(live) == {"api": "running"}
