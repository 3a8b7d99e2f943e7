import json

import pytest

from lull.client.hooks import read_report
from tests.support.gateway import messages, sense

PROMPT = {"hook_event_name": "Notification", "notification_type": "permission_prompt", "message": "May I?"}
IDLE = {"hook_event_name": "Notification", "notification_type": "idle_prompt", "message": "Waiting for you"}
STOP = {"hook_event_name": "Stop", "last_assistant_message": "Done."}
TOOL = {"hook_event_name": "PostToolUse"}


async def hear(live, *events):
    for event in events:
        if report := read_report("claude-code", json.dumps({"session_id": "s", "cwd": "/a/b", **event}).encode()):
            assert (await live.api.post("/api/agents", json=report)).status_code == 204


@pytest.mark.parametrize(
    ("events", "state", "held"),
    [
        ([STOP, IDLE], "finished", ["Done."]),
        ([TOOL, IDLE], "finished", ["Waiting for you"]),
        ([PROMPT, IDLE], "blocked", ["May I?"]),
        ([PROMPT, PROMPT], "blocked", ["May I?"]),
        ([PROMPT, STOP], "finished", ["Done."]),
        ([STOP, {"hook_event_name": "UserPromptSubmit", "prompt": "go on"}], "running", []),
        ([STOP, {**TOOL, "agent_id": "helper"}], "finished", ["Done."]),
        ([PROMPT, {**TOOL, "agent_id": "helper"}], "running", []),
        ([STOP, {"hook_event_name": "SessionEnd", "reason": "other"}], "finished", ["Done."]),
        ([STOP, {"hook_event_name": "SessionEnd", "reason": "prompt_input_exit"}], "finished", []),
        ([PROMPT, {"hook_event_name": "SessionEnd"}], "finished", []),
        ([TOOL, {**PROMPT, "notification_type": "auth_success"}, {"hook_event_name": "SubagentStop"}], "running", []),
        ([{**PROMPT, "notification_type": None}], "blocked", ["May I?"]),
        ([{**STOP, "last_assistant_message": None}], "finished", ["It has finished its turn."]),
        ([{**STOP, "last_assistant_message": "\ud835" + "x" * 99_999}], "finished", ["\ufffd" + "x" * 4094 + "…"]),
        (
            [{"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "rm -r build"}}],
            "blocked",
            ["It asks to use Bash: rm -r build"],
        ),
    ],
)
async def test_a_run_has_one_state_and_at_most_one_message(live, events, state, held):
    await hear(live, *events)
    assert [run["state"] for run in (await live.get("/api/agents"))["agents"]] == [state]
    assert [message["content"] for message in await messages(live, status="held")] == held


@pytest.mark.parametrize(
    ("event", "reason"),
    [
        (TOOL, "You answered the agent, so it no longer needs you."),
        ({"hook_event_name": "SessionEnd", "reason": "logout"}, "You closed the agent's session."),
        ({"hook_event_name": "SessionEnd"}, "The agent's session ended."),
    ],
)
async def test_a_prompt_says_why_it_was_withdrawn(live, event, reason):
    await hear(live, PROMPT, event)
    assert [message["reason"] for message in await messages(live)] == [reason]


@pytest.mark.parametrize(("event", "minutes"), [(PROMPT, 2), (STOP, 5)])
async def test_in_deep_work_a_prompt_waits_two_minutes_and_a_result_five_and_neither_costs(live, event, minutes):
    screen = live.screen()
    await sense(live, app="Code")
    await hear(live, event)
    for _ in range(minutes):
        assert screen.popups == []
        await sense(live, app="Code")
        await live.wait("1m")

    assert len(screen.popups) == 1
    assert (await live.get("/api/observer/state"))["attention_budget_remaining"] == 5


async def test_answering_a_prompt_that_is_on_screen_closes_its_pop_up(live):
    screen = live.screen()
    await hear(live, PROMPT)
    await live.wait("1s")
    await hear(live, TOOL)
    assert screen.retracted == [screen.popups[0].items[0].id]


async def test_a_report_that_comes_late_or_twice_changes_nothing(live):
    prompt = {"agent": "codex", "run": "r", "event": "blocked", "at": 1}
    for report in (prompt, {**prompt, "event": "running", "at": 2}, prompt):
        await live.api.post("/api/agents", json=report)
    assert [message["status"] for message in await messages(live)] == ["withdrawn"]


async def test_an_older_claude_codes_last_words_are_read_from_the_end_of_its_transcript(live, tmp_path):
    def said(role, text):
        return json.dumps({"type": role, "message": {"content": [{"type": "text", "text": text}]}})

    lines = [
        said("assistant", "x" * 600_000),
        said("user", "fix it"),
        said("assistant", "Fixed."),
        '{"type": "system"}',
    ]
    (transcript := tmp_path / "t.jsonl").write_text("\n".join(lines))
    await hear(live, {"hook_event_name": "Stop", "transcript_path": str(transcript)})
    assert (await messages(live))[0]["content"] == "Fixed."


async def test_a_run_leaves_the_list_a_day_after_its_last_change(live):
    await hear(live, TOOL)
    await live.wait("25h")
    assert await live.get("/api/agents") == {"agents": []}
