"""A marker in every kind of user data: each means of forgetting takes its own, from every file, and no others."""

import json
import os
import pty
import subprocess

import pytest

from lull.core.events import Observed
from lull.features.assistant.memory import store as memories
from lull.features.planner.reports import service as reports
from lull.store.messages import find_message
from lull.store.search import index_some
from tests.support.ambient import report
from tests.support.assistant import chat, post
from tests.support.forgetting import on_disk
from tests.support.git import commit, repository
from tests.support.model_server import Failure, ModelServer
from tests.support.planning import add_goal, at, jump, run_job, said, set_up, spend
from tests.support.servers import LULL, receive, run_lull, running_lull, soon

PERIOD = {"since": "2026-03-24 10:00", "before": "2026-03-24 11:00"}
KINDS = ("meeting", "app", "title", "message", "note", "heading", "question", "fact", "outbox")
INSIDE, OUTSIDE = ({f"{when}{kind}" for kind in KINDS} for when in ("secret", "plain"))


def markers(home):
    found = on_disk(home)
    return {marker for marker in INSIDE | OUTSIDE if marker.encode() in found}


async def an_hour(live, model, name, start, end):
    await jump(live, start)
    await live.send(f"{name}message " + "goes on and on " * 20, urgency=1)
    note = await post(live, "/api/memories", text=f'{name}note: "quoted",\n  and long. ' * 30, about=f"{name}heading")
    model.script("Noted.")
    await chat(live, f"{name}question")
    memories.add_memory(live.hub.db, live.clock.time, f"{name}fact", source="chat")
    live.hub.home.outbox.mkdir(exist_ok=True)
    (kept := live.hub.home.outbox / f"{name}.refused").write_text(f"{name}outbox")
    os.utime(kept, (live.clock.time, live.clock.time))
    await spend(live, end, app=f"{name}app", title=f"{name}title")
    live.hub.tell(Observed(app="Code", title="main.py", idle_seconds=0))
    return note


@pytest.fixture
async def day(home, monkeypatch):
    """The secret hour is from ten to eleven. Reports, a chat answer and the model's log quote it before and after."""
    monkeypatch.setattr(reports, "NARRATIVE_WAITED_FOR_IF_ASKED", 60)
    with ModelServer() as model:
        config = f"""privacy.store_titles = true
            llm = {{base_url = "{model.url}", main_model = "big"}}
            jobs.strategist_tick.enabled = false
            jobs.memory_consolidation.enabled = false
            jobs.daily_briefing.enabled = false
            jobs.evening_review.enabled = false"""
        set_up(home, ("secretmeeting", "10:15", 30), ("plainmeeting", "12:15", 30), config=config)
        model.default = "A model's retelling."
        async with running_lull(home, at("Mon 18:00")) as live:
            await live.lull.calendars.scan()
            await run_job(live, "evening_review")
            await jump(live, "08:00")
            await run_job(live, "daily_briefing")
            await live.send("waits through the meeting", urgency=3)
            live.note = await an_hour(live, model, "secret", "10:00", "11:00")
            await an_hour(live, model, "plain", "12:00", "13:00")
            model.script("You had secretmeeting, in secretapp.")
            await chat(live, "What did I do?")
            await run_job(live, "evening_review")
            live.hub.checkpoint()
            index_some(live.hub.db)
            assert markers(home) == INSIDE | OUTSIDE
            live.model = model
            yield live


@pytest.fixture(autouse=True)
def _calendar_outside_the_home(home, tmp_path, monkeypatch):
    """The user's own calendar file is not Lull's to change."""
    home.config_dir.joinpath("work.ics").symlink_to(tmp_path / "work.ics")


async def forget(live, **what):
    plan = await post(live, "/api/forget/preview", **what)
    done = await post(live, "/api/forget", **plan["request"])
    assert done["erases"] == plan["erases"]
    return plan


async def test_a_period_goes_with_its_quotes_and_the_reports_stay(day, home):
    await post(day, "/api/forget/preview", **PERIOD)
    assert markers(home) == INSIDE | OUTSIDE

    plan = await forget(day, **PERIOD)
    await day.lull.calendars.scan()
    await spend(day, "13:05")
    day.hub.checkpoint()

    assert markers(home) == OUTSIDE
    assert {"1 note", "2 chat messages", "1 event in Lull's copy of your calendar: “secretmeeting”"} <= {
        *plan["erases"]
    }
    before, after = said(day, "Evening review")
    assert "([forgotten]; 12:15 plainmeeting)" in before.content
    assert "- 10:15 — [forgotten]\n- 12:15 — plainmeeting" in said(day, "Morning briefing")[0].content
    assert "plainnote" in after.content
    assert "retelling" not in after.content


async def test_an_app_goes_with_its_titles_and_nothing_else(day, home):
    calls = len((await day.get("/api/model", limit=50))["calls"])
    await forget(day, app="SecretApp")
    assert markers(home) == (INSIDE | OUTSIDE) - {"secretapp", "secrettitle"}
    assert sum(bool(call["request"]) for call in (await day.get("/api/model", limit=50))["calls"]) == calls


async def test_titles_go_and_apps_stay(day, home):
    await forget(day, titles=True)
    assert markers(home) == (INSIDE | OUTSIDE) - {"secrettitle", "plaintitle"}


async def test_a_deleted_note_leaves_what_quoted_it(day, home):
    await day.api.delete(f"/api/memories/{day.note['id']}")
    assert markers(home) == (INSIDE | OUTSIDE) - {"secretnote", "secretheading"}


async def test_a_jobs_result_and_a_servers_error_lose_their_quotes(day, home):
    async def result():
        return {job["name"]: job["last_result"] for job in (await day.get("/api/jobs"))["jobs"]}["strategist_tick"]

    day.model.default = Failure(400, "cannot read secretmeeting or plainmeeting")
    await run_job(day, "strategist_tick")
    await chat(day, "Why not?")
    assert "secretmeeting" in await result()
    assert "secretmeeting" in day.hub.db.value("SELECT failure FROM chat_messages ORDER BY id DESC")

    plan = await forget(day, **PERIOD)
    assert "what is quoted of it in 1 result of a job" in plan["erases"]
    assert "cannot read [forgotten] or plainmeeting" in await result()
    assert markers(home) == OUTSIDE
    assert "secretmeeting" not in str(day.hub.health.all())

    await forget(day, since="2026-03-24 12:55")
    assert await result() == "Forgotten"


async def test_a_bundles_headline_quotes_nothing_and_so_is_not_redacted(home):
    set_up(home, ("secretmeeting", "10:00", 30))
    async with running_lull(home, at("09:59")) as live:
        await live.lull.calendars.scan()
        screen = live.screen()
        await spend(live, "10:05", app="Things")
        await live.send("one"), await live.send("two")
        await spend(live, "10:40", app="Things")
        assert screen.popups[-1].title == "2 things while you were in a meeting"

        await forget(live, app="Things")
        assert live.hub.db.value("SELECT headline FROM deliveries ORDER BY at DESC") == screen.popups[-1].title
        await forget(live, since="2026-03-24 10:00")
        assert live.hub.db.value("SELECT count(*) FROM deliveries WHERE at >= ?", (at("10:00"),)) == 0


async def test_everything_goes(day, home):
    await forget(day, everything=True)
    await day.lull.calendars.scan()
    assert markers(home) == set()


async def test_an_unknown_app_is_an_error_that_names_the_near_one(day, home):
    for route in ("/api/forget/preview", "/api/forget"):
        answer = await day.api.post(route, json={"app": "secretap"})
        assert (answer.status_code, answer.json()["detail"].endswith("Did you mean “secretapp”?")) == (422, True)
    assert markers(home) == INSIDE | OUTSIDE


async def test_nothing_goes_if_the_plan_has_changed_since_the_preview(live):
    await live.send("one", urgency=1)
    plan = await post(live, "/api/forget/preview", since="1h")
    await live.send("two", urgency=1)
    assert (await live.api.post("/api/forget", json=plan["request"])).status_code == 422
    assert len((await live.get("/api/messages"))["messages"]) == 2


async def test_a_relative_period_starts_where_the_preview_said(live):
    await live.send("at the very start", urgency=1)
    await live.wait("10m")
    plan = await post(live, "/api/forget/preview", since="10m")
    assert plan["question"].startswith("Forgetting Tue 10 Mar 2026, 10:00 to now erases:\n- 1 message (1 still held)")
    await live.wait("1m")
    assert "1 message" in (await post(live, "/api/forget", **plan["request"]))["done"]


async def test_ten_minutes_take_no_habit_no_known_place_and_no_reminder(home):
    set_up(home)
    async with running_lull(home, at("09:00")) as live:
        await report(live, network="wifi:77c2")
        reminder = await post(live, "/api/reminders", content="call the dentist", when="in 5 hours")
        for minute in range(6, 60, 6):
            await spend(live, f"09:{minute:02}", app="Code" if minute % 12 else "Mail")
            await report(live, network="wifi:77c2")
        habits, places = live.engine.seams.learned.habits.apps(), set(live.lull.ambient.knowledge.places.known)
        assert (habits, len(places)) == ({"Code", "Mail"}, 1)

        plan = await forget(live, since="2026-03-24 09:00", before="2026-03-24 09:10")

        assert plan["keeps"] == ["1 pending reminder that you set or snoozed"]
        assert find_message(live.hub.db, reminder["id"]).status == "held"
        assert live.engine.seams.learned.habits.apps() == habits
        assert set(live.lull.ambient.knowledge.places.known) == places


async def test_one_meeting_of_a_series_is_redacted_on_its_own_day(home):
    set_up(home, *[("Standup", f"{day} 10:00", 15) for day in ("Mon", "Tue", "Thu")])
    async with running_lull(home, at("Mon 07:00")) as live:
        await live.lull.calendars.scan()
        for when in ("Mon 08:00", "Tue 08:00", "Wed 08:00"):
            await jump(live, when)
        await forget(live, **PERIOD)
        await jump(live, "Thu 08:00")
        listed = ["Standup" in report.content for report in said(live, "Morning briefing")]
        assert listed == [True, False, False, True]


async def test_a_meeting_that_only_an_old_briefing_remembers_is_redacted(home):
    set_up(home, ("secretmeeting", "10:15", 30))
    async with running_lull(home, at("07:00")) as live:
        await live.lull.calendars.scan()
        await jump(live, "08:00")
        await jump(live, "2026-04-20 07:00")
        await live.lull.calendars.scan()
        assert markers(home) == {"secretmeeting"}
        await forget(live, **PERIOD)
        assert markers(home) == set()


async def test_a_meeting_in_progress_loses_its_name_and_still_holds_messages_after_a_restart(home):
    set_up(home, ("secretmeeting", "10:00", 60))
    async with running_lull(home, at("09:58")) as live:
        await live.lull.calendars.scan()
        await spend(live, "10:20", app="Code")
        await forget(live, since="30m")
    async with running_lull(home, at("10:21")) as live:
        await live.lull.calendars.scan()
        await spend(live, "10:25", app="Code")
        assert live.hub.engine.situation.state == "in_meeting"
    assert markers(home) == set()


async def test_the_command_lists_what_would_go_and_works_without_a_server(home):
    set_up(home, ("secretmeeting", "10:15", 30))
    async with running_lull(home, at("10:00")) as live:
        await live.lull.calendars.scan()
        await add_goal(live, "Taxes")
        await live.send("secretmessage", urgency=5)
    period = ("--since", PERIOD["since"], "--before", PERIOD["before"])
    asked = run_lull("forget", *period, input="")
    assert (asked.returncode, markers(home)) == (2, {"secretmeeting", "secretmessage"})
    assert "“secretmeeting”" in asked.stdout
    assert "Forgot " in run_lull("forget", *period, "--yes").stdout
    assert markers(home) == set()


def at_a_terminal(typed, *arguments):
    keyboard, terminal = pty.openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal) as stdin:
        keys.write(typed)
        return subprocess.run([*LULL, *arguments], stdin=stdin, capture_output=True, text=True, timeout=60)


async def test_a_terminal_is_asked_and_anything_but_yes_erases_nothing(home):
    async with running_lull(home) as live:
        await live.send("secretmessage")
    for typed in (b"\n", b"\x04"):
        declined = at_a_terminal(typed, "forget", "--everything")
        assert "- 1 message" in declined.stdout
        assert declined.stdout.endswith("Nothing was erased.\n")
        assert (declined.returncode, markers(home)) == (130, {"secretmessage"})
    assert at_a_terminal(b"y\n", "forget", "--everything").returncode == 0
    assert markers(home) == set()


def test_a_goal_is_deleted_at_a_terminal_only_after_a_yes(server):
    server.start().api.post("/api/goals", json={"title": "Taxes"})
    assert "This deletes “Taxes”" in at_a_terminal(b"n\n", "goal", "delete", "1").stdout
    assert server.api.get("/api/goals/1").status_code == 200
    assert "Deleted Taxes." in at_a_terminal(b"y\n", "goal", "delete", "1").stdout
    assert server.api.get("/api/goals/1").status_code == 404


@pytest.mark.parametrize(
    ("period", "named"),
    [
        ({"before": "6m"}, "all before Tue 10 Mar 2026, 09:54, which is only 6 minutes ago,"),
        ({"before": "6 months"}, "all before Mon 8 Sep 2025, 10:00"),
        ({"since": "2027-01-01"}, "all from Fri 1 Jan 2027, 00:00 on"),
    ],
)
async def test_the_question_names_the_period_as_it_was_read(live, period, named):
    assert (await post(live, "/api/forget/preview", **period))["question"].startswith(f"Forgetting {named} erases:")


async def test_a_commit_of_the_period_leaves_the_review(home, tmp_path):
    repo = repository(tmp_path / "app")
    commit(repo, "secretfact", at=at("10:30"))
    commit(repo, "plainfact", at=at("12:30"))
    set_up(home, config=f"git.repos = [{json.dumps(str(repo))}]")
    async with running_lull(home, at("18:00")) as live:
        await live.lull.git.look()
        await run_job(live, "evening_review")
        live.hub.checkpoint()
        assert markers(home) == {"secretfact", "plainfact"}
        await forget(live, **PERIOD)
        assert markers(home) == {"plainfact"}


async def test_forgetting_part_of_a_bundle_in_flight_does_not_repeat_the_rest(live, home):
    await live.send("secretmessage", urgency=1)
    await live.wait("10m")
    async with live.socket() as socket:
        await socket.send(json.dumps({"type": "hello", "device": "local", "can_show": True}))
        await soon(lambda: live.lull.delivery.channels)
        kept = await live.send("plainmessage", urgency=4)
        bundle = await receive(socket, "proactive_bundle")
        await forget(live, before="5m")
        await socket.send(json.dumps({"type": "ack", "delivery_id": bundle["delivery_id"]}))
        await soon(lambda: not live.engine.held)
        await live.wait("3m")
    assert find_message(live.hub.db, kept["id"]).delivery_id == bundle["delivery_id"]
    assert markers(home) == {"plainmessage"}


async def test_minutes_that_may_mean_months_erase_no_earlier_day_unasked(live):
    await live.send("last week's")
    await live.wait("7d")
    refused = await live.api.post("/api/forget", json={"before": "6m"})
    assert "Write 6min or 6mo" in refused.json()["detail"]
    assert (await post(live, "/api/forget", since="30m", before="6m"))["erases"] == ["that part of the timeline"]
    assert (await post(live, "/api/forget", before="6mo"))["erases"] == []
    assert "1 message" in (await post(live, "/api/forget", before="6min"))["erases"]
