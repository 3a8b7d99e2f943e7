"""What happens in the invented week. Today is its Thursday, and the days before are variations on it."""

import random
from collections.abc import Iterator
from datetime import UTC, date, timedelta, tzinfo
from itertools import pairwise
from typing import NamedTuple

from lull.core.days import instant_on
from lull.core.draft import Draft
from lull.core.events import Committed, Observed
from lull.features.agents.runs import AgentReport
from lull.features.github.search import Concern, Reason, SearchResult
from lull.features.goals.forms import NewGoal
from lull.settings.fields import parse_time
from lull.times.instants import moment_at

REPORT_EVERY = 30


class Progress(NamedTuple):
    goal: str
    amount: float


class Ticked(NamedTuple):
    task: str


class Picked(NamedTuple):
    title: str
    hours: float


Happening = tuple[float, Observed | Committed | Draft | AgentReport | Progress | Ticked | Picked | SearchResult]

_APPS = {
    "mail": ["Mail", "Slack", "Firefox"],
    "code": ["Code"] * 6 + ["Terminal"] * 2,
    "review": ["Firefox", "Firefox", "Code", "Slack"],
    "write": ["Notes"],
    "call": ["Zoom"],
}
_MORNING = "08:40 mail, 09:00 code, 09:30 call, 09:45 review, 10:05 code, 12:15 out, 13:00 mail, 13:15 "
_ROUTINES = [
    _MORNING + "call, 14:45 review, 15:20 code, 17:10 out",
    _MORNING + "code, 15:40 mail, 16:00 code, 17:50 out",
    _MORNING + "review, 14:00 call, 15:00 mail, 15:30 call, 16:30 review, 17:00 out",
    _MORNING + "code, 15:00 call, 15:45 mail, 16:00 write, 17:00 review, 17:30 out",
    _MORNING + "write, 15:30 review, 16:30 mail, 17:00 out",
]
_EVENTS = [
    [("13:15", "14:45", "Quarter planning")],
    [("16:00", "17:30", "Focus time")],
    [("14:00", "15:00", "Customer call"), ("15:30", "16:30", "Incident review")],
    [("15:00", "15:45", "Design review"), ("16:00", "17:00", "Focus time")],
    [("11:00", "12:00", "Release planning")],
]
_COMMITS = ["10:52", "11:48", "14:52"]
_CHECKOUT, _RUNNING, _TALK = "Ship the new checkout", "Run three times a week", "Write the conference talk"
_PROGRESS = [("11:49", _CHECKOUT, 1), ("12:50", _RUNNING, 1)]
_TASKS = {
    # Each with the days from Monday until it is due.
    "Send the quarter's estimates": 0,
    "Answer the security questionnaire": 2,
    "Add an error state for declined cards": 3,
    "Write the release notes": 4,
    "Renew the staging certificate": 8,
    "Tidy the billing fixtures": None,
    "Read up on idempotency keys": None,
}
_ESTIMATES, _QUESTIONNAIRE, _ERROR_STATE, _NOTES, *_ = _TASKS
_PLANS: list[list[tuple[str, Ticked | Picked]]] = [
    [("08:50", Picked(_ESTIMATES, 1)), ("08:50", Picked(_CHECKOUT, 3)), ("15:10", Ticked(_ESTIMATES))],
    [("08:50", Picked(_CHECKOUT, 4)), ("08:50", Picked(_QUESTIONNAIRE, 2))],
    [("08:50", Picked(_QUESTIONNAIRE, 2)), ("08:50", Picked(_TALK, 2)), ("13:50", Ticked(_QUESTIONNAIRE))],
    [("08:50", Picked(_ERROR_STATE, 1)), ("08:50", Picked(_NOTES, 1)), ("16:50", Ticked(_ERROR_STATE))],
    [("08:50", Picked(_NOTES, 1)), ("14:30", Ticked(_NOTES))],
]
_THURSDAYS_RUNS = [
    ("13:58", AgentReport(agent="codex", run="docs", project="site", event="blocked", text="Replace the old guide?")),
    ("15:50", AgentReport(agent="codex", run="docs", event="running")),
    ("14:09", AgentReport(agent="claude-code", run="refunds", project="shop", event="running")),
    ("14:43", AgentReport(agent="claude-code", run="refunds", event="finished", text="Refunds round to the cent now.")),
    ("14:53", AgentReport(agent="claude-code", run="refunds", event="running")),
]
_AGENT_RUNS = {
    2: [
        ("17:20", AgentReport(agent="codex", run="deps", project="api", event="finished", text="Upgraded, and green."))
    ],
    3: _THURSDAYS_RUNS,
}
_MESSAGES = [
    ("08:48", "backup", 1, None, "The nightly backup finished: 41 GB in 12 minutes."),
    ("09:33", "ci", 3, "Tests passed on main", "All 1,204 tests passed in 6m 12s."),
    ("09:37", "reviews", 2, "Review requested", "Retry failed webhooks with backoff (+84 −12)."),
    ("09:41", "deps", 2, None, "Three dependencies have new minor versions."),
    ("10:21", "agent", 3, "The refactoring is done", "The billing module is split in three, and its tests pass."),
    ("11:10", "ci", 3, "Preview is ready", "The branch checkout-v2 is deployed for review."),
    ("11:31", "cron", 2, None, "The weekly usage report is ready."),
    ("12:28", "reviews", 3, "Your change was approved", "Cache the price list: approved, with one comment."),
    ("12:41", "deps", 1, None, "The lock file was refreshed."),
    ("13:37", "monitor", 4, "Disk is 91% full", "The build server has 18 GB left."),
    ("14:04", "agent", 3, "The migration is written", "It adds two indexes and is ready for your review."),
    ("14:12", "reviews", 2, "Two new comments", "On “Cache the price list”, about expiry and naming."),
    ("14:16", "chat", 2, "#payments", "Can the new checkout go out on Monday?"),
    ("14:19", "ci", 3, "Build passed", "checkout-v2 built in 4m 40s, with no new warnings."),
    ("15:08", "ci", 3, "A flaky test failed", "test_refund_rounding failed once, and passed on retry."),
    ("15:21", "monitor", 5, "Checkout is failing", "12% of payments have failed in the last five minutes."),
    ("15:33", "monitor", 3, "Checkout has recovered", "No payment has failed for ten minutes."),
    ("16:14", "agent", 3, "The docs are updated", "Four pages now describe the new checkout."),
    ("16:40", "cron", 2, None, "A certificate expires in 14 days."),
]


def happenings(day: date, zone: tzinfo, is_today: bool) -> list[Happening]:
    """Oldest first. The same weekday always gives the same day."""
    chance = random.Random(day.weekday())
    messages = _MESSAGES if is_today else chance.sample(_MESSAGES, chance.randint(9, 16))
    drafts: list[Happening] = [
        (_at(day, zone, at), Draft(sender=sender, urgency=urgency, title=title, content=content))
        for at, sender, urgency, title, content in messages
    ]
    commits: list[Happening] = [(_at(day, zone, at), Committed("shop")) for at in _COMMITS]
    steps = _PROGRESS if day.weekday() % 2 else _PROGRESS[:1]
    progress: list[Happening] = [(_at(day, zone, at), Progress(goal, amount)) for at, goal, amount in steps]
    runs: list[Happening] = [(_at(day, zone, at), report) for at, report in _AGENT_RUNS.get(day.weekday(), ())]
    plans: list[Happening] = [(_at(day, zone, at), step) for at, step in _PLANS[day.weekday()]]
    asked_at = _at(day, zone, "13:20")
    review = Concern(Reason.REVIEW, "shop#412", "Validate the postcode", "https://git.example/412", asked_at)
    reviews: list[Happening] = [(asked_at, SearchResult([review], 1, is_whole=True))] if is_today else []
    everything = [*_reports(day, zone, chance), *drafts, *commits, *progress, *runs, *plans, *reviews]
    return sorted(everything, key=lambda entry: entry[0])


def checklist(monday: date) -> str:
    dues = ("" if days is None else f" 📅 {monday + timedelta(days=days)}" for days in _TASKS.values())
    return "".join(f"- [ ] {title}{due}\n" for title, due in zip(_TASKS, dues, strict=True))


def goals(monday: date) -> list[NewGoal]:
    began, due = monday - timedelta(days=7), monday + timedelta(days=11)
    return [
        NewGoal(title=_CHECKOUT, start_date=began, due_date=due, target=16, progress=6, unit="tasks"),
        NewGoal(title=_RUNNING, target=3, unit="runs", repeat="weekly"),
        NewGoal(title=_TALK, start_date=began, due_date=due + timedelta(days=14), target=30, progress=9, unit="slides"),
    ]


def calendar(monday: date, zone: tzinfo) -> str:
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:Lull demo"]
    for ahead, events in enumerate(_EVENTS):
        day = monday + timedelta(days=ahead)
        for *times, title in [("09:30", "09:45", "Stand-up"), *events]:
            start, end = (f"{moment_at(_at(day, zone, at), UTC):%Y%m%dT%H%M%SZ}" for at in times)
            link = [] if title == "Focus time" else ["CONFERENCE;VALUE=URI:https://meet.example/demo"]
            lines += ["BEGIN:VEVENT", f"UID:{start}", f"DTSTART:{start}", f"DTEND:{end}", f"SUMMARY:{title}", *link]
            lines.append("END:VEVENT")
    return "\r\n".join([*lines, "END:VCALENDAR", ""])


def _reports(day: date, zone: tzinfo, chance: random.Random) -> Iterator[Happening]:
    routine = [entry.split() for entry in _ROUTINES[day.weekday()].split(",")]
    for (start, doing), (end, _) in pairwise(routine):
        app = None
        for at in range(int(_at(day, zone, start)), int(_at(day, zone, end)), REPORT_EVERY):
            if doing == "out":
                yield at, Observed(locked=True)
                continue
            if app is None or chance.random() < 0.2:
                app = chance.choice(_APPS[doing])
            yield at, Observed(app=app, idle_seconds=chance.uniform(0, 4), locked=False)
    yield _at(day, zone, routine[-1][0]), Observed(locked=True)


def _at(day: date, zone: tzinfo, clock: str) -> float:
    return instant_on(day, zone, parse_time(clock))
