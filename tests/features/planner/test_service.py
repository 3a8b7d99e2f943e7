import asyncio

import pytest

from lull.errors import LullError
from lull.features.planner import service as planner
from tests.support.planning import at, jump, run_job, said, set_up, spend
from tests.support.servers import eventually, running_lull, soon


async def jobs(live):
    return {job["name"]: job for job in (await live.get("/api/jobs"))["jobs"]}


async def test_the_six_jobs_have_their_schedules_and_models(home):
    set_up(home)
    async with running_lull(home, at("07:00")) as live:
        assert {name: (job["at"] or job["every"], job["model"]) for name, job in (await jobs(live)).items()} == {
            "memory_consolidation": (1800, "cheap"),
            "goal_check": (14400, "cheap"),
            "calendar_scan": (900, None),
            "strategist_tick": (900, "cheap"),
            "daily_briefing": ("08:00", "main"),
            "evening_review": ("21:00", "main"),
        }
        await jump(live, "07:15")
        tick = (await jobs(live))["strategist_tick"]
        assert (tick["last_run"][11:16], tick["next_run"][11:16]) == ("07:15", "07:30")
        assert tick["last_result"] == "No model is set up"
        assert (await live.api.post("/api/jobs/nap/run")).status_code == 404


async def test_the_lid_opens_at_twenty_past_eight_and_there_is_one_briefing_whatever_follows(home):
    set_up(home)
    async with running_lull(home, at("Mon 18:00")) as live:
        live.clock.time = at("08:20")
        await live.get("/api/observer/state")
        await soon(lambda: said(live))
    async with running_lull(home, at("08:25")) as live:
        for now in ("08:26", "07:50", "08:00", "12:00"):
            await jump(live, now)
        assert [message.id for message in said(live)] == ["lull-briefing-2026-03-24"]


async def test_a_crash_between_sending_and_recording_sends_no_second_briefing(home):
    set_up(home)
    async with running_lull(home, at("08:00")) as live:
        await live.lull.scheduler.settle()
        live.hub.db.execute("DELETE FROM job_days")
    async with running_lull(home, at("08:01")) as live:
        await live.lull.scheduler.settle()
        assert len(said(live)) == 1


async def test_a_job_runs_by_hand_even_if_it_is_off_or_has_run_and_that_uses_up_no_day(home):
    set_up(home, config="jobs.evening_review.enabled = false")
    async with running_lull(home, at("07:00")) as live:
        live.screen()
        (early,) = await run_job(live, "daily_briefing")
        await spend(live, "08:01", "30m")
        (again,) = await run_job(live, "daily_briefing")
        assert [message.id for message in said(live)] == [early["id"], "lull-briefing-2026-03-24", again["id"]]
        assert (await run_job(live, "evening_review"))[0]["scheduled"] == "review"


async def test_a_new_schedule_holds_without_a_restart(home):
    set_up(home)
    async with running_lull(home, at("07:10")) as live:
        await live.api.patch("/api/settings", json={"jobs": {"daily_briefing": {"at": "07:10"}}})
        await soon(lambda: said(live, "Morning briefing"))


async def test_nothing_is_written_on_a_day_out_of_office(home):
    set_up(home, ("Out of office", "00:00", 24 * 60))
    async with running_lull(home, at("08:00")) as live:
        await live.lull.scheduler.settle()
        assert said(live) == []
        assert (await jobs(live))["daily_briefing"]["last_result"] == "Skipped, as you are out of office"


async def test_a_hanging_job_holds_up_no_other_and_is_stopped_in_the_end(home, monkeypatch):
    set_up(home)
    async with running_lull(home, at("07:00")) as live:
        monkeypatch.setattr(live.lull.assistant, "strategist_tick", lambda asked: asyncio.Event().wait())
        monkeypatch.setattr(live.lull.assistant, "consolidate", lambda asked: asyncio.Event().wait())
        await live.wait("1h")
        await soon(lambda: said(live, "Morning briefing"))
        assert (await jobs(live))["strategist_tick"]["running"]
    async with running_lull(home, at("07:00")) as live:
        monkeypatch.setattr(live.lull.assistant, "strategist_tick", lambda asked: asyncio.Event().wait())
        monkeypatch.setattr(planner, "LONGEST_RUN", 0.01)
        assert await run_job(live, "strategist_tick") == []
        assert (await jobs(live))["strategist_tick"]["failed"]


@pytest.mark.parametrize("error", [LullError("The disk is full"), ZeroDivisionError()])
async def test_a_failed_briefing_is_shown_and_tried_again(home, monkeypatch, error):
    def fail():
        raise error

    set_up(home)
    async with running_lull(home, at("08:00")) as live:
        with monkeypatch.context() as patch:
            patch.setattr(live.lull.assistant, "user_name", fail)
            await spend(live, "08:02")
        assert (await jobs(live))["daily_briefing"]["failed"]
        assert live.conditions["Job daily_briefing"].level == "problem"
        await spend(live, "08:05")
        assert len(said(live, "Morning briefing")) == 1
        assert "Job daily_briefing" not in live.conditions


def test_apscheduler_wakes_a_real_server(server):
    server.home.config.write_text('[jobs.goal_check]\nevery = "1s"\n')
    server.start()
    runs = set()

    def has_run_twice():
        runs.update(
            job["last_run"] for job in server.api.get("/api/jobs").json()["jobs"] if job["name"] == "goal_check"
        )
        return len(runs - {None}) >= 2

    assert eventually(has_run_twice)
