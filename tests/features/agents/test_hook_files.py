import json
import tomllib
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from lull.cli.commands.agents import app
from lull.errors import BadInput
from lull.features.agents import hook_files
from lull.runtime.checks import NotSetUp
from tests.support.gateway import messages, run

THEIR_HOOK = {"matcher": "", "hooks": [{"type": "command", "command": "say done"}]}
CLAUDE_SETTINGS = json.dumps({"model": "opüs", "hooks": {"Stop": [THEIR_HOOK]}, "env": {}}, indent="\t")
CODEX_SETTINGS = '# mine\nnotify = ["beep", "--loud"]  # keep\n\n[tui]\nnotifications = true\n'


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    for variable, name in {"CLAUDE_CONFIG_DIR": "claude", "CODEX_HOME": "codex"}.items():
        (tmp_path / name).mkdir()
        monkeypatch.setenv(variable, str(tmp_path / name))
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "/nonexistent")  # No agent of this machine's is found or run.
    return tmp_path


def hook(*arguments):
    return CliRunner().invoke(app, ["hook", *arguments], catch_exceptions=False).output


def files(user):
    return {path: path.read_bytes() for path in user.glob("c*/*")}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_installing_merges_keeps_a_backup_is_safe_twice_and_is_undone_to_the_byte(user, encoding, newline):
    claude, codex = user / "claude/settings.json", user / "codex/config.toml"
    claude.write_text(CLAUDE_SETTINGS, encoding, newline=newline)
    codex.write_text(CODEX_SETTINGS, encoding, newline=newline)
    claude.chmod(0o640)
    before = files(user)

    hook("install")
    installed = files(user)
    assert "already" in hook("install")

    assert files(user) == installed
    assert installed[user / "claude/settings.json.before-lull"] == before[claude]
    settings = json.loads(claude.read_bytes())
    assert (settings["model"], settings["hooks"]["Stop"][0], len(settings["hooks"]["Stop"])) == ("opüs", THEIR_HOOK, 2)
    assert tomllib.loads(codex.read_text())["notify"][-3:] == ["--then", "beep", "--loud"]
    assert "# keep" in codex.read_text()
    hook("uninstall")
    assert (files(user), claude.stat().st_mode & 0o777) == (before, 0o640)


def test_undoing_keeps_what_the_user_has_changed_since_and_a_link_stays_a_link(user):
    (dotfile := user / "dotfile.json").write_text(CLAUDE_SETTINGS)
    (path := user / "claude/settings.json").symlink_to(dotfile)
    hook("install", "claude-code")
    path.write_text(json.dumps({**json.loads(path.read_text()), "model": "other"}))

    hook("uninstall")

    assert path.is_symlink()
    assert json.loads(dotfile.read_text()) == {**json.loads(CLAUDE_SETTINGS), "model": "other"}


def test_files_that_only_lull_needed_go_again(user):
    hook("install")
    assert len(files(user)) == 3
    hook("uninstall")
    assert files(user) == {}


def test_on_windows_codex_can_call_a_program_whose_path_has_a_space(user, monkeypatch):
    monkeypatch.setattr(hook_files, "sys", SimpleNamespace(platform="win32", executable="C:/My Tools/python.exe"))
    hook("install", "codex")
    (group,) = json.loads((user / "codex/hooks.json").read_text())["hooks"]["PostToolUse"]
    assert group["hooks"][0]["command"].startswith("& 'C:/My Tools/python.exe' -P -m lull hook codex")
    hook("uninstall", "codex")
    assert files(user) == {}


def test_notify_goes_above_codexs_tables(user):
    (path := user / "codex/config.toml").write_text("[tui]\nnotifications = true\n")
    hook("install", "codex")
    assert tomllib.loads(path.read_text()).keys() == {"notify", "tui"}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("claude/settings.json", '{"a": 1, // mine\n}'),
        ("claude/settings.json", "[]"),
        ("claude/settings.json", '{"hooks": {"Stop": "x"}}'),
        ("codex/config.toml", 'notify = "beep"'),
        ("codex/config.toml", "[broken"),
    ],
)
def test_a_file_that_cannot_be_merged_is_named_and_no_file_is_touched(user, name, text):
    (user / name).write_text(text)
    before = files(user)
    with pytest.raises(BadInput, match=name):
        hook("install")
    assert files(user) == before


async def test_the_installed_commands_reach_lull_with_no_path_and_no_variables(live, user):
    hook("install")
    command = json.loads((user / "claude/settings.json").read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
    notify = tomllib.loads((user / "codex/config.toml").read_text())["notify"]

    await run("/usr/bin/env", "-i", "/bin/sh", "-c", command, given=b'{"hook_event_name": "Stop", "session_id": "a"}')
    await run("/usr/bin/env", "-i", *notify, '{"type": "agent-turn-complete", "thread-id": "b"}')

    assert [message["sender"] for message in await messages(live)] == ["claude-code", "codex"]


def handlers(path):
    return {
        event: [h for group in groups for h in group["hooks"]]
        for event, groups in json.loads(path.read_text())["hooks"].items()
    }


def test_an_earlier_releases_hooks_are_upgraded_in_place(user, home):
    old = {"hooks": [{"type": "command", "command": "/old/bin/lull hook claude-code", "timeout": 10}]}
    (path := user / "claude/settings.json").write_text(json.dumps({"hooks": {"Stop": [old, THEIR_HOOK]}}))
    with pytest.raises(NotSetUp, match="upgrades the hooks of Claude Code"):
        hook_files.check_hooks(home)

    assert "Upgraded" in hook("install")

    assert "/old/" not in path.read_text()
    assert (len(handlers(path)["Stop"]), len(handlers(path)["PermissionRequest"])) == (2, 1)
    assert hook_files.check_hooks(home) == "In place for Claude Code and Codex."


def test_only_the_request_hook_may_wait_and_only_with_approve(user, home):
    path = user / "claude/settings.json"
    hook("install", "--approve")
    waiting = [event for event, (h,) in handlers(path).items() if "--approve" in h["command"] or h["timeout"] > 10]
    assert (waiting, hook_files.check_hooks(home).startswith("In place")) == (["PermissionRequest"], True)
    assert "no longer offers Allow" in hook("install")
    assert "--approve" not in path.read_text()


async def test_gemini_gets_timeouts_in_milliseconds_and_json_for_an_answer(live, user):
    hook("install", "gemini", "--approve")
    (handler,) = handlers(user / ".gemini/settings.json")["AfterAgent"]
    event = b'{"hook_event_name": "AfterAgent", "session_id": "a", "prompt_response": "Done."}'
    assert await run("/bin/sh", "-c", handler["command"], given=event) == (0, "{}\n", "")
    assert (handler["timeout"], (await messages(live))[0]["title"]) == (10_000, "Gemini CLI finished")
