import os

import pytest

from lull.client.origin import find_origin
from tests.support.git import commit, git, repository
from tests.support.servers import TUESDAY_AT_TEN, soon

pytestmark = pytest.mark.needs("git")


async def watch(live, *paths):
    live.hub.edit_settings(lambda document: document.update(git={"repos": list(map(str, paths)), "every": 0.02}))
    await soon(lambda: f"Git {paths[-1]}" in live.conditions)


async def test_a_commit_is_a_break_and_a_checkout_is_not(live, tmp_path):
    commit(app := repository(tmp_path / "app"), "Start", at=TUESDAY_AT_TEN - 60)
    screen = live.screen()
    for _ in range(4):
        await live.api.post("/api/observer/context", json={"app": "Code", "idle_seconds": 0})
        await live.wait("30s")
    await live.send("build finished")
    await watch(live, app)

    git(app, "checkout", "-b", "parser")
    await soon(lambda: "on parser" in live.lull.git.summary())
    await live.wait("1s")
    assert screen.popups == []

    commit(app, "Parse dates", at=live.hub.now())
    await soon(lambda: screen.popups)
    state = await live.get("/api/observer/state")
    assert state["recent_git_activity"] == "app on parser: committed “Parse dates” at 10:02"


async def test_the_days_commits_count_once_however_often_their_repository_is_named(live, tmp_path):
    app = repository(tmp_path / "app")
    commit(app, "Yesterday", at=TUESDAY_AT_TEN - 86400)
    git(app, "worktree", "add", tmp_path / "side")
    commit(tmp_path / "side", "Aside", at=TUESDAY_AT_TEN - 60)
    commit(app, "Early", at=TUESDAY_AT_TEN - 3600)
    await watch(live, app, tmp_path / "side")
    today = live.lull.git.commits_between(TUESDAY_AT_TEN - 36000, TUESDAY_AT_TEN)
    assert [each.subject for each in today] == ["Early", "Aside"]


async def test_a_missing_repository_is_a_notice_until_it_is_there(live, tmp_path):
    await watch(live, app := tmp_path / "app")
    assert "is not a folder" in live.conditions[f"Git {app}"].detail
    repository(app)
    await soon(lambda: live.conditions[f"Git {app}"].level == "ok")
    assert live.lull.git.summary() == "app on main: no commit yet"


async def test_a_repository_that_hangs_is_a_notice_and_keeps_no_other_from_working(live, tmp_path, monkeypatch):
    monkeypatch.setattr("lull.features.git.service.TIMEOUT_SECONDS", 0.2)
    lost, app = repository(tmp_path / "lost"), repository(tmp_path / "app")
    (lost / ".git/logs").mkdir()
    os.mkfifo(log := lost / ".git/logs/HEAD")
    await watch(live, lost, app)
    assert "does not answer" in live.conditions[f"Git {lost}"].detail
    commit(app, "Go on", at=live.hub.now())
    await soon(lambda: "Go on" in (live.lull.git.summary() or ""))
    with log.open("w"):
        log.unlink()
    await soon(lambda: live.conditions[f"Git {lost}"].level == "ok")


@pytest.mark.parametrize(("folder", "is_break"), [("app/src", False), ("side", False), ("other", True)])
async def test_a_commit_where_an_agent_is_working_is_no_break(live, tmp_path, folder, is_break):
    commit(app := repository(tmp_path / "app"), "Start", at=TUESDAY_AT_TEN - 60)
    git(app, "worktree", "add", tmp_path / "side")
    await watch(live, app)
    origin = find_origin(None, str(tmp_path / folder))
    await live.api.post("/api/agents", json={"agent": "codex", "run": "r", "event": "running", "origin": origin})

    commit(app, "Parse dates", at=live.hub.now())
    await soon(lambda: "Parse dates" in live.lull.git.summary())
    assert (live.engine.context.latest_break.reason == "You made a commit.") == is_break


async def test_a_commit_in_a_new_worktree_is_noticed_without_a_full_look(live, tmp_path, monkeypatch):
    monkeypatch.setattr("lull.features.git.service.FULL_LOOK_EVERY", 3600)
    commit(app := repository(tmp_path / "app"), "Start", at=TUESDAY_AT_TEN - 60)
    await watch(live, app)
    git(app, "worktree", "add", tmp_path / "side")
    commit(tmp_path / "side", "Aside", at=live.hub.now())
    await soon(lambda: "Aside" in live.lull.git.summary())
