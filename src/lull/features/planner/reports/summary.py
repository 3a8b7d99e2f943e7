"""What happened in a day or a week, and the lines in which every report says it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from lull.core.draft import APP_SENDER, DEFAULT_SENDER, LULL
from lull.core.vocabulary import Status
from lull.features.git.reflog import Commit
from lull.features.goals.store import Goal
from lull.features.goals.wording import first_few, name, say_number, say_progress
from lull.features.planner.advice.facts import Facts
from lull.features.planner.reports.focus import MEETINGS, Focus, is_messaging
from lull.features.planner.reports.store import AgentWork, HeldBack, Saved
from lull.features.tasks.task import Task
from lull.markdown import plain
from lull.store.messages import Message
from lull.text import count, say_duration, shorten

SHOWN = 10
UNSEEN_SHOWN = 5
_WHY_UNSEEN = {Status.HELD: "still held", Status.EXPIRED: "expired unseen", Status.DELIVERED: "only counted, unread"}


@dataclass(frozen=True)
class DaySummary:
    """What happened from the start of `date` on, which for a week's review is six days ago."""

    date: date
    commits: Sequence[Commit]
    conversations: int
    finished: Sequence[Goal]
    earned: Mapping[int, float]
    """Progress, by goal."""
    focus: Focus
    held_back: HeldBack
    finished_tasks: Sequence[Task] = ()
    agents: Sequence[AgentWork] = ()
    saved: Saved | None = None

    @property
    def finished_names(self) -> list[str]:
        """A task that is also a goal is named once."""
        return list(dict.fromkeys([*map(name, self.finished), *(task.name for task in self.finished_tasks)]))


def recap(day: DaySummary) -> list[str]:
    """What is still worth saying the next morning, of a day whose review was never seen."""
    expired = say_unseen(message for message in day.held_back.first if message.status == Status.EXPIRED)
    unlisted = day.held_back.expired - len(expired) - sum(number for _, number in day.held_back.apps)
    expired += [f"{line} expired unseen" for line in say_apps(day.held_back)]
    if unlisted:
        expired.append(f"{count(unlisted, 'other message' if expired else 'message')} expired unseen")
    return [*say_commits(day.commits), *say_finished(day), *say_focus(day.focus)[:1], *expired]


def say_finished(day: DaySummary, most: int = SHOWN) -> list[str]:
    return first_few([f"Finished {title}" for title in day.finished_names], most)


def say_commits(commits: Sequence[Commit]) -> list[str]:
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


def say_advances(facts: Facts, day: DaySummary) -> dict[int, str]:
    """By goal."""
    return {
        assessment.goal.id: f"{name(assessment.goal)}: +{say_number(amount)}, now {say_progress(assessment)}"
        for assessment in facts.goals
        if (amount := day.earned.get(assessment.goal.id, 0)) > 0
    }


def say_focus(focus: Focus, *, advises: bool = True) -> list[str]:
    if not focus.total:
        return []
    longest = f", at most {say_duration(focus.longest)} at a stretch" if focus.longest < focus.total else ""
    lines = [f"{say_duration(focus.total)} of deep work{longest}"]
    if worst := focus.broken_by.most_common(3):
        causes = ", ".join(f"{shorten(cause, 40)} ({'once' if n == 1 else f'{n} times'})" for cause, n in worst)
        can_be_muted = advises and any(cause != MEETINGS and is_messaging(cause) for cause, _ in worst)
        advice = " — consider do-not-disturb tomorrow" if can_be_muted else ""
        lines.append(f"Your deep work was interrupted by {causes}{advice}")
    return lines


def say_agents(agents: Sequence[AgentWork]) -> list[str]:
    lines = [
        shorten(work.line, 140) + (f" (the last of {work.turns} turns)" if work.turns > 1 else "") for work in agents
    ]
    return first_few(lines, SHOWN)


def say_saved(saved: Saved | None) -> list[str]:
    if not saved or saved.messages <= saved.popups:
        return []
    came = f"{count(saved.messages, 'message')} came in {count(saved.popups, 'pop-up')}"
    return [f"{came}, which saved you {count(saved.messages - saved.popups, 'interruption')}"]


def say_sender(sender: str) -> str:
    return "Lull" if sender == LULL else shorten(sender.removeprefix(APP_SENDER), 40)


def say_unseen(messages: Iterable[Message]) -> list[str]:
    return list(dict.fromkeys(map(_say_one_unseen, messages)))


def say_apps(unseen: HeldBack) -> list[str]:
    return [f"{count(number, 'notification')} from {say_sender(sender)}" for sender, number in unseen.apps]


def _say_one_unseen(message: Message) -> str:
    content = plain(message.content[:1000], keep_asterisks=bool(message.choices))
    source = message.title or (None if message.sender == DEFAULT_SENDER else message.sender)
    text = f"{source}: {content}" if source and message.sender != LULL else content
    return f"{shorten(text, 140)} ({_WHY_UNSEEN[message.status]})"
