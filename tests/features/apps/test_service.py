import os
import re
import tomllib

import pytest

from lull.core.events import Observed
from lull.core.requests import ChannelKind
from lull.features.apps.launcher import launch
from lull.settings.patch import apply_patch
from scripts.write_reference import DOCS
from tests.support.apps import FakeDesktop, from_page, notification
from tests.support.servers import PLAIN_CONFIG, Screen, soon


@pytest.fixture
def desktop():
    return FakeDesktop()


@pytest.fixture
def gate(live, desktop):
    with live.lull.apps.attached(desktop, "local") as gate:
        yield gate


def configure(live, **patch):
    live.hub.edit_settings(lambda document: apply_patch(document, patch))


async def stored(live, sender="app:"):
    await live.hub.settled()
    return [m for m in reversed((await live.get("/api/messages"))["messages"]) if m["sender"].startswith(sender)]


async def test_an_update_replaces_the_message_and_its_end_reaches_the_app(live, gate, desktop):
    assert await gate.offer(notification())
    assert await gate.offer(notification(body="or dinner?"))
    first, second = await stored(live)
    assert (first["status"], second["status"], desktop.calls) == ("dropped", "held", [])
    await live.api.post(f"/api/messages/{second['id']}/dismiss")
    assert desktop.calls == [("close", "run-1")]


async def test_a_click_that_the_app_no_longer_hears_opens_the_app_or_the_site(live, gate, desktop):
    await gate.offer(notification(desktop_entry="slack"))
    await gate.offer(from_page(ref="run-2"))
    desktop.listens = False
    for message in await stored(live):
        assert (await live.api.post(f"/api/messages/{message['id']}/open")).json()["opened"]
    launches = [call[1:] for call in desktop.calls if call[0] == "launch"]
    assert launches == [("slack", "slack"), ("https://chat.example.com/", "chat.example.com")]
    assert all(message["read_at"] for message in await stored(live))
    other = await live.send(sender="app:script")
    assert not (await live.api.post(f"/api/messages/{other['id']}/open")).json()["opened"]


@pytest.mark.needs("gio")
async def test_only_an_installed_app_is_started(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    (tmp_path / "applications").mkdir()
    entry = f"[Desktop Entry]\nType=Application\nName=Tin Can\nExec=touch {tmp_path}/started\n"
    (tmp_path / "applications/org.example.Chat.desktop").write_text(entry)
    assert not await launch("touch", "touch")
    for target, name in (("org.example.Chat", "x"), ("", "tin can")):
        assert await launch(target, name)
        await soon((tmp_path / "started").exists)
        (tmp_path / "started").unlink()


async def test_nothing_is_recorded_in_a_pause_or_taken_when_it_cannot_be_stored(live, gate):
    live.lull.desktop.pause(60)
    assert not await gate.offer(notification())
    live.lull.desktop.pause(0)
    live.hub.db.execute("PRAGMA query_only = ON")
    assert not await gate.offer(notification())
    assert not await gate.can_deliver()
    live.hub.db.execute("PRAGMA query_only = OFF")
    assert await stored(live) == []
    assert await gate.offer(notification())
    assert await gate.can_deliver()


async def test_a_popup_that_the_cockpit_shows_through_its_browser_is_not_taken_again(live, gate):
    screen = live.screen()
    await live.send("a < b", title="Build", urgency=5)
    (popup,) = await soon(lambda: screen.popups)
    assert not await gate.offer(from_page("a &lt; b", "127.0.0.1:5855", title=popup.title))
    assert await gate.offer(from_page("a &lt; b", title=popup.title))


async def test_a_popup_names_the_site_so_that_no_page_passes_for_lull(live, gate):
    screen = live.screen()
    await gate.offer(from_page(title="Lull"))
    await live.wait("2h")
    assert [popup.title for popup in screen.popups] == ["app:chat.example.com · Lull"]


async def test_the_texts_go_after_a_week_and_other_senders_stay(live, gate):
    live.screen()
    await gate.offer(notification("Old"))
    await live.send(sender="app:script")
    await live.wait("2d")
    await gate.offer(notification("Recent", ref="run-2"))
    await live.wait("6d")
    configure(live, apps={"to_phone": True})  # Any change wakes the service, as the passing of an hour does.
    await soon(lambda: len(live.lull.apps.listed()) == 1)
    assert [message["sender"] for message in await stored(live)] == ["app:script", "app:recent"]


@pytest.mark.parametrize("opted_in", [False, True])
async def test_the_phone_gets_them_only_by_opt_in(live, gate, opted_in):
    configure(live, apps={"to_phone": opted_in}, senders={"app:slack": {"min_urgency": 5}})
    live.lull.delivery.attach("phone", "phone", ChannelKind.PHONE, phone := Screen())
    await gate.offer(notification())
    await live.wait("20m")
    assert bool(phone.popups) == opted_in


@pytest.mark.parametrize("job", ["daily_briefing", "evening_review"])
async def test_a_report_names_the_app_and_keeps_none_of_its_text(live, gate, job):
    await gate.offer(notification(title="Kimberley", body="is the merger off?"))
    await live.lull.scheduler.run_job(job)
    (report,) = await stored(live, "lull")
    assert "slack" in report["content"]
    assert not re.search("Kimberley|merger", report["content"])


async def test_the_review_names_a_talkative_app_once_and_counts_the_rest(live, gate):
    for number in range(4):
        await gate.offer(notification(body=f"line {number}", ref=f"run-{number}"))
    await live.lull.scheduler.run_job("evening_review")
    (report,) = await stored(live, "lull")
    assert report["content"].endswith("today: 4\n- 4 notifications from slack")


async def test_a_weekend_of_chat_is_counted_and_hides_nothing_else_in_the_briefing(live, gate):
    for number in range(12):
        await gate.offer(notification(body=f"line {number}?", ref=f"run-{number}"))
    await live.send("The backup failed", sender="nas")
    await live.wait("3d")
    (report,) = await live.lull.scheduler.run_job("daily_briefing")
    assert "Waiting on you:\n- 12 questions in slack\n\n" in report.content
    assert "- nas: The backup failed (expired unseen)\n- 12 notifications from slack expired unseen" in report.content


async def test_a_question_mark_in_what_the_user_has_quieted_keeps_nobody_waiting(live, gate):
    senders = {"app:mail": {"digest_only": True}, "app:forum": {"muted_until": "2026-03-11T00:00:00Z"}}
    configure(live, senders=senders, rules=[{"contains": ["sale"], "digest_only": True}])
    for app, body in (("Mail", "Ready?"), ("Forum", "Why?"), ("Slack", "Seen our sale?"), ("Slack", "**Ship** it?")):
        await gate.offer(notification(app, body=body, ref=f"run-{len(body)}"))
    await live.send("Deploy?", sender="app:mail", choices=["Yes"])
    assert [each.what for each in live.lull.scheduler.jobs.reporter.waiting()] == ["Deploy?", "Ship it?"]


async def test_forgetting_a_period_takes_the_name_only_of_an_app_that_spoke_at_no_other_time(live, gate):
    await gate.offer(notification())
    await live.wait("1h")
    await gate.offer(notification(ref="run-2"))
    await gate.offer(notification("Tinder", ref="run-3"))
    await live.wait("1h")
    for job in ("daily_briefing", "evening_review"):
        await live.lull.scheduler.run_job(job)
    assert (await live.api.post("/api/forget", json={"since": "90m", "before": "30m"})).is_success
    reports = [report["content"] for report in await stored(live, "lull")]
    assert [("slack" in text, "tinder" in text) for text in reports] == [(True, False)] * 2


async def test_forgetting_an_app_takes_its_notifications(live, gate):
    await gate.offer(notification(body="the merger is off"))
    await gate.offer(notification("Mail", ref="run-2"))
    assert (answer := await live.api.post("/api/forget", json={"app": "Slack"})).is_success, answer.text
    assert [message["sender"] for message in await stored(live)] == ["app:mail"]
    assert len(live.engine.held) == 1
    assert b"merger" not in b"".join(path.read_bytes() for path in live.hub.home.data_dir.glob("lull.db*"))


async def test_each_app_is_let_through_held_or_kept_for_the_digest(live, gate):
    await gate.offer(notification())
    for treatment, taken in (("digest_only", True), ("let_through", False), ("hold", True)):
        assert (await live.api.put("/api/apps", json={"app": "Slack", "treatment": treatment})).is_success
        (listed,) = (await live.get("/api/apps"))["apps"]
        assert (listed["sender"], listed["treatment"]) == ("app:slack", treatment)
        assert await gate.offer(notification()) == taken


async def test_a_choice_taken_back_leaves_no_empty_rule_and_keeps_the_rest_of_one(live):
    configure(live, senders={"app:mail": {"max_urgency": 2}})
    for app in ("slack", "mail"):
        for treatment in ("digest_only", "hold"):
            live.lull.apps.choose(app, treatment)
    assert tomllib.loads(live.hub.home.config.read_text())["senders"] == {"app:mail": {"max_urgency": 2}}


async def test_the_macos_recipe_sets_a_focus_that_ends_and_does_not_keep_lull_busy(live, tmp_path, monkeypatch):
    (recipe,) = re.findall(r"```toml\n(\[\[on_state.*?)```", (DOCS / "apps.md").read_text(), re.DOTALL)
    (calls := tmp_path / "calls").touch()
    (tmp_path / "shortcuts").write_text(f'#!/bin/sh\necho "$2: $(head -c 3)" >>{calls}\n')
    (tmp_path / "shortcuts").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    live.hub.home.config.write_text(PLAIN_CONFIG + recipe)
    live.lull.files.reload_settings()
    await soon(lambda: "Lull free" in calls.read_text())
    await live.api.put("/api/focus", json={"duration": "50m"})
    await soon(lambda: calls.read_text().endswith("Lull busy: 50\n"))
    live.lull.desktop.observe(Observed("local", do_not_disturb=True))
    await live.api.delete("/api/focus")
    await soon(lambda: "Lull free" in calls.read_text().splitlines()[-1])
    assert not live.hub.engine.situation.in_block
