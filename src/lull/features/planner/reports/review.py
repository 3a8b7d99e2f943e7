"""The evening review."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from lull.core.days import ONE_DAY
from lull.core.draft import LULL
from lull.core.vocabulary import Status
from lull.features.assistant.llm.disclosure import Private
from lull.features.assistant.memory.recall import remembered
from lull.features.git.reflog import Commit
from lull.features.goals.store import Goal
from lull.features.goals.wording import by_concern, first_few, name, say_number, say_progress
from lull.features.planner.advice import day_plan
from lull.features.planner.advice.facts import Facts
from lull.features.planner.advice.goals import needs_attention
from lull.features.planner.advice.meetings import notes_on, say_notes
from lull.features.planner.advice.modes.suggestions import suggest_mode
from lull.features.planner.reports.focus import MEETINGS, Focus, is_messaging
from lull.features.planner.reports.report import TOLD_TO_MODEL, Report, ReportSection, calendar_warnings, greet
from lull.features.planner.reports.store import HeldBack
from lull.markdown import plain
from lull.store.messages import Message
from lull.text import count, say_duration, shorten

SHOWN = 10
SLOTS_SUGGESTED = 3
_WHY_UNSEEN = {Status.HELD: "still held", Status.EXPIRED: "expired unseen", Status.DELIVERED: "only counted, unread"}


@dataclass(frozen=True)
class DaySummary:
    """What happened on the day under review."""

    date: date
    commits: Sequence[Commit]
    conversations: int
    finished: Sequence[Goal]
    earned: Mapping[int, float]
    """Progress, by goal."""
    focus: Focus
    held_back: HeldBack


def write_review(facts: Facts, day: DaySummary, user: str | None) -> Report:
    tomorrow = day.date + ONE_DAY
    goals = _finished(day) + first_few(_progress(facts, day), SHOWN)
    missed = first_few(_missed(facts, day), SHOWN)
    chats = [f"{count(day.conversations, 'conversation')} with Lull"] if day.conversations else []
    done = _commits(day.commits) + _meetings(facts, day.date) + chats + goals
    suggestion = None if day_plan.is_day_off(facts, tomorrow) else suggest_mode(facts, tomorrow)
    sections = [
        ReportSection("What you accomplished:", (done or ["Nothing that Lull can see"]) + missed),
        ReportSection("Reflection:", (_focus(day.focus) or ["No deep work that Lull could see"]) + _follow_ups(facts)),
        ReportSection("Tomorrow preview:", [*_preview(facts, tomorrow), *([suggestion.text] if suggestion else [])]),
        _held_back(day.held_back),
    ]
    gist = {
        "commits": len(day.commits),
        "latest_commits": [Private(shorten(commit.subject, 80), "commits") for commit in day.commits[-3:]],
        "goals": goals[:TOLD_TO_MODEL],
        "missed": missed[:TOLD_TO_MODEL],
        "notes": [remembered(note, facts.zone) for note in facts.notes[-3:]],
        "deep_work": say_duration(day.focus.total) if day.focus.total else None,
        "times_interrupted": day.focus.broken_by.total(),
        "meetings_tomorrow": None if facts.calendar_problems else len(day_plan.meetings_on(facts, tomorrow)),
    }
    return Report("Evening review", greet("Day's end", user), sections, suggestion, gist)


def recap(day: DaySummary) -> list[str]:
    """What is still worth saying the next morning, of a day whose review was never seen."""
    expired = [_unseen(message) for message in day.held_back.first if message.status == Status.EXPIRED]
    if unlisted := day.held_back.expired - len(expired):
        expired.append(f"{count(unlisted, 'other message' if expired else 'message')} expired unseen")
    return [*_commits(day.commits), *_finished(day), *_focus(day.focus)[:1], *expired]


def _finished(day: DaySummary) -> list[str]:
    return first_few([f"Finished {name(goal)}" for goal in day.finished], SHOWN)


def _commits(commits: Sequence[Commit]) -> list[str]:
    by_repo: dict[str, list[Commit]] = defaultdict(list)
    for commit in commits:
        by_repo[commit.repo].append(commit)
    lines = []
    for repo, made in by_repo.items():
        branches = list(dict.fromkeys(shorten(commit.branch, 40) for commit in made))
        subjects = [shorten(commit.subject, 72) for commit in made]
        where = f"in {repo} on {', '.join(first_few(branches, 3))}"
        lines.append(f"{count(len(made), 'commit')} {where}: {'; '.join(first_few(subjects, 5))}")
    return first_few(lines, SHOWN)


def _meetings(facts: Facts, day: date) -> list[str]:
    over = [m for m in day_plan.meetings_on(facts, day) if m.end <= facts.now or (m.start, m.end) in facts.ended_early]
    titles = [day_plan.title_of(m) + (" (captured in notes)" if notes_on(facts, m) else "") for m in over]
    return [f"{count(len(over), 'meeting')}: {'; '.join(first_few(titles, SHOWN))}"] if over else []


def _progress(facts: Facts, day: DaySummary) -> list[str]:
    return [
        f"{name(assessment.goal)}: +{say_number(amount)}, now {say_progress(assessment)}"
        for assessment in facts.goals
        if (amount := day.earned.get(assessment.goal.id, 0)) > 0
    ]


def _missed(facts: Facts, day: DaySummary) -> list[str]:
    lines = []
    day_end = day_plan.bounds(facts, day.date)[1]
    for assessment in facts.live_goals:
        goal = assessment.goal
        was_planned = goal.repeat == "daily" or (goal.repeat and assessment.in_trouble)
        if assessment.deadline == day.date:
            lines.append(f"Not finished: {name(goal)}, due today")
        elif (
            was_planned and goal.created_at < day_end and assessment.start <= facts.now and not day.earned.get(goal.id)
        ):
            lines.append(f"Missed planned {name(goal)} ({say_progress(assessment)})")
    return lines


def _focus(focus: Focus) -> list[str]:
    if not focus.total:
        return []
    longest = f", at most {say_duration(focus.longest)} at a stretch" if focus.longest < focus.total else ""
    lines = [f"{say_duration(focus.total)} of deep work{longest}"]
    if worst := focus.broken_by.most_common(3):
        causes = ", ".join(f"{shorten(cause, 40)} ({'once' if n == 1 else f'{n} times'})" for cause, n in worst)
        can_be_muted = any(cause != MEETINGS and is_messaging(cause) for cause, _ in worst)
        advice = " — consider do-not-disturb tomorrow" if can_be_muted else ""
        lines.append(f"Your deep work was interrupted by {causes}{advice}")
    return lines


def _follow_ups(facts: Facts) -> list[str]:
    return [f"{shorten(note.about, 120) or 'You noted'}: {say_notes([note])} — follow up?" for note in facts.notes[-3:]]


def _preview(facts: Facts, tomorrow: date) -> list[str]:
    lines = [_shape(facts, tomorrow), *calendar_warnings(facts)]
    if day_plan.is_day_off(facts, tomorrow) and (back := next(day_plan.working_days(facts, tomorrow), None)):
        lines.append(f"{back:%A}: {_shape(facts, back)}")
    live = sorted(facts.live_goals, key=lambda s: (s.deadline != tomorrow, by_concern(s)))
    lines += first_few([f"{name(s.goal)} is due" for s in live if s.deadline == tomorrow], SHOWN)
    in_need = [s for s in live if not s.blocked_by and (needs_attention(s) or s.deadline == tomorrow)]
    tomorrow_end = day_plan.working_hours(facts, tomorrow)[1]
    for assessment, slot in zip(in_need[:SLOTS_SUGGESTED], day_plan.free_slots(facts, tomorrow), strict=False):
        when = day_plan.say_hours(facts, slot) if slot[0] < tomorrow_end else day_plan.say_slot(facts, slot)
        if assessment.deadline != tomorrow or slot[0] < tomorrow_end:
            lines.append(f"{name(assessment.goal)}: suggest {when}")
    return lines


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
    lines = [_unseen(message) for message in kept.first]
    unseen = kept.held + kept.expired + kept.unread
    if unseen > len(lines):
        lines.append(f"and {unseen - len(lines):,} more in the inbox")
    if kept.waited:
        lines.append(f"Besides, {count(kept.waited, 'message')} waited for a good moment and reached you")
    return ReportSection(f"Queued insights I held back today: {unseen:,}", lines)


def _unseen(message: Message) -> str:
    content = plain(message.content[:1000], keep_asterisks=bool(message.choices))
    text = content if message.sender == LULL else f"{message.title or message.sender}: {content}"
    return f"{shorten(text, 140)} ({_WHY_UNSEEN[message.status]})"
