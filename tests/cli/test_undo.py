"""`lull setup --undo`, judged by every file in the user's folder before and after."""

import json
import sys
from pathlib import Path

import pytest
from typer._completion_shared import get_completion_script, install

from lull.cli import on_path
from lull.cli.app import main
from lull.client.running_marks import note_event
from lull.features.apps.backends.plasma_edits import set_critical_hidden, set_exempt
from lull.features.desktop.probes import gnome
from lull.settings.home import Home
from tests.support.new_user import words
from tests.support.servers import run_lull

THEIRS = {
    ".claude/settings.json": '{\n\t"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}\n}',
    ".claude.json": json.dumps({"mcpServers": {"other": {}}, "projects": {"/p": {"mcpServers": {}}}}, indent=2) + "\n",
    ".codex/config.toml": '# mine\nnotify = ["say", "done"]\n\n[mcp_servers.other]\ncommand = "other"\n',
    ".gemini/settings.json": '{"theme": "dark"}',
    ".config/plasmanotifyrc": "[Jobs]\nPermanentPopups=false\n",
    ".config/autostart/other.desktop": "[Desktop Entry]\n",
    ".config/powershell/Microsoft.PowerShell_profile.ps1": "Set-Alias g git\n",
    ".bashrc": "alias g=git\n",
}
SERVER = {"command": "lull", "args": ["mcp"]}


@pytest.fixture(autouse=True)
def _with_the_usual_home(user, monkeypatch):
    monkeypatch.delenv("LULL_HOME")
    monkeypatch.setenv("SHELL", "/bin/bash")
    user.has_program("systemctl")
    user.has_program("gsettings", f"""[ "$1" != get ] || echo "['other@x', '{gnome.EXTENSION_ID}']" """)
    for name, text in THEIRS.items():
        user.has_file(name, text)


def outside_lulls_home(user):
    return {
        name: data for name, data in user.files().items() if not name.startswith((".config/lull", ".local/share/lull"))
    }


def append(path, text):
    path.write_text(path.read_text() + text)


def put_lull_everywhere(user):
    main(["hook", "install", "--no-mcp"])
    main(["service", "install"])
    claudes = json.loads(THEIRS[".claude.json"])
    claudes["mcpServers"]["lull"] = claudes["projects"]["/p"]["mcpServers"]["lull"] = SERVER
    user.has_file(".claude.json", json.dumps(claudes, indent=2))
    append(user.folder / ".codex/config.toml", '[mcp_servers.lull]\ncommand = "lull"\nargs = ["mcp"]\n')
    note_event({"hook_event_name": "PostToolUse", "session_id": "a"})
    set_exempt(True)
    set_critical_hidden(True)
    gnome._write_extension(46)
    on_path.add(Path(sys.executable).with_name("lull"))
    for shell in ("bash", "fish"):
        install(shell, "lull", "_LULL_COMPLETE")
    script = get_completion_script(prog_name="lull", complete_var="_LULL_COMPLETE", shell="pwsh")
    append(user.folder / ".config/powershell/Microsoft.PowerShell_profile.ps1", f"{script}\n")
    Home.find().config.write_text("# mine\n[apps]\nenabled = true\n")


def test_it_says_what_will_go_asks_and_leaves_the_users_folder_as_it_was(user):
    before = user.files()
    put_lull_everywhere(user)
    installed = user.files()
    changed = {name for name in outside_lulls_home(user) if installed[name] != before.get(name)}

    refused = run_lull("setup", "--undo", input="\n")
    assert run_lull("setup", "--undo", input="").returncode == 2
    assert ("Nothing was changed" in refused.stdout, user.files()) == (True, installed)
    in_a_named_folder = ("running-agents", gnome.EXTENSION_ID, ".before-lull")
    unnamed = [name for name in changed if name not in refused.stdout]
    assert [name for name in unnamed if not any(part in name for part in in_a_named_folder)] == []

    done = run_lull("setup", "--undo", input="y\n")
    assert (done.returncode, done.stderr) == (0, "")
    assert outside_lulls_home(user) == before
    assert "gsettings set org.gnome.shell enabled-extensions ['other@x']" in user.calls()
    assert f"stay in {Home.find().config_dir} and {Home.find().data_dir}" in done.stdout
    assert Home.find().config.read_text().split() == ["#", "mine", "[apps]"]

    again = run_lull("setup", "--undo", input="")
    assert (again.returncode, "nothing to take out" in again.stdout, outside_lulls_home(user)) == (0, True, before)


def test_it_goes_on_after_a_failure_and_keeps_what_the_user_added_since(user):
    put_lull_everywhere(user)
    append(user.folder / ".claude/settings.json", "oops")
    append(user.folder / ".bashrc", "alias l=ls\n")
    Home.find().config.write_text("nonsense")
    gemini = user.folder / ".gemini/settings.json"
    gemini.write_text(json.dumps(json.loads(gemini.read_text()) | {"theme": "light"}))
    user.has_program("codex", "echo 'config is locked' >&2; exit 1")

    done = run_lull("setup", "--undo", "--yes")
    assert (done.returncode, "3 things may be left" in done.stderr) == (1, True)
    assert "config is locked" in words(done.stdout)
    left = outside_lulls_home(user)
    assert set(left) - set(THEIRS) == {".claude/settings.json.before-lull"}
    assert (json.loads(left[".gemini/settings.json"]), left[".bashrc"]) == (
        {"theme": "light"},
        b"alias g=git\nalias l=ls\n",
    )


def test_files_that_only_look_like_lulls_or_that_it_cannot_parse_are_none_of_its_business(user):
    user.has_file(".gemini/settings.json", '// a comment\n{"theme": "dark"}')
    user.has_file(".claude.json", json.dumps({"mcpServers": {"lull": {"command": "sleep"}}, "repos": {"lull": {}}}))
    user.has_file(".zfunc/_lull", "#compdef lull\n")
    user.has_file(".local/bin/lull", "#!/bin/sh\n")
    before = user.files()
    done = run_lull("setup", "--undo", "--yes")
    assert (done.returncode, done.stdout, user.files()) == (0, "There is nothing to take out.\n", before)
