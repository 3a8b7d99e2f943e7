import json
import zipfile

import pytest

from lull.core.activity import Track
from lull.store.search import index_some
from lull.store.spans import spans_between
from tests.support.forgetting import on_disk
from tests.support.servers import PLAIN_CONFIG, TUESDAY_AT_TEN, run_lull, running_lull


async def an_hour_in(live, app, text):
    await live.send(text, urgency=1)
    await live.api.post("/api/memories", json={"text": f"A note on {text}"})
    for _ in range(60):
        await live.api.post("/api/observer/context", json={"app": app, "title": f"{text} title", "idle_seconds": 0})
        await live.wait("1m")
    live.hub.checkpoint()
    index_some(live.hub.db)


@pytest.fixture
async def morning(home):
    home.config.write_text(f"{PLAIN_CONFIG}privacy.store_titles = true\n")
    async with running_lull(home) as live:
        for app, text in [("Blender", "aardvark"), ("Wireshark", "quokka"), ("Inkscape", "zebu")]:
            await an_hour_in(live, app, text)
        yield live


async def test_a_forgotten_period_is_gone_from_the_files_and_the_rest_is_whole(morning, home):
    assert b"quokka" in on_disk(home)
    period = {"since": "2026-03-10 11:00", "before": "2026-03-10 12:00"}
    assert "Forgot 1 message" in (await morning.api.post("/api/forget", json=period)).json()["done"]
    await morning.wait("1m")
    morning.hub.checkpoint()
    assert [word for word in (b"aardvark", b"quokka", b"wireshark", b"zebu") if word in on_disk(home)] == [
        b"aardvark",
        b"zebu",
    ]
    assert (await morning.get("/api/observer/state"))["held"] == 2


async def test_a_later_report_loses_its_quote_of_a_forgotten_period(morning, home):
    (review,) = (await morning.api.post("/api/jobs/evening_review/run")).json()["messages"]
    assert "quokka" in review["content"]
    await morning.api.post("/api/forget", json={"since": "2026-03-10T11:00", "before": "2026-03-10T12:00"})
    assert b"quokka" not in on_disk(home)


async def test_a_span_that_reaches_over_the_period_is_cut_around_it(morning):
    await morning.api.post("/api/forget", json={"since": "2026-03-10T10:10", "before": "2026-03-10T10:20"})
    spans = spans_between(morning.hub.db, Track.APP, TUESDAY_AT_TEN, TUESDAY_AT_TEN + 3600)
    assert [(span.start - TUESDAY_AT_TEN, span.end - TUESDAY_AT_TEN) for span in spans] == [(0, 600), (1200, 3600)]


async def test_a_forgotten_app_takes_its_titles_along(morning, home):
    await morning.api.post("/api/forget", json={"app": "wireshark"})
    assert [word for word in (b"wireshark", b"quokka title", b"zebu title") if word in on_disk(home)] == [b"zebu title"]


async def test_a_forgotten_app_leaves_lulls_reports_and_its_habits_too(live, home):
    for app, minutes in [("Code.exe", 20), ("Slack.exe", 3)] * 2:
        for _ in range(minutes * 2):
            await live.api.post("/api/observer/context", json={"app": app, "idle_seconds": 0})
            await live.wait("30s")
    (review,) = (await live.api.post("/api/jobs/evening_review/run")).json()["messages"]
    await live.send("You have been in Slack for a while.", sender="strategist")
    index_some(live.hub.db)
    assert "interrupted by Slack.exe" in review["content"]
    assert "Slack.exe" in live.engine.seams.learned.habits.next_apps

    await live.api.post("/api/forget", json={"app": "slack"})

    assert "interrupted by [forgotten] (" in (await live.get(f"/api/messages/{review['id']}"))["content"]
    assert b"slack" not in on_disk(home)


@pytest.mark.parametrize(
    "what", [{}, {"since": "1h", "app": "x"}, {"since": "10/03/2026"}, {"since": "1h", "before": "2h"}]
)
async def test_an_unclear_request_forgets_nothing(live, what):
    await live.send()
    assert (await live.api.post("/api/forget", json=what)).status_code == 422
    assert len((await live.get("/api/messages"))["messages"]) == 1


def test_export_backup_forget_and_restore(server, home, tmp_path):
    home.soul.write_text("# Ada")
    server.start()
    run_lull("notify", "größe aardvark", "--urgency", "4")
    before = server.api.get("/api/messages").json()
    exported = json.loads(run_lull("export").stdout)
    assert (exported["soul"], exported["messages"][0]["history"]) == ("# Ada", before["messages"][0]["history"])

    run_lull("token", "add", "laptop")
    link = run_lull("open", "--print").stdout.strip().removeprefix(server.url)
    backup = tmp_path / "backup.zip"
    run_lull("backup", backup)
    assert sorted(zipfile.ZipFile(backup).namelist()) == ["config.toml", "lull.db", "soul.md"]
    assert backup.stat().st_mode & 0o777 == 0o600
    assert "exists already" in run_lull("backup", backup).stderr
    assert "already running" in run_lull("restore", backup).stderr
    server.stop()

    assert "--yes" in run_lull("forget", "--everything", input="").stderr
    run_lull("notify", "a kept aardvark")
    run_lull("forget", "--everything", "--yes")
    assert b"aardvark" not in on_disk(home)

    home.database.write_bytes(b"damaged")
    (cut_short := tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:2000])
    assert (run_lull("restore", cut_short).returncode, home.database.read_bytes()) == (2, b"damaged")
    assert "tokens of laptop work" in run_lull("restore", backup).stdout
    assert next(home.data_dir.glob("before-restore-*/lull.db")).read_bytes() == b"damaged"
    assert server.start().api.get("/api/messages").json() == before
    assert not server.api.get(link).cookies
