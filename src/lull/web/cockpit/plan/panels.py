"""Plan: the one thing that matters, who is waiting, the picks, the schedule and what changed. And the reviews."""

from lull import limits
from lull.features.planner.day.plan import USUAL_LENGTH, next_gap
from lull.features.planner.day.service import OPENED
from lull.runtime.topics import Topic
from lull.web.cockpit.parts import Page, Panel, Values, Visit

WAITING_SHOWN = 6

_TOPICS = (
    Topic.PLAN,
    Topic.GOALS,
    Topic.TASKS,
    Topic.CALENDARS,
    Topic.MESSAGES,
    Topic.AGENTS,
    Topic.GITHUB,
    Topic.HEALTH,
)


def _plan(visit: Visit) -> Values:
    lull, day = visit.lull, visit.lull.scheduler.day
    facts, search = day.facts(), visit.query.get("q", "")[: limits.NAME_CHARS].strip()
    waiting, gap = lull.scheduler.jobs.reporter.waiting(), next_gap(facts, USUAL_LENGTH)
    return {
        "plan": day.plan(facts, search),
        "today": facts.today,
        "search": search,
        "waiting": waiting[:WAITING_SHOWN],
        "also_waiting": waiting[WAITING_SHOWN:],
        "gap_at": gap and gap[0],
        "block": day.block,
        "problems": facts.task_problems,
        "github_problems": lull.github.problems,
        "has_tasks": bool(lull.tasks.sources),
        "has_several_lists": len({task.source for task in facts.tasks}) > 1,
        "opened": OPENED,
    }


def _agenda(visit: Visit) -> Values:
    day, reporter = visit.lull.scheduler.day, visit.lull.scheduler.jobs.reporter
    facts, since = day.facts(), reporter.last_working_day()
    return {
        "rows": day.schedule(facts),
        "problems": facts.calendar_problems,
        "changes": day.what_changed(facts),
        "since": "yesterday" if (facts.today - since).days == 1 else f"{since:%A}",
    }


def _review(visit: Visit) -> Values:
    return {"report": visit.lull.scheduler.jobs.reporter.write("review")}


def _week(visit: Visit) -> Values:
    return {"report": visit.lull.scheduler.jobs.reporter.write_week()}


PARTS: list[Page | Panel] = [
    Page("plan", "Plan", "calendar", 15, tab="Your day"),
    Page("plan/review", "Review", order=10),
    Page("plan/week", "Week's review", order=20),
    Panel("plan", "plan", "plan/plan.html", _plan, _TOPICS),
    Panel("agenda", "plan", "plan/agenda.html", _agenda, _TOPICS, aside=True),
    Panel("review", "plan/review", "plan/review.html", _review, (Topic.GOALS, Topic.TASKS, Topic.GIT)),
    Panel("week-review", "plan/week", "plan/review.html", _week, (Topic.GOALS, Topic.TASKS, Topic.GIT)),
]
