"""The steps, through the routes that the cockpit and `lull setup` share."""

import json
import sys
from importlib import import_module

import pytest

from lull.cli.commands.setup import StepName
from lull.features.agents import hook_files
from lull.features.setup.login.systems import this_system
from tests.support import git
from tests.support.calendars import calendar, meeting_at
from tests.support.gateway import sense
from tests.support.servers import running_lull

pytestmark = pytest.mark.usefixtures("user", "with_desktop")


async def look(live, name):
    return await live.get(f"/api/setup/steps/{name}")


async def run(live, name, status=200, **answers):
    answer = await live.api.post(f"/api/setup/steps/{name}", json=answers)
    assert answer.status_code == status, answer.text
    return answer.json()


async def test_a_bare_machine_is_offered_only_what_fits_and_looking_changes_nothing(live, user):
    steps = {step["name"]: step for step in (await live.get("/api/setup"))["steps"]}
    assert list(steps) == list(StepName)
    unfit = {name: step["detail"] for name, step in steps.items() if step["progress"] == "unavailable"}
    assert list(unfit) == ["apps", "agents"]
    assert "Found no Claude Code, Codex or Gemini CLI" in unfit["agents"]
    assert user.files() == {}
    assert "Its steps are popup, apps" in (await run(live, "calender", 404))["detail"]


async def test_the_test_pop_up_waits_for_no_break_and_can_be_sent_again_at_once(live):
    screen = live.screen()
    for _ in range(10):
        await sense(live, app="Code")
        await live.wait("30s")
    for sent in (1, 2):
        await run(live, "popup")
        await live.wait("2s")
        assert [popup.title for popup in screen.popups] == ["A test"] * sent


async def test_each_agents_hook_is_really_run_and_one_broken_file_does_not_stop_the_others(live, user):
    user.has_file(".claude/settings.json", '{"model": "x",')
    user.has_file(".codex/config.toml", 'model = "o"\n')
    user.has_file(".gemini/settings.json", "{}")
    assert (await look(live, "agents"))["detail"] == "Found Claude Code, Codex and Gemini CLI."
    step = await run(live, "agents")
    assert step["progress"] == "failed"
    assert "settings.json: Expecting" in step["detail"]
    assert "Lull ran the hook of Codex and Gemini CLI, and heard it" in step["detail"]
    assert (await live.get("/api/agents"))["agents"] == (await live.get("/api/messages"))["messages"] == []

    user.has_file(".claude/settings.json", '{"model": "x"}')
    step = await run(live, "agents", chosen=["claude-code"])
    assert step["progress"] == "done"
    assert "Codex stays connected, until `lull hook uninstall codex`." in step["detail"]
    assert all(map(hook_files.has_hooks, hook_files.AGENTS))


async def test_a_hook_that_does_not_reach_lull_is_no_success(live, user, monkeypatch):
    user.has_file(".claude/settings.json", "{}")
    monkeypatch.setenv("LULL_TOKEN", "stale")
    step = await run(live, "agents")
    assert (step["progress"], "Check LULL_TOKEN" in step["detail"]) == ("failed", True)


async def test_mcp_is_registered_only_if_chosen_and_approving_from_lull_is_kept(live, user):
    user.has_program("claude")
    for change in hook_files.plan("claude-code", installing=True, approve=True):
        hook_files.install(change)
    assert (await look(live, "agents"))["progress"] == "done"
    await run(live, "agents")
    assert not (user.tools / "calls").exists()
    await run(live, "agents", chosen=["claude-code", "mcp"])
    assert user.calls()[0].startswith("claude mcp add lull --scope user")
    assert hook_files.can_approve("claude-code")
    await run(live, "agents", 422, chosen=["codex"])
    await run(live, "agents", 422, chosen=[])


async def test_a_calendar_is_proved_by_its_next_event_and_fails_when_it_is_gone(live, user):
    await run(live, "calendar", 422)
    path = user.has_file("work.ics", calendar(meeting_at("Design review", live.hub.now() + 3600)).decode())
    await live.api.post("/api/calendars", json={"address": str(path)})
    assert (await run(live, "calendar"))["detail"] == "Read work.ics. Next: “Design review”, 11:00."
    path.unlink()
    assert (await run(live, "calendar"))["progress"] == "failed"


async def test_hours_are_saved_only_if_all_are_right(live):
    await run(live, "hours", 422, typed={"working_hours": "8am-4pm", "quiet_hours": "late"})
    assert str(live.hub.settings.working_hours) == "09:00-17:00"
    step = await run(live, "hours", typed={"working_hours": "11am-7pm", "working_days": "sun to thu"})
    assert step["detail"].endswith("Saved at 10:00 on Tuesday, which is outside your working hours.")
    assert [entry["value"] for entry in step["entries"]] == ["11:00-19:00", "Mon, Tue, Wed, Thu, Sun", "none"]


async def test_task_lists_are_found_and_counted_and_a_program_that_fails_stays_off(live, user):
    user.has_file("todo.txt", "call Sam\nx 2026-03-09 done\n")
    user.has_file("vault/day.md", "- [ ] write\n- [ ] read\n")
    vaults = {"vaults": {"a": {"path": str(user.folder / "vault")}, "b": {"path": "/gone"}}}
    user.has_file(".config/obsidian/obsidian.json", json.dumps(vaults))
    user.has_program("task", "echo 'not Taskwarrior'")
    user.has_program("gh", "exit 4")
    assert (await look(live, "tasks"))["detail"] == "Found ~/todo.txt, ~/vault and GitHub."
    assert "no file or folder ~/note" in (await run(live, "tasks", 422, typed={"path": "~/note"}))["detail"]
    assert (await run(live, "tasks"))["detail"] == "Read 3 open tasks from ~/todo.txt and ~/vault."

    user.has_file(".taskrc")
    step = await run(live, "tasks", chosen=["Taskwarrior", "GitHub"])
    assert step["progress"] == "failed"
    assert all(part in step["detail"] for part in ("`task` is Taskwarrior", "gh auth login", "Read 3 open tasks"))
    assert (live.hub.settings.tasks.taskwarrior, live.hub.settings.github.enabled) == (False, False)


@pytest.mark.needs("git")
async def test_a_repository_is_found_and_any_other_folder_refused(live, user):
    user.may_use("git")
    (user.folder / "code").mkdir()
    git.commit(git.repository(user.folder / "code/app"), "Begin")
    await run(live, "repository", 422, typed={"path": "~/nowhere"})
    assert (await run(live, "repository"))["detail"] == "Watching app on main."
    assert (live.hub.settings.git.repos, (await look(live, "repository"))["choices"]) == (("~/code/app",), [])
    git.commit(git.repository(user.folder / "site"), "Begin")
    second = await run(live, "repository", typed={"path": "~/site"})
    assert second["detail"] == "Watching site on main and ~/code/app."


@pytest.mark.parametrize("system", ["systemd", "launchd", "windows"])
async def test_starting_at_login_neither_stops_this_lull_nor_starts_a_second(live, user, monkeypatch, system):
    module = import_module(f"lull.features.setup.login.{system}")
    monkeypatch.setattr("lull.features.setup.steps.login.this_system", lambda: module)
    monkeypatch.setattr(sys, "argv", ["lull", "serve", "--port", "8123"])
    for program in ("systemctl", "launchctl", "codesign"):
        user.has_program(program)
    (user.tools / "calls").touch()
    step = await run(live, "login")
    assert (step["progress"], "leave its terminal open" in step["detail"]) == ("done", True)
    assert b"8123" in module.entry(live.hub.home).read_bytes()
    assert not {"start", "restart", "--now", "bootstrap", "bootout"} & set(" ".join(user.calls()).split())

    module.entry(live.hub.home).unlink()
    assert (await look(live, "login"))["progress"] == "to_do"


async def test_a_skip_outlasts_a_restart_and_ends_when_the_step_is_run(home):
    async with running_lull(home) as live:
        await live.api.post("/api/setup/steps/tasks/skip")
        await live.api.post("/api/setup/steps/popup/skip")
    async with running_lull(home) as live:
        assert (await run(live, "popup"))["progress"] == "to_do"
        assert (await look(live, "tasks"))["progress"] == "skipped"


async def test_nothing_is_changed_on_a_machine_that_the_user_is_not_at(live, user, monkeypatch):
    user.has_file(".claude/settings.json", "{}")
    before = user.files()
    await live.api.patch("/api/settings", json={"allowed_hosts": ["desk.example"]})
    afar = await live.api.post("/api/setup/steps/agents", json={}, headers={"Host": "desk.example"})
    assert (afar.status_code, "Run `lull setup agents` there" in afar.text) == (403, True)
    for scope in ("send", "agent", "device"):
        token = (await live.api.post("/api/tokens", json={"name": scope, "scope": scope})).json()["token"]
        scoped = await live.api.post("/api/setup/steps/agents", json={}, headers={"Authorization": f"Bearer {token}"})
        assert scoped.status_code == 403
    monkeypatch.setattr("lull.features.desktop.service.DesktopService.is_watching", False)
    for name, command in {"apps": "apps on", "agents": "hook install", "login": "service install"}.items():
        assert f"run `lull {command}`" in (await run(live, name, 403))["detail"]
    assert (user.files(), this_system().entry(live.hub.home).exists()) == (before, False)
