"""The evening review."""

from datetime import date

from lull.core.days import ONE_DAY
from lull.core.vocabulary import CalendarEvent
from lull.features.assistant.llm.disclosure import Private
from lull.features.assistant.memory.recall import remembered
from lull.features.goals.wording import by_concern, first_few, name, say_progress
from lull.features.planner.advice import day_plan, priorities
from lull.features.planner.advice.facts import Facts
from lull.features.planner.advice.meetings import notes_on, say_notes
from lull.features.planner.advice.modes.suggestions import suggest_mode
from lull.features.planner.advice.secrets import quotable
from lull.features.planner.reports import summary
from lull.features.planner.reports.report import (
    TOLD_TO_MODEL,
    Report,
    ReportSection,
    calendar_warnings,
    greet,
    task_warnings,
)
from lull.features.planner.reports.store import HeldBack
from lull.features.planner.reports.summary import SHOWN, DaySummary
from lull.runtime.report_text import Heading
from lull.text import count, say_duration, shorten

SLOTS_SUGGESTED = 3
FOLLOW_UPS = 3


def write_review(facts: Facts, day: DaySummary, user: str | None) -> Report:
    """Each goal or task has one line. If it has one for today, what tomorrow holds for it is added there."""
    tomorrow = day.date + ONE_DAY
    advances = {f"goal-{id}": line for id, line in summary.say_advances(facts, day).items()}
    missed = _missed(facts, day)
    today = advances | {key: f"{advances[key]}; due today" if key in advances else line for key, line in missed.items()}
    ahead = []
    for todo, plan in _plans(facts, tomorrow):
        if todo.key in today:
            today[todo.key] += f"; {plan}"
        else:
            ahead.append(f"{todo.title}: {plan}")
    chats = [f"{count(day.conversations, 'conversation')} with Lull"] if day.conversations else []
    done = [*summary.say_commits(day.commits), *_meetings(facts, day.date), *chats, *summary.say_finished(day)]
    works_tomorrow = not day_plan.is_day_off(facts, tomorrow)
    suggestion = suggest_mode(facts, tomorrow, names_goal=False) if works_tomorrow else None
    focus = summary.say_focus(day.focus, advises=works_tomorrow)
    preview = [*_days_ahead(facts, tomorrow), *first_few(ahead, SHOWN), *task_warnings(facts)]
    sections = [
        ReportSection(Heading.DONE, done + first_few([*today.values()], 2 * SHOWN)),
        ReportSection(Heading.AGENTS, summary.say_agents(day.agents)),
        ReportSection(Heading.REFLECTION, focus + summary.say_saved(day.saved) + _follow_ups(facts, day)),
        ReportSection(Heading.TOMORROW, [*preview, *([suggestion.text] if suggestion else [])]),
        _held_back(day.held_back),
    ]
    gist = {
        "commits": len(day.commits),
        "latest_commits": [Private(shorten(commit.subject, 80), "commits") for commit in day.commits[-3:]],
        "goals": [*(f"Finished {name(goal)}" for goal in day.finished), *advances.values()][:TOLD_TO_MODEL],
        "tasks_finished": [Private(task.name, "tasks") for task in day.finished_tasks[:TOLD_TO_MODEL]] or None,
        "missed": [line for key, line in missed.items() if key.startswith("goal-")][:TOLD_TO_MODEL],
        "notes": [remembered(note, facts.zone) for note in quotable(facts.notes)[-3:]],
        "deep_work": say_duration(day.focus.total) if day.focus.total else None,
        "times_interrupted": day.focus.broken_by.total(),
        "meetings_tomorrow": None if facts.calendar_problems else len(day_plan.meetings_on(facts, tomorrow)),
    }
    return Report("Evening review", greet("Day's end", user), [s for s in sections if s.lines], suggestion, gist)


def _attended(facts: Facts, day: date) -> list[CalendarEvent]:
    return [m for m in day_plan.meetings_on(facts, day) if m.end <= facts.now or (m.start, m.end) in facts.ended_early]


def _meetings(facts: Facts, day: date) -> list[str]:
    over = _attended(facts, day)
    titles = [day_plan.title_of(m) + (" (captured in notes)" if notes_on(facts, m) else "") for m in over]
    return [f"{count(len(over), 'meeting')}: {'; '.join(first_few(titles, SHOWN))}"] if over else []


def _missed(facts: Facts, day: DaySummary) -> dict[str, str]:
    lines = {}
    day_end = day_plan.bounds(facts, day.date)[1]
    for todo in priorities.current(facts):
        if todo.due == day.date:
            lines[todo.key] = f"Not finished: {todo.title}, due today"
        elif (assessment := todo.goal) and (goal := assessment.goal).repeat:
            had_begun = goal.created_at < day_end and assessment.start <= facts.now
            if (goal.repeat == "daily" or assessment.in_trouble) and had_begun and not day.earned.get(goal.id):
                lines[todo.key] = f"Missed planned {todo.title} ({say_progress(assessment)})"
    return lines


def _follow_ups(facts: Facts, day: DaySummary) -> list[str]:
    """Only a note about a meeting. Any other may be a password or a shopping list."""
    named = {note: day_plan.title_of(m) for m in day_plan.meetings_on(facts, day.date) for note in notes_on(facts, m)}
    # One that the list of meetings has named goes by its time.
    listed = {note: m for m in _attended(facts, day.date)[:SHOWN] for note in notes_on(facts, m)}
    times = {note: f"From the {facts.clock(meeting.start)} meeting" for note, meeting in listed.items()}
    lines = [
        f"{times.get(note, about)}: {say_notes([note])} — follow up?"
        for note in quotable(facts.notes)
        if (about := shorten(note.about, 120) or named.get(note)) and not day_plan.is_personal_title(about)
    ]
    return lines[-FOLLOW_UPS:]


def _days_ahead(facts: Facts, tomorrow: date) -> list[str]:
    """Without a calendar, Lull cannot say that a day is free."""
    if not facts.settings.calendars:
        return []
    lines = [_shape(facts, tomorrow), *calendar_warnings(facts)]
    if day_plan.is_day_off(facts, tomorrow) and (back := next(day_plan.working_days(facts, tomorrow), None)):
        lines.append(f"{back:%A}: {_shape(facts, back)}")
    return lines


def _plans(facts: Facts, tomorrow: date) -> list[tuple[priorities.Todo, str]]:
    """What is due tomorrow or off pace, the first few with a free slot each."""
    in_need = [todo for todo in priorities.current(facts) if todo.due == tomorrow or todo.is_off_pace]
    in_need.sort(key=lambda todo: (todo.due != tomorrow, by_concern(todo.goal) if todo.goal else (9,)))
    doable = [todo.key for todo in in_need if not todo.is_blocked]
    slots = dict(zip(doable[:SLOTS_SUGGESTED], day_plan.free_slots(facts, tomorrow), strict=False))
    tomorrow_end = day_plan.working_hours(facts, tomorrow)[1]
    plans = []
    for todo in in_need:
        parts = ["due tomorrow"] if todo.due == tomorrow else []
        if (slot := slots.get(todo.key)) and slot[0] < tomorrow_end:
            parts.append(f"suggest {day_plan.say_hours(facts, slot) if parts else day_plan.say_slot(facts, slot)}")
        elif slot and not parts:
            parts.append(f"suggest {day_plan.say_slot(facts, slot)}")
        if parts:
            plans.append((todo, ", ".join(parts)))
    return plans


def _shape(facts: Facts, day: date) -> str:
    meetings, is_off = day_plan.meetings_on(facts, day), day_plan.is_day_off(facts, day)
    parts = ["A day off"] if is_off else []
    if meetings or not is_off:
        how_many = count(len(meetings), "meeting") if meetings else "No meetings"
        parts.append(f"{how_many} that Lull knows of" if facts.calendar_problems else how_many)
    if not (is_off or facts.calendar_problems):
        open_time = day_plan.open_time(facts, day)
        parts.append(f"{say_duration(open_time)} of open time" if open_time else "no open time")
    listed = first_few([f"{facts.clock(meeting.start)} {day_plan.title_of(meeting)}" for meeting in meetings], SHOWN)
    return ", ".join(parts) + (f" ({'; '.join(listed)})" if listed else "")


def _held_back(kept: HeldBack) -> ReportSection:
    lines = summary.say_unseen(kept.first)
    unseen = kept.held + kept.expired + kept.unread
    unlisted = unseen - len(lines) - sum(number for _, number in kept.apps)
    lines += summary.say_apps(kept)
    if unlisted:
        noisy = ", ".join(f"{n:,} sent by {summary.say_sender(sender)}" for sender, n in kept.noisy)
        rest = f"{unlisted:,} more in the inbox" + (f" ({noisy})" if noisy else "")
        lines.append(f"and {rest}" if lines else rest.replace(" more", "", 1))
    if unseen and kept.waited:
        lines.append(f"Besides, {count(kept.waited, 'message')} waited for a good moment and reached you")
    return ReportSection(f"{Heading.HELD_BACK} {unseen:,}", lines)
