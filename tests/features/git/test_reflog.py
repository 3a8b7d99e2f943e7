import shutil

import pytest

from lull.errors import BadInput
from lull.features.git.reflog import Repository
from tests.support.git import commit, git, repository

pytestmark = pytest.mark.needs("git")


@pytest.fixture
def app(tmp_path):
    return repository(tmp_path / "my app")


def subjects(commits):
    return [each.subject for each in commits]


def test_each_new_commit_is_seen_once_from_the_very_first(app):
    repo = Repository(app)
    assert (repo.name, repo.branch, repo.look()) == ("my app", "main", [])
    commit(app, "Start")
    commit(app, "fix: a <b> 1 +0000 café\n\nThe body")
    assert subjects(repo.look()) == ["Start", "fix: a <b> 1 +0000 café"]
    assert repo.look() == []


def test_earlier_commits_are_known_but_not_new(app):
    commit(app, "Start")
    (app / "src").mkdir()
    repo = Repository(app / "src")
    assert (subjects(repo.commits), repo.look()) == (["Start"], [])


def test_a_commit_keeps_the_branch_that_it_was_made_on(app):
    commit(app, "Start")
    git(app, "switch", "-c", "feature/login")
    commit(app, "Add the form")
    git(app, "switch", "--detach")
    commit(app, "Try something")
    git(app, "switch", "main")
    start, form, tried = Repository(app).commits
    assert (start.branch, form.branch, tried.branch) == ("main", "feature/login", tried.id[:7])


def test_moving_about_in_history_is_no_commit(app, tmp_path):
    commit(app, "Start")
    git(tmp_path, "clone", app, "clone")
    clone = tmp_path / "clone"
    commit(clone, "Mine")
    commit(app, "Theirs")
    repo = Repository(clone)
    for command in (
        "pull --rebase",
        "checkout -b side",
        "reset --hard HEAD~",
        "merge main",
        "gc",
        "checkout -b fix/a",
    ):
        git(clone, *command.split())
        assert repo.look() == [], command
    assert repo.branch == "fix/a"


def test_a_pruned_log_brings_no_old_commit_back(app):
    commit(app, "One")
    commit(app, "Two")
    repo = Repository(app)
    git(app, "reflog", "delete", "HEAD@{0}")
    assert repo.look() == []
    commit(app, "Three")
    assert subjects(repo.look()) == ["Three"]


def test_an_amended_commit_counts_once(app):
    repo = Repository(app)
    commit(app, "Strat")
    commit(app, "Start", "--amend")
    repo.look()
    assert subjects(repo.commits) == ["Start"]


def test_worktrees_count_whichever_is_named_and_whenever_they_come_and_go(app, tmp_path):
    commit(app, "Start")
    repo = Repository(app)
    git(app, "worktree", "add", "-b", "side", tmp_path / "side")
    from_the_side = Repository(tmp_path / "side")
    commit(tmp_path / "side", "Aside")
    assert (subjects(repo.look()), repo.branch) == (["Aside"], "side")
    git(app, "worktree", "remove", tmp_path / "side")
    assert (repo.look(), repo.branch, subjects(repo.commits)) == ([], "main", ["Start", "Aside"])
    commit(app, "Back")
    assert subjects(from_the_side.look()) == ["Back"]


def test_what_is_not_a_repository_or_no_longer_one_says_so(app, tmp_path):
    with pytest.raises(BadInput, match="not a git repository"):
        Repository(tmp_path)
    with pytest.raises(BadInput, match="not a folder"):
        Repository(app / "missing")
    repo = Repository(app)
    shutil.rmtree(app)
    with pytest.raises(BadInput, match="is gone"):
        repo.look()


def test_a_commit_dated_past_all_calendars_is_passed_over(tmp_path):
    commit(app := repository(tmp_path / "app"), "Sane")
    commit(app, "Far off", at=10**15)
    assert [each.subject for each in Repository(app).commits] == ["Sane"]


def test_a_commit_that_is_redone_after_a_reset_or_amended_after_a_rebase_counts_once(app):
    commit(app, "Start")
    git(app, "switch", "-c", "login")
    for _ in range(2):
        commit(app, "Draft")
        git(app, "reset", "--soft", "HEAD~")
    (app / "form.py").touch()
    git(app, "add", ".")
    commit(app, "Form")
    git(app, "switch", "main")
    commit(app, "Meanwhile")
    git(app, "switch", "login")
    repo = Repository(app)
    git(app, "-c", "sequence.editor=sed -i s/^pick/edit/", "rebase", "-i", "main")
    commit(app, "Login form", "--amend")
    repo.look()
    assert {(each.subject, each.branch) for each in repo.commits} == {
        ("Start", "main"),
        ("Meanwhile", "main"),
        ("Login form", "login"),
    }


def change(folder, name, **options):
    (folder / name).write_text(name)
    git(folder, "add", ".")
    commit(folder, f"Add {name}", **options)


def test_a_cherry_pick_a_revert_and_a_merge_are_commits_but_a_fast_forward_is_not(app):
    change(app, "a")
    git(app, "switch", "-c", "side")
    for name in "bcd":
        change(app, name)
    git(app, "switch", "main")
    repo = Repository(app)
    for command, made in {
        "cherry-pick --ff side~2": [],
        "cherry-pick side": ["Add d"],
        "revert --no-edit HEAD": ['Revert "Add d"'],
        "merge --no-edit side": ["Merge side"],
        "switch side": [],
        "merge main": [],
    }.items():
        git(app, *command.split())
        assert subjects(repo.look()) == made, command


def test_commits_in_submodules_count_at_any_depth_and_leave_the_branch_alone(app, tmp_path):
    local = ("-c", "protocol.file.allow=always", "submodule")
    change(inner := repository(tmp_path / "inner"), "a")
    git(library := repository(tmp_path / "library"), *local, "add", inner, "inner")
    commit(library, "Start")
    commit(app, "Start")
    repo = Repository(app)
    git(app, *local, "add", library, "third party/library")
    git(app, *local, "update", "--init", "--recursive")
    change(adopted := repository(app / "adopted"), "old", at=1_700_000_000)
    git(app, *local, "add", "./adopted")
    assert repo.look() == []
    for folder in (app / "third party/library", app / "third party/library/inner", adopted):
        commit(folder, f"Fix {folder.name}")
        assert (subjects(repo.look()), repo.branch) == ([f"Fix {folder.name}"], "main")


@pytest.mark.parametrize("storage", ["files", "reftable"])
def test_an_orphan_branch_brings_no_old_commit_back(tmp_path, monkeypatch, storage):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", storage)
    app = repository(tmp_path / "app")
    if storage == "reftable" and not (app / ".git/reftable").is_dir():
        pytest.skip("reftable needs git 2.45")
    commit(app, "One")
    commit(app, "Two")
    repo = Repository(app)
    git(app, "switch", "--orphan", "pages")
    started_meanwhile = Repository(app)
    assert (repo.look(), repo.branch) == ([], "pages")
    commit(app, "First page")
    assert subjects(repo.look()) == subjects(started_meanwhile.look()) == ["First page"]
    git(app, "switch", "--orphan", "other")
    assert repo.look() == []
    git(app, "switch", "main")
    assert repo.look() == []
