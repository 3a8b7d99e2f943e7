import asyncio
import json
import subprocess
import threading
from datetime import date

import pytest

from lull.errors import LullError
from lull.features.assistant.llm.disclosure import Disclosure
from lull.features.calendars import setup
from lull.features.calendars.source import Source
from lull.features.tasks import files
from lull.features.tasks.sources import configured
from lull.features.tasks.taskwarrior import read_taskwarrior
from lull.settings.file import load_settings
from tests.support.assistant import post
from tests.support.forgetting import on_disk
from tests.support.model_server import ModelServer
from tests.support.planning import BERLIN, at, jump, run_job, said, set_up, spend
from tests.support.radicale import PASSWORD, radicale
from tests.support.servers import run_lull, running_lull, soon

NO_REPORTS = "jobs.daily_briefing.enabled = false\njobs.evening_review.enabled = false\n"
LIST = """\
- [ ] Send the invoice 📅 2026-03-24
- [ ] Book the room 📅 2026-03-25
- [ ] Renew the domain 📅 2026-03-27
- [ ] From an old note 📅 2024-01-01
- [ ] Some day
- [x] Done long ago
"""


@pytest.fixture
def notes(home, tmp_path):
    (folder := tmp_path / "notes").mkdir()
    (folder / "work.md").write_text(LIST)
    set_up(home, config=f"{NO_REPORTS}tasks.files = ['{folder}']")
    return folder


async def report(live, kind, **form):
    return (await post(live, f"/api/reports/{kind}", **form))["content"]


async def test_tasks_take_part_in_the_day_and_one_that_is_ticked_off_is_in_the_review(home, notes):
    async with running_lull(home, at("09:00")) as live:
        assert (await report(live, "briefing")).splitlines()[2:] == [
            "Today's Priority:",
            "→ Send the invoice (due today)",
            "",
            "Heads up:",
            "- Book the room due tomorrow",
            "- Renew the domain due Friday (3 days)",
        ]
        await run_job(live, "goal_check")
        assert said(live, "Due today")[0].content == "Send the invoice is due today. You are free today 09:00–10:00."
        (notes / "work.md").write_text(LIST.replace("[ ] Send", "[x] Send"))
        await live.lull.tasks.look()
        await jump(live, "09:30")
        assert said(live, "Due today")[0].status == "withdrawn"
    async with running_lull(home, at("18:00")) as live:
        assert (await report(live, "review")).splitlines()[2:] == [
            "What you accomplished:",
            "- Finished Send the invoice",
            "",
            "Tomorrow preview:",
            "- Book the room: due tomorrow, suggest 09:00–10:00",
        ]


async def test_tasks_due_today_neither_echo_the_briefing_nor_break_into_a_meeting(home, notes):
    set_up(home, ("Sync", "13:00", 30), config=f"tasks.files = ['{notes}']")
    async with running_lull(home, at("08:59")) as live:
        live.screen()
        await live.lull.tasks.look()
        await spend(live, "09:02", app="Code")
        assert said(live, "Due today") == []
        await jump(live, "12:59")
        await spend(live, "13:05", app="Zoom")
        assert [message.status for message in said(live, "Due today")] == ["held"]


async def test_a_task_that_does_not_press_can_be_found_picked_and_offered_again(home, notes):
    async with running_lull(home, at("09:00")) as live:
        await live.lull.tasks.look()
        day = live.lull.scheduler.day
        (found,) = day.plan(day.facts(), search="SOME").others
        assert day.pick(found.todo.key, None).lead.todo.title == "Some day"
        await jump(live, "Wed 09:00")
        plan = day.plan(day.facts())
        assert [[entry.todo.title for entry in part] for part in (plan.left_over, plan.others)] == [
            ["Some day"],
            ["From an old note"],
        ]


async def test_a_source_that_fails_keeps_its_tasks_and_says_so(home, notes):
    async with running_lull(home, at("09:00")) as live:
        await live.lull.tasks.look()
        notes.rename(notes.with_name("moved"))
        briefing = await report(live, "briefing")
        assert "→ Send the invoice" in briefing
        assert f"There may be more to do. Tasks {notes}: No such file or directory." in briefing
    listed = run_lull("tasks", "--json")
    assert (listed.returncode, "No such file" in json.loads(listed.stdout)["problems"][0]) == (1, True)


def test_lull_tasks_lists_the_open_ones_with_no_server(home, notes):
    (notes / ".trash").mkdir()
    (notes / ".trash/old.md").write_text("- [ ] Deleted")
    (notes / "todo.txt").write_text("Call the bank due:2026-03-26")
    tasks = json.loads(run_lull("tasks", "--json").stdout)["tasks"]
    assert [(task["title"], task["due"]) for task in tasks[2:]] == [
        ("Book the room", "2026-03-25"),
        ("Call the bank", "2026-03-26"),
        ("Renew the domain", "2026-03-27"),
        ("Some day", None),
    ]
    assert (tasks[1]["source"], tasks[1]["line"]) == (str(notes / "work.md"), 1)


async def test_a_large_folder_delays_no_request_and_only_a_changed_note_is_read_again(home, notes, monkeypatch):
    for number in range(10_000):
        (notes / f"{number}.md").write_text(f"- [ ] Task {number}")
    may_read, reads, decode = threading.Event(), [], files.decode
    monkeypatch.setattr(files, "decode", lambda data: (reads.append(data), may_read.wait(60), decode(data))[2])
    async with running_lull(home, at("09:00")) as live:
        await soon(lambda: reads)
        await live.send("Answered while the first note is being read")
        assert "Not read yet" in live.lull.tasks.problems[0]
        may_read.set()
        await live.lull.tasks.look()
        assert (len(reads), len(live.lull.tasks.open())) == (10_001, 10_005)
        (notes / "7.md").write_text("- [x] Task 7")
        await live.lull.tasks.look()
        assert reads[10_001:] == [b"- [x] Task 7"]


async def test_the_strategist_is_told_the_pressing_tasks_and_a_remote_model_none(home, notes):
    with ModelServer() as model:
        home.config.write_text(home.config.read_text() + f'llm = {{base_url = "{model.url}", main_model = "big"}}')
        async with running_lull(home, at("09:00")) as live:
            await live.lull.tasks.look()
            await run_job(live, "strategist_tick")
            prompt = json.dumps(model.requests[0])
            assert ("Send the invoice" in prompt, "Some day" in prompt) == (True, False)
            for kind in ("briefing", "review"):
                gist = live.lull.scheduler.jobs.reporter.write(kind).for_model
                assert "invoice" not in Disclosure(frozenset()).quote(gist)


async def test_forgetting_a_day_takes_what_was_finished_on_it_out_of_later_reports(home, notes):
    home.config.write_text(home.config.read_text().replace("jobs.evening_review.enabled = false", ""))
    (notes / "work.md").write_text("- [ ] See the secretlawyer")
    async with running_lull(home, at("Mon 10:00")) as live:
        await live.lull.tasks.look()
        (notes / "work.md").write_text("- [x] See the secretlawyer")
        await live.lull.tasks.look()
        await jump(live, "08:00")
        assert "Finished See the secretlawyer" in (await run_job(live, "daily_briefing"))[0]["content"]
        await post(live, "/api/forget", since="2026-03-23 00:00", before="2026-03-24 00:00")
        assert b"secretlawyer" not in on_disk(home)
        assert "secretlawyer" not in await report(live, "review", week=True)


@pytest.mark.needs("task")
async def test_taskwarrior_is_read_and_left_as_it_is(tmp_path, monkeypatch):
    for name, value in {
        "HOME": tmp_path,
        "TASKRC": tmp_path / "rc",
        "TASKDATA": tmp_path / "data",
        "TZ": "UTC",
    }.items():
        monkeypatch.setenv(name, str(value))
    with pytest.raises(LullError, match="Check that `task export` works"):
        await read_taskwarrior(at("10:00"), BERLIN)
    (tmp_path / "rc").write_text("json.array=0\n")
    for command in (
        "add Send the café invoice due:2037-01-10T23:30:00Z priority:H",
        "add File it depends:1",
        "add Hidden wait:2037-01-01",
        "add Deleted",
        "add Finished",
        "rc.confirmation=0 4 delete",
        "/Finished/ done",
    ):
        await asyncio.to_thread(subprocess.run, ["task", *command.split()], check=True, capture_output=True)
    stored = {path: path.read_bytes() for path in (tmp_path / "data").glob("*.data")}
    reading = await read_taskwarrior(at("10:00"), BERLIN)
    assert {(t.title, t.due, t.is_important, t.is_blocked, bool(t.done_on)) for t in reading.tasks} == {
        ("Send the café invoice", date(2037, 1, 11), True, False, False),
        ("File it", None, False, True, False),
        ("Finished", None, False, False, True),
    }
    assert stored == {path: path.read_bytes() for path in (tmp_path / "data").glob("*.data")}


async def test_the_task_lists_of_a_caldav_account_are_read(home, tmp_path):
    todos = [
        "SUMMARY:Send the invoice\\, twice\nDUE:20260324T233000Z\nPRIORITY:1",
        "SUMMARY:Book the room\nDUE;VALUE=DATE:20260326",
        "SUMMARY:Finished\nSTATUS:COMPLETED\nCOMPLETED:20260323T100000Z",
        "SUMMARY:Finished long ago\nSTATUS:COMPLETED\nCOMPLETED:20250323T100000Z",
        "SUMMARY:Cancelled\nSTATUS:CANCELLED",
        # As Thunderbird ticks off one time of a series.
        "SUMMARY:Timesheet\nDTSTART:20260105T090000Z\nDUE:20260109T150000Z\nRRULE:FREQ=WEEKLY\nEND:VTODO\nBEGIN:VTODO\n"
        "UID:5\nSUMMARY:Timesheet\nRECURRENCE-ID:20260316T090000Z\nSTATUS:COMPLETED\nCOMPLETED:20260320T100000Z",
        "SUMMARY:Rent\nDTSTART;VALUE=DATE:20251020\nRRULE:FREQ=MONTHLY",
        "SUMMARY:Course\nDTSTART;VALUE=DATE:20260302\nRRULE:FREQ=WEEKLY;COUNT=2\nEXDATE;VALUE=DATE:20260302,20260309",
    ]
    only_tasks = """<mkcalendar xmlns="urn:ietf:params:xml:ns:caldav" xmlns:d="DAV:"><d:set><d:prop>
        <supported-calendar-component-set><comp name="VTODO"/></supported-calendar-component-set>
        </d:prop></d:set></mkcalendar>"""
    with radicale(tmp_path) as server:
        server.request("MKCALENDAR", "/kim/tasks/", content=only_tasks).raise_for_status()
        for uid, todo in enumerate(todos):
            text = f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:t\nBEGIN:VTODO\nUID:{uid}\n{todo}\nEND:VTODO\nEND:VCALENDAR\n"
            server.put(f"/kim/tasks/{uid}.ics", content=text).raise_for_status()
        set_up(home, config=NO_REPORTS)
        setup.save(home, Source("work", str(server.base_url), "caldav", "kim", PASSWORD), overwrite=False)
        (account,) = configured(home, load_settings(home))
        await account.refresh(at("10:00"), {})
        assert account.describe(date(2026, 3, 24)) == "4 open tasks."
    await account.refresh(at("10:15"), {})
    assert account.problem
    assert {(t.title, t.due, t.is_important, t.done_on) for t in account.tasks} == {
        ("Send the invoice, twice", date(2026, 3, 25), True, None),
        ("Book the room", date(2026, 3, 26), False, None),
        ("Finished", None, False, date(2026, 3, 23)),
        ("Timesheet", None, False, date(2026, 3, 20)),
        ("Timesheet", date(2026, 3, 27), False, None),
        ("Rent", date(2026, 3, 20), False, None),
    }
