"""Facts for the rules and the reports, and a way to live through days with a running Lull."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from lull.core.draft import LULL
from lull.core.events import Observed, Tick
from lull.core.vocabulary import CalendarEvent, EventKind, Situation, State
from lull.features.assistant.memory.store import Memory
from lull.features.goals.pace import assess
from lull.features.goals.store import Goal, ProgressEntry
from lull.features.planner.advice.facts import Facts
from lull.runtime.hub import play_until
from lull.settings.schema import Settings
from lull.store.messages import list_messages
from lull.text import parse_duration
from tests.support.calendars import calendar, meeting_at

BERLIN = ZoneInfo("Europe/Berlin")
DAYS = {name: date(2026, 3, 23 + n) for n, name in enumerate(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])}
"""The clocks go forward on that Sunday."""


def day(text):
    return DAYS.get(text) or date.fromisoformat(text)


def at(text):
    """`Tue 10:00` or `2026-03-01 10:00` in Berlin. A time alone is on Tuesday."""
    which, _, time = text.rpartition(" ")
    return datetime.fromisoformat(f"{day(which or 'Tue')}T{time}").replace(tzinfo=BERLIN).timestamp()


def event(title, start, length="30m", kind=EventKind.MEETING, **fields):
    return CalendarEvent(title, at(start), at(start) + parse_duration(length), kind, **fields)


def note(text, when="Mon 15:00", about=""):
    return Memory(1, at(when), text, about, "note", frozenset())


def assessment(title, now="10:00", added="Mon 09:00", due=None, steps=(), **fields):
    """`steps` are pairs of a time and an amount."""
    entries = [ProgressEntry(at(when), amount, True) for when, amount in steps]
    fields = {"id": 1, "level": "weekly", "logged": sum(entry.amount for entry in entries), **fields}
    advanced_at = max((entry.at for entry in entries), default=None)
    goal = Goal(title, created_at=at(added), due_date=due and day(due), advanced_at=advanced_at, **fields)
    return assess(goal, entries, at(now), BERLIN)


def facts(now="10:00", app="Code", settings=None, seen=None, **fields):
    """The user is typing in `app`, unless `seen` says otherwise of the situation."""
    situation = {"state": State.AVAILABLE, "desk": "local", "input_at": at(now), "app": app, **(seen or {})}
    settings = Settings(timezone="Europe/Berlin", calendars=[{"url": "work.ics"}], **(settings or {}))
    return Facts(at(now), settings, Situation(cause="", **situation), **{"last_interaction": at(now), **fields})


def set_up(home, *meetings, config=""):
    """A home in Berlin with these meetings, each a title, a start and its minutes."""
    home.config.write_text(
        f'timezone = "Europe/Berlin"\n{config}\n' + '[[calendars]]\nurl = "work.ics"\n' * bool(meetings)
    )
    write_calendar(home, *meetings)


def write_calendar(home, *meetings):
    events = [meeting_at(title, at(start), minutes) for title, start, minutes in meetings]
    unique = [[f"UID:{n}" if line.startswith("UID:") else line for line in lines] for n, lines in enumerate(events)]
    (home.config_dir / "work.ics").write_bytes(calendar(*unique))


async def jump(live, until):
    """As after a suspend: nothing at all happens in between."""
    live.clock.time = at(until)
    live.hub.tell(Tick())
    await live.lull.scheduler.settle()


async def spend(live, until, step="1m", **report):
    """With a report, a sensor sends it at each step."""
    while True:
        if report:
            live.hub.tell(Observed(**{"idle_seconds": 0, "locked": False, "in_call": False, **report}))
        await live.lull.scheduler.settle()
        if live.clock.time >= at(until):
            return await play_until(live.hub, live.clock, live.clock.time)
        await play_until(live.hub, live.clock, min(at(until), live.clock.time + parse_duration(step)))


def said(live, title=None):
    """What Lull has said by itself, oldest first."""
    messages = reversed(list_messages(live.hub.db, 1000, sender=LULL))
    return [message for message in messages if title in (None, message.title)]


async def add_goal(live, title, **fields):
    answer = await live.api.post("/api/goals", json={"title": title, **fields})
    assert answer.status_code == 200, answer.text
    return answer.json()


async def run_job(live, name):
    answer = await live.api.post(f"/api/jobs/{name}/run")
    assert answer.status_code == 200, answer.text
    return answer.json()["messages"]
