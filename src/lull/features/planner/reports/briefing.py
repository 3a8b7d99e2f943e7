"""The morning briefing."""

from datetime import date, datetime
from functools import partial
from itertools import accumulate
from operator import attrgetter

from lull.core.days import ONE_DAY, time_of_day
from lull.core.vocabulary import CalendarEvent, EventKind
from lull.features.assistant.llm.disclosure import Private
from lull.features.assistant.memory.recall import remembered
from lull.features.goals.pace import GoalProgress
from lull.features.goals.wording import by_concern, first_few, name, say_day, say_pace, say_summary
from lull.features.planner.advice import day_plan
from lull.features.planner.advice.facts import Facts
from lull.features.planner.advice.goals import needs_attention
from lull.features.planner.advice.meetings import say_notes
from lull.features.planner.advice.modes.suggestions import suggest_mode
from lull.features.planner.reports.report import TOLD_TO_MODEL, Report, ReportSection, calendar_warnings, greet
from lull.features.planner.reports.review import DaySummary, recap
from lull.text import count

DEADLINES_WITHIN_DAYS = 7
GOALS_SHOWN = 10
EVENTS_SHOWN = 100


def write_briefing(facts: Facts, user: str | None, unreviewed: DaySummary | None = None) -> Report:
    # A timed event that is `free` was declined or marked as not busy.
    events = [e for e in day_plan.events_on(facts, facts.today) if e.kind != EventKind.FREE or e.all_day]
    active = sorted((assessment for assessment in facts.goals if assessment.status == "active"), key=by_concern)
    progress = [say_summary(assessment, facts.now, facts.zone) for assessment in active]
    priority, deadlines = _priority(facts), _deadlines(facts)
    warnings = first_few(deadlines, GOALS_SHOWN) + first_few(_clashes(facts), GOALS_SHOWN)
    suggestion = suggest_mode(facts, facts.today)
    mode = suggestion.text if suggestion else f"Staying in {facts.mode.title()} mode."
    sections = [
        ReportSection("Today's Schedule:", _schedule(facts, events)),
        ReportSection("Goal Progress:", first_few(progress, GOALS_SHOWN) or ["No open goals"]),
        ReportSection("Today's Priority:", [priority or "Nothing is pressing"], bullet="→"),
        ReportSection("Heads up:", warnings or ["No deadlines in the next week"]),
        ReportSection(f"Mode suggestion: {mode}"),
    ]
    if unreviewed and (lines := recap(unreviewed)):
        sections.append(ReportSection(_since(unreviewed.date, facts.today), lines))
    gist = {
        "events_today": [Private(day_plan.title_of(event), "events") for event in events[:TOLD_TO_MODEL]],
        "meetings_today": None if facts.calendar_problems else len(day_plan.meetings_on(facts, facts.today)),
        "notes": [remembered(notes[0], facts.zone) for notes in facts.preparation.values() if notes][:3],
        "goals": progress[:TOLD_TO_MODEL],
        "priority": priority,
        "deadlines": deadlines[:TOLD_TO_MODEL],
    }
    part_of_day = time_of_day(datetime.fromtimestamp(facts.now, facts.zone).hour)
    greeting = greet("Hello" if part_of_day == "night" else f"Good {part_of_day}", user)
    return Report("Morning briefing", greeting, sections, suggestion, gist)


def _since(day: date, today: date) -> str:
    match (today - day).days:
        case 0:
            return "Since midnight:"
        case 1:
            return "Yesterday:"
        case days if days < 7:
            return f"Since {day:%A}:"
    return f"Since {day.day} {day:%B}:"


def _schedule(facts: Facts, events: list[CalendarEvent]) -> list[str]:
    lines = first_few([_event(facts, event) for event in events], EVENTS_SHOWN) + calendar_warnings(facts)
    return lines or ["Nothing on the calendar" if facts.settings.calendars else "No calendar is set up"]


def _event(facts: Facts, event: CalendarEvent) -> str:
    start, end = day_plan.bounds(facts, facts.today)
    if event.start <= start and event.end >= end:
        when = "All day"
    else:
        when = f"Until {facts.clock(event.end)}" if event.start < start else facts.clock(event.start)
    notes = facts.preparation.get(event.title) if event.end > facts.now else None
    return f"{when} — {day_plan.title_of(event)}" + (f" (prep: {say_notes(notes)})" if notes else "")


def _priority(facts: Facts) -> str | None:
    live = facts.live_goals
    has_begun = [s for s in live if s.start <= facts.now]
    parents = {s.goal.parent_id for s in has_begun}
    doable = [
        s for s in has_begun if not s.blocked_by and (s.goal.id not in parents or _is_pressing(facts, s.deadline))
    ]
    if not doable:
        return None
    by_id = {assessment.goal.id: assessment for assessment in live}

    def waiting_for(assessment: GoalProgress) -> list[GoalProgress]:
        return [by_id[id] for id in assessment.blocks if id in by_id]

    def rank(assessment: GoalProgress) -> tuple[object, ...]:
        waiting = waiting_for(assessment)
        deadline = min(s.deadline or date.max for s in (assessment, *waiting))  # A blocker is due when they are.
        is_pressing = _is_pressing(facts, deadline)
        return deadline != facts.today, not is_pressing, -len(waiting), not needs_attention(assessment), deadline

    first = min(doable, key=rank)
    reasons = [f"blocks {count(len(waiting), 'other goal')}"] if (waiting := waiting_for(first)) else []
    if first.deadline and first.deadline >= facts.today:
        reasons.append(f"due {say_day(first.deadline, facts.today)}")
    if needs_attention(first):
        reasons.append(say_pace(first, facts.now, facts.zone))
    return name(first.goal) + (f" ({'; '.join(reasons)})" if reasons else "")


def _is_pressing(facts: Facts, deadline: date | None) -> bool:
    return deadline is not None and deadline <= facts.today + ONE_DAY


def _deadlines(facts: Facts) -> list[str]:
    """The nearest first, and then those that have passed."""
    dated = [((s.deadline - facts.today).days, s.deadline, name(s.goal)) for s in facts.live_goals if s.deadline]
    return [
        f"{title} {'was due' if days < 0 else 'due'} {say_day(day, facts.today)}"
        + (f" ({days} days)" if days > 1 else "")
        for days, day, title in sorted(dated, key=lambda goal: (goal[0] < 0, abs(goal[0])))
        if days <= DEADLINES_WITHIN_DAYS
    ]


def _clashes(facts: Facts) -> list[str]:
    meetings = day_plan.meetings_on(facts, facts.today)
    last_to_end = accumulate(meetings, partial(max, key=attrgetter("end")))
    return [
        f"{day_plan.title_of(later)} at {facts.clock(later.start)} overlaps {day_plan.title_of(earlier)}"
        for earlier, later in zip(last_to_end, meetings[1:], strict=False)
        if facts.now <= later.start < earlier.end
    ]
