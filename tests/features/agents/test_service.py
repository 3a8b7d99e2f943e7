import json
import time
from datetime import UTC, datetime

import pytest

from lull.client.hooks import read_report
from lull.client.origin import find_origin
from lull.core.requests import ChannelKind
from lull.features.agents import store
from lull.settings.fields import DAY
from tests.support.gateway import book, lull, messages, sense
from tests.support.servers import Screen

PROMPT = {"hook_event_name": "Notification", "notification_type": "permission_prompt", "message": "May I?"}
IDLE = {"hook_event_name": "Notification", "notification_type": "idle_prompt", "message": "Waiting for you"}
STOP = {"hook_event_name": "Stop", "last_assistant_message": "Done."}
TOOL = {"hook_event_name": "PostToolUse"}
REQUEST = {"hook_event_name": "PermissionRequest", "tool_name": "Bash", "tool_input": {"command": "rm *.o _a_"}}
ASKED = "It asks to use Bash: rm *.o _a_"
QUESTION = {"question": "Which?", "options": [{"label": "Red"}, {"label": "Blue"}]}
DELEGATED = {**STOP, "background_tasks": [{"id": "t", "type": "subagent", "status": "running"}]}


async def hear(live, *events):
    for event in events:
        if report := read_report("claude-code", json.dumps({"session_id": "s", "cwd": "/a/b", **event}).encode()):
            assert (await live.api.post("/api/agents", json=report)).status_code == 204


@pytest.mark.parametrize(
    ("events", "state", "held"),
    [
        ([REQUEST, PROMPT], "blocked", [ASKED]),
        ([REQUEST, {"hook_event_name": "Interrupt"}], "finished", []),
        ([REQUEST, {**TOOL, "agent_id": "other"}], "blocked", [ASKED]),
        ([{**REQUEST, "agent_id": "helper"}, TOOL, DELEGATED], "blocked", [ASKED]),
        ([{**REQUEST, "agent_id": "helper"}, {**TOOL, "agent_id": "helper"}], "running", []),
        (
            [{**REQUEST, "tool_name": "AskUserQuestion", "tool_input": {"questions": [QUESTION]}}],
            "blocked",
            ["Which? (Red / Blue)"],
        ),
        (
            [{**REQUEST, "tool_input": {"questions": [7, {"options": "x"}], "command": []}}],
            "blocked",
            ["It is waiting for your answer."],
        ),
        ([DELEGATED, {**TOOL, "agent_id": "helper"}, IDLE], "running", []),
        ([DELEGATED, STOP], "finished", ["Done."]),
        ([{**STOP, "background_tasks": [{"type": "shell", "status": "running"}]}], "finished", ["Done."]),
        ([STOP, TOOL], "finished", ["Done."]),
        ([{"hook_event_name": "AfterAgent", "prompt_response": "Done."}], "finished", ["Done."]),
        ([STOP, {"hook_event_name": "BeforeAgent"}, {"hook_event_name": "AfterTool"}], "running", []),
        (
            [{**PROMPT, "notification_type": "ToolPermission", "details": {"title": "Confirm", "command": "make"}}],
            "blocked",
            ["Confirm: make"],
        ),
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


@pytest.mark.parametrize(("event", "steps", "step"), [(PROMPT, 2, "5s"), (STOP, 5, "1m")])
async def test_in_deep_work_a_prompt_waits_ten_seconds_and_a_result_five_minutes_at_no_cost(live, event, steps, step):
    screen = live.screen()
    await sense(live, app="Code")
    await hear(live, event)
    for _ in range(steps):
        assert screen.popups == []
        await sense(live, app="Code")
        await live.wait(step)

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


async def test_a_prompt_does_not_wait_out_the_minute_after_another_pop_up_but_does_wait_for_a_meeting(live):
    screen = live.screen()
    await sense(live, app="Code")
    await live.send(urgency=5)
    await hear(live, REQUEST)
    await live.wait("20s")
    assert [popup.body for popup in screen.popups] == ["build finished", ASKED]

    book(live, ("Planning", 0, 30))
    await hear(live, TOOL, REQUEST)
    await live.wait("2m")
    assert len(screen.popups) == 2


@pytest.mark.parametrize(
    ("agent", "lines"),
    [
        ("claude-code", [{"type": "ai-title", "aiTitle": "Old"}, {"type": "ai-title", "aiTitle": "Fix\nlogin"}]),
        ("claude-code", [{"type": "custom-title", "customTitle": "Fix login"}, {"type": "ai-title", "aiTitle": "No"}]),
        ("codex", [{"id": "s", "thread_name": "Fix login"}, {"id": "other", "thread_name": "No"}]),
    ],
)
async def test_a_run_is_named_by_its_task(live, tmp_path, monkeypatch, agent, lines):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    (path := tmp_path / "session_index.jsonl").write_text("\n".join(map(json.dumps, lines)))
    event = {**STOP, "session_id": "s", "cwd": "/code/api", "transcript_path": str(path)}
    await live.api.post("/api/agents", json=read_report(agent, json.dumps(event).encode()))
    name = {"claude-code": "Claude Code", "codex": "Codex"}[agent]
    assert (await messages(live))[0]["title"] == f"“Fix login” ({name} in api) finished"


@pytest.mark.parametrize(
    "entry",
    [
        {"type": "user", "message": {"content": [{"type": "text", "text": "[Request interrupted by user]"}]}},
        {"type": "info", "content": "Request cancelled."},
    ],
)
async def test_escape_is_found_in_the_transcript_and_an_earlier_one_clears_nothing(live, tmp_path, entry):
    transcript = tmp_path / "t.jsonl"
    report = {"agent": "a", "run": "r", "event": "blocked", "at": time.time()}
    await live.api.post("/api/agents", json={**report, "origin": find_origin(None, "/a", str(transcript))})
    for seconds, status in ((-1, "held"), (1, "withdrawn")):
        at = datetime.fromtimestamp(report["at"] + seconds, UTC).isoformat()
        with transcript.open("a") as file:
            print(json.dumps({**entry, "timestamp": at}), json.dumps({"type": "last-prompt"}), sep="\n", file=file)
        await live.lull.agents.look()
        assert (await messages(live))[0]["status"] == status


async def test_every_status_format_counts_the_blocked_and_the_done(live):
    for run, event in enumerate(("blocked", "finished", "finished", "finished", "running")):
        await live.api.post("/api/agents", json={"agent": "codex", "run": str(run), "event": event})
    await live.lull.inbox.mark_read((await messages(live))[-1]["id"])
    for format in ("prompt", "tmux", "waybar", "swiftbar"):
        assert "1 blocked, 2 done" in (await lull("status", "--format", format)).out
    assert "1 blocked, 2 done" in (await lull("status")).out


@pytest.mark.parametrize("opted_in", [False, True])
async def test_a_finished_run_reaches_the_phone_only_by_opt_in(live, opted_in):
    live.hub.edit_settings(lambda document: document.update(agents={"finished_to_phone": opted_in}))
    live.lull.delivery.attach("phone", "phone", ChannelKind.PHONE, phone := Screen())
    await sense(live, app="Code", locked=True)
    await hear(live, STOP)
    await live.wait("10m")
    assert len(phone.popups) == opted_in


async def test_a_name_that_codex_writes_after_the_run_has_blocked_is_picked_up(live, tmp_path):
    origin = find_origin(None, "/a", str(tmp_path / "sessions/2026/rollout.jsonl"))
    await live.api.post("/api/agents", json={"agent": "codex", "run": "r", "event": "blocked", "origin": origin})
    (tmp_path / "session_index.jsonl").write_text(json.dumps({"id": "r", "thread_name": "Fix login"}))
    await live.lull.agents.look()
    assert [run["task"] for run in (await live.get("/api/agents"))["agents"]] == ["Fix login"]
    screen = live.screen()
    await live.wait("20s")
    assert [popup.title for popup in screen.popups] == ["“Fix login” (Codex) is blocked on you"]


async def test_a_run_that_nobody_has_answered_is_still_blocked_after_the_weekend(live):
    machine = find_origin()["machine"]
    for run, origin in (("watched", {"machine": machine, "terminals": [{"agent_pid": 1}]}), ("far", None)):
        report = {"agent": "codex", "run": run, "event": "blocked", "origin": origin}
        assert (await live.api.post("/api/agents", json=report)).is_success
    live.clock.time += 3 * DAY
    store.forget_before(live.hub.db, live.clock.time - DAY)
    watched, far = sorted(live.lull.agents.waiting(), key=lambda run: run.origin is None)
    assert live.lull.agents.has_terminal(watched.message_id)
    await live.lull.inbox.mark_read(far.message_id)
    await live.lull.agents.look()  # No such process is running.
    assert (live.lull.agents.runs(), live.engine.held) == ([], {})


async def test_a_result_is_plain_text_wherever_it_is_quoted_and_can_be_forgotten_there(live):
    link = f"[the merger](https://git.example/{'x' * 400})"
    await hear(live, {**STOP, "last_assistant_message": f"## Done\n\n**Read** {link} and `fixed` it."})
    await live.wait("1h")
    (review,) = await live.lull.scheduler.run_job("evening_review")
    day = live.lull.scheduler.day
    for text in (review.content, day.what_changed(day.facts())[0].text):
        assert "finished: Done: Read the merger and fixed it." in text
    await live.api.post("/api/forget", json={"before": "30min"})
    assert "merger" not in live.lull.inbox.get(review.id).content
