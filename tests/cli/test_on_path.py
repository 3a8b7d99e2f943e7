import os
import shutil
import subprocess
import sys

import pytest

from lull.cli import on_path

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it would change this account's PATH")


@pytest.fixture
def user(tmp_path, monkeypatch):
    (user := tmp_path / "a user").mkdir()
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.setenv("SHELL", "/bin/bash")
    monkeypatch.delenv("ZDOTDIR", raising=False)
    return user


def program(path, says, imports="lull.__main__"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n# {imports}\necho {says}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def script(tmp_path):
    return program(tmp_path / "my clone/.venv/bin/lull", "ours")


def files(folder):
    return {path: (path.read_bytes(), path.stat().st_mode) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "terminal",
    [
        pytest.param(["bash", "-ic"], marks=pytest.mark.needs("bash")),
        pytest.param(["bash", "-lc"], marks=pytest.mark.needs("bash")),
        pytest.param(["zsh", "-ic"], marks=pytest.mark.needs("zsh")),
        pytest.param(["fish", "-c"], marks=[pytest.mark.needs("fish"), pytest.mark.heavy]),
    ],
    ids=" ".join,
)
def test_a_new_terminal_finds_lull_and_undoing_leaves_no_file(terminal, user, script, monkeypatch):
    monkeypatch.setenv("SHELL", f"/bin/{terminal[0]}")
    assert "in a new terminal" in on_path.add(script)
    written = files(user)
    on_path.add(script)
    assert files(user) == written

    done = subprocess.run([*terminal, "lull"], cwd="/", capture_output=True, text=True, start_new_session=True)
    assert done.stdout.splitlines()[-1:] == ["ours"], done.stderr

    assert len(on_path.remove()) == len(written)
    assert not written.keys() & files(user).keys()
    assert on_path.remove() == []


def test_the_users_own_profiles_come_back_as_they_were(user, script):
    (dotfile := user / "dotfiles-bashrc").write_bytes(b"alias caf\xe9=true\n")
    dotfile.chmod(0o664)
    (user / ".bashrc").symlink_to(dotfile)
    (user / ".bash_profile").write_text('export PATH="$PATH:$HOME/.local/bin"\n')
    before = files(user)
    on_path.add(script)
    assert b"Added by Lull" in dotfile.read_bytes()
    assert not (user / ".profile").exists()
    on_path.remove()
    assert files(user) == before
    assert (user / ".bashrc").is_symlink()


def test_a_last_line_with_no_line_break_stays_whole(user, script):
    (user / ".bashrc").write_text("alias l=ls")
    on_path.add(script)
    assert (user / ".bashrc").read_text().splitlines()[0] == "alias l=ls"


def test_a_folder_that_is_on_the_path_needs_no_profile_and_the_second_time_is_silent(user, script, monkeypatch):
    monkeypatch.setenv("PATH", f"{script.parent}:{user}/.local/bin/:{os.defpath}")
    assert "now works from any folder" in on_path.add(script)
    assert list(files(user)) == [user / ".local/bin/lull"]
    assert on_path.add(script) is None


@pytest.mark.parametrize("why", ["an unknown shell", "a profile that cannot be written"])
def test_otherwise_the_user_is_given_the_line(why, user, script, monkeypatch):
    if why == "an unknown shell":
        monkeypatch.setenv("SHELL", "/bin/ksh")
    else:
        (user / ".bashrc").symlink_to("/nowhere/bashrc")
    assert on_path.add(script).endswith('export PATH="$PATH:$HOME/.local/bin"')
    assert list(files(user)) == [user / ".local/bin/lull"]


@pytest.mark.parametrize("copy", [shutil.move, shutil.copytree])
def test_the_command_follows_the_clone_that_ran_last(copy, user, script, tmp_path):
    on_path.add(script)
    copy(tmp_path / "my clone", tmp_path / "elsewhere")
    on_path.add(new := tmp_path / "elsewhere/.venv/bin/lull")
    assert (user / ".local/bin/lull").readlink() == new


@pytest.mark.parametrize("whose", ["a file", "pipx's link", "another project's link", "elsewhere on the PATH"])
def test_another_lull_is_neither_replaced_nor_removed(whose, user, script, tmp_path, monkeypatch):
    (theirs := user / ".local/bin/lull").parent.mkdir(parents=True)
    match whose:
        case "a file":
            program(theirs, "theirs")
        case "pipx's link":
            theirs.symlink_to(program(tmp_path / "pipx/venvs/lull-guardian/bin/lull", "theirs"))
        case "another project's link":
            theirs.symlink_to(program(tmp_path / "lullaby/.venv/bin/lull", "theirs", imports="lullaby"))
        case _:
            theirs = program(tmp_path / "bin/lull", "theirs")
            monkeypatch.setenv("PATH", str(theirs.parent))
    before = files(tmp_path)
    assert on_path.add(script) == f"{theirs} was here first, and stays. This Lull's command is {script}"
    assert on_path.remove() == []
    assert files(tmp_path) == before


def test_a_home_that_cannot_take_the_command_is_one_line_and_no_failure(user, capsys):
    (user / ".local").write_text("not a folder")
    on_path.main()
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("`lull` could not be put on your PATH")
